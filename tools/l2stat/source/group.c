// SPDX-License-Identifier: GPL-2.0-only
/* Opening and reading a perf group. */
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "source/group.h"

#define TIMES	(PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)
/* A fork or a hotplug between two opens can make the kernel refuse the second. */
#define TRIES	10
/* How long a task may take to dismantle its copy of a group as it exits, in seconds. */
#define EXIT_TIME	1

/* Returns a descriptor, or a negative errno. */
int perf_open(struct perf_event_attr *attr, pid_t pid, int cpu, int leader, unsigned long flags)
{
	int fd;

	attr->size = sizeof(*attr);
	fd = syscall(SYS_perf_event_open, attr, pid, cpu, leader, flags | PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

void perf_die(const char *pmu, int err)
{
	const char *hint = "";

	if (err == EACCES || err == EPERM)
		hint = "; 'l2stat doctor' says what is needed";
	else if (err == EMFILE)
		hint = "; raise 'ulimit -Hn', or count fewer events or clusters";
	else if (err == EINVAL)
		hint = "; the driver refuses an event or its settings";
	die("cannot count on %s: %s%s", pmu, strerror(err), hint);
}

void group_add(struct group *g, struct event what, int column)
{
	int i = 0;

	while (i < g->n && memcmp(&g->members[i].event, &what, sizeof(what)))
		i++;
	if (i == g->n)
		APPEND(g->members, g->n)->event = what;
	*APPEND(g->uses, g->nr_uses) = (struct use){ .column = column, .member = i };
}

void group_close(struct group *g)
{
	if (g->canary > 0)
		close(g->canary);
	g->canary = 0;
	while (g->nr_open)
		close(g->members[--g->nr_open].fd);
}

void group_free(struct group *g)
{
	group_close(g);
	free(g->members);
	free(g->uses);
	g->members = NULL;
	g->uses = NULL;
	g->n = 0;
	g->nr_uses = 0;
}

static int open_in_group(struct group *g, struct perf_event_attr *attr, int cpu)
{
	return perf_open(attr, g->cgroup ?: g->pid ?: -1, cpu, g->nr_open ? g->members->fd : -1,
			 g->cgroup ? PERF_FLAG_PID_CGROUP : 0);
}

static int open_on(struct group *g, int cpu)
{
	struct perf_event_attr canary = { PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY };

	for (; g->nr_open < g->n; g->nr_open++) {
		struct member *m = &g->members[g->nr_open];
		struct perf_event_attr attr = {
			.type = g->pmu->type,
			.config = m->event.config,
			.config1 = m->event.config1,
			.config2 = m->event.config2,
			.sample_period = g->period,
			.sample_type = g->period ? PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD : 0,
			.read_format = TIMES | PERF_FORMAT_GROUP,
			.disabled = !g->nr_open,
			.enable_on_exec = g->at_exec && !g->nr_open,
			.inherit = !!g->pid,
			.exclude_kernel = g->user_mode_only,
		};

		m->total = (struct counts){};
		m->fd = open_in_group(g, &attr, cpu);
		if (m->fd < 0)
			return -m->fd;
	}
	if (g->cgroup)
		g->canary = open_in_group(g, &canary, cpu);
	return g->canary < 0 ? -g->canary : 0;
}

/* Opens the group stopped. Returns 0 or an errno; ENODEV if its CPU is offline. */
int group_open(struct group *g)
{
	int err = 0;

	for (int i = 0; i < TRIES; i++) {
		/* Hotplug may hand the cluster to another CPU meanwhile. */
		int cpu = g->cluster ? serving_cpu(g->cluster) : g->cpu;

		err = g->cluster && cpu < 0 ? ENODEV : open_on(g, cpu);
		if (!err)
			break;
		group_close(g);
		if (err != EINVAL && !(g->cluster && cpu != serving_cpu(g->cluster)))
			break;
	}
	return err;
}

void group_must_open(struct group *g)
{
	int err = group_open(g);

	if (err)
		perf_die(g->pmu->name, err);
}

void group_start(struct group *g)
{
	if (ioctl(g->members->fd, PERF_EVENT_IOC_ENABLE, 0))
		perf_die(g->pmu->name, errno);
	g->read_at = now();
}

static void advance(struct member *m, struct counts total)
{
	/* An older kernel can leave out a child that exits during the read. */
	total = (struct counts){
		MAX(total.count, m->total.count), MAX(total.enabled, m->total.enabled),
		MAX(total.running, m->total.running),
	};
	m->gained = (struct counts){
		total.count - m->total.count, total.enabled - m->total.enabled,
		total.running - m->total.running,
	};
	m->total = total;
}

struct group_values {
	uint64_t n, enabled, running, count[MAX_COLUMNS + 1];
};

/*
 * One read gives all members' counts of one moment, which a ratio needs. The kernel refuses it
 * with ECHILD while some child has only a part of the group, as an exiting one has.
 */
static bool read_values(const struct group *g, struct group_values *values, double timeout)
{
	double deadline = 0;

	while (read(g->members->fd, values, sizeof(*values)) <= 0) {
		deadline = deadline ?: now() + timeout;
		if (!g->pid || errno != ECHILD || now() > deadline)
			return false;
		usleep(50);
	}
	return values->n == (uint64_t)g->n + !!g->cgroup;
}

/* Puts into @counts what each member has gained since group_read(), and changes nothing. */
bool group_peek(const struct group *g, uint64_t *counts)
{
	struct group_values values;

	if (!g->nr_open || !read_values(g, &values, EXIT_TIME / 100.0))
		return false;
	for (int i = 0; i < g->n; i++)
		counts[i] = values.count[i] - g->members[i].total.count;
	return true;
}

/*
 * Sets what each member has gained since the last call. Returns false if the group
 * has died with its CPU: the kernel then breaks it up and stops its clock. A
 * cgroup's clock often stands still, so there a spare member shows the break.
 */
bool group_read(struct group *g)
{
	double at_least = now() - g->read_at;
	struct group_values data;
	bool whole = read_values(g, &data, EXIT_TIME);

	g->read_at = now();
	for (int i = 0; i < g->n; i++)
		advance(&g->members[i],
			whole ? (struct counts){ data.count[i], data.enabled, data.running } :
				g->members[i].total);
	return whole && (g->cluster || g->cgroup || g->pid ||
			 g->members->gained.enabled / 1e9 >= 0.99 * at_least - 0.001);
}
