/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tasks in /proc. Each id here is one of our own pid namespace, as perf's are, even if the
 * /proc that is mounted belongs to another namespace.
 */
#ifndef L2STAT_PROCFS_H
#define L2STAT_PROCFS_H

#include "base/util.h"

struct procfs {
	int depth;		/* of our pid namespace below that of /proc, or else -1 */
	bool in_container;	/* our pid namespace is not the machine's first */
};

struct procfs procfs_inspect(void);
/* The folder of a thread of process @pid, for the caller to free; NULL if it cannot be found. */
char *procfs_folder(const struct procfs *p, pid_t pid, pid_t tid);
/* Both call @visit with the id and the folder of each one. */
void procfs_each_thread(const struct procfs *p, pid_t pid,
			void (*visit)(pid_t id, const char *folder, void *context), void *context);
void procfs_each_process(const struct procfs *p,
			 void (*visit)(pid_t id, const char *folder, void *context), void *context);
/* The process that a thread belongs to. */
pid_t procfs_process_of(const struct procfs *p, pid_t tid);
/*
 * When the process was started, which tells it from a later one with the same pid. This is 0
 * if there is no such process, or if all of its threads have ended.
 */
uint64_t procfs_start_time(const struct procfs *p, pid_t pid);

#endif /* L2STAT_PROCFS_H */
