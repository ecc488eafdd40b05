// SPDX-License-Identifier: GPL-2.0-only
/*
 * A PMU may list an event and never count it. If accesses stay at 0 while their misses move,
 * the two do not describe one cache, and a ratio that is built on those misses would mislead.
 */
#include "derive/derive.h"

static int column_of_accesses(const struct schema *s, const struct column *misses)
{
	char *name = misses->formula ? NULL : accesses_for(misses->name);
	int found = -1;

	for (int i = 0; name && found < 0 && i < s->n; i++)
		if (!s->columns[i].formula && same_name(s->columns[i].name, name))
			found = i;
	free(name);
	return found;
}

/* The events' totals must have been added up, and the metrics not yet evaluated. */
void find_doubtful_columns(struct view *v)
{
	const struct schema *s = v->schema;
	struct history *h = v->history;

	if (!h) {
		h = must(calloc(s->n, sizeof(*h)));
		for (int i = 0; i < s->n; i++)
			h[i] = (struct history){ column_of_accesses(s, &s->columns[i]), NAN };
		v->history = h;
	}
	for (int i = 0; i < s->n; i++)
		if (!isnan(v->total.cells[i].value))
			h[i].sum = v->total.cells[i].value + (isnan(h[i].sum) ? 0 : h[i].sum);
	for (int i = 0; i < s->n; i++)
		h[i].doubtful = h[i].accesses >= 0 && h[i].sum > 0 && h[h[i].accesses].sum == 0;
	for (const struct column *c = s->columns; c < s->columns + s->n; c++)
		for (int i = 0; c->formula && i < c->formula->nr_names; i++)
			h[c - s->columns].doubtful |= c->inputs[i] >= 0 && h[c->inputs[i]].doubtful;
}
