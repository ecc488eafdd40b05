// SPDX-License-Identifier: GPL-2.0-only
/* The frames of --task and --pid: processes, with their threads and their later children. */
#include <signal.h>

#include "source/task.h"

struct task {
	struct source source;
	struct thread_plan plan;
	struct procfs procfs;
	struct detach_watch detach;
	struct target *targets;
	int nr_targets;
};

static bool exists(pid_t id)
{
	return !kill(id, 0) || errno != ESRCH;
}

static int first_row_of(const struct task *t, int target)
{
	return t->plan.plan->per_kind ? 0 : target;
}

/* @target may be NO_ID, for all of them. */
static void mark(const struct task *t, struct frame *f, int target, char *note)
{
	for (int row = 0; row < f->nr_rows; row++)
		if (target == NO_ID || t->plan.plan->per_kind || row == target)
			frame_add_gaps(f, row, t->source.schema, GAP_LOST);
	frame_add_note(f, printable(note));
}

static void read_target(struct task *t, int index, struct frame *f)
{
	struct target *target = &t->targets[index];
	bool whole = true;
	int left = 0;

	for (int i = 0; i < target->nr_threads; i++)
		whole &= thread_read(&target->threads[i].thread, &t->plan, f,
				     first_row_of(t, index));
	if (!whole)
		mark(t, f, index, format("the kernel would not give some counts of process %d",
					 target->pid));
	if (target->nr_uncertain || target->may_be_doubled)
		mark(t, f, index, format("process %d started threads too often while l2stat "
					 "attached, so some may not be counted once", target->pid));
	for (int i = 0; i < target->nr_uncertain; i++)
		if (exists(target->uncertain[i]))
			target->uncertain[left++] = target->uncertain[i];
	target->nr_uncertain = left;
}

/* A process stays a reason for doubt for as long as it runs. */
static void mark_detached(struct task *t, struct frame *f)
{
	struct detach_watch *w = &t->detach;
	int left = 0;

	detach_watch_drain(w);
	for (const struct detached *d = w->detached; d < w->detached + w->nr_detached; d++) {
		/* A script may run sudo thousands of times. */
		if (d == w->detached || d->target != d[-1].target || strcmp(d->comm, d[-1].comm))
			mark(t, f, d->target,
			     format("%s is not counted, because the kernel detaches events from a "
				    "program that changes its privileges; count its cgroup instead",
				    d->comm));
		if (exists(d->pid))
			w->detached[left++] = *d;
	}
	w->nr_detached = left;
}

static enum arrival task_read(struct source *s, struct frame *f)
{
	struct task *t = container_of(s, struct task, source);

	frame_begin(f);
	f->of_program = true;
	f->user_mode_only = t->plan.user_mode_only;
	if (t->plan.plan->per_kind) {
		for_each_kind(k, t->plan.plan->machine)
			frame_add_row(f, ROW_CORE_KIND, NO_ID, NO_ID, k->name ?: "unknown");
	} else {
		for (int i = 0; i < t->nr_targets; i++)
			frame_add_row(f, ROW_PID, t->targets[i].pid, NO_ID, NULL);
	}
	for (int i = 0; i < t->nr_targets; i++)
		read_target(t, i, f);
	mark_detached(t, f);
	return FRAME;
}

static void task_drain(struct source *s)
{
	detach_watch_drain(&container_of(s, struct task, source)->detach);
}

static bool task_is_over(struct source *s)
{
	struct task *t = container_of(s, struct task, source);

	for (const struct target *target = t->targets; target < t->targets + t->nr_targets;
	     target++)
		if (procfs_start_time(&t->procfs, target->pid) == target->start_time)
			return false;
	return true;
}

static void task_close(struct source *s)
{
	struct task *t = container_of(s, struct task, source);

	for (struct target *target = t->targets; target < t->targets + t->nr_targets; target++) {
		for (int i = 0; i < target->nr_threads; i++)
			thread_close(&target->threads[i].thread);
		free(target->threads);
		free(target->uncertain);
	}
	detach_watch_close(&t->detach);
	thread_close(&t->plan.pattern);
	free(t->targets);
	free(t);
}

static void add_target(struct task *t, pid_t pid)
{
	struct target *target;

	for (int i = 0; i < t->nr_targets; i++)
		if (t->targets[i].pid == pid)
			return;
	target = APPEND(t->targets, t->nr_targets);
	target->pid = pid;
	if (t->plan.at_exec) {
		APPEND(target->threads, target->nr_threads)->tid = pid;
		thread_open(&target->threads->thread, &t->plan, pid);
		return;
	}
	target->start_time = procfs_start_time(&t->procfs, pid);
	if (!target->start_time && t->procfs.depth < 0)
		die("--pid: /proc belongs to another pid namespace; mount one for this namespace");
	if (!target->start_time)
		die("--pid: no process %d", pid);
	attach_to_process(target, &t->plan, &t->procfs);
}

/* Each thread has been counting since its events were opened, and all must begin together. */
static void discard_counts(struct task *t)
{
	struct frame unused = {};

	for (struct target *target = t->targets; target < t->targets + t->nr_targets; target++)
		for (int i = 0; i < target->nr_threads; i++)
			thread_read(&target->threads[i].thread, &t->plan, &unused, 0);
	frame_free(&unused);
}

struct source *task_open(const struct plan *p, const pid_t *pids, int n, bool at_exec)
{
	struct task *t = must(calloc(1, sizeof(*t)));

	thread_plan_init(&t->plan, p, at_exec);
	if (!at_exec)
		t->procfs = procfs_inspect();
	for (int i = 0; i < n; i++)
		add_target(t, at_exec ? pids[i] : procfs_process_of(&t->procfs, pids[i]));
	detach_watch_open(&t->detach, p->machine, t->targets, t->nr_targets);
	if (!at_exec)
		discard_counts(t);
	t->source = (struct source){
		task_read, task_drain, at_exec ? NULL : task_is_over, task_close, &p->schema,
		t->detach.fds, t->detach.nr_rings,
	};
	return &t->source;
}
