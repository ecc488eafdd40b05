// SPDX-License-Identifier: GPL-2.0-only
/* Finding tasks in /proc, which in a container may be that of an outer pid namespace. */
#include <sys/stat.h>
#include <sys/syscall.h>

#include "machine/procfs.h"

/* The kernel gives its first pid namespace this inode number. */
#define FIRST_PID_NAMESPACE	0xeffffffcU
/* The place of the start time in /proc/PID/stat, counted from the state. */
#define START_TIME_FIELD	19

static const char *skip_words(const char *text, int n)
{
	for (text += strspn(text, " \t"); n--; text += strspn(text, " \t"))
		text += strcspn(text, " \t");
	return text;
}

/* NSpid has a task's id in each namespace, from that of /proc down to the task's own. */
struct procfs procfs_inspect(void)
{
	const char *ids = read_keyed("NSpid:", "/proc/self/status");
	struct procfs p = {};
	struct stat st;

	while (*skip_words(ids, p.depth + 1))
		p.depth++;
	if (!*ids && !*read_line("/proc/self/status") && *read_line("/proc/1/status"))
		p.depth = -1;
	p.in_container = p.depth ||
			 (!stat("/proc/self/ns/pid", &st) && st.st_ino != FIRST_PID_NAMESPACE);
	return p;
}

/* A task of some other container has an id at this depth too. */
static pid_t id_at_our_depth(const struct procfs *p, const char *folder)
{
	if (!p->depth)
		return atoi(basename(folder));
	return atoi(skip_words(read_keyed("NSpid:", "%s/status", folder), p->depth));
}

/* The name of a process's folder, or 0. The kernel translates the pid of a pidfd for /proc. */
static int number_in_proc(const struct procfs *p, pid_t pid)
{
	int fd, number;

	if (p->depth <= 0)
		return p->depth ? 0 : pid;
	fd = syscall(SYS_pidfd_open, pid, 0);
	if (fd < 0)
		return 0;
	number = atoi(read_keyed("Pid:", "/proc/self/fdinfo/%d", fd));
	close(fd);
	return MAX(number, 0);
}

void procfs_each_thread(const struct procfs *p, pid_t pid,
			void (*visit)(pid_t id, const char *folder, void *context), void *context)
{
	glob_t threads = find_paths("/proc/%d/task/*", number_in_proc(p, pid));

	for (size_t i = 0; i < threads.gl_pathc; i++) {
		pid_t tid = id_at_our_depth(p, threads.gl_pathv[i]);

		if (tid)
			visit(tid, threads.gl_pathv[i], context);
	}
	globfree(&threads);
}

void procfs_each_process(const struct procfs *p,
			 void (*visit)(pid_t id, const char *folder, void *context), void *context)
{
	glob_t processes = find_paths("/proc/[0-9]*");

	for (size_t i = 0; i < processes.gl_pathc && p->depth >= 0; i++) {
		const char *folder = processes.gl_pathv[i];
		pid_t pid = id_at_our_depth(p, folder);

		if (pid && number_in_proc(p, pid) == atoi(basename(folder)))
			visit(pid, folder, context);
	}
	globfree(&processes);
}

struct search {
	pid_t tid;
	char *folder;
};

static void match_thread(pid_t tid, const char *folder, void *search)
{
	struct search *s = search;

	if (tid == s->tid && !s->folder)
		s->folder = must(strdup(folder));
}

char *procfs_folder(const struct procfs *p, pid_t pid, pid_t tid)
{
	int number = !p->depth || pid == tid ? number_in_proc(p, tid) : 0;
	struct search search = { tid };

	if (number)
		return format("/proc/%d", number);
	procfs_each_thread(p, pid, match_thread, &search);
	return search.folder;
}

pid_t procfs_process_of(const struct procfs *p, pid_t tid)
{
	return (p->depth ? 0 : atoi(read_keyed("Tgid:", "/proc/%d/status", tid))) ?: tid;
}

static void count_thread(pid_t tid, const char *folder, void *count)
{
	++*(int *)count;
}

uint64_t procfs_start_time(const struct procfs *p, pid_t pid)
{
	const char *state = strrchr(read_line("/proc/%d/stat", number_in_proc(p, pid)), ')');
	uint64_t start = state ? 1 + strtoull(skip_words(state + 1, START_TIME_FIELD), NULL, 10) :
				 0;
	int threads = 0;

	if (!state || state[2] != 'Z')
		return start;
	/* The first thread may end before the others. */
	procfs_each_thread(p, pid, count_thread, &threads);
	return threads > 1 ? start : 0;
}
