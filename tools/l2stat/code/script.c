// SPDX-License-Identifier: GPL-2.0-only
/* Running "perf script", and following the records of tasks and mappings in what it prints. */
#include <fcntl.h>
#include <sys/stat.h>

#include "code/code.h"

#define RECORD		"PERF_RECORD_"
#define PROGRESS_LINES	(1 << 16)

static bool begins(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

/* MMAP2 PID/TID: [START(LENGTH) @ OFFSET MAJOR:MINOR INODE ...]: PERMISSIONS PATH */
static void take_mapping(struct script *s, const char *text)
{
	const char *permissions = strstr(text, "]: ");
	const char *path = permissions ? strchr(permissions + 3, ' ') : NULL;
	struct mapping m = {};
	unsigned int major, minor;
	uint64_t inode;
	int pid;

	if (!path ||
	    sscanf(text, "%*s %d/%*d: [%" SCNx64 "(%" SCNx64 ") @ %" SCNx64, &pid, &m.start, &m.end,
		   &m.offset) != 4 ||
	    pid < 0 || m.start + m.end <= m.start)
		return;
	m.end += m.start;
	m.executable = memchr(permissions, 'x', path - permissions);
	if (path[-1] == 's' && sscanf(strchr(text, '@'), "@ %*s %x:%x %" SCNu64, &major, &minor,
				      &inode) == 3)
		m.shared_file = 1ULL << 63 |
				((uint64_t)major << 52 ^ (uint64_t)minor << 40 ^ inode);
	spaces_map(&s->spaces, pid, m, path + 1);
}

/* COMM: NAME:PID/TID, or COMM exec: and the same */
static void take_name(struct script *s, char *text)
{
	char *name = strstr(text, ": "), *ids = strrchr(text, ':');
	int pid, tid;

	if (!name || ids <= name || sscanf(ids, ":%d/%d", &pid, &tid) != 2)
		return;
	*ids = '\0';
	spaces_name(&s->spaces, pid, tid, name + 2, begins(text, "COMM exec"));
}

static void follow_task(struct script *s, pid_t pid, pid_t tid, const char *record)
{
	if (begins(record, "EXIT"))
		spaces_exit(&s->spaces, tid);
	if (s->cpu < 0 || s->cpu >= CPU_SETSIZE)
		return;
	s->follows_tasks |= begins(record, "SWITCH ");
	if (begins(record, "SWITCH IN") || begins(record, "COMM exec"))
		s->running[s->cpu] = (struct task_ids){ pid, tid };
	else if (begins(record, "SWITCH") || begins(record, "EXIT"))
		s->running[s->cpu] = (struct task_ids){};
}

/*
 * Without privilege SPE names no thread, and perf then blames the one that last left the CPU. The
 * records of the program's own context switches say which one came.
 */
static void correct_task(const struct script *s, int *pid, int *tid)
{
	if (s->cpu < 0 || s->cpu >= CPU_SETSIZE || !s->running[s->cpu].tid ||
	    (!s->follows_tasks && *tid > 0))
		return;
	*pid = s->running[s->cpu].pid;
	*tid = s->running[s->cpu].tid;
}

static void take_line(struct script *s, char *line)
{
	int ids[4] = { -1, -1 };
	char *rest = line;

	/* The lines of a call chain begin with a tab, and have no ids. */
	if (*line && *line != '\t') {
		ids[0] = strtol(line, &rest, 10);
		if (*rest != '/')
			return;
		ids[1] = strtol(rest + 1, &rest, 10);
		rest += strspn(rest, " ");
		s->cpu = *rest == '[' ? strtol(rest + 1, &rest, 10) : -1;
		rest += strspn(rest, "] ");
		s->time = s->has_times ? strtod(rest, &rest) : 0;
		rest += strspn(rest, ": ");
	}
	if (!begins(rest, RECORD)) {
		correct_task(s, &ids[0], &ids[1]);
		s->take(s, ids[0], ids[1], rest);
		return;
	}
	rest += strlen(RECORD);
	follow_task(s, ids[0], ids[1], rest);
	if (begins(rest, "MMAP"))
		take_mapping(s, rest);
	else if (begins(rest, "COMM"))
		take_name(s, rest);
	else if (sscanf(rest, "FORK(%d:%d):(%d:%d)", &ids[0], &ids[1], &ids[2], &ids[3]) == 4)
		spaces_fork(&s->spaces, ids[0], ids[1], ids[2], ids[3]);
}

static void take_lines(struct script *s, FILE *from)
{
	bool progress = isatty(STDERR_FILENO);
	char *line = NULL;
	size_t room = 0;
	ssize_t length;

	while ((length = getline(&line, &room, from)) > 0) {
		line[length - (line[length - 1] == '\n')] = '\0';
		take_line(s, line);
		if (!(++s->lines % PROGRESS_LINES) && progress)
			fprintf(stderr, "\r%ld records read\033[K", s->lines);
	}
	if (progress && s->lines >= PROGRESS_LINES)
		fputs("\r\033[K", stderr);
	free(line);
}

int script_read(struct script *s, struct process *p, const char *data, const char *fields,
		char *const *options)
{
	char *argv[16] = {
		"perf", "--no-pager", "script", "-i", (char *)data, "-F", (char *)fields,
		"--show-mmap-events", "--show-task-events",
	};
	struct helper perf;
	struct stat st;
	FILE *from;

	for (int n = 9; *options; n++)
		argv[n] = *options++;
	if (stat(data, &st))
		return set_error("%s: %m", data);
	s->spaces.recorded = s->spaces.live ? 0 : st.st_mtime;
	s->has_times = strstr(fields, "time");
	helper_start(&perf, p, argv, false);
	from = must(fdopen(perf.output, "r"));
	take_lines(s, from);
	fclose(from);
	perf.output = -1;
	return helper_finish(&perf, "perf script");
}
