// SPDX-License-Identifier: GPL-2.0-only
/* Counting one process wherever it runs. Later threads and children inherit the events. */
#include "source/group.h"
#include "source/source.h"

/*
 * One column of one thread in one row. With several kinds of core the column has an event
 * on each kind's PMU: all are enabled all the time, and only one of them can run.
 */
struct tally {
	uint64_t count, running;
};

struct thread {
	struct group *groups;
	int nr_groups;
	struct tally *tallies;	/* for each row, and in it for each column */
	uint64_t *missed;	/* for each column, the time for which none of its events ran */
};

struct task {
	struct source source;
	const struct plan *plan;
	struct group like;
	bool lacking[MAX_COLUMNS];	/* on some kind of core */
	struct thread pattern, *threads;
	int nr_threads, nr_rows;
};

static void add_groups(struct task *t, struct thread *thread, struct share *s, struct group like)
{
	int first = thread->nr_groups;

	like.pmu = s->pmu;
	share_pack_for_task(t->plan, s);
	for (int i = 0; i < s->nr_groups; i++)
		*APPEND(thread->groups, thread->nr_groups) = like;
	for (int i = 0; i < s->n; i++)
		group_add(&thread->groups[first + s->groups[i]], s->events[i], s->columns[i]);
}

static void note_lacking(struct task *t, const struct share *s)
{
	const struct plan *p = t->plan;

	for (int c = 0, next = 0; c < p->schema.n; c++) {
		if (next < s->n && s->columns[next] == c)
			next++;
		else
			t->lacking[c] |= on_cpu_pmu(p, &p->schema.columns[c]);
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

static void plan_pmu(struct task *t, struct thread *thread, const struct pmu *pmu,
		     struct group like)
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
			add_groups(t, thread, &s, like);
			if (!each_cpu)
				return;
		}
	}
}

/* Every thread gets the same groups, so they are planned once and then copied. */
static void plan_groups(struct task *t)
{
	const struct machine *m = t->plan->machine;
	struct share s;

	share_of_l2core(t->plan, &s);
	if (s.n && t->plan->per_kind)
		die("--per-kind needs events of the cores' own PMU, and these are l2core's");
	add_groups(t, &t->pattern, &s, t->like);
	for (int i = 0; i < m->nr_cpu_pmus; i++)
		plan_pmu(t, &t->pattern, &m->cpu_pmus[i], t->like);
}

static void plan_thread(struct task *t, struct thread *thread, pid_t tid)
{
	int n = t->plan->schema.n;

	thread->tallies = must(calloc(t->nr_rows * n, sizeof(*thread->tallies)));
	thread->missed = must(calloc(n, sizeof(*thread->missed)));
	for (int i = 0; i < t->pattern.nr_groups; i++) {
		const struct group *from = &t->pattern.groups[i];
		struct group *g = APPEND(thread->groups, thread->nr_groups);

		*g = t->like;
		g->pmu = from->pmu;
		g->cpu = from->cpu;
		g->row = from->row;
		g->pid = tid;
		for (const struct use *u = from->uses; u < from->uses + from->nr_uses; u++)
			group_add(g, from->members[u->member].event, u->column);
	}
}

static void open_thread(struct task *t, pid_t tid)
{
	struct thread *thread = APPEND(t->threads, t->nr_threads);

	plan_thread(t, thread, tid);
	for (int i = 0; i < thread->nr_groups; i++) {
		int err = group_open(&thread->groups[i]);

		/* The thread may have ended. */
		if (err && err != ESRCH)
			perf_die(thread->groups[i].pmu->name, err);
	}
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
static void add_column(struct task *t, struct thread *thread, struct frame *f, int column,
		       const struct sum *sums, uint64_t enabled)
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
			frame_add(f, row, column,
				  (struct counts){ total->count - last->count, ran + lost, ran },
				  t->lacking[column] && lost ? GAP_LACKING : NO_GAP);
		else if (t->lacking[column])
			frame_add_gap(f, row, column, GAP_LACKING);
		*last = (struct tally){ total->count, total->running };
	}
}

/*
 * The events of a column cannot be read at one instant. The one that is read first
 * was started last, so that its enabled time is never ahead of all the running times.
 */
static void read_thread(struct task *t, struct thread *thread, struct frame *f)
{
	int n = t->plan->schema.n;
	struct sum sums[t->nr_rows * n], first[n];

	memset(sums, 0, sizeof(sums));
	memset(first, 0, sizeof(first));
	for (struct group *g = thread->groups; g < thread->groups + thread->nr_groups; g++) {
		if (!g->nr_open)
			continue;
		if (!group_read(g))
			die("cannot read the events of %s: %m", g->pmu->name);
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
		add_column(t, thread, f, i, sums, first[i].total.enabled);
}

static void task_read(struct source *s, struct frame *f)
{
	struct task *t = container_of(s, struct task, source);

	frame_begin(f);
	f->user_mode_only = t->like.user_mode_only;
	if (t->plan->per_kind) {
		for_each_kind(k, t->plan->machine)
			frame_add_row(f, ROW_CORE_KIND, NO_ID, NO_ID, k->name ?: "unknown");
	} else {
		frame_add_row(f, ROW_PID, t->like.pid, NO_ID, NULL);
	}
	for (int i = 0; i < t->nr_threads; i++)
		read_thread(t, &t->threads[i], f);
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

static bool needs_user_mode(const struct plan *p)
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

struct source *task_open(const struct plan *p, pid_t pid, bool at_exec)
{
	struct task *t = must(calloc(1, sizeof(*t)));
	glob_t threads = find_paths("/proc/%d/task/*", pid);

	t->source.read = task_read;
	t->plan = p;
	t->like = (struct group){
		.cpu = -1, .pid = pid, .at_exec = at_exec, .user_mode_only = needs_user_mode(p),
	};
	t->nr_rows = p->per_kind ? p->machine->nr_kinds : 1;
	plan_groups(t);
	if (at_exec)
		open_thread(t, pid);
	else if (!threads.gl_pathc)
		die("--pid: no process %d", pid);
	for (size_t i = 0; i < threads.gl_pathc && !at_exec; i++)
		open_thread(t, atoi(basename(threads.gl_pathv[i])));
	globfree(&threads);

	for (struct thread *thread = t->threads; thread < t->threads + t->nr_threads; thread++)
		for (int i = thread->nr_groups - 1; i >= 0 && !at_exec; i--)
			if (thread->groups[i].nr_open)
				group_start(&thread->groups[i]);
	return &t->source;
}

static void free_thread(struct thread *thread)
{
	for (int i = 0; i < thread->nr_groups; i++)
		group_free(&thread->groups[i]);
	free(thread->groups);
	free(thread->tallies);
	free(thread->missed);
}

void task_close(struct source *s)
{
	struct task *t = container_of(s, struct task, source);

	for (int i = 0; i < t->nr_threads; i++)
		free_thread(&t->threads[i]);
	free_thread(&t->pattern);
	free(t->threads);
	free(t);
}

bool task_is_gone(pid_t pid)
{
	const char *state = strrchr(read_line("/proc/%d/stat", pid), ')');
	glob_t threads;
	bool alone;

	if (!state || state[2] != 'Z')
		return !state;
	/* The first thread may end before the others. */
	threads = find_paths("/proc/%d/task/*", pid);
	alone = threads.gl_pathc <= 1;
	globfree(&threads);
	return alone;
}
