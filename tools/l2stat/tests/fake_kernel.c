// SPDX-License-Identifier: GPL-2.0-only
/*
 * Linked into l2stat with --wrap, for hosts without the hardware. The folder
 * ./sys stands for /sys. At each read, an event has advanced by its code times
 * its PMU's type. With FAKE_HALF set, groups run for half of the time. With
 * FAKE_DENY, the user has no permission. With FAKE_TRAP, opening an event is
 * fatal, as on a DSU whose firmware traps writes. A command makes the first event
 * of a group jump by creating the file ./busy.
 */
#include <fcntl.h>

#include "fake_kernel.h"

static struct fake {
	int n;
	uint64_t reads, jumps, step[MAX_COLUMNS];
} fakes[1024];

static const char *redirect(const char *path)
{
	return path + !strncmp(path, "/sys/", 5);
}

FILE *__wrap_fopen(const char *path, const char *mode)
{
	return __real_fopen(redirect(path), mode);
}

int __wrap_glob(const char *pattern, int flags, void *on_error, glob_t *found)
{
	return __real_glob(redirect(pattern), flags, on_error, found);
}

long __wrap_syscall(long number, struct perf_event_attr *attr, int pid, int cpu, int leader)
{
	struct fake *group;
	int fd;

	/* In the driver's order. */
	if (getenv("FAKE_DENY") || attr->exclude_host) {
		errno = getenv("FAKE_DENY") ? EACCES : EOPNOTSUPP;
		return -1;
	}
	if (getenv("FAKE_TRAP"))
		die("the firmware trapped a write");
	fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -1;
	group = &fakes[leader < 0 ? fd : leader];
	group->step[group->n++] = attr->config * attr->type;
	return fd;
}

int __wrap_ioctl(int fd, unsigned long request, void *arg)
{
	return fakes[fd].n ? 0 : __real_ioctl(fd, request, arg);
}

ssize_t __wrap_read(int fd, uint64_t *buf, size_t size)
{
	struct fake *group = &fakes[fd];

	if (!group->n)
		return __real_read(fd, buf, size);
	buf[0] = group->n;
	buf[1] = ++group->reads * 10000000000;
	buf[2] = getenv("FAKE_HALF") ? buf[1] / 2 : buf[1];
	for (int i = 0; i < group->n; i++)
		buf[3 + i] = group->reads * group->step[i];
	group->jumps += !unlink("busy");
	buf[3] += group->jumps * 1000000;
	return (3 + group->n) * sizeof(*buf);
}

int __wrap_close(int fd)
{
	fakes[fd] = (struct fake){};
	return __real_close(fd);
}
