// SPDX-License-Identifier: GPL-2.0-only
/* Collecting each subject's samples, and setting them beside the first subject's. */
#include "derive/comparison.h"

struct measure *measure_named(struct subject *s, const char *name)
{
	for (int i = 0; i < s->n; i++)
		if (same_name(s->measures[i].name, name))
			return &s->measures[i];
	return NULL;
}

static void add_value(struct subject *s, const char *name, const char *unit, double value,
		      bool estimated)
{
	struct measure *m = measure_named(s, name);

	if (!m) {
		m = &s->measures[s->n++];
		*m = (struct measure){ must(strdup(name)), must(strdup(unit)) };
	}
	if (isfinite(value))
		samples_add(&m->samples, value);
	m->estimated |= estimated || !isfinite(value);
}

void subject_add(struct subject *s, const struct view *v, bool timed)
{
	for_each_shown_column(i, v->schema) {
		const struct column *c = &v->schema->columns[i];

		add_value(s, c->name, c->unit, v->total.cells[i].value * c->scale,
			  v->total.cells[i].estimated);
	}
	if (timed)
		add_value(s, DURATION_TIME, "s", v->frame->seconds, false);
	s->nr_samples++;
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

void comparison_finish(struct comparison *c)
{
	int n = align(c);

	for (struct subject *s = c->subjects; s < c->subjects + c->n; s++) {
		char *names = NULL;

		for (int i = n; i < s->n; i++)
			join_text(&names, ", ", s->measures[i].name);
		if (names)
			note("left out, since not all have them in the same unit: %s of %s", names,
			     s->name);
		free(names);
		s->n = n;
		for (int i = 0; i < n && s > c->subjects; i++)
			s->measures[i].change = change_between(&c->subjects->measures[i].samples,
							       &s->measures[i].samples,
							       n * (c->n - 1));
	}
	if (!n || same_name(c->subjects->measures->name, DURATION_TIME))
		die("they have no event or metric in common; choose some with -e");
}
