// SPDX-License-Identifier: GPL-2.0-only
/* l2stat compare: did the change help? samples.c reads recordings, and runs.c runs commands. */
#include "cmd/compare.h"

static void check_options(const struct options *opt, int commands)
{
	if (opt->names.n > opt->words.n)
		die("--name is given %d times, for only %d commands or recordings", opt->names.n,
		    opt->words.n);
	if (!commands && (opt->task || opt->runs || opt->has_warmup || opt->prepare.n))
		die("--task, --runs, --warmup and --prepare are for commands, and these are "
		    "recordings");
	if (opt->prepare.n > 1 && opt->prepare.n != commands)
		die("--prepare is given %d times; give it once, or once for each command",
		    opt->prepare.n);
	if (opt->runs == 1 || opt->max_runs == 1)
		die("--%sruns: a spread needs 2 runs or more", opt->runs == 1 ? "" : "max-");
	if (opt->max_runs && opt->max_runs < opt->runs)
		die("--max-runs must not be below --runs");
	if ((opt->max_runs || opt->allow_inconclusive) && !opt->rules.n)
		die("--max-runs and --allow-inconclusive are about rules, so give --fail-if");
}

/* Returns how many subjects are commands. */
static int open_subjects(struct compare *c)
{
	const struct options *opt = c->opt;
	int commands = 0;

	if (opt->words.n < 2 || opt->words.n > MAX_SUBJECTS)
		die("compare takes from 2 to %d commands or recordings, each as one quoted "
		    "argument: l2stat compare './old -x' './new -x'", MAX_SUBJECTS);
	c->comparison.subjects = must(calloc(opt->words.n, sizeof(struct subject)));
	c->comparison.n = opt->words.n;
	c->for_table = opt->style == TABLE || opt->style == MARKDOWN;
	for (int i = 0; i < opt->words.n; i++) {
		struct subject *s = &c->comparison.subjects[i];
		const char *word = opt->words.word[i];

		s->name = printable(must(strdup(word)));
		s->label = i < opt->names.n && *opt->names.word[i] ?
			   printable(must(strdup(opt->names.word[i]))) : format("%c", 'A' + i);
		s->can_run_again = !is_recording(word);
		commands += s->can_run_again;
		if (s->can_run_again)
			continue;
		refuse_to_overwrite(opt, word);
		c->recordings[i] = recording_open(word, &opt->clusters);
		/* With no command, a recording's length is a matter of chance. */
		c->per_second |= !has_command(c->recordings[i]);
		/* A recording without the portable names has only details in common with others. */
		c->for_table &= shown_column(&c->recordings[i]->schema, LLC_ACCESS) >= 0;
	}
	return commands;
}

/* A table on a terminal states the results itself. Elsewhere the log of a build needs them too. */
static int report_results(const struct compare *c)
{
	const struct options *opt = c->opt;
	bool on_screen = opt->style == TABLE && !opt->output && isatty(STDOUT_FILENO);
	bool failed = false, undecided = false;

	for (int i = 0; i < c->comparison.nr_judgements; i++) {
		const struct judgement *j = &c->comparison.judgements[i];
		char *text = judgement_text(&c->comparison, j);

		if (j->result != PASSED && !on_screen)
			note("%s", text);
		free(text);
		failed |= j->result == FAILED;
		undecided |= j->result == INCONCLUSIVE &&
			     !(opt->allow_inconclusive && j->has_values);
	}
	return failed ? 1 : undecided ? EXIT_TROUBLE : 0;
}

int cmd_compare(struct setup *s, const struct options *opt)
{
	struct compare c = { opt, .per_second = opt->rate };
	int commands = open_subjects(&c), status;
	bool complete;
	FILE *out;

	check_options(opt, commands);
	out = draft_open(opt->output);
	for (int i = 0; i < opt->words.n; i++)
		if (c.recordings[i])
			take_recording(&c, i);
	complete = !commands || take_commands(&c, s);

	comparison_judge(&c.comparison, opt->rules.rule, opt->rules.n, c.looks);
	comparison_finish(&c.comparison);
	for (int i = 0; i < c.comparison.nr_warnings; i++)
		note("%s", c.comparison.warnings[i]);
	status = report_results(&c);
	print_comparison(out, &c.comparison, opt->style);
	draft_keep(out, opt->output);
	return complete ? status : EXIT_TROUBLE;
}
