// SPDX-License-Identifier: GPL-2.0-only
/* Collecting each subject's samples, and setting them beside the first subject's. */
#include "derive/comparison.h"

#define SMALL_PERCENT	5

struct measure *measure_named(struct subject *s, const char *name)
{
	for (int i = 0; i < s->n; i++)
		if (same_name(s->measures[i].name, name))
			return &s->measures[i];
	return NULL;
}

static struct measure *add_value(struct subject *s, const char *name, const char *unit,
				 double value, bool estimated)
{
	struct measure *m = measure_named(s, name);

	if (!m) {
		m = &s->measures[s->n++];
		*m = (struct measure){ must(strdup(name)), must(strdup(unit)) };
	}
	if (isfinite(value))
		samples_add(&m->samples, value);
	m->estimated |= estimated || !isfinite(value);
	return m;
}

/* Unlike rotation, these leave a count too low, and nothing makes up for that. */
static bool is_incomplete(const struct view *v, int column)
{
	for (const struct line *line = v->lines; line < v->lines + v->nr_lines; line++) {
		const struct cell *cell = &line->cells[column];

		if (cell->gaps & (1 << GAP_HOTPLUG | 1 << GAP_LOST) ||
		    (cell->gaps & 1 << GAP_NO_COUNTER && isnan(cell->value) &&
		     !isnan(v->total.cells[column].value)))
			return true;
	}
	return false;
}

static char *system_measure_name(const char *column)
{
	return format("%s%s", strncasecmp(column, "llc_", 4) ? "" : SYSTEM_PREFIX, column);
}

static void add_totals(struct subject *s, const struct view *v, bool of_system)
{
	for_each_shown_column(i, v->schema) {
		const struct column *c = &v->schema->columns[i];
		char *name = of_system ? system_measure_name(c->name) : must(strdup(c->name));

		add_value(s, name, c->unit, v->total.cells[i].value * c->scale,
			  v->total.cells[i].estimated)->incomplete |= is_incomplete(v, i);
		free(name);
	}
}

void subject_add(struct subject *s, const struct view *v, bool timed)
{
	add_totals(s, v, false);
	if (v->system)
		add_totals(s, v->system, true);
	if (timed)
		add_value(s, DURATION_TIME, "s", v->frame->seconds, false);
	s->nr_samples++;
}

void comparison_warn(struct comparison *c, char *allocated)
{
	for (int i = 0; i < c->nr_warnings; i++) {
		if (!strcmp(c->warnings[i], allocated)) {
			free(allocated);
			return;
		}
	}
	*APPEND(c->warnings, c->nr_warnings) = printable(allocated);
}

static bool all_have(struct comparison *c, const struct measure *wanted)
{
	for (int i = 0; i < c->n; i++) {
		const struct measure *m = measure_named(&c->subjects[i], wanted->name);

		if (!m || strcmp(m->unit, wanted->unit))
			return false;
	}
	return true;
}

/* Puts the measures that all subjects have first, in the first subject's order. */
static int align(struct comparison *c)
{
	int n = 0;

	for (int i = 0; i < c->subjects->n; i++) {
		const char *name = c->subjects->measures[i].name;

		if (!all_have(c, &c->subjects->measures[i]))
			continue;
		for (struct subject *s = c->subjects; s < c->subjects + c->n; s++) {
			struct measure *m = measure_named(s, name), other = s->measures[n];

			s->measures[n] = *m;
			*m = other;
		}
		n++;
	}
	return n;
}

/* A program's phases widen the spread within its one run, however large the real change is. */
static void find_change(struct comparison *c, struct subject *s, int i, int nr_changes)
{
	struct change *change = &s->measures[i].change;

	*change = change_between(&c->subjects->measures[i].samples, &s->measures[i].samples,
				 nr_changes);
	if (change->finding == NO_DIFFERENCE && (s->is_one_run || c->subjects->is_one_run) &&
	    change->difference.value && !(fabs(change->percent.value) < SMALL_PERCENT))
		change->finding = HIDDEN_BY_PHASES;
}

void comparison_finish(struct comparison *c)
{
	int n = align(c);

	for (struct subject *s = c->subjects; s < c->subjects + c->n; s++) {
		char *names = NULL;

		for (int i = n; i < s->n; i++)
			join_text(&names, ", ", s->measures[i].name);
		if (names)
			comparison_warn(c, format("left out, since not all have them in the same "
						  "unit: %s of %s", names, s->name));
		free(names);
		s->n = n;
		for (int i = 0; i < n && s > c->subjects; i++)
			find_change(c, s, i, n * (c->n - 1));
	}
	if (!n || same_name(c->subjects->measures->name, DURATION_TIME))
		die("they have no event or metric in common; choose some with -e");
}
