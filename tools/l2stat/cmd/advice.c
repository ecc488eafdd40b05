// SPDX-License-Identifier: GPL-2.0-only
/* Refusing early what the kernel would refuse, with the command that would work instead. */
#include "cmd/cmd.h"
#include "source/group.h"

static int try_open(pid_t pid, int cpu)
{
	struct perf_event_attr attr = {
		PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY, .exclude_kernel = 1,
	};
	int fd = perf_open(&attr, pid, cpu, -1, 0);

	if (fd >= 0)
		close(fd);
	return fd < 0 ? -fd : 0;
}

static bool is_forbidden(int err)
{
	return err == EACCES || err == EPERM;
}

bool may_count_machine(void)
{
	return !is_forbidden(try_open(-1, sched_getcpu()));
}

static void suggest(const char *purpose, const char *start, char *const *words)
{
	char *command = format("%s %s", start, shell_join(words) ?: "");

	fprintf(stderr, "%s:\n", purpose);
	put_command(stderr, "  ", command, terminal_width(STDERR_FILENO));
	free(command);
}

void require_privilege(const struct options *opt, enum scope scope)
{
	bool own_tasks = !is_forbidden(try_open(0, -1));
	pid_t foreign = 0;

	for (int i = 0; i < opt->pids.n && own_tasks; i++)
		if (is_forbidden(try_open(opt->pids.pid[i], -1)))
			foreign = opt->pids.pid[i];
	if (scope == ONE_TASK ? own_tasks && !foreign : may_count_machine())
		return;
	if (foreign)
		note("cannot count process %d: %s", foreign, strerror(EACCES));
	else
		note("cannot count %s: %s; 'l2stat doctor' says what is needed",
		     scope == ONE_TASK ? "a program" : scope == ONE_CGROUP ? "a cgroup" :
		     "the whole machine", strerror(EACCES));
	if (own_tasks && scope == EACH_CLUSTER && !opt->clusters.n &&
	    (opt->command || opt->words.n))
		suggest("To count only your own program", "l2stat --task", opt->arguments);
	if (!own_tasks && geteuid())
		suggest("To let users count their own programs", "sudo sysctl",
			(char *[]){ "kernel.perf_event_paranoid=2", NULL });
	if (geteuid())
		suggest("To count as root", "sudo l2stat", opt->arguments);
	exit(EXIT_TROUBLE);
}
