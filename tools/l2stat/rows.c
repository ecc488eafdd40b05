// SPDX-License-Identifier: GPL-2.0-only
/* Which groups to open, and where, for each row. */
#include "stat.h"

/* Arm's CPU PMUs have more, but other users, such as the watchdog, want some. */
#define CPU_GROUP_SIZE	3

static struct group *new_group(struct row *row, const struct pmu *pmu, int cpu, pid_t pid)
{
	struct group *g = APPEND(row->groups, row->nr_groups);

	*g = (struct group){ .pmu = pmu, .cpu = cpu, .pid = pid };
	return g;
}

static void add_cache_groups(struct row *row, const struct pmu *pmu, int counters, int cpu,
			     pid_t pid)
{
	int group[MAX_COLUMNS], first = row->nr_groups;

	for (int i = columns_pack(pmu, counters, group); i; i--)
		new_group(row, pmu, cpu, pid);
	for (int i = 0; i < nr_columns; i++)
		if (group[i] >= 0)
			group_add(&row->groups[first + group[i]], columns[i].event, i);
}

static void add_cpu_groups(struct row *row, int cpu, pid_t pid)
{
	for (int p = 0; p < machine.nr_cpu_pmus; p++) {
		const struct pmu *pmu = &machine.cpu_pmus[p];
		struct group *g = NULL;

		/* A PMU may list only the CPUs that are online; one alone serves all. */
		if (machine.nr_cpu_pmus > 1 && (cpu < 0 || !CPU_ISSET(cpu, &pmu->cpus)))
			continue;
		for (int i = 0; i < nr_columns; i++) {
			if (!counts_on(&columns[i], pmu, true))
				continue;
			if (!g || g->n == CPU_GROUP_SIZE)
				g = new_group(row, pmu, cpu, pid);
			group_add(g, columns[i].event, i);
		}
	}
}

static struct row *new_row(struct sample *s, const char *scope, int id, const struct pmu *cluster)
{
	struct row *row = APPEND(s->rows, s->nr_rows);

	*row = (struct row){ scope, id, cluster, must(calloc(nr_columns, sizeof(struct cell))) };
	return row;
}

static void plan_cluster(struct sample *s, const struct pmu *c)
{
	struct row *row = new_row(s, "cluster", c->id, c);

	add_cache_groups(row, c, c->counters, -1, 0);
	for_each_cpu(cpu, &c->cpus)
		add_cpu_groups(row, cpu, 0);
}

static void plan_cores(struct sample *s, const struct pmu *c)
{
	for_each_cpu(cpu, &c->cpus) {
		struct row *row = new_row(s, "cpu", cpu, c);

		add_cache_groups(row, &machine.l2core, share_of_core(c), cpu, 0);
		add_cpu_groups(row, cpu, 0);
	}
}

/* Threads and children that start later inherit the events. */
static void plan_process(struct sample *s)
{
	glob_t threads = find_paths("/proc/%" PRIu64 "/task/*", opt.pid);
	struct row *row = new_row(s, "pid", opt.pid, NULL);
	int counters = smallest_share();

	if (!threads.gl_pathc)
		die("--pid: no process %" PRIu64, opt.pid);
	for (size_t i = 0; i < threads.gl_pathc; i++) {
		pid_t thread = atoi(basename(threads.gl_pathv[i]));

		add_cache_groups(row, &machine.l2core, counters, -1, thread);
		add_cpu_groups(row, -1, thread);
	}
	globfree(&threads);
}

static void open_row(struct row *row)
{
	for (int i = 0; i < row->nr_groups; i++) {
		struct group *g = &row->groups[i];
		int err = group_open(g);

		/* A thread may have ended, and an offline CPU is tried again later. */
		if (err && err != ESRCH && (g->cpu < 0 || cpu_online(g->cpu)))
			group_die(g, err);
	}
}

void rows_open(struct sample *s)
{
	if (opt.pid)
		plan_process(s);
	else
		for_each_cluster(c)
			(opt.per_core ? plan_cores : plan_cluster)(s, c);
	s->total = (struct row){ "total", .cells = must(calloc(nr_columns, sizeof(struct cell))) };
	s->shown = must(calloc(s->nr_rows + 1, sizeof(*s->shown)));

	for (int i = 0; i < s->nr_rows; i++)
		open_row(&s->rows[i]);
	s->taken_at = now();
	for (struct row *row = s->rows; row < s->rows + s->nr_rows; row++)
		for (int i = 0; i < row->nr_groups; i++)
			if (row->groups[i].nr_open)
				group_start(&row->groups[i]);
}
