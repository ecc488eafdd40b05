// SPDX-License-Identifier: GPL-2.0-only
/* Any number of frames in bounded memory. */
#include "derive/merge.h"

/* A slot of leaders keeps this many rows. More than a page shows, so that few are missing. */
#define LEADERS	16

/* Puts into @chosen the places of the highest users' rows, and returns their number. */
static int find_leaders(const struct timeline *t, const struct frame *f, int *chosen)
{
	uint64_t *weights = must(calloc(f->nr_rows + 1, sizeof(*weights)));
	int n = 0;

	for (int i = 0; i < f->nr_readings; i++)
		if (f->readings[i].column == t->leaders->column)
			weights[f->readings[i].row] += f->readings[i].gained.count + 1;
	for (int row = 0; row < f->nr_rows; row++) {
		int at = MIN(n, LEADERS - 1);

		if (f->rows[row].kind != f->users ||
		    (n == LEADERS && weights[row] <= weights[chosen[at]]) ||
		    !filter_accepts(t->leaders->filter, &f->rows[row]))
			continue;
		for (; at && weights[chosen[at - 1]] < weights[row]; at--)
			chosen[at] = chosen[at - 1];
		chosen[at] = row;
		n = MIN(n + 1, LEADERS);
	}
	free(weights);
	return n;
}

static void add_leaders(const struct timeline *t, struct merge *slot, const struct schema *s,
			const struct frame *f)
{
	int chosen[LEADERS], n = find_leaders(t, f, chosen);
	bool *wanted = must(calloc(f->nr_rows + 1, sizeof(*wanted)));

	while (n)
		wanted[chosen[--n]] = true;
	merge_add_rows(slot, s, f, wanted);
	free(wanted);
}

static void add_to_slot(const struct timeline *t, struct merge *slot, const struct schema *s,
			const struct frame *f)
{
	if (t->leaders)
		add_leaders(t, slot, s, f);
	else
		merge_add(slot, s, f);
}

static void halve(struct timeline *t, const struct schema *s)
{
	for (int i = 0; i < t->n; i += 2) {
		struct merge both = { !t->leaders };

		for (int half = 0; half < 2; half++) {
			add_to_slot(t, &both, s, merge_result(&t->slots[i + half]));
			merge_clear(&t->slots[i + half]);
		}
		both.frames = 2 * t->frames_per_slot;
		t->slots[i / 2] = both;
	}
	t->n /= 2;
	t->frames_per_slot *= 2;
}

void timeline_add(struct timeline *t, const struct schema *s, const struct frame *f)
{
	if (!t->slots) {
		t->slots = must(calloc(t->capacity, sizeof(*t->slots)));
		t->frames_per_slot = 1;
	}
	if (!t->n || t->slots[t->n - 1].frames == t->frames_per_slot) {
		if (t->n == t->capacity)
			halve(t, s);
		t->slots[t->n++] = (struct merge){ .without_users = !t->leaders };
	}
	add_to_slot(t, &t->slots[t->n - 1], s, f);
}

void timeline_clear(struct timeline *t)
{
	while (t->n)
		merge_clear(&t->slots[--t->n]);
	free(t->slots);
	*t = (struct timeline){ t->capacity };
}
