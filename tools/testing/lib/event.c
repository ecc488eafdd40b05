// SPDX-License-Identifier: GPL-2.0-only
/* perf_event_open() and its descriptors. */
#include <sys/syscall.h>

#include "l2test.h"

int try_open(struct request r)
{
	bool per_task = r.pmu == &l2core && !r.cpu;
	int cpu = r.cpu ? *r.cpu : per_task ? -1 : server(r.pmu);
	int fd;

	r.attr.size = sizeof(r.attr);
	r.attr.type = r.pmu ? r.pmu->type : PERF_TYPE_SOFTWARE;
	if (!r.attr.read_format)
		r.attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
				     PERF_FORMAT_TOTAL_TIME_RUNNING |
				     (abilities & OLD_KERNEL ? 0 : PERF_FORMAT_LOST);
	if (abilities & OLD_KERNEL && r.attr.sample_type == SAMPLE_TYPE)
		r.attr.sample_type &= ~PERF_SAMPLE_TID;
	fd = syscall(SYS_perf_event_open, &r.attr, per_task || r.pid ? r.pid : -1, cpu,
		     r.group ? *r.group : -1, r.flags | PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

int must_open(const char *file, int line, int fd)
{
	if (fd < 0)
		fail_at(file, line, "perf_event_open: %s", strerror(-fd));
	return fd;
}

struct reading reading(int fd)
{
	struct reading r = {};

	EQUAL(read(fd, &r, sizeof(r)), sizeof(r) - (abilities & OLD_KERNEL ? sizeof(r.lost) : 0));
	return r;
}

uint64_t count(int fd)
{
	return reading(fd).count;
}

void enable(int fd)
{
	EQUAL(ioctl(fd, PERF_EVENT_IOC_ENABLE, 0), 0);
}

void disable(int fd)
{
	EQUAL(ioctl(fd, PERF_EVENT_IOC_DISABLE, 0), 0);
}

uint64_t stat_count(const char *output, const char *what)
{
	const char *at;
	char *line;

	HAS(output, what);
	for (at = strstr(output, what); at > output && at[-1] != '\n'; at--)
		;
	line = strndup(at, strcspn(at, "\n"));
	HAS(line, ",100.00");

	/* The count is the field before the empty unit. */
	for (at = strstr(line, ",,"); at > line && at[-1] != ','; at--)
		;
	if (*at < '0' || *at > '9')
		fail_at(__FILE__, __LINE__, "no count in: %s", line);
	return strtoull(at, NULL, 10);
}
