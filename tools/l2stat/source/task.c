// SPDX-License-Identifier: GPL-2.0-only
/* Counting one process wherever it runs. Later threads and children inherit the events. */
#include "source/group.h"
#include "source/source.h"

/*
 * One column of one thread. With several kinds of core it has an event on each
 * kind's PMU: all are enabled all the time, and they take it in turns to run.
 */
struct tally {
	uint64_t count, running;
	uint64_t missed;	/* time for which none of them ran */
};

struct thread {
	struct group *groups;
	int nr_groups;
	struct tally *tallies;
};

struct task {
	struct source source;
	const struct plan *plan;
	struct group like;
	bool lacking[MAX_COLUMNS];	/* on some kind of core */
	struct thread *threads;
	int nr_threads;
};

/*
 * A group for each bundle. Larger ones could find no room beside other users'
 * pinned events, and to split one later would lose the children that have it.
 */
static void add_groups(struct task *t, struct thread *thread, struct share *s, pid_t tid)
{
	const struct column *columns = t->plan->schema.columns;
	int first = thread->nr_groups;

	for (int i = 0; i < s->n; i++) {
		struct group *g = thread->groups + first;

		while (g < thread->groups + thread->nr_groups &&
		       columns[g->members->column].bundle != columns[s->columns[i]].bundle)
			g++;
		if (g == thread->groups + thread->nr_groups) {
			g = APPEND(thread->groups, thread->nr_groups);
			*g = t->like;
			g->pmu = s->pmu;
			g->pid = tid;
		}
		group_add(g, s->events[i], s->columns[i]);
	}
}

static void plan_thread(struct task *t, struct thread *thread, pid_t tid)
{
	const struct plan *p = t->plan;
	const struct machine *m = p->machine;
	struct share s;

	*thread = (struct thread){ .tallies = must(calloc(p->schema.n, sizeof(struct tally))) };
	share_of_l2core(p, &s);
	add_groups(t, thread, &s, tid);
	for (int i = 0; i < m->nr_cpu_pmus; i++) {
		share_of_kind(p, &m->cpu_pmus[i], &s);
		add_groups(t, thread, &s, tid);
		for (int c = 0, next = 0; c < p->schema.n; c++) {
			if (next < s.n && s.columns[next] == c)
				next++;
			else
				t->lacking[c] |= on_cpu_pmu(p, &p->schema.columns[c]);
		}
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

/*
 * The events of a column cannot be read at one instant. The one that is read first
 * was started last, so that its enabled time is never ahead of all the running times.
 */
static void read_thread(struct task *t, struct thread *thread, struct frame *f)
{
	int n = t->plan->schema.n;
	struct counts totals[n];
	bool seen[n];

	memset(totals, 0, sizeof(totals));
	memset(seen, 0, sizeof(seen));
	for (struct group *g = thread->groups; g < thread->groups + thread->nr_groups; g++) {
		if (!g->nr_open)
			continue;
		if (!group_read(g))
			die("cannot read the events of %s: %m", g->pmu->name);
		for (const struct member *m = g->members; m < g->members + g->n; m++) {
			totals[m->column].count += m->total.count;
			totals[m->column].running += m->total.running;
			if (!seen[m->column])
				totals[m->column].enabled = m->total.enabled;
			seen[m->column] = true;
		}
	}

	for (int i = 0; i < n; i++) {
		struct tally *last = &thread->tallies[i];
		struct tally next = { totals[i].count, totals[i].running };
		uint64_t running = next.running - last->running, missed;

		if (!seen[i])
			continue;
		next.missed = MAX(totals[i].enabled, next.running + last->missed) - next.running;
		missed = next.missed - last->missed;
		frame_add(f, 0, i,
			  (struct counts){ next.count - last->count, running + missed, running },
			  t->lacking[i] && missed ? GAP_LACKING : NO_GAP);
		*last = next;
	}
}

static void task_read(struct source *s, struct frame *f)
{
	struct task *t = container_of(s, struct task, source);

	frame_begin(f);
	f->user_mode_only = t->like.user_mode_only;
	frame_add_row(f, ROW_PID, t->like.pid, NO_ID, NULL);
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

void task_close(struct source *s)
{
	struct task *t = container_of(s, struct task, source);

	for (struct thread *thread = t->threads; thread < t->threads + t->nr_threads; thread++) {
		for (int i = 0; i < thread->nr_groups; i++)
			group_free(&thread->groups[i]);
		free(thread->groups);
		free(thread->tallies);
	}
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
