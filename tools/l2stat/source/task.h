/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of the source that counts processes. */
#ifndef L2STAT_TASK_H
#define L2STAT_TASK_H

#include "machine/procfs.h"
#include "source/ring.h"
#include "source/source.h"

/* thread.c: the events of one thread, which its later threads and children inherit. */
struct thread {
	struct group *groups;	/* NULL while it is not open */
	int nr_groups;
	struct tally *tallies;	/* for each row, and in it for each column */
	uint64_t *missed;	/* for each column, the time for which none of its events ran */
};

/* What all threads have in common. */
struct thread_plan {
	const struct plan *plan;
	struct thread pattern;
	int nr_rows;			/* one for each kind of core, or else 1 */
	bool at_exec, user_mode_only;
	bool lacking[MAX_COLUMNS];	/* on some kind of core */
};

void thread_plan_init(struct thread_plan *tp, const struct plan *p, bool at_exec);
void thread_open(struct thread *t, const struct thread_plan *tp, pid_t tid);
/* False if a child was born while the events were being opened, and has only some of them. */
bool thread_is_whole(const struct thread *t);
/* Adds its readings to the rows from @first_row on. Returns false if some could not be read. */
bool thread_read(struct thread *t, const struct thread_plan *tp, struct frame *f, int first_row);
/* This also takes the events from the tasks that have inherited them. */
void thread_close(struct thread *t);

/* attach.c */
struct target {
	pid_t pid;
	uint64_t start_time;
	struct attached {
		pid_t tid;
		struct thread thread;
	} *threads;
	pid_t *uncertain;	/* threads that may have no events */
	int nr_threads, nr_uncertain;
	bool may_be_doubled;	/* some thread may have two sets of events */
};

void attach_to_process(struct target *t, const struct thread_plan *tp, const struct procfs *procfs);

/* detach.c */
struct detach_watch {
	struct pollfd *fds;	/* one for each ring */
	struct ring *rings;
	int *events;		/* all descriptors */
	struct step *steps;	/* records that have yet to be put in order */
	void *processes;	/* a map */
	struct detached {
		pid_t pid;
		int target;	/* whose descendant it is, or NO_ID if that is not known */
		char comm[COMM_SIZE];
	} *detached;
	int nr_rings, nr_events, nr_steps, nr_detached;
	bool sees_all_tasks;
};

void detach_watch_open(struct detach_watch *w, const struct machine *m,
		       const struct target *targets, int n);
void detach_watch_drain(struct detach_watch *w);
void detach_watch_close(struct detach_watch *w);

#endif /* L2STAT_TASK_H */
