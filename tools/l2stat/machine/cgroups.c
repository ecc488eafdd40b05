// SPDX-License-Identifier: GPL-2.0-only
/* Finding cgroups. In a container, only a part of their hierarchy may be mounted. */
#include <fnmatch.h>
#include <sys/stat.h>

#include "machine/cgroups.h"

#define ROOT_ID	1

/* The kernel writes a space in a path as \040. */
static char *unescape(const char *text)
{
	char *copy = must(strdup(text)), *to = copy;
	unsigned int code;

	for (; *text; text++) {
		if (sscanf(text, "\\%3o", &code) == 1 && strlen(text) > 3) {
			*to++ = code;
			text += 3;
		} else {
			*to++ = *text;
		}
	}
	*to = '\0';
	return copy;
}

/* A line is ID PARENT DEVICE ROOT FOLDER OPTIONS... - TYPE SOURCE OPTIONS. */
static void consider_mount(struct cgroupfs *fs, bool *is_perfs_own, char *line)
{
	const char *type = strstr(line, " - ") ?: "";
	bool own = !fnmatch(" - cgroup *[ ,]perf_event[,\n]*", type, 0);
	bool unified = !strncmp(type, " - cgroup2 ", 11);
	char *root, *folder;

	if (!own && (!unified || *is_perfs_own))
		return;
	for (int i = 0; i < 4; i++)
		root = strsep(&line, " ");
	folder = unescape(strsep(&line, " "));
	/* The first mount is taken, unless a later one covers it. */
	if (fs->mount && own == *is_perfs_own && strcmp(folder, fs->mount)) {
		free(folder);
		return;
	}
	free(fs->mount);
	free(fs->top);
	fs->mount = folder;
	/* A mount from outside our cgroup namespace has a root such as /../.. */
	fs->names_agree = strncmp(root, "/..", 3);
	fs->top = unescape(fs->names_agree && root[1] ? root : "");
	*is_perfs_own = own;
}

struct cgroupfs cgroupfs_find(void)
{
	FILE *mounts = fopen("/proc/self/mountinfo", "re") ?: fopen("/proc/1/mountinfo", "re");
	bool is_perfs_own = false;
	struct cgroupfs fs = {};
	char *line = NULL;
	size_t size = 0;

	while (mounts && getline(&line, &size, mounts) > 0)
		consider_mount(&fs, &is_perfs_own, line);
	if (mounts)
		fclose(mounts);
	free(line);
	if (!fs.mount)
		die("no cgroup file system is mounted; try: mount -t cgroup2 none /sys/fs/cgroup");
	fs.whole = cgroup_id(fs.mount) == ROOT_ID;
	return fs;
}

/* The rest of @path if that is @start or lies below it, or else NULL. */
static const char *below(const char *path, const char *start)
{
	size_t n = strlen(start);

	return !strncmp(path, start, n) && strchr("/", path[n]) ? path + n : NULL;
}

char *cgroup_folder(const struct cgroupfs *fs, const char *typed)
{
	char *rest = must(strdup(below(typed, fs->mount) ?: below(typed, fs->top) ?: typed));
	char *folder = must(strdup(fs->mount)), *copy = rest;

	for (const char *part; (part = strsep(&rest, "/"));)
		if (*part && strcmp(part, "."))
			join_text(&folder, "/", part);
	free(copy);
	return folder;
}

char *cgroup_name(const struct cgroupfs *fs, const char *folder)
{
	const char *rest = folder + strlen(fs->mount);

	return format("%s%s", fs->top, *rest || *fs->top ? rest : "/");
}

uint64_t cgroup_id(const char *folder)
{
	struct stat st;

	return stat(folder, &st) ? 0 : st.st_ino;
}

/* Each line is ID:CONTROLLERS:NAME, and the unified hierarchy's line comes last. */
uint64_t cgroup_id_of_task(const struct cgroupfs *fs, const char *task)
{
	char *path = format("%s/cgroup", task), *line = NULL, *folder = NULL;
	FILE *file = fs->names_agree ? fopen(path, "re") : NULL;
	size_t size = 0;
	uint64_t id;

	while (file && getline(&line, &size, file) > 0) {
		char *name = line, *controllers;

		*strchrnul(line, '\n') = '\0';
		strsep(&name, ":");
		controllers = strsep(&name, ":");
		if (!name || (*controllers && !strstr(controllers, "perf_event")))
			continue;
		if (!below(name, "/..") && below(name, fs->top))
			folder = format("%s%s", fs->mount, below(name, fs->top));
		break;
	}
	if (file)
		fclose(file);
	id = folder ? cgroup_id(folder) : 0;
	free(folder);
	free(line);
	free(path);
	return id;
}
