// SPDX-License-Identifier: GPL-2.0-only
/* Reading every group once, and working out totals, metrics and ranks. */
#include <time.h>

#include "stat.h"

static void add_to(struct cell *cell, real_t value, bool estimated)
{
	cell->estimated |= estimated;
	if (isnan(value))
		return;
	cell->value = isnan(cell->value) ? value : cell->value + value;
	cell->sum += value;
}

static void clear(struct row *row)
{
	for (int i = 0; i < nr_columns; i++) {
		row->cells[i].value = NAN;
		row->cells[i].estimated = false;
	}
}

/* An interval in which a CPU came or went is only partly counted, and is marked. */
static void read_group(struct row *row, struct group *g)
{
	bool was_open = g->nr_open, alive = was_open && group_read(g);

	if (!alive) {
		group_close(g);
		if (g->cpu >= 0 && cpu_online(g->cpu) && !group_open(g))
			group_start(g);
	}
	if (!was_open && !g->nr_open)
		return;
	for (const struct member *m = g->members; m < g->members + g->n; m++)
		add_to(&row->cells[m->tag], was_open ? m->delta : NAN, g->estimated || !alive);
}

struct inputs {
	const struct cell *cells;
	double seconds;
	bool estimated, missing;
};

static int input(const char *name, void *data, real_t *value)
{
	struct inputs *in = data;
	const struct cell *cell;

	if (same_name(name, "duration_time")) {
		*value = in->seconds;
	} else if (same_name(name, "#bytes_per_beat")) {
		*value = opt.bytes_per_beat;
	} else {
		cell = &in->cells[column_index(catalog_find(&catalog, name))];
		*value = cell->value;
		in->estimated |= cell->estimated;
		in->missing |= isnan(cell->value);
	}
	return 0;
}

/* Returns whether @cells had all that the metric needs. */
static bool evaluate(const struct sample *s, int metric, const struct cell *cells,
		     struct cell *result)
{
	struct inputs in = { cells, s->seconds };

	expr_eval(columns[metric].expr, input, &in, &result->value);
	result->estimated = in.estimated;
	return !in.missing;
}

/* A total's ratio must have the same rows above the line as below it. */
static void compute_metric(struct sample *s, int metric)
{
	struct cell cells[MAX_COLUMNS] = {};
	bool estimated = false;

	clear(&(struct row){ .cells = cells });
	for (struct row *row = s->rows; row < s->rows + s->nr_rows; row++) {
		if (evaluate(s, metric, row->cells, &row->cells[metric]))
			for (int i = 0; i < nr_columns; i++)
				add_to(&cells[i], row->cells[i].value, false);
		estimated |= row->cells[metric].estimated;
	}
	evaluate(s, metric, cells, &s->total.cells[metric]);
	s->total.cells[metric].estimated = estimated;
}

static int busiest_first(const void *a, const void *b)
{
	const struct row *x = *(struct row *const *)a, *y = *(struct row *const *)b;
	real_t p = fmaxl(x->cells->value, -INFINITY), q = fmaxl(y->cells->value, -INFINITY);

	return p == q ? x->id - y->id : p < q ? 1 : -1;
}

static void choose_rows(struct sample *s)
{
	for (s->nr_shown = 0; s->nr_shown < s->nr_rows; s->nr_shown++)
		s->shown[s->nr_shown] = &s->rows[s->nr_shown];
	if (opt.top) {
		qsort(s->shown, s->nr_rows, sizeof(*s->shown), busiest_first);
		if (opt.top < (uint64_t)s->nr_rows)
			s->nr_shown = opt.top;
	}
	if (!opt.pid)
		s->shown[s->nr_shown++] = &s->total;
}

static void stamp(struct sample *s)
{
	double before = s->taken_at;
	struct tm utc;
	size_t n;

	s->taken_at = now();
	s->seconds = s->taken_at - before;
	clock_gettime(CLOCK_REALTIME, &s->time);
	n = strftime(s->stamp, sizeof(s->stamp), "%FT%T", gmtime_r(&s->time.tv_sec, &utc));
	snprintf(s->stamp + n, sizeof(s->stamp) - n, ".%03ldZ", s->time.tv_nsec / 1000000);
}

void sample_take(struct sample *s)
{
	stamp(s);
	clear(&s->total);
	for (struct row *row = s->rows; row < s->rows + s->nr_rows; row++) {
		clear(row);
		for (int i = 0; i < row->nr_groups; i++)
			read_group(row, &row->groups[i]);
		for (int i = 0; i < nr_columns; i++)
			add_to(&s->total.cells[i], row->cells[i].value, row->cells[i].estimated);
	}
	for (int i = 0; i < nr_columns; i++)
		if (columns[i].expr)
			compute_metric(s, i);
	choose_rows(s);
}
