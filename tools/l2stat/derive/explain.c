// SPDX-License-Identifier: GPL-2.0-only
/* Saying why a view has no value in some cell, or only part of one. */
#include "derive/derive.h"

/* No gap explains it: its inputs are all there. */
#define DIVIDES_BY_ZERO	NO_GAP
/* No real cache answers this many accesses without one miss. */
#define SURELY_SOME_MISS	1000000

static const char *const reasons[NR_GAPS] = {
	[DIVIDES_BY_ZERO] = "no value where the formula divides by zero",
	[GAP_NO_COUNTER] = "not counted where other events held the counters throughout",
	[GAP_LACKING] = "not counted on the clusters or cores that lack the event",
	[GAP_OFFLINE] = "not counted where the CPUs are offline",
	[GAP_HOTPLUG] = "partly or not counted where a CPU came or went",
	[GAP_ISOLATED] = "not counted on isolated CPUs, unless asked for with -e",
};

static int gaps_in_column(const struct view *v, int column)
{
	const struct column *c = &v->schema->columns[column];
	int gaps = 0;

	for (const struct line *line = v->lines; line < v->lines + v->nr_lines; line++) {
		const struct cell *cell = &line->cells[column];

		if (!isnan(cell->value))
			gaps |= cell->gaps & ~(1 << GAP_OFFLINE);
		else if (cell->gaps)
			gaps |= cell->gaps;
		else if (c->formula && line->row->kind != ROW_OTHER)
			gaps |= 1 << DIVIDES_BY_ZERO;
	}
	return gaps;
}

static void explain_gaps(struct view *v)
{
	char *names[NR_GAPS] = {};

	for_each_shown_column(i, v->schema) {
		int gaps = v->history[i].doubtful ? 0 : gaps_in_column(v, i);

		for (int gap = 0; gap < NR_GAPS; gap++)
			if (gaps & 1 << gap && reasons[gap])
				join_text(&names[gap], ", ", v->schema->columns[i].name);
	}
	for (int gap = 0; gap < NR_GAPS; gap++) {
		if (!names[gap])
			continue;
		join_text(&names[gap], ": ", reasons[gap]);
		*APPEND(v->notes, v->nr_notes) = names[gap];
	}
}

/* The sums of one cluster's "other" over all frames so far. */
struct balance {
	uint64_t cluster;
	real_t sums[];
};

/*
 * In a frame that is not aligned, the total was read a moment after its parts, so the next
 * frame's parts can exceed its total by what an earlier frame had too much.
 */
static bool is_excess(struct view *v, const struct line *other, int column)
{
	const struct cell *cell = &other->cells[column];
	struct balance *b;

	if (v->frame->aligned || isnan(cell->value))
		return cell->value < 0;
	b = map_find(&v->balances, other->row->cluster);
	if (!b) {
		b = must(calloc(1, sizeof(*b) + v->schema->n * sizeof(*b->sums)));
		b->cluster = other->row->cluster;
		map_put(&v->balances, b);
	}
	b->sums[column] += cell->value *
			   (v->schema->columns[column].per_second ? v->frame->seconds : 1);
	return cell->value < 0 && b->sums[column] < -0.5;
}

static void explain_excess(struct view *v, const struct line *other)
{
	for_each_shown_column(i, v->schema)
		if (!v->schema->columns[i].formula && is_excess(v, other, i) &&
		    !other->cells[i].estimated)
			*APPEND(v->notes, v->nr_notes) =
				format("cluster %d: the parts of %s exceed the total, so 'other' "
				       "is negative",
				       other->row->cluster, v->schema->columns[i].name);
}

static void explain_shares(struct view *v)
{
	for_each_shown_column(i, v->schema) {
		const struct column *c = &v->schema->columns[i];
		bool impossible = false;

		for (int row = 0; c->formula && row < v->nr_lines; row++)
			impossible |= v->lines[row].cells[i].estimated &&
				      is_impossible_share(c, v->lines[row].cells[i].value);
		if (impossible)
			*APPEND(v->notes, v->nr_notes) =
				format("%s is marked where it leaves 0 to 100%%, which shows that "
				       "its events do not count quite the same work", c->name);
	}
}

static void explain_silent_events(struct view *v)
{
	const struct column *columns = v->schema->columns;

	for (int i = 0; i < v->schema->n; i++) {
		const struct history *h = &v->history[i];
		bool is_copy = false;

		if (h->accesses < 0)
			continue;
		for (int j = 0; j < i; j++)
			is_copy |= v->history[j].accesses == h->accesses;
		if (h->doubtful && !is_copy)
			*APPEND(v->notes, v->nr_notes) =
				format("%s stays at 0 while %s moves, so these events do not work "
				       "here, and no ratio of %s is shown",
				       columns[h->accesses].name, columns[i].name, columns[i].name);
		else if (!is_copy && same_name(columns[i].name, LLC_MISS) && h->sum == 0 &&
			 v->history[h->accesses].sum > SURELY_SOME_MISS)
			*APPEND(v->notes, v->nr_notes) =
				format("%s is still 0 after a million accesses, so this machine "
				       "may not count it", LLC_MISS);
	}
}

void explain(struct view *v)
{
	while (v->nr_notes)
		free(v->notes[--v->nr_notes]);
	if (v->frame->user_mode_only)
		*APPEND(v->notes, v->nr_notes) =
			format("user mode only: perf_event_paranoid forbids counting "
			       "the kernel's work");
	for (int i = 0; i < v->frame->nr_notes; i++)
		*APPEND(v->notes, v->nr_notes) = format("%s", v->frame->notes[i]);
	explain_gaps(v);
	explain_silent_events(v);
	explain_shares(v);
	for (const struct line *line = v->lines; line < v->lines + v->nr_lines; line++)
		if (line->row->kind == ROW_OTHER)
			explain_excess(v, line);
}
