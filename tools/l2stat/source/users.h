/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of the source behind "l2stat top". */
#ifndef L2STAT_USERS_H
#define L2STAT_USERS_H

#include "machine/cgroups.h"
#include "machine/procfs.h"
#include "source/ring.h"
#include "source/source.h"

/* No CPU has more counters. */
#define MAX_PARTS	32

/*
 * owners.c: whom counts are charged to. An owner is a cgroup, or a task while it runs one
 * program. So an exec makes a new owner, and so does a fork that uses a pid again.
 */
struct owner {
	uint64_t since;			/* on perf's clock */
	long frame;			/* in which it was made */
	struct owner *earlier;		/* that had the same id */
	struct account *accounts;	/* for users.c */
	char *name;
	enum relation relation;		/* which a task's children inherit */
};

struct owner_slot {
	uint64_t id;
	struct owner *newest;
	long frame;			/* in which it was last used */
};

struct owners {
	void *map;			/* of slots */
	struct owner_slot *recent[256];	/* by the low bits of the id */
	long frame, nr_slots, nr_swept;
};

/* The owner of that id at that time, or NULL. */
struct owner *owners_find(struct owners *o, uint64_t id, uint64_t time);
struct owner *owners_add(struct owners *o, uint64_t id, uint64_t since, const char *name);
void owner_rename(struct owner *owner, const char *name);
/* Whether there are so many slots that it is time to forget some. */
bool owners_are_many(const struct owners *o);
/* Forgets the ids that were not used in this frame or the last, unless they are @alive. */
void owners_sweep(struct owners *o, bool (*alive)(uint64_t id));

/* names.c: keeps the owners up to date, from the kernel's records. */
struct names {
	enum row_kind by;
	struct owners tasks, cgroups;
	struct procfs procfs;
	struct cgroupfs cgroupfs;
	char *mounted_path;	/* the machine's own path of the cgroup at the mount, once known */
	struct feed {
		int fd;
		struct ring ring;
	} *feeds;		/* one for each CPU */
	struct change *changes;
	int nr_feeds, nr_changes;
	uint64_t latest;	/* the time of the last record */
	bool lost;		/* some records were lost during this frame */
};

struct user {
	int32_t pid, tid;
	uint64_t cgroup;
};

void names_init(struct names *n, enum row_kind by, int nr_feeds);
/* Returns 0 or an errno: EOPNOTSUPP if the kernel has no such records. */
int names_listen(struct names *n, struct feed *feed, int cpu);
void names_stop_listening(struct feed *feed);
/* Call this once the records are coming, so that no name can fall between them and the scan. */
void names_start(struct names *n);
/* Reads the names of what exists now. */
void names_scan(struct names *n);
void names_update(struct names *n);
void names_end_frame(struct names *n);
struct owner *names_add_task(struct names *n, const struct user *user, pid_t id);
struct owner *names_add_cgroup(struct names *n, uint64_t id);
/* The cgroup of a running task, or 0 if /proc cannot tell. */
uint64_t names_cgroup_of(const struct names *n, const struct user *user);

/* tracepoint.c: the id of the tracepoint that ends an exec, or 0 if we may not know it. */
uint64_t exec_tracepoint(void);

/* switches.c: one CPU's counters, read by the kernel at each context switch. */

/* What happened on a CPU between two readings of its counters. */
struct slice {
	const struct user *user;	/* NULL if it is not known */
	uint64_t start, end;		/* on perf's clock */
	uint64_t counts[MAX_PARTS];	/* for each event of the watch */
};

/* The number of counts, the switches so far, each event, and perhaps the execs so far. */
struct values {
	uint64_t n, count[2 + MAX_PARTS];
};

struct watch {
	struct ledger *ledger;
	int cpu, cluster;		/* an index, or NO_ID outside the chosen clusters */
	const struct pmu *pmu;
	struct event events[MAX_PARTS];
	int n, event_of[MAX_COLUMNS];	/* for each column, or -1 */
	int fds[2 + MAX_PARTS], nr_open;
	bool sees_execs;
	struct ring ring;
	bool started;			/* counts are charged, not only followed */
	uint64_t last[2 + MAX_PARTS];	/* as in struct values, when they were last charged */
	uint64_t last_time;
	struct user current;
	uint64_t lost;			/* switches */
	struct values snapshot;		/* of the end of the frame */
	enum gap snapshot_gap;
};

/* What is the same for every CPU. */
struct ledger {
	void (*charge)(struct watch *w, const struct slice *s);
	struct names names;
	size_t ring_size;
	uint64_t exec_tracepoint;
	struct user last_exiting;
};

int watch_open(struct watch *w);
/* Charges the records that were there at the last ring_refresh(). */
void watch_drain(struct watch *w);
/* Reads the counters, and does nothing else, so that all CPUs can be read close together. */
void watch_take_snapshot(struct watch *w);
/* Charges everything up to the snapshot. Returns why that was not possible, if so. */
enum gap watch_settle(struct watch *w);
void watch_close(struct watch *w);

#endif /* L2STAT_USERS_H */
