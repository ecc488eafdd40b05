/* SPDX-License-Identifier: GPL-2.0-only */
/* Where frames come from: the counters, or a recording. */
#ifndef L2STAT_SOURCE_H
#define L2STAT_SOURCE_H

#include "base/process.h"
#include "plan/plan.h"
#include "source/frame.h"

/* Counters always give a frame. A recording has runs, each of which is a header and frames. */
enum arrival {
	FRAME,
	RUN_ENDS,
	COLUMNS_END,	/* as RUN_ENDS, but the next read changes the schema */
	FILE_ENDS,
};

/* A source is counting from the moment that it has been opened. Only @read is required. */
struct source {
	enum arrival (*read)(struct source *s, struct frame *f);
	/* Called whenever one of @fds is ready. */
	void (*drain)(struct source *s);
	/* Whether all that it was counting has ended. */
	bool (*is_over)(struct source *s);
	void (*close)(struct source *s);
	const struct schema *schema;
	struct pollfd *fds;
	int nr_fds;
};

/* wait.c: as process_poll(), but drains the source meanwhile. READY is only for @other. */
enum wakeup source_wait(struct source *s, struct process *p, double deadline,
			struct pollfd *other);

/* live.c: a row for each cluster, core or kind of core. */
struct source *live_open(const struct plan *p);

/* cgroup.c: a row for each of the cgroups. */
struct source *cgroups_open(const struct plan *p, char **names, int n);

/* task.c: a row for each process. With @at_exec, the one process has yet to run its command. */
struct source *task_open(const struct plan *p, const pid_t *pids, int n, bool at_exec);
bool only_user_mode_is_allowed(const struct pmu *cpu_pmu, struct event event);
bool tasks_need_user_mode(const struct plan *p);

/* users.c: @by is ROW_PID, ROW_TID or ROW_CGROUP. */
struct source *users_open(const struct plan *p, enum row_kind by);
/* From the next frame on, the rows are the processes of that cgroup. NULL ends that. */
void users_enter_cgroup(struct source *s, const char *cgroup);

/* The rows of watched processes say so, and our own helpers get no row. */
enum relation { ORDINARY, WATCHED, OUR_OWN };

/* This holds for the later children of the process too. */
void users_set_relation(struct source *s, pid_t pid, enum relation relation);

#endif /* L2STAT_SOURCE_H */
