// SPDX-License-Identifier: GPL-2.0-only
/*
 * Giving each thread of a running process exactly one set of events.
 *
 * A thread that is born while we attach has inherited events if its parent had them by then, and
 * otherwise has none. Nothing tells us which. But closing a parent's events also takes them from
 * its children. So we close the events of each thread that has had a child, list the threads, and
 * open the events that are missing. We repeat that until a round passes in which none is born.
 * A ring for fork records on each thread shows which have had a child, so later rounds are short.
 */
#include "source/task.h"

#define MOST_ROUNDS	50
/* In seconds. It is counted from the end of the two rounds that open every thread. */
#define PATIENCE	2
/* A fork that is under way takes this many microseconds, at most, to show in /proc. */
#define FORK_TIME	1000

struct candidate {
	uint64_t tid;
	struct thread thread;
	struct ring forks;
	bool kept_open;		/* it has had its events since an earlier round */
};

struct attempt {
	struct target *target;
	const struct thread_plan *plan;
	void *map;
	struct candidate **all;
	int n;
};

static void add_candidate(pid_t tid, const char *folder, void *attempt)
{
	struct attempt *a = attempt;
	struct candidate *c;

	if (map_find(&a->map, tid))
		return;
	c = must(calloc(1, sizeof(*c)));
	c->tid = tid;
	map_put(&a->map, c);
	*APPEND(a->all, a->n) = c;
}

static void note_newborn(pid_t tid, const char *folder, void *attempt)
{
	struct attempt *a = attempt;

	if (!map_find(&a->map, tid))
		*APPEND(a->target->uncertain, a->target->nr_uncertain) = tid;
}

/* The mapping keeps the event alive. */
static void watch_forks(struct candidate *c)
{
	struct perf_event_attr attr = {
		PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY, .exclude_kernel = 1, .task = 1,
	};
	int fd = perf_open(&attr, c->tid, -1, -1, 0);

	if (fd < 0)
		return;
	ring_map(&c->forks, fd, 0);
	close(fd);
}

static bool may_have_children(struct candidate *c)
{
	ring_refresh(&c->forks);
	return !c->forks.page || c->forks.head;
}

/* Returns whether every thread now has one set of events. */
static bool try_round(struct attempt *a, const struct procfs *procfs, bool with_rings)
{
	struct target *t = a->target;
	bool whole = true;

	for (int i = 0; i < a->n; i++) {
		a->all[i]->kept_open = !may_have_children(a->all[i]);
		if (!a->all[i]->kept_open)
			thread_close(&a->all[i]->thread);
	}
	procfs_each_thread(procfs, t->pid, add_candidate, a);
	for (int i = 0; i < a->n; i++) {
		struct candidate *c = a->all[i];

		if (with_rings && !c->forks.page)
			watch_forks(c);
		if (!c->kept_open)
			thread_open(&c->thread, a->plan, c->tid);
	}
	usleep(FORK_TIME);
	t->nr_uncertain = 0;
	procfs_each_thread(procfs, t->pid, note_newborn, a);

	t->may_be_doubled = false;
	for (int i = 0; i < a->n; i++) {
		struct candidate *c = a->all[i];

		if (c->kept_open)
			t->may_be_doubled |= may_have_children(c);
		else if (may_have_children(c))
			whole &= thread_is_whole(&c->thread);
	}
	return whole && !t->nr_uncertain && !t->may_be_doubled;
}

void attach_to_process(struct target *t, const struct thread_plan *tp, const struct procfs *procfs)
{
	struct attempt a = { t, tp };
	double deadline = INFINITY;

	for (int round = 0; round < MOST_ROUNDS && now() < deadline; round++) {
		if (try_round(&a, procfs, round))
			break;
		if (round == 1)
			deadline = now() + PATIENCE;
	}
	for (int i = 0; i < a.n; i++) {
		struct candidate *c = a.all[i];

		/* A group that some child has only in part cannot be read at all. */
		for (int tries = 0; tries < MOST_ROUNDS && t->nr_uncertain &&
		     may_have_children(c) && !thread_is_whole(&c->thread); tries++) {
			thread_close(&c->thread);
			thread_open(&c->thread, tp, c->tid);
			t->nr_uncertain = 0;
			procfs_each_thread(procfs, t->pid, note_newborn, &a);
		}
		*APPEND(t->threads, t->nr_threads) = (struct attached){ c->tid, c->thread };
		ring_unmap(&c->forks);
	}
	map_clear(&a.map);
	free(a.all);
}
