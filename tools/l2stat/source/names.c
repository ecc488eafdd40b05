// SPDX-License-Identifier: GPL-2.0-only
/*
 * The names of tasks and cgroups. Those that exist at the start are read from /proc and the
 * cgroup file system. Later ones may be gone before we could look, so their names come from the
 * kernel's records. Those records have rings of their own, which context switches cannot fill.
 */
#include <fts.h>
#include <signal.h>
#include <sys/stat.h>

#include "source/users.h"

#define FEED_SIZE	(64 << 10)
#define OUTSIDE		"(outside this container)"

struct cgroup_record {
	struct perf_event_header header;
	uint64_t id;
	char path[];
};

/* A fork, an exec or a new name. */
struct change {
	uint64_t time;
	bool is_fork, is_exec;
	int tid, parent, parent_pid;
	char comm[COMM_SIZE];
};

static struct owner *newest(struct owners *o, uint64_t id)
{
	return owners_find(o, id, UINT64_MAX);
}

/* The new owner stands as @parent does, which may be NULL. */
static void add_heir(struct owners *o, uint64_t id, uint64_t since, const char *name,
		     const struct owner *parent)
{
	enum relation relation = parent ? parent->relation : ORDINARY;

	owners_add(o, id, since, name)->relation = relation;
}

static void set_name(struct names *n, struct owners *o, uint64_t id, const char *name)
{
	char *shown = printable(must(strdup(name)));
	const struct owner *known = newest(o, id);

	if (*name && (!known || strcmp(known->name, shown)))
		add_heir(o, id, n->latest, shown, known);
	free(shown);
}

static void scan_task(pid_t id, const char *folder, void *names)
{
	set_name(names, &((struct names *)names)->tasks, id, read_line("%s/comm", folder));
}

static void scan_threads(pid_t pid, const char *folder, void *names)
{
	procfs_each_thread(&((struct names *)names)->procfs, pid, scan_task, names);
}

static void scan_cgroups(struct names *n)
{
	FTS *walk = must(fts_open((char *[]){ n->cgroupfs.mount, NULL },
				  FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL));
	FTSENT *entry;

	while ((entry = fts_read(walk))) {
		char *name;

		if (entry->fts_info != FTS_D)
			continue;
		name = cgroup_name(&n->cgroupfs, entry->fts_path);
		set_name(n, &n->cgroups, entry->fts_statp->st_ino, name);
		free(name);
	}
	fts_close(walk);
}

void names_scan(struct names *n)
{
	if (n->by == ROW_CGROUP)
		scan_cgroups(n);
	procfs_each_process(&n->procfs, n->by == ROW_TID ? scan_threads : scan_task, n);
}

/* The part of the machine's own @path that lies below our mount, or NULL. */
static const char *below_mount(struct names *n, uint64_t id, const char *path)
{
	size_t length;

	for (const char *rest = path; rest && !n->mounted_path; rest = strchr(rest + 1, '/')) {
		char *folder = format("%s%s", n->cgroupfs.mount, rest);

		if (cgroup_id(folder) == id)
			n->mounted_path = must(strndup(path, rest - path));
		free(folder);
	}
	if (!n->mounted_path)
		return NULL;
	length = strlen(n->mounted_path);
	return !strncmp(path, n->mounted_path, length) && path[length] == '/' ? path + length :
										NULL;
}

/* The kernel gives the path from the machine's root cgroup, even to a container. */
static void take_cgroup(struct names *n, const struct cgroup_record *record)
{
	const char *rest = below_mount(n, record->id, record->path);
	char *name = format("%s%s", rest ? n->cgroupfs.top : "(on the host) ",
			    rest ?: record->path);

	/* A path that is too long for a record begins with two slashes. */
	if (!strncmp(record->path, "//", 2))
		scan_cgroups(n);
	else if (!newest(&n->cgroups, record->id))
		set_name(n, &n->cgroups, record->id, name);
	free(name);
}

static void take_record(struct names *n, const struct perf_event_header *record)
{
	const struct task_record *task = (void *)record;
	const struct comm_record *comm = (void *)record;
	struct change change = { record_time(record) };

	n->latest = MAX(n->latest, change.time);
	if (record->type == PERF_RECORD_CGROUP) {
		take_cgroup(n, (void *)record);
	} else if (record->type == PERF_RECORD_COMM) {
		change.tid = comm->tid;
		change.is_exec = record->misc & PERF_RECORD_MISC_COMM_EXEC;
		strncpy(change.comm, comm->comm, COMM_SIZE - 1);
	} else if (record->type == PERF_RECORD_FORK) {
		change.is_fork = true;
		change.tid = task->tid;
		change.parent = task->parent_tid;
		change.parent_pid = task->parent_pid;
	}
	/* A task outside our pid namespace is 0, like the idle task. */
	if (change.tid > 0)
		*APPEND(n->changes, n->nr_changes) = change;
}

/* A child takes the name that its parent had at the time. */
static void apply(struct names *n, const struct change *c)
{
	struct owner *owner = NULL;

	if (!c->is_fork)
		owner = newest(&n->tasks, c->tid);
	else if (c->parent > 0)
		owner = newest(&n->tasks, c->parent) ?: newest(&n->tasks, c->parent_pid);

	if (c->is_fork)
		add_heir(&n->tasks, c->tid, c->time, owner ? owner->name : "?", owner);
	else if (c->is_exec || !owner)
		add_heir(&n->tasks, c->tid, c->time, c->comm, owner);
	else
		owner_rename(owner, c->comm);
}

void names_update(struct names *n)
{
	bool lost = false;

	for (struct feed *feed = n->feeds; feed < n->feeds + n->nr_feeds; feed++) {
		ring_refresh(&feed->ring);
		for_each_record(record, &feed->ring)
			take_record(n, record);
		lost |= ring_is_full(&feed->ring);
		ring_refresh(&feed->ring);
	}
	if (n->nr_changes)
		qsort(n->changes, n->nr_changes, sizeof(*n->changes), by_first_number);
	for (int i = 0; i < n->nr_changes; i++)
		apply(n, &n->changes[i]);
	n->nr_changes = 0;
	n->lost |= lost;
	if (lost)
		names_scan(n);
}

static bool task_exists(uint64_t id)
{
	return !id || !kill(id, 0) || errno != ESRCH;
}

void names_end_frame(struct names *n)
{
	n->lost = false;
	if (owners_are_many(&n->tasks))
		owners_sweep(&n->tasks, task_exists);
	if (owners_are_many(&n->cgroups)) {
		scan_cgroups(n);
		owners_sweep(&n->cgroups, NULL);
	}
	n->tasks.frame++;
	n->cgroups.frame++;
}

struct owner *names_add_cgroup(struct names *n, uint64_t id)
{
	char name[32] = OUTSIDE;

	if (n->cgroupfs.whole || !id)
		snprintf(name, sizeof(name), "?%" PRIu64, id);
	return owners_add(&n->cgroups, id, 0, name);
}

static char *unknown_task(const struct names *n, const struct user *user, pid_t id)
{
	char *folder, *name;

	if (!id)
		return format(n->procfs.in_container ? OUTSIDE : "idle");
	folder = procfs_folder(&n->procfs, user->pid, id);
	name = format("%s", folder ? read_line("%s/comm", folder) : "");
	free(folder);
	if (!*name)
		join_text(&name, "", "?");
	return name;
}

struct owner *names_add_task(struct names *n, const struct user *user, pid_t id)
{
	char *name = unknown_task(n, user, id);
	struct owner *owner = owners_add(&n->tasks, id, 0, name);

	free(name);
	return owner;
}

/* The idle task is in the root. In a container, pid 0 can be any task of the machine. */
uint64_t names_cgroup_of(const struct names *n, const struct user *user)
{
	char *folder;
	uint64_t id;

	if (!user->tid)
		return n->procfs.in_container || !n->cgroupfs.whole ? 0 :
		       cgroup_id(n->cgroupfs.mount);
	folder = procfs_folder(&n->procfs, user->pid, user->tid);
	id = folder ? cgroup_id_of_task(&n->cgroupfs, folder) : 0;
	free(folder);
	return id;
}

int names_listen(struct names *n, struct feed *feed, int cpu)
{
	struct perf_event_attr attr = {
		PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY, .sample_type = PERF_SAMPLE_TIME,
		.comm = 1, .task = 1, .cgroup = n->by == ROW_CGROUP, .sample_id_all = 1,
		.watermark = 1, .wakeup_watermark = FEED_SIZE / 4,
	};

	if (feed->ring.page)
		return 0;
	feed->fd = perf_open(&attr, -1, cpu, -1, 0);
	if (feed->fd < 0)
		return feed->fd == -EINVAL ? EOPNOTSUPP : -feed->fd;
	if (ring_map(&feed->ring, feed->fd, FEED_SIZE))
		die("cannot map the records of CPU %d: %m; raise kernel.perf_event_mlock_kb", cpu);
	return 0;
}

/* An event does not come back when its CPU does. */
void names_stop_listening(struct feed *feed)
{
	if (feed->ring.page)
		close(feed->fd);
	ring_unmap(&feed->ring);
}

void names_init(struct names *n, enum row_kind by, int nr_feeds)
{
	*n = (struct names){
		by, .procfs = procfs_inspect(), .nr_feeds = nr_feeds,
		.feeds = must(calloc(nr_feeds + 1, sizeof(*n->feeds))),
	};
}

void names_start(struct names *n)
{
	if (n->by == ROW_CGROUP) {
		n->cgroupfs = cgroupfs_find();
		n->mounted_path = n->cgroupfs.whole ? format("%s", "") : NULL;
	}
	names_scan(n);
}
