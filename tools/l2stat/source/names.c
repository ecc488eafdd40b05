// SPDX-License-Identifier: GPL-2.0-only
/*
 * The names of tasks and cgroups. Those that exist at the start are read from
 * /proc and the cgroup file system. Later ones may be gone before we could look,
 * so their names come from the kernel's records.
 */
#include <fts.h>
#include <sys/stat.h>

#include "source/users.h"

#define COMM_SIZE	16

struct name {
	uint64_t id;
	bool dead;
	char text[];
};

/* A fork, an exit or a new name. */
struct change {
	uint64_t time;
	uint32_t type;
	int tid, parent, parent_pid;
	char comm[COMM_SIZE];
};

static void set(void **map, uint64_t id, const char *text)
{
	struct name *name = must(malloc(sizeof(*name) + strlen(text) + 1));

	name->id = id;
	name->dead = false;
	strcpy(name->text, text);
	map_put(map, name);
}

void names_scan_tasks(struct names *n, bool threads)
{
	glob_t tasks = find_paths("/proc/[0-9]*%s", threads ? "/task/[0-9]*" : "");

	for (size_t i = 0; i < tasks.gl_pathc; i++) {
		const char *comm = read_line("%s/comm", tasks.gl_pathv[i]);

		if (*comm)
			set(&n->tasks, atoi(basename(tasks.gl_pathv[i])), comm);
	}
	globfree(&tasks);
	set(&n->tasks, 0, "idle");
}

/* A cgroup's id is its folder's inode number. */
void names_scan_cgroups(struct names *n)
{
	FTSENT *entry;
	FTS *walk;

	n->cgroup_root = cgroup_root();
	walk = must(fts_open((char *[]){ n->cgroup_root, NULL },
			     FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL));
	while ((entry = fts_read(walk)))
		if (entry->fts_info == FTS_D)
			set(&n->cgroups, entry->fts_statp->st_ino,
			    entry->fts_level ? entry->fts_path + strlen(n->cgroup_root) : "/");
	fts_close(walk);
}

/* Each record ends with its time. */
void names_note(struct names *n, const struct perf_event_header *record)
{
	const uint64_t *end = (void *)((char *)record + record->size);
	const struct task_record *task = (void *)record;
	const uint32_t *words = (void *)(record + 1);
	struct change change = { end[-1], record->type };

	switch (record->type) {
	case PERF_RECORD_CGROUP:
		set(&n->cgroups, *(const uint64_t *)words, (char *)(words + 2));
		return;
	case PERF_RECORD_COMM:
		change.tid = words[1];
		snprintf(change.comm, sizeof(change.comm), "%.*s", COMM_SIZE - 1,
			 (char *)(words + 2));
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		change.parent_pid = task->parent_pid;
		change.tid = task->tid;
		change.parent = task->parent_tid;
		break;
	default:
		return;
	}
	/* A task outside our pid namespace is 0, like the idle task. */
	if (change.tid > 0)
		*APPEND(n->changes, n->nr_changes) = change;
}

/* Once every CPU's records are in: a child takes the name that its parent had at the time. */
void names_settle(struct names *n)
{
	if (n->nr_changes)
		qsort(n->changes, n->nr_changes, sizeof(*n->changes), by_first_number);
	for (int i = 0; i < n->nr_changes; i++) {
		const struct change *c = &n->changes[i];
		struct name *name;

		if (c->type == PERF_RECORD_COMM) {
			set(&n->tasks, c->tid, c->comm);
		} else if (c->type == PERF_RECORD_FORK) {
			name = map_find(&n->tasks, c->parent) ?: map_find(&n->tasks, c->parent_pid);
			set(&n->tasks, c->tid, name ? name->text : "?");
		} else {
			name = map_find(&n->tasks, c->tid);
			if (name && !name->dead)
				*APPEND(n->dead, n->nr_dead) = c->tid;
			if (name)
				name->dead = true;
		}
	}
	n->nr_changes = 0;
}

/*
 * After each frame. A task runs on for a moment after its exit, so its name stays
 * for one frame more. A process's first thread can also end long before the others.
 */
void names_forget_the_dead(struct names *n)
{
	int kept = 0;

	for (int i = 0; i < n->nr_dead; i++) {
		struct name *name = map_find(&n->tasks, n->dead[i]);

		if (!name || !name->dead)
			continue;
		if (i >= n->nr_long_dead || *read_line("/proc/%d/comm", n->dead[i])) {
			n->dead[kept++] = n->dead[i];
			continue;
		}
		map_delete(&n->tasks, name);
	}
	n->nr_dead = kept;
	n->nr_long_dead = kept;
}

/* Valid until the next read_line(). */
const char *name_of_task(const struct names *n, int tid)
{
	const struct name *name = map_find(&n->tasks, tid);
	const char *text = name ? name->text : read_line("/proc/%d/comm", tid);

	return *text ? text : "?";
}

const char *name_of_cgroup(const struct names *n, uint64_t id)
{
	const struct name *name = map_find(&n->cgroups, id);

	return name ? name->text : NULL;
}

/* 0 if the thread has gone. The idle task is in the root. */
uint64_t cgroup_id_of_thread(const struct names *n, int tid)
{
	char *below = tid ? cgroup_of_thread(tid) : NULL;
	char *path = format("%s%s", n->cgroup_root, below ?: "");
	struct stat st;
	bool found = (below || !tid) && !stat(path, &st);

	free(below);
	free(path);
	return found ? st.st_ino : 0;
}
