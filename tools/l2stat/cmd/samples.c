// SPDX-License-Identifier: GPL-2.0-only
/* The samples that compare takes from a recording. */
#include "cmd/compare.h"

/* A single run is cut into more than half this many stretches, if it has the frames. */
#define STRETCHES	16

struct reader {
	struct compare *compare;
	int index;
	struct subject *subject;
	struct recording *recording;
	struct schema schema;
	struct merge run;		/* the frames so far of the present run */
	struct timeline stretches;	/* of the same */
	struct merge held;		/* the first good run, until we know whether it is alone */
	struct timeline held_stretches;
	long good, bad;
	char *fault;			/* of the first bad run */
};

void take_view(struct compare *c, int subject, const struct view *v, bool timed)
{
	subject_add(&c->comparison.subjects[subject], v, timed && !c->per_second);
	for (int i = 0; i < v->nr_notes; i++)
		comparison_warn(&c->comparison, must(strdup(v->notes[i])));
}

static void take_merged(struct reader *r, struct merge *m, bool timed)
{
	struct view view = {};

	derive(&view, &r->schema, merge_result(m));
	take_view(r->compare, r->index, &view, timed);
	view_free(&view);
}

bool has_command(const struct recording *r)
{
	return json_is_array(json_member(r->header, "command"));
}

/*
 * Neighbouring frames are alike, so they are no independent samples; long stretches
 * nearly are. Each is scaled to the whole run. The mean is the whole run's own value.
 */
static void take_stretches(struct reader *r, struct merge *whole, struct timeline *t)
{
	double shortest = t->slots->frame.seconds / 2;
	struct subject *subject = r->subject, exact;

	take_merged(r, whole, true);
	exact = *subject;
	for (int i = 0; i < subject->n; i++)
		if (!same_name(subject->measures[i].name, DURATION_TIME))
			subject->measures[i].samples = (struct samples){};
	subject->nr_samples = 0;
	subject->in_stretches = true;
	for (struct merge *m = t->slots; m < t->slots + t->n; m++) {
		if (m->frame.seconds < shortest)
			continue;
		merge_stretch(m, whole->frame.seconds);
		take_merged(r, m, false);
	}
	for (int i = 0; i < exact.n; i++)
		subject->measures[i].samples.mean = exact.measures[i].samples.mean;
}

static void choose_columns(const struct compare *c, const struct recording *r, struct schema *s)
{
	*s = r->schema;
	show_chosen_columns(s, c->opt, r->lines.path);
	if (c->for_table && !c->opt->events.n)
		hide_details(s);
	for (int i = 0; i < c->opt->rules.n; i++)
		if (!same_name(c->opt->rules.rule[i].name, DURATION_TIME))
			show_column(s, c->opt->rules.rule[i].name, r->lines.path);
	if (c->per_second)
		show_as_rates(s);
}

/* Why the run that has just ended is no sample, or NULL. */
static char *fault_of_run(struct reader *r)
{
	const struct frame *f = &r->run.frame;
	json_t *header = r->recording->header;

	if (!json_is_true(json_member(header, "keeps_status"))) {
		comparison_warn(&r->compare->comparison,
				format("%s is from an l2stat that did not record how runs ended, "
				       "so a failed run would be taken for a good one",
				       r->subject->name));
		return NULL;
	}
	if (json_is_true(json_member(header, "continued")))
		return format("lacks its beginning, since the log was emptied");
	if (f->ending == STOPPED_BY_USER)
		return format("was interrupted");
	if (f->ending == NOT_ENDED)
		return format("did not finish while it was recorded");
	return f->status ? format("failed with status %d", f->status) : NULL;
}

static void note_command(struct reader *r)
{
	json_t *command = json_member(r->recording->header, "command");

	if (starts_with_shell(json_string_value(json_array_get(command, 0)) ?: ""))
		r->compare->recorded_shell = true;
	else
		r->compare->recorded_program = true;
}

/* Each good run of a command is a sample. */
static void end_run(struct reader *r)
{
	char *fault = r->run.frames ? fault_of_run(r) : NULL;

	if (fault) {
		if (r->bad++)
			free(fault);
		else
			r->fault = fault;
	} else if (r->run.frames && !r->good++) {
		note_command(r);
		r->held = r->run;
		r->held_stretches = r->stretches;
		r->run = (struct merge){ .without_users = true };
		r->stretches = (struct timeline){ STRETCHES };
	} else if (r->run.frames) {
		if (r->good == 2)
			take_merged(r, &r->held, true);
		take_merged(r, &r->run, true);
	}
	merge_clear(&r->run);
	timeline_clear(&r->stretches);
}

static void read_runs(struct reader *r)
{
	struct source *source = &r->recording->source;
	enum arrival what, last = RUN_ENDS;
	struct frame f = {};

	do {
		what = source->read(source, &f);
		if (what == COLUMNS_END)
			die("%s:%ld: this run has other columns; split the file here",
			    r->recording->lines.path, r->recording->lines.number);
		if (what == FRAME && last != FRAME)
			check_conditions(r->compare, r->index,
					 json_member(r->recording->header, "machine"),
					 f.by_user ? ROW_CLUSTER : f.rows->kind, f.user_mode_only);
		if (what == FRAME) {
			merge_add(&r->run, &r->schema, &f);
			timeline_add(&r->stretches, &r->schema, &f);
		} else if (has_command(r->recording)) {
			end_run(r);
		}
		last = what;
	} while (what != FILE_ENDS);
	frame_free(&f);
}

void take_recording(struct compare *c, int index)
{
	struct reader reader = {
		c, index, &c->comparison.subjects[index], c->recordings[index],
		.run.without_users = true, .stretches.capacity = STRETCHES,
	}, *r = &reader;
	const char *name = r->subject->name;

	choose_columns(c, r->recording, &r->schema);
	read_runs(r);
	if (r->bad && !r->good)
		die("%s has no run that can be compared; its first run %s", name, r->fault);
	if (r->bad)
		comparison_warn(&c->comparison, format("%ld of the %ld runs in %s are left out; "
						       "the first of those %s", r->bad,
						       r->bad + r->good, name, r->fault));
	if (!r->good)
		take_stretches(r, &r->run, &r->stretches);
	if (r->good != 1)
		return;
	take_stretches(r, &r->held, &r->held_stretches);
	r->subject->is_one_run = true;
	comparison_warn(&c->comparison, format("%s has one run, so its spread is that within the "
					       "run; for the spread between runs, record several "
					       "with -r", name));
}
