/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of the source behind "l2stat top". */
#ifndef L2STAT_USERS_H
#define L2STAT_USERS_H

#include <limits.h>

#include "source/group.h"

/* No CPU has more counters. */
#define MAX_PARTS	32

/* PERF_RECORD_FORK and PERF_RECORD_EXIT. */
struct task_record {
	struct perf_event_header header;
	int32_t pid, parent_pid, tid, parent_tid;
};

/* ring.c */
struct ring {
	struct perf_event_mmap_page *page;
	size_t size;
	uint64_t copy[(PATH_MAX + 256) / sizeof(uint64_t)];
};

int ring_map(struct ring *r, int fd, size_t size);
const struct perf_event_header *ring_peek(struct ring *r);
void ring_skip(struct ring *r, const struct perf_event_header *record);
void ring_unmap(struct ring *r);

/* names.c: what tasks and cgroups are called, even once they have gone. */
struct names {
	void *tasks, *cgroups;		/* maps */
	struct change *changes;
	int *dead;
	int nr_changes, nr_dead, nr_long_dead;
	char *cgroup_root;
};

void names_scan_tasks(struct names *n, bool threads);
void names_scan_cgroups(struct names *n);
void names_note(struct names *n, const struct perf_event_header *record);
void names_settle(struct names *n);
void names_forget_the_dead(struct names *n);
const char *name_of_task(const struct names *n, int tid);
const char *name_of_cgroup(const struct names *n, uint64_t id);
uint64_t cgroup_id_of_thread(const struct names *n, int tid);

/* switches.c: one CPU's counters, read by the kernel at each context switch. */
struct user {
	int32_t pid, tid;
	uint64_t cgroup;
};

/* What is the same for every CPU. @charge gets NULL for counts of no known user. */
struct ledger {
	void (*charge)(struct ledger *l, int cluster, const struct user *user,
		       const uint64_t *counts);
	struct names names;
	bool by_cgroup;
	size_t ring_size;
	int nr_columns;
	struct user last_exiting;
};

struct watch {
	struct ledger *ledger;
	int cpu, cluster;		/* an index, or NO_ID outside the chosen clusters */
	const struct pmu *pmu;
	struct event events[MAX_PARTS];
	int n, event_of[MAX_COLUMNS];	/* for each column, or -1 */
	int fds[1 + MAX_PARTS], nr_open;
	struct ring ring;
	bool started;			/* counts are charged, not only followed */
	uint64_t last[1 + MAX_PARTS];	/* switches, then each event, as last charged */
	struct user current;
	uint64_t lost;			/* switches */
};

int watch_open(struct watch *w);
void watch_drain(struct watch *w);
enum gap watch_read(struct watch *w);
void watch_close(struct watch *w);

#endif /* L2STAT_USERS_H */
