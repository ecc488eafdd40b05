/* SPDX-License-Identifier: GPL-2.0-only */
/* A perf group: events that run together. */
#ifndef L2STAT_GROUP_H
#define L2STAT_GROUP_H

#include <linux/perf_event.h>

#include "plan/plan.h"
#include "source/frame.h"

struct group {
	const struct pmu *pmu;
	const struct cluster *cluster;	/* to open it on that cluster's active CPU */
	int cpu;			/* otherwise; -1 for wherever the task is */
	pid_t pid;			/* 0: every task */
	int cgroup;			/* a descriptor of its folder, or 0 */
	bool at_exec, user_mode_only;
	int row;			/* of a task's frame */
	uint64_t period;		/* to sample, not just count */
	int n, nr_open;
	struct member {
		struct event event;
		int fd;
		struct counts total, gained;
	} *members;
	/* Columns that count the same event share one member, and so one counter. */
	struct use {
		int column, member;
	} *uses;
	int nr_uses;
	int canary;			/* for a cgroup; see group_read() */
	double read_at;
};

int perf_open(struct perf_event_attr *attr, pid_t pid, int cpu, int leader, unsigned long flags);
void __noreturn perf_die(const char *pmu, int err);

void group_add(struct group *g, struct event what, int column);
int group_open(struct group *g);
void group_must_open(struct group *g);
void group_start(struct group *g);
bool group_read(struct group *g);
bool group_peek(const struct group *g, uint64_t *counts);
void group_close(struct group *g);
void group_free(struct group *g);

#endif /* L2STAT_GROUP_H */
