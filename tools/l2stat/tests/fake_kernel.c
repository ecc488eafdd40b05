// SPDX-License-Identifier: GPL-2.0-only
/*
 * Linked into l2stat with --wrap, for hosts without the hardware. It uses none of
 * l2stat's own code. The folders ./sys, ./proc and ./etc stand for /sys, /proc
 * and /etc. At each read, an event has advanced by its code times its PMU's type.
 * A command makes the first event of a group jump by creating the file ./busy, and
 * causes N events of one code by adding the line "CODE N" to the file ./work.
 * A line "CODE N" in the file ./steps makes that event advance by N instead.
 *
 * These variables of the environment change the behaviour:
 * FAKE_HALF	Groups run for half of the time.
 * FAKE_DENY	The user has no permission.
 * FAKE_TRAP	Opening an event is fatal, as on a DSU whose firmware traps writes.
 * FAKE_TARGET	An event advances by the id of its thread, or else of its CPU.
 * FAKE_STEP	An event advances by this times its PMU's type.
 * FAKE_COUNTERS A group has room for this many events, and for cycles (0x11) besides.
 *		As in arm_pmu, a disabled leader without enable_on_exec is not counted
 *		when the group is opened, and a group that is then too large never runs.
 * FAKE_TAKEN	Other users hold this many of those counters.
 * FAKE_NO_CGROUPS The kernel was built without CONFIG_CGROUP_PERF.
 * FAKE_CPUSET	The process may not run on this CPU.
 */
#include <err.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "fake_kernel.h"

#define MAX_MEMBERS	128

static struct fake {
	int n;
	bool alone;	/* read without PERF_FORMAT_GROUP */
	int leader;
	int counters, unchecked;	/* that its group needs; how many of those go unnoticed */
	bool has_cycles;
	uint64_t reads, jumps, step[MAX_MEMBERS], code[MAX_MEMBERS], work_before[MAX_MEMBERS];
} fakes[1024];

static const char *redirect(const char *path)
{
	return path + (!strncmp(path, "/sys/", 5) || !strncmp(path, "/proc/", 6) ||
		       !strncmp(path, "/etc/", 5));
}

FILE *__wrap_fopen(const char *path, const char *mode)
{
	return __real_fopen(redirect(path), mode);
}

int __wrap_glob(const char *pattern, int flags, void *on_error, glob_t *found)
{
	return __real_glob(redirect(pattern), flags, on_error, found);
}

/* The sum of the file's lines for @code, or @fallback if it has none. */
static uint64_t sum_in(const char *path, uint64_t code, uint64_t fallback)
{
	FILE *file = __real_fopen(path, "re");
	char line[64], *rest;
	bool found = false;
	uint64_t sum = 0;

	while (file && fgets(line, sizeof(line), file)) {
		if (strtoull(line, &rest, 0) == code) {
			sum += strtoull(rest, NULL, 0);
			found = true;
		}
	}
	if (file)
		fclose(file);
	return found ? sum : fallback;
}

static uint64_t work_done(uint64_t code)
{
	return sum_in("work", code, 0);
}

static int number_in(const char *variable, int fallback)
{
	return getenv(variable) ? atoi(getenv(variable)) : fallback;
}

/* Returns whether the event may join the group. */
static bool take_counter(struct fake *group, const struct perf_event_attr *attr)
{
	if (attr->config == 0x11 && !group->has_cycles) {
		group->has_cycles = true;
		return true;
	}
	if (group->counters - group->unchecked >= number_in("FAKE_COUNTERS", MAX_MEMBERS))
		return false;
	group->counters++;
	group->unchecked += attr->disabled && !attr->enable_on_exec;
	return true;
}

static bool has_room(const struct fake *group)
{
	return group->counters <=
	       number_in("FAKE_COUNTERS", MAX_MEMBERS) - number_in("FAKE_TAKEN", 0);
}

static uint64_t count_of(const struct fake *group, int i)
{
	return group->reads * group->step[i] + work_done(group->code[i]) - group->work_before[i];
}

int __wrap_mkdir(const char *path, mode_t mode)
{
	return __real_mkdir(redirect(path), mode);
}

long __wrap_syscall(long number, struct perf_event_attr *attr, int pid, int cpu, int leader)
{
	struct fake *group;
	uint64_t step;
	int fd;

	errno = EPERM;
	if (number != SYS_perf_event_open)
		return -1;
	step = sum_in("steps", attr->config, attr->config * attr->type);
	/* In the driver's order. */
	if (getenv("FAKE_DENY") || attr->exclude_host) {
		errno = getenv("FAKE_DENY") ? EACCES : EOPNOTSUPP;
		return -1;
	}
	if (getenv("FAKE_TRAP"))
		errx(125, "the firmware trapped a write");
	if (getenv("FAKE_TARGET"))
		step = pid > 0 ? pid : cpu;
	if (getenv("FAKE_STEP"))
		step = strtoull(getenv("FAKE_STEP"), NULL, 0) * attr->type;
	/* Whoever waits for one sample is woken at once, and finds none. */
	fd = eventfd(attr->wakeup_events == 1 && !attr->watermark, EFD_CLOEXEC);
	if (fd < 0)
		return -1;
	fakes[fd].leader = leader < 0 ? fd : leader;
	if ((attr->cgroup && getenv("FAKE_NO_CGROUPS")) ||
	    !take_counter(&fakes[fakes[fd].leader], attr)) {
		close(fd);
		errno = EINVAL;
		return -1;
	}
	fakes[fd].alone = !(attr->read_format & PERF_FORMAT_GROUP);
	group = &fakes[leader < 0 || fakes[fd].alone ? fd : leader];
	group->code[group->n] = attr->config;
	group->work_before[group->n] = work_done(attr->config);
	group->step[group->n++] = step;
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
	if (!has_room(&fakes[group->leader]))
		buf[2] = 0;
	if (group->alone) {
		buf[0] = buf[2] ? count_of(group, 0) : 0;
		return 3 * sizeof(*buf);
	}
	for (int i = 0; i < group->n; i++)
		buf[3 + i] = buf[2] ? count_of(group, i) : 0;
	group->jumps += !unlink("busy");
	buf[3] += group->jumps * 1000000;
	return (3 + group->n) * sizeof(*buf);
}

/* A ring buffer stays empty. */
void *__wrap_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
	if (fd >= 0 && fakes[fd].n)
		return __real_mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	return __real_mmap(address, size, protection, flags, fd, offset);
}

int __wrap_close(int fd)
{
	fakes[fd] = (struct fake){};
	return __real_close(fd);
}

/* The host may not have the fake machine's CPUs. */
int __wrap_sched_getaffinity(pid_t pid, size_t size, cpu_set_t *set)
{
	memset(set, -1, size);
	return 0;
}

int __wrap_sched_setaffinity(pid_t pid, size_t size, const cpu_set_t *set)
{
	const char *forbidden = getenv("FAKE_CPUSET");

	errno = EINVAL;
	return forbidden && CPU_ISSET(atoi(forbidden), set) ? -1 : 0;
}
