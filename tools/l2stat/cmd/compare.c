// SPDX-License-Identifier: GPL-2.0-only
/* l2stat compare: did the change help? This file takes samples from recordings; runs.c runs. */
#include "cmd/compare.h"

/* A single run is cut into more than half this many stretches, if it has the frames. */
#define STRETCHES	16

void compare_take(struct compare *c, int subject, const struct view *v, bool timed)
{
	subject_add(&c->comparison.subjects[subject], v, timed && !c->per_second);
	for (int i = 0; i < v->nr_notes; i++)
		json_object_set_new(c->said, v->notes[i], json_true());
}

static void take_merged(struct compare *c, int subject, const struct schema *s, struct merge *m,
			bool timed)
{
	struct view view = {};

	derive(&view, s, merge_result(m));
	compare_take(c, subject, &view, timed);
	view_free(&view);
}

static bool has_command(const struct recording *r)
{
	return json_is_array(json_member(r->header, "command"));
}

/*
 * Neighbouring frames are alike, so they are no independent samples; long stretches
 * nearly are. Each is scaled to the whole run. The mean is the whole run's own value.
 */
static void take_stretches(struct compare *c, int index, const struct schema *s,
			   struct merge *whole, struct timeline *t)
{
	struct subject *subject = &c->comparison.subjects[index], exact;
	double shortest = t->slots->frame.seconds / 2;

	take_merged(c, index, s, whole, true);
	exact = *subject;
	for_each_shown_column(i, s)
		measure_named(subject, s->columns[i].name)->samples = (struct samples){};
	subject->nr_samples = 0;
	subject->in_stretches = true;
	for (struct merge *m = t->slots; m < t->slots + t->n; m++) {
		if (m->frame.seconds < shortest)
			continue;
		merge_stretch(m, whole->frame.seconds);
		take_merged(c, index, s, m, false);
	}
	for (int i = 0; i < exact.n; i++)
		subject->measures[i].samples.mean = exact.measures[i].samples.mean;
	if (has_command(c->recordings[index]))
		note("%s has one run, so its spread is that within the run; for the spread between "
		     "runs, record several with --append", subject->name);
}

static void choose_columns(const struct compare *c, const struct recording *r, struct schema *s)
{
	*s = r->schema;
	show_chosen_columns(s, c->opt, r->lines.path);
	if (c->for_table && !c->opt->nr_events)
		hide_details(s);
	for (int i = 0; i < c->opt->nr_rules; i++)
		if (!same_name(c->opt->rules[i].name, DURATION_TIME))
			show_column(s, c->opt->rules[i].name, r->lines.path);
	if (c->per_second)
		show_as_rates(s);
}

/* Each run of a command is a sample. */
static void take_recording(struct compare *c, int index)
{
	struct merge run = { .without_users = true };
	struct recording *r = c->recordings[index];
	struct timeline timeline = { STRETCHES };
	bool run_ended = false;
	struct schema schema;
	enum arrival what;

	choose_columns(c, r, &schema);
	while ((what = recording_next(r)) != FILE_ENDS) {
		if (what == COLUMNS_END)
			die("%s:%ld: this run has other columns; split the file here",
			    r->lines.path, r->lines.number);
		if (what == RUN_ENDS) {
			run_ended = run.frames && has_command(r);
			continue;
		}
		if (run_ended) {
			take_merged(c, index, &schema, &run, true);
			merge_clear(&run);
			run_ended = false;
		}
		merge_add(&run, &schema, &r->frame);
		timeline_add(&timeline, &schema, &r->frame);
	}
	if (c->comparison.subjects[index].nr_samples)
		take_merged(c, index, &schema, &run, true);
	else
		take_stretches(c, index, &schema, &run, &timeline);
}

/* What the counts of a subject cover, in words. */
static char *coverage(const struct compare *c, const struct setup *s, int index)
{
	const struct recording *r = c->recordings[index];
	const char *identifier = s->machine.identifier;
	enum row_kind kind = c->opt->task ? ROW_PID : ROW_CLUSTER;

	if (r) {
		identifier = json_string_value(json_member(json_member(r->header, "machine"),
							   "identifier"));
		kind = r->frame.by_user || !r->frame.rows ? ROW_CLUSTER : r->frame.rows->kind;
	}
	return format("%s of %s", kind == ROW_PID ? "one task" : kind == ROW_CGROUP ? "one cgroup" :
		      kind == ROW_CPU ? "the cores" : "the clusters", identifier ?: "some machine");
}

static void warn_if_unlike(const struct compare *c, const struct setup *s)
{
	char *first = coverage(c, s, 0);

	for (int i = 1; i < c->comparison.n; i++) {
		char *own = coverage(c, s, i);

		if (strcmp(first, own))
			note("A counts %s, but %c counts %s", first, 'A' + i, own);
		free(own);
	}
	free(first);
}

/* Returns whether any subject is a command. */
static bool open_subjects(struct compare *c)
{
	const struct options *opt = c->opt;
	bool commands = false;

	if (opt->nr_words < 2 || opt->nr_words > MAX_SUBJECTS)
		die("compare takes from 2 to %d commands or recordings, each as one word: "
		    "l2stat compare './old -x' './new -x'", MAX_SUBJECTS);
	c->comparison = (struct comparison){
		must(calloc(opt->nr_words, sizeof(struct subject))), opt->nr_words
	};
	c->for_table = opt->style == TABLE || opt->style == MARKDOWN;
	for (int i = 0; i < opt->nr_words; i++) {
		c->comparison.subjects[i].name = printable(must(strdup(opt->words[i])));
		if (!is_recording(opt->words[i])) {
			commands = true;
			continue;
		}
		refuse_to_overwrite(opt, opt->words[i]);
		c->recordings[i] = recording_open(opt->words[i], &opt->clusters);
		/* With no command, a recording's length is a matter of chance. */
		c->per_second |= !has_command(c->recordings[i]);
		/* A recording without the portable names has only details in common with others. */
		c->for_table &= shown_column(&c->recordings[i]->schema, LLC_ACCESS) >= 0;
	}
	return commands;
}

int cmd_compare(struct setup *s, const struct options *opt)
{
	struct compare c = { opt, .per_second = opt->rate, .said = must(json_object()) };
	bool commands = open_subjects(&c), complete = true;
	FILE *out = draft_open(opt->output);
	const char *text;
	json_t *unused;
	int status = 0;

	if (!commands && (opt->task || opt->runs || opt->has_warmup))
		die("--task, --runs and --warmup are for commands, and these are recordings");
	for (int i = 0; i < opt->nr_words; i++)
		if (c.recordings[i])
			take_recording(&c, i);
	if (commands)
		runs_plan(&c, s);
	warn_if_unlike(&c, s);
	if (commands)
		complete = runs_measure(&c, s);
	json_object_foreach(c.said, text, unused)
		note("%s", text);

	comparison_finish(&c.comparison);
	for (int i = 0; i < opt->nr_rules; i++)
		status |= rule_check(&opt->rules[i], &c.comparison);
	print_comparison(out, &c.comparison, opt->style);
	draft_keep(out, opt->output);
	return !complete || status > 1 ? EXIT_TROUBLE : status;
}
