// SPDX-License-Identifier: GPL-2.0-only
/* The command line of "perf record". */
#include <sys/stat.h>

#include "cmd/sampling.h"
#include "machine/cgroups.h"

void add_words(struct words *words, const char *const *more)
{
	for (; *more; more++) {
		words->word = must(reallocarray(words->word, words->n + 2, sizeof(*words->word)));
		words->word[words->n++] = (char *)*more;
		words->word[words->n] = NULL;
	}
}

/* Returns whether that PMU has the event. */
static bool add_event(struct words *argv, const struct plan *p, const struct share *s, int column,
		      bool user)
{
	const struct column *c = &p->schema.columns[column];

	for (int i = 0; i < s->n; i++) {
		if (s->columns[i] != column)
			continue;
		/* perf wants a name to start with a letter. */
		ADD(argv, "-e", format("%s/event=0x%" PRIx64 ",name=%s%s/%s", s->pmu->name,
				       s->events[i].config, c->entry ? "" : "raw_", c->name,
				       user ? "u" : ""));
		return true;
	}
	return false;
}

bool add_sampled_event(struct words *argv, const struct plan *p, int column)
{
	const struct machine *m = p->machine;
	bool user = tasks_need_user_mode(p);
	struct share s;

	share_of_l2core(p, &s);
	if (add_event(argv, p, &s, column, false))
		return false;
	for (int i = 0; i < m->nr_cpu_pmus; i++) {
		share_of_kind(p, &m->cpu_pmus[i], &s);
		if (!add_event(argv, p, &s, column, user) && !p->schema.columns[column].pmu)
			note("%s lacks %s, so the profile misses what runs on its cores",
			     m->cpu_pmus[i].name, p->schema.columns[column].name);
	}
	return user;
}

char *pid_list(const struct options *opt, const char *separator)
{
	char *list = NULL, number[16];

	for (int i = 0; i < opt->pids.n; i++) {
		snprintf(number, sizeof(number), "%d", opt->pids.pid[i]);
		join_text(&list, separator, number);
	}
	return list;
}

void add_sampled_target(struct words *argv, const struct options *opt)
{
	struct cgroupfs fs;
	char *folder;

	if (opt->pids.n)
		ADD(argv, "-p", pid_list(opt, ","));
	if (!opt->cgroups.n)
		return;
	fs = cgroupfs_find();
	folder = cgroup_folder(&fs, opt->cgroups.word[0]);
	if (!cgroup_id(folder))
		die("--cgroup: %s: %m", folder);
	if (strchr(folder, ','))
		die("--cgroup: perf cannot sample a cgroup that has a comma in its name");
	ADD(argv, "-a", "-G", folder[strlen(fs.mount)] ? folder + strlen(fs.mount) + 1 : "/");
}

void add_sampled_command(struct words *argv, const struct options *opt)
{
	ADD(argv, "--");
	if (opt->command)
		add_words(argv, (void *)opt->command);
	else
		ADD(argv, "sleep", format("%g", opt->time ?: DEFAULT_TIME));
}

enum scope require_target(const struct options *opt, const char *command)
{
	if (!opt->command && !opt->pids.n && !opt->cgroups.n)
		die("%s needs a program: 'l2stat %s -- COMMAND', or 'l2stat %s --pid PID' for one "
		    "that is running", command, command, command);
	if (opt->cgroups.n > 1 || (opt->cgroups.n && opt->pids.n))
		die("%s takes either --pid or one --cgroup", command);
	if (opt->command && opt->time)
		die("--time does not go with a command, which is watched until it ends");
	for (int i = 0; i < opt->pids.n; i++)
		if (kill(opt->pids.pid[i], 0) && errno == ESRCH)
			die("--pid: no process %d", opt->pids.pid[i]);
	return opt->cgroups.n ? ONE_CGROUP : ONE_TASK;
}

char *describe_target(const struct options *opt)
{
	if (opt->cgroups.n)
		return printable(format("the cgroup %s", opt->cgroups.word[0]));
	if (opt->pids.n)
		return format("process%s %s", opt->pids.n > 1 ? "es" : "", pid_list(opt, ", "));
	return shell_quote(opt->command[0]);
}

const char *how_to_install_perf(void)
{
	return "install perf: 'apt install linux-perf' on Debian and Raspberry Pi OS, "
	       "'apt install linux-tools-generic' on Ubuntu, or 'dnf install perf'";
}

static bool was_written(const char *path, const struct stat *before)
{
	struct stat st;

	return !stat(path, &st) && st.st_size &&
	       memcmp(&st.st_mtim, &before->st_mtim, sizeof(st.st_mtim));
}

/* As with perf itself, the last profile stays as FILE.old. A failure also keeps those before it. */
static void settle_backups(const char *path, bool written, bool failed)
{
	if (!written)
		backup_restore(path);
	else if (failed)
		backup_announce(path);
	else
		backup_drop(path, 2);
}

int run_perf_record(struct process *p, const struct options *opt, struct words *argv,
		    const char *data, FILE *echo)
{
	struct stat before = {};
	bool backed_up, written;
	int status;

	if (opt->command && !can_run(opt->command[0])) {
		note("cannot run %s: there is no such program", opt->command[0]);
		exit(127);
	}
	if (!can_run("perf")) {
		note("%s", how_to_install_perf());
		exit(127);
	}
	refuse_locked_output(data);
	backed_up = backup_make(data);
	stat(data, &before);
	put_command(echo, "$ ", shell_join(argv->word), terminal_width(fileno(echo)));
	process_listen(p);
	status = child_run(p, argv->word, false);
	process_stop_listening(p);
	written = was_written(data, &before);
	if (backed_up)
		settle_backups(data, written, status && !p->told_to_stop);
	if (!written) {
		note("perf record wrote no profile; 'l2stat doctor' checks the permissions");
		exit(status ?: EXIT_TROUBLE);
	}
	/* Ctrl-C is the usual way to end a recording. */
	return p->told_to_stop && !opt->command ? 0 : status;
}
