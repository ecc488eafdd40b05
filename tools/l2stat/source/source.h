/* SPDX-License-Identifier: GPL-2.0-only */
/* Where frames come from. */
#ifndef L2STAT_SOURCE_H
#define L2STAT_SOURCE_H

#include <poll.h>

#include "plan/plan.h"
#include "source/frame.h"

/* A source is counting from the moment that it has been opened. */
struct source {
	void (*read)(struct source *s, struct frame *f);
	/* Optional: what to do whenever one of @fds is ready. */
	void (*drain)(struct source *s);
	struct pollfd *fds;
	int nr_fds;
};

/* live.c: a row for each cluster or core, or one for @cgroup. */
struct source *live_open(const struct plan *p, const char *cgroup);
void live_begin(struct source *s, struct frame *f);
void live_read_row(struct source *s, int index, struct frame *f, int row);

/* task.c: one row for a process, which with @at_exec has yet to run its command. */
struct source *task_open(const struct plan *p, pid_t pid, bool at_exec);
void task_close(struct source *s);
bool task_is_gone(pid_t pid);
bool only_user_mode_is_allowed(const struct pmu *cpu_pmu, struct event event);

/* users.c: @by is ROW_PID, ROW_TID or ROW_CGROUP. */
struct source *users_open(const struct plan *p, enum row_kind by);

#endif /* L2STAT_SOURCE_H */
