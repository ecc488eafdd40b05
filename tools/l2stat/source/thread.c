// SPDX-License-Identifier: GPL-2.0-only
/* The events of one thread, wherever it runs. */
#include "source/task.h"

/*
 * One column of one thread in one row. With several kinds of core the column has an event
 * on each kind's PMU: all are enabled all the time, and only one of them can run.
 */
struct tally {
	uint64_t count, running;
};

static void add_groups(struct thread_plan *t, struct share *s, struct group like)
{
	struct thread *thread = &t->pattern;
	int first = thread->nr_groups;

	like.pmu = s->pmu;
	share_pack_for_task(t->plan, s);
	for (int i = 0; i < s->nr_groups; i++)
		*APPEND(thread->groups, thread->nr_groups) = like;
	for (int i = 0; i < s->n; i++)
		group_add(&thread->groups[first + s->groups[i]], s->events[i], s->columns[i]);
}

static void note_lacking(struct thread_plan *t, const struct share *s)
{
	const struct plan *p = t->plan;

	for (int c = 0, next = 0; c < p->schema.n; c++) {
		if (next < s->n && s->columns[next] == c)
			next++;
		else
			t->lacking[c] |= p->schema.columns[c].pmus & ANY_CORE_PMU;
	}
}

/*
 * Some vendors' kernels have one PMU for several kinds of core. If those kinds must be told
 * apart, or count with different codes, the thread needs events of its own on each CPU.
 */
static bool needs_each_cpu(const struct plan *p, const struct pmu *pmu)
{
	struct share usual, own;
	bool differ = false;
	int kinds = 0;

	share_of_kind(p, pmu, &usual);
	for_each_kind(k, p->machine) {
		if (k->pmu != pmu)
			continue;
		share_of_cpu(p, next_cpu(&k->cpus, -1), &own);
		differ |= own.n != usual.n ||
			  memcmp(own.events, usual.events, own.n * sizeof(*own.events));
		kinds++;
	}
	return kinds > 1 && (differ || p->per_kind);
}

static void plan_pmu(struct thread_plan *t, const struct pmu *pmu, struct group like)
{
	const struct plan *p = t->plan;
	bool each_cpu = needs_each_cpu(p, pmu);
	struct share s;

	for_each_kind(k, p->machine) {
		if (k->pmu != pmu)
			continue;
		like.row = p->per_kind ? k - p->machine->kinds : 0;
		for_each_cpu(cpu, &k->cpus) {
			if (!cpu_online(cpu))
				continue;
			like.cpu = each_cpu ? cpu : -1;
			share_of_cpu(p, cpu, &s);
			note_lacking(t, &s);
			add_groups(t, &s, like);
			if (!each_cpu)
				return;
		}
	}
}

/* At perf_event_paranoid 2, a user may count their own tasks, but not the kernel's work. */
bool only_user_mode_is_allowed(const struct pmu *cpu_pmu, struct event event)
{
	struct perf_event_attr attr = { cpu_pmu->type, .config = event.config, .disabled = 1 };
	int fd = perf_open(&attr, 0, -1, -1, 0);

	if (fd >= 0)
		close(fd);
	return fd == -EACCES;
}

bool tasks_need_user_mode(const struct plan *p)
{
	struct share s;

	share_of_l2core(p, &s);
	if (s.n)
		return false;
	for (int i = 0; i < p->machine->nr_cpu_pmus; i++) {
		share_of_kind(p, &p->machine->cpu_pmus[i], &s);
		if (s.n)
			return only_user_mode_is_allowed(s.pmu, s.events[0]);
	}
	return false;
}

/* Every thread gets the same groups, so they are planned once and then copied. */
void thread_plan_init(struct thread_plan *t, const struct plan *p, bool at_exec)
{
	const struct machine *m = p->machine;
	struct group like = {
		.cpu = -1, .at_exec = at_exec, .user_mode_only = tasks_need_user_mode(p),
	};
	struct share s;

	*t = (struct thread_plan){
		p, .nr_rows = p->per_kind ? m->nr_kinds : 1, at_exec, like.user_mode_only,
	};
	share_of_l2core(p, &s);
	if (s.n && p->per_kind)
		die("--per-kind needs events of the cores' own PMU, and these are l2core's");
	add_groups(t, &s, like);
	for (int i = 0; i < m->nr_cpu_pmus; i++)
		plan_pmu(t, &m->cpu_pmus[i], like);
}

void thread_open(struct thread *thread, const struct thread_plan *t, pid_t tid)
{
	int n = t->plan->schema.n;

	*thread = (struct thread){
		must(calloc(t->pattern.nr_groups + 1, sizeof(*thread->groups))),
		t->pattern.nr_groups,
		must(calloc(t->nr_rows * n, sizeof(*thread->tallies))),
		must(calloc(n, sizeof(*thread->missed))),
	};
	for (int i = 0; i < thread->nr_groups; i++) {
		const struct group *from = &t->pattern.groups[i];
		struct group *g = &thread->groups[i];
		int err;

		*g = (struct group){
			from->pmu, .cpu = from->cpu, .pid = tid, .at_exec = t->at_exec,
			.user_mode_only = t->user_mode_only, .row = from->row,
		};
		for (const struct use *u = from->uses; u < from->uses + from->nr_uses; u++)
			group_add(g, from->members[u->member].event, u->column);
		err = group_open(g);
		/* The thread may have ended. */
		if (err && err != ESRCH)
			perf_die(g->pmu->name, err);
	}
	for (int i = thread->nr_groups - 1; i >= 0 && !t->at_exec; i--)
		if (thread->groups[i].nr_open)
			group_start(&thread->groups[i]);
}

bool thread_is_whole(const struct thread *thread)
{
	uint64_t unused[MAX_COLUMNS];

	for (const struct group *g = thread->groups; g < thread->groups + thread->nr_groups; g++)
		if (g->nr_open && g->n > 1 && !group_peek(g, unused))
			return false;
	return true;
}

/* A column's totals over the groups of one row. */
struct sum {
	struct counts total;
	bool counted;
};

/*
 * The kernel cannot say on which kind of core a thread ran while none of its events did.
 * That time is shared among the rows in proportion to the time for which theirs ran.
 */
static void add_column(const struct thread_plan *t, struct thread *thread, struct frame *f,
		       int first_row, int column, const struct sum *sums, uint64_t enabled)
{
	int n = t->plan->schema.n;
	uint64_t running = 0, gained = 0, missed;

	for (int i = column; i < t->nr_rows * n; i += n) {
		running += sums[i].total.running;
		gained += sums[i].total.running - thread->tallies[i].running;
	}
	missed = MAX(enabled, running + thread->missed[column]) - running - thread->missed[column];
	thread->missed[column] += missed;

	for (int row = 0; row < t->nr_rows; row++) {
		struct tally *last = &thread->tallies[row * n + column];
		const struct counts *total = &sums[row * n + column].total;
		uint64_t ran = total->running - last->running;
		uint64_t lost = ran < gained ? (real_t)missed * ran / gained : missed;

		if (sums[row * n + column].counted)
			frame_add(f, first_row + row, column,
				  (struct counts){ total->count - last->count, ran + lost, ran },
				  t->lacking[column] && lost ? GAP_LACKING : NO_GAP);
		else if (t->lacking[column])
			frame_add_gap(f, first_row + row, column, GAP_LACKING);
		*last = (struct tally){ total->count, total->running };
	}
}

/*
 * On several PMUs, the events of a column cannot be read at one instant. The one that is read
 * first was started last, so that its enabled time is never ahead of all the running times.
 */
bool thread_read(struct thread *thread, const struct thread_plan *t, struct frame *f, int first_row)
{
	int n = t->plan->schema.n;
	struct sum sums[t->nr_rows * n], first[n];
	bool whole = true;

	memset(sums, 0, sizeof(sums));
	memset(first, 0, sizeof(first));
	for (struct group *g = thread->groups; g < thread->groups + thread->nr_groups; g++) {
		if (!g->nr_open)
			continue;
		whole &= group_read(g);
		for (const struct use *u = g->uses; u < g->uses + g->nr_uses; u++) {
			const struct counts *total = &g->members[u->member].total;
			struct sum *sum = &sums[g->row * n + u->column];

			sum->total.count += total->count;
			sum->total.running += total->running;
			sum->counted = true;
			if (!first[u->column].counted)
				first[u->column] = (struct sum){ *total, true };
		}
	}
	for (int i = 0; i < n; i++)
		add_column(t, thread, f, first_row, i, sums, first[i].total.enabled);
	return whole;
}

void thread_close(struct thread *thread)
{
	for (int i = 0; i < thread->nr_groups; i++)
		group_free(&thread->groups[i]);
	free(thread->groups);
	free(thread->tallies);
	free(thread->missed);
	*thread = (struct thread){};
}
