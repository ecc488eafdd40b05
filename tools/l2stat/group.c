// SPDX-License-Identifier: GPL-2.0-only
/* A perf group: events that run together and are fetched by one read(). */
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "l2stat.h"

void group_add(struct group *g, struct event what, int tag)
{
	*APPEND(g->members, g->n) = (struct member){ .event = what, .tag = tag };
}

void group_close(struct group *g)
{
	while (g->nr_open)
		close(g->members[--g->nr_open].fd);
}

void group_free(struct group *g)
{
	group_close(g);
	free(g->members);
	g->members = NULL;
	g->n = 0;
}

static int open_on(struct group *g, int cpu)
{
	for (; g->nr_open < g->n; g->nr_open++) {
		struct member *m = &g->members[g->nr_open];
		struct perf_event_attr attr = {
			.size = sizeof(attr),
			.type = g->pmu->type,
			.config = m->event.config,
			.config2 = m->event.config2,
			.sample_period = g->period,
			.sample_type = g->period ? PERF_SAMPLE_CPU : 0,
			.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
				       PERF_FORMAT_TOTAL_TIME_RUNNING,
			.disabled = !g->nr_open,
			.inherit = !!g->pid,
		};

		m->last = 0;
		m->fd = syscall(SYS_perf_event_open, &attr, g->pid ?: -1, cpu,
				g->nr_open ? g->members->fd : -1, PERF_FLAG_FD_CLOEXEC);
		if (m->fd < 0) {
			int err = errno;

			group_close(g);
			return err;
		}
	}
	g->enabled = 0;
	g->running = 0;
	return 0;
}

/* Opens the group stopped. Returns 0 or an errno. */
int group_open(struct group *g)
{
	int cpu, err;

	if (g->pid || g->cpu >= 0)
		return open_on(g, g->cpu);
	/* Hotplug may hand the cluster to another CPU meanwhile. */
	do {
		cpu = serving_cpu(g->pmu);
		err = open_on(g, cpu);
	} while (err && cpu != serving_cpu(g->pmu));
	return err;
}

void group_die(const struct group *g, int err)
{
	const char *hint = "";

	if (err == EACCES || err == EPERM)
		hint = "; 'l2stat doctor' says what is needed";
	else if (err == EMFILE)
		hint = "; raise 'ulimit -Hn', or count fewer events or clusters";
	else if (err == EINVAL)
		hint = "; the driver refuses an event or its settings";
	die("cannot count on %s: %s%s", g->pmu->name, strerror(err), hint);
}

void group_must_open(struct group *g)
{
	int err = group_open(g);

	if (err)
		group_die(g, err);
}

void group_start(struct group *g)
{
	if (ioctl(g->members->fd, PERF_EVENT_IOC_ENABLE, 0))
		group_die(g, errno);
	g->read_at = now();
}

/*
 * Sets each member's delta since the last call. Returns false if the group has
 * died with its CPU: the kernel then breaks it up and stops its clock.
 */
bool group_read(struct group *g)
{
	struct {
		uint64_t n, enabled, running, count[MAX_COLUMNS];
	} data = {};
	double at_least = now() - g->read_at;
	ssize_t size = read(g->members->fd, &data, sizeof(data));
	uint64_t enabled = data.enabled - g->enabled, running = data.running - g->running;
	bool whole = size > 0 && data.n == (uint64_t)g->n;
	/* A task's clock stands still while it sleeps, and then zero is exact. */
	bool known = whole && (running || (g->pid && !enabled));

	g->read_at = now();
	g->estimated = !known || running < enabled;
	for (int i = 0; i < g->n; i++) {
		struct member *m = &g->members[i];

		m->delta = known ? (real_t)(data.count[i] - m->last) : NAN;
		if (known && g->estimated)
			m->delta = roundl(m->delta * enabled / running);
		if (whole)
			m->last = data.count[i];
	}
	if (whole) {
		g->enabled = data.enabled;
		g->running = data.running;
	}
	return g->cpu < 0 || (whole && enabled / 1e9 >= 0.99 * at_least - 0.001);
}
