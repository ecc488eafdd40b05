// SPDX-License-Identifier: GPL-2.0-only
/* The cgroup hierarchy that perf goes by: its own of version 1, or else the unified one. */
#include <mntent.h>

#include "machine/machine.h"

/* Where it is mounted. */
char *cgroup_root(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	struct mntent *entry;
	char *root = NULL;

	while (mounts && (entry = getmntent(mounts))) {
		bool own = !strcmp(entry->mnt_type, "cgroup") && hasmntopt(entry, "perf_event");

		if (own || (!root && !strcmp(entry->mnt_type, "cgroup2"))) {
			free(root);
			root = must(strdup(entry->mnt_dir));
		}
	}
	if (mounts)
		endmntent(mounts);
	if (!root)
		die("no cgroup file system is mounted; try: mount -t cgroup2 none /sys/fs/cgroup");
	return root;
}

/* The path below that root, or NULL if the thread has gone. */
char *cgroup_of_thread(int tid)
{
	char *name = format("/proc/%d/cgroup", tid), *line = NULL, *path = NULL;
	FILE *file = fopen(name, "re");
	size_t size = 0;

	/* Each line is ID:CONTROLLERS:PATH, and the unified hierarchy's comes last. */
	while (file && !path && getline(&line, &size, file) > 0) {
		char *rest = line, *controllers;

		strsep(&rest, ":");
		controllers = strsep(&rest, ":");
		if (rest && (!*controllers || strstr(controllers, "perf_event")))
			path = must(strndup(rest, strcspn(rest, "\n")));
	}
	if (file)
		fclose(file);
	free(line);
	free(name);
	return path;
}
