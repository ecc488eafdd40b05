// SPDX-License-Identifier: GPL-2.0-only
/* The runs of compare's commands. They take turns, so that a drift of the machine favours none. */
#include <sys/prctl.h>

#include "cmd/compare.h"
#include "machine/busy.h"
#include "machine/describe.h"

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
	struct contestant {
		int subject;
		char **argv;
		const char *prepare;	/* or NULL */
		bool stops;		/* its shell does, before it runs the program */
	} order[MAX_SUBJECTS];
	int n;
	long done, total;
	double start;
};

static void plan_events(struct compare *c, struct setup *s)
{
	const struct options *opt = c->opt;
	char *origins;

	setup_machine(s, opt);
	require_privilege(opt, choose_scope(opt));
	setup_lists(s, opt, choose_scope(opt));
	setup_system(s);
	s->plan.for_table = c->for_table;
	setup_columns(s, opt);
	for (int i = 0; i < s->plan.nr_notes; i++)
		comparison_warn(&c->comparison, must(strdup(s->plan.notes[i])));
	if (c->per_second)
		show_as_rates(&s->plan.schema);
	origins = plan_origins(&s->plan);
	if (origins && !terminal_width(STDERR_FILENO))
		note("%s", origins);
	free(origins);
}

/* Either every side pays for one shell, or none does. */
static void plan_commands(struct runs *r, json_t *machine)
{
	struct compare *c = r->compare;
	const struct options *opt = c->opt;
	bool with_shell = c->recorded_shell;
	char *stopping[MAX_SUBJECTS];

	for (int i = 0; i < opt->words.n; i++) {
		if (c->recordings[i])
			continue;
		check_conditions(c, i, machine, opt->task ? ROW_PID : ROW_CLUSTER,
				 opt->task && tasks_need_user_mode(r->plan));
		stopping[r->n] = shell_stop_before(opt->words.word[i]);
		with_shell |= !stopping[r->n];
		r->order[r->n++].subject = i;
	}
	for (int i = 0; i < r->n; i++) {
		struct contestant *one = &r->order[i];
		const char *command = opt->words.word[one->subject];

		one->stops = stopping[i] && (!with_shell || starts_with_shell(command));
		one->argv = shell_words(one->stops ? stopping[i] : command);
		if (opt->prepare.n)
			one->prepare = opt->prepare.word[opt->prepare.n > 1 ? i : 0];
	}
	if (with_shell && c->recorded_program)
		comparison_warn(&c->comparison,
				format("the commands need a shell, whose work is counted, but a "
				       "recording has none; record with -- sh -c 'COMMAND'"));
}

static void show_progress(const struct runs *r, int subject, bool warmup)
{
	if (!isatty(STDERR_FILENO))
		return;
	fprintf(stderr, "\rrun %ld of %ld: %s%s", r->done + 1, r->total,
		r->compare->comparison.subjects[subject].label, warmup ? ", warming up" : "");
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

/* Returns the source, which is counting the command. */
static struct source *start_command(struct runs *r, const struct contestant *one)
{
	struct source *source = r->clusters;

	child_fork(&r->process, one->argv, true);
	if (one->stops &&
	    (child_release(&r->process, *one->argv) || !child_await_stop(&r->process)))
		die("the shell cannot run %s", r->compare->opt->words.word[one->subject]);
	if (source) {
		source->read(source, &r->frame);
	} else {
		source = task_open(r->plan, &r->process.child, 1, true);
		frame_begin(&r->frame);
	}
	if (one->stops)
		kill(r->process.child, SIGCONT);
	else if (child_release(&r->process, *one->argv))
		exit(EXIT_TROUBLE);
	return source;
}

/* Leaves the counts in the view. Returns false if interrupted. */
static bool run_once(struct runs *r, const struct contestant *one)
{
	struct source *source;
	enum wakeup why;

	if (one->prepare && run_preparation(&r->process, one->prepare) && !r->process.told_to_stop)
		exit(EXIT_TROUBLE);
	if (r->process.told_to_stop)
		return false;
	source = start_command(r, one);
	do {
		why = source_wait(source, &r->process, INFINITY, NULL);
	} while (why == RESIZED);
	source->read(source, &r->frame);
	/* What the command left running would be counted in the next run. */
	child_kill(&r->process);
	if (!r->clusters)
		source->close(source);
	clear_progress();
	if (why == CHILD_ENDED && r->process.status)
		die("%s failed with status %d; if that is right, add '|| true'",
		    r->compare->opt->words.word[one->subject], r->process.status);
	derive(&r->view, &r->plan->schema, &r->frame);
	return why == CHILD_ENDED;
}

/* Every other round goes backwards, so that no command always comes first. */
static bool run_round(struct runs *r, long round, bool warmup)
{
	for (int i = 0; i < r->n; i++, r->done++) {
		const struct contestant *one = &r->order[round % 2 ? r->n - 1 - i : i];

		show_progress(r, one->subject, warmup);
		if (!run_once(r, one))
			return false;
		if (!warmup)
			take_view(r->compare, one->subject, &r->view, true);
	}
	return true;
}

static bool needs_more_runs(struct compare *c)
{
	const struct rules *rules = &c->opt->rules;
	bool help = false;

	if (comparison_judge(&c->comparison, rules->rule, rules->n, c->looks) != INCONCLUSIVE)
		return false;
	for (int i = 0; i < c->comparison.nr_judgements; i++)
		help |= c->comparison.judgements[i].more_runs_help;
	return help && looks_advance(&c->looks);
}

/* Returns how many rounds were completed. */
static long run_rounds(struct runs *r, long warmup)
{
	struct compare *c = r->compare;
	long round = 0;

	do {
		r->total = r->n * (warmup + c->looks.runs);
		for (; round < c->looks.runs; round++)
			if (!run_round(r, round, false))
				return round;
	} while (needs_more_runs(c));
	return round;
}

static void warn_of_other_work(struct compare *c, double others, double seconds)
{
	if (others > NOISY_SECONDS + NOISY_SHARE * seconds)
		comparison_warn(&c->comparison,
				format("other work kept %.1f CPUs of these clusters busy, and is "
				       "in the counts; --task leaves it out", others / seconds));
}

bool take_commands(struct compare *c, struct setup *s)
{
	const struct options *opt = c->opt;
	long first = opt->runs ?: MIN(DEFAULT_RUNS, opt->max_runs ?: DEFAULT_RUNS), rounds;
	long warmup = opt->has_warmup ? opt->warmup : DEFAULT_WARMUP;
	struct runs r = { c, &s->plan };
	double others, start;

	plan_events(c, s);
	plan_commands(&r, describe_machine(&s->machine));
	c->looks = (struct looks){ first, opt->max_runs ?: MAX(DEFAULT_MAX_RUNS, first), first };
	r.total = r.n * (warmup + first);
	process_prepare(&r.process);
	child_set_output(&r.process, opt->command_output);
	/* So that a command's orphans are waited for, and their time is not taken for others'. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	r.clusters = opt->task ? NULL : live_open(&s->plan);
	process_listen(&r.process);

	r.start = now();
	for (long i = 0; i < warmup; i++)
		if (!run_round(&r, i, true))
			die("interrupted");
	others = seconds_of_other_work(&s->machine);
	start = now();
	rounds = run_rounds(&r, warmup);
	if (rounds < 2)
		die("interrupted");
	if (rounds < c->looks.runs)
		comparison_warn(&c->comparison, format("interrupted after %ld of %ld runs", rounds,
						       c->looks.runs));
	if (!opt->task)
		warn_of_other_work(c, seconds_of_other_work(&s->machine) - others, now() - start);
	return rounds == c->looks.runs;
}
