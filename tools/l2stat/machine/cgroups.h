/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The cgroup hierarchy that perf goes by: its own of version 1, or else the unified one.
 * A cgroup's name is its path as /proc/PID/cgroup gives it, and its id is its folder's inode.
 */
#ifndef L2STAT_CGROUPS_H
#define L2STAT_CGROUPS_H

#include "base/util.h"

struct cgroupfs {
	char *mount;		/* the folder where it is mounted */
	char *top;		/* the name of the cgroup at that folder; "" stands for "/" */
	bool whole;		/* that is the machine's root cgroup, and not a container's */
	bool names_agree;	/* the names in /proc lead to the folders */
};

/* Dies if none is mounted. */
struct cgroupfs cgroupfs_find(void);
/* The caller frees what these return. @typed is a name, or a folder with the mount in front. */
char *cgroup_folder(const struct cgroupfs *fs, const char *typed);
char *cgroup_name(const struct cgroupfs *fs, const char *folder);
/* These give 0 if they cannot tell. @task is a folder in /proc. */
uint64_t cgroup_id(const char *folder);
uint64_t cgroup_id_of_task(const struct cgroupfs *fs, const char *task);

#endif /* L2STAT_CGROUPS_H */
