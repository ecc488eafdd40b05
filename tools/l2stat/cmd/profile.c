// SPDX-License-Identifier: GPL-2.0-only
/* l2stat profile: perf record and perf report, with an event that can name code here. */
#include <sys/stat.h>

#include "cmd/cmd.h"

struct command_line {
	char **argv;
	int argc;
};

static void add(struct command_line *c, const char *const *words)
{
	for (; *words; words++)
		*APPEND(c->argv, c->argc) = (char *)*words;
}

#define ADD(c, ...)	add(c, (const char *[]){ __VA_ARGS__, NULL })

static int run(struct process *p, struct command_line *c)
{
	fputs("$", stdout);
	for (int i = 0; i < c->argc; i++) {
		char *word = shell_quote(c->argv[i]);

		printf(" %s", word);
		free(word);
	}
	putchar('\n');
	*APPEND(c->argv, c->argc) = NULL;
	return child_run(p, c->argv, false);
}

/* Returns whether that PMU has the event. */
static bool add_event(struct command_line *c, const struct plan *p, const struct share *s)
{
	const struct column *column = p->schema.columns;
	bool user = s->pmu != &p->machine->l2core;

	if (!s->n)
		return false;
	user = user && only_user_mode_is_allowed(s->pmu, s->events[0]);
	if (user)
		note("user mode only: perf_event_paranoid forbids sampling the kernel's work");
	/* perf wants a name to start with a letter. */
	ADD(c, "-e", format("%s/event=0x%" PRIx64 ",name=%s%s/%s", s->pmu->name, s->events->config,
			    column->entry ? "" : "raw_", column->name, user ? "u" : ""));
	return true;
}

static void add_events(struct command_line *c, const struct plan *p)
{
	const struct machine *m = p->machine;
	struct share s;

	share_of_l2core(p, &s);
	if (add_event(c, p, &s))
		return;
	for (int i = 0; i < m->nr_cpu_pmus; i++) {
		share_of_kind(p, &m->cpu_pmus[i], &s);
		if (!add_event(c, p, &s) && !p->schema.columns->pmu)
			note("%s lacks %s, so the profile misses what runs on its cores",
			     m->cpu_pmus[i].name, p->schema.columns->name);
	}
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

int cmd_profile(struct setup *s, const struct options *opt)
{
	const char *data = opt->output ?: "perf.data";
	struct command_line record = {}, report = {};
	struct schema *schema = &s->plan.schema;
	struct stat before = {};
	struct process process;
	bool backed_up, written;
	int status, reported;

	if (!opt->command)
		die("profile needs a command to run: l2stat profile -- COMMAND");
	setup_machine(s, opt);
	setup_lists(s, opt, EACH_USER);
	setup_columns(s, opt);
	if (schema->columns->formula || (opt->events.n && schema->n > 1))
		die("profile takes one event, and no metric");
	/* By default, the event that "top" ranks by. */
	schema->columns[0] = schema->columns[choose_ranking(schema, true, opt).column];
	schema->n = 1;
	for (int i = 0; i < s->plan.nr_notes; i++)
		note("%s", s->plan.notes[i]);

	ADD(&record, "perf", "record", "-o", data);
	if (opt->call_graph)
		ADD(&record, "-g");
	if (opt->frequency)
		ADD(&record, "-F", format("%" PRIu64, opt->frequency));
	add_events(&record, &s->plan);
	ADD(&record, "--");
	add(&record, (void *)opt->command);
	ADD(&report, "perf", "--no-pager", "report", "-i", data, "--stdio", "--no-children",
	    "--sort", "comm,sym", "--percent-limit", "1");
	/* With callers on arm64, some builds of perf complain of their unwinder for each sample. */
	if (opt->call_graph)
		ADD(&report, "--quiet");

	if (!can_run(opt->command[0])) {
		note("cannot run %s: there is no such program", opt->command[0]);
		return 127;
	}
	if (!can_run("perf")) {
		note("install perf: 'apt install linux-perf' on Debian and Raspberry Pi OS, "
		     "'apt install linux-tools-generic' on Ubuntu, or 'dnf install perf'");
		return 127;
	}
	refuse_locked_output(data);
	backed_up = backup_make(data);
	stat(data, &before);
	process_prepare(&process);
	process_listen(&process);
	status = run(&process, &record);
	written = was_written(data, &before);
	if (backed_up)
		settle_backups(data, written, status && !process.told_to_stop);
	if (!written) {
		note("perf record wrote no profile; 'l2stat doctor' checks the permissions");
		return status ?: EXIT_TROUBLE;
	}
	reported = run(&process, &report);
	return status ?: reported;
}
