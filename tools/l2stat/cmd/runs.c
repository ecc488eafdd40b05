// SPDX-License-Identifier: GPL-2.0-only
/* The runs of compare's commands. They take turns, so that a drift of the machine favours none. */
#include <sys/prctl.h>

#include "cmd/compare.h"
#include "machine/busy.h"

#define DEFAULT_RUNS	10
#define DEFAULT_WARMUP	1
/* Other work is worth a warning above this share of a CPU, and the clock's error in seconds. */
#define NOISY_SHARE	0.1
#define NOISY_SECONDS	0.05

struct runs {
	struct compare *compare;
	const struct plan *plan;
	struct process process;
	struct source *clusters;	/* NULL with --task */
	struct frame frame;
	struct view view;
	int order[MAX_SUBJECTS], n;	/* the subjects that are commands */
	long done, total;
	double start;
};

void runs_plan(struct compare *c, struct setup *s)
{
	const struct options *opt = c->opt;
	char *origins;

	setup_machine(s, opt);
	setup_lists(s, opt, choose_scope(opt));
	s->plan.for_table = c->for_table;
	setup_columns(s, opt);
	for (int i = 0; i < s->plan.nr_notes; i++)
		note("%s", s->plan.notes[i]);
	if (c->per_second)
		show_as_rates(&s->plan.schema);
	origins = plan_origins(&s->plan);
	if (origins)
		note("%s", origins);
	free(origins);
}

static void show_progress(const struct runs *r, int subject, bool warmup)
{
	if (!isatty(STDERR_FILENO))
		return;
	fprintf(stderr, "\rrun %ld of %ld: %c%s", r->done + 1, r->total, 'A' + subject,
		warmup ? ", warming up" : "");
	if (r->done)
		fprintf(stderr, ", %.0f s left",
			(now() - r->start) * (r->total - r->done) / r->done);
	/* Back to the line's start, where a message of the command would begin. */
	fputs("\033[K\r", stderr);
}

static void clear_progress(void)
{
	if (isatty(STDERR_FILENO))
		fputs("\033[K", stderr);
}

/* Leaves the counts in the view. Returns false if interrupted. */
static bool run_once(struct runs *r, int subject)
{
	char *command = r->compare->opt->words[subject];
	char **argv = (char *[]){ "/bin/sh", "-c", "--", command, NULL };
	struct source *source = r->clusters;
	enum wakeup why;

	child_fork(&r->process, argv, true);
	if (source) {
		source->read(source, &r->frame);
	} else {
		source = task_open(r->plan, r->process.child, true);
		frame_begin(&r->frame);
	}
	if (child_release(&r->process, *argv))
		exit(EXIT_TROUBLE);
	why = process_wait(&r->process, INFINITY);
	source->read(source, &r->frame);
	/* What the command left running would be counted in the next run. */
	child_kill(&r->process);
	if (!r->clusters)
		task_close(source);
	clear_progress();
	if (why == CHILD_ENDED && r->process.status)
		die("%s failed with status %d; if that is right, add '|| true'", command,
		    r->process.status);
	derive(&r->view, &r->plan->schema, &r->frame);
	return why == CHILD_ENDED;
}

/* Every other round goes backwards, so that no command always comes first. */
static bool run_round(struct runs *r, long round, bool warmup)
{
	for (int i = 0; i < r->n; i++, r->done++) {
		int subject = r->order[round % 2 ? r->n - 1 - i : i];

		show_progress(r, subject, warmup);
		if (!run_once(r, subject))
			return false;
		if (!warmup)
			compare_take(r->compare, subject, &r->view, true);
	}
	return true;
}

static void warn_of_other_work(double others, double seconds)
{
	if (others > NOISY_SECONDS + NOISY_SHARE * seconds)
		note("other work kept %.1f CPUs of these clusters busy, and is in the counts; "
		     "--task leaves it out", others / seconds);
}

bool runs_measure(struct compare *c, struct setup *s)
{
	const struct options *opt = c->opt;
	long runs = opt->runs ?: DEFAULT_RUNS, round = 0;
	long warmup = opt->has_warmup ? opt->warmup : DEFAULT_WARMUP;
	struct runs r = { c, &s->plan };
	double others, start;

	for (int i = 0; i < opt->nr_words; i++)
		if (!c->recordings[i])
			r.order[r.n++] = i;
	r.total = r.n * (warmup + runs);
	process_prepare(&r.process);
	child_set_output(&r.process, opt->command_output);
	/* So that a command's orphans are waited for, and their time is not taken for others'. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	r.clusters = opt->task ? NULL : live_open(&s->plan, NULL);
	process_listen(&r.process);

	r.start = now();
	for (long i = 0; i < warmup; i++)
		if (!run_round(&r, i, true))
			die("interrupted");
	others = seconds_of_other_work(&s->machine);
	start = now();
	while (round < runs && run_round(&r, round, false))
		round++;
	if (round < runs && round < 2)
		die("interrupted");
	if (round < runs)
		note("interrupted after %ld of %ld runs", round, runs);
	if (!opt->task)
		warn_of_other_work(seconds_of_other_work(&s->machine) - others, now() - start);
	return round == runs;
}
