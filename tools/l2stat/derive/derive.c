// SPDX-License-Identifier: GPL-2.0-only
/* From a frame's raw counts to the values of its cells. */
#include "derive/derive.h"

static void add_to(struct cell *cell, real_t value, bool estimated)
{
	cell->estimated |= estimated;
	if (isnan(value))
		return;
	cell->value = isnan(cell->value) ? value : cell->value + value;
	cell->sum += value;
}

static void clear(struct cell *cells, size_t n)
{
	for (struct cell *cell = cells; cell < cells + n; cell++)
		*cell = (struct cell){ NAN, cell->sum };
}

/* Only time that was lost to other events is made up for. A task that slept has an exact zero. */
void add_reading(struct cell *cell, const struct reading *r)
{
	const struct counts *c = &r->gained;
	bool counted = r->counted && (c->running || !c->enabled);
	enum gap gap = r->gap ?: counted ? NO_GAP : GAP_NO_COUNTER;
	real_t value = counted ? (real_t)c->count : NAN;

	if (counted && !gap && c->running < c->enabled)
		value = roundl(value * c->enabled / c->running);
	add_to(cell, value, gap ? gap != GAP_OFFLINE && gap != GAP_LACKING :
	       c->running < c->enabled || r->estimated);
	cell->gaps |= gap ? 1 << gap : 0;
}

/* What is left of each cluster's total after its cores' counts. It may be negative. */
static void derive_others(struct view *v)
{
	const struct line *total = NULL;

	for (struct line *line = v->lines; line < v->lines + v->nr_lines; line++) {
		if (line->row->kind == ROW_CLUSTER)
			total = line;
		if (line->row->kind != ROW_OTHER || !total)
			continue;
		for (int i = 0; i < v->schema->n; i++) {
			struct cell *other = &line->cells[i];

			other->value = total->cells[i].value - other->value;
			other->estimated |= total->cells[i].estimated;
			other->gaps |= total->cells[i].gaps;
			for (const struct line *user = total + 1; user < line; user++)
				other->value -= user->cells[i].value;
		}
		total = NULL;
	}
}

bool is_impossible_share(const struct column *c, real_t value)
{
	return c->formula && !strcmp(c->unit, "%") &&
	       (value * c->scale < 0 || value * c->scale > 100.000001);
}

/* Returns whether @cells had all that the metric needs. */
static bool evaluate(const struct view *v, int metric, const struct cell *cells,
		     struct cell *result)
{
	const struct column *c = &v->schema->columns[metric];
	real_t values[c->formula->nr_names + 1];
	bool missing = false, negative = false;

	for (int i = 0; i < c->formula->nr_names; i++) {
		if (c->inputs[i] == INPUT_SECONDS) {
			values[i] = v->frame->seconds;
		} else if (c->inputs[i] == INPUT_BYTES) {
			values[i] = v->schema->bytes_per_beat;
		} else {
			values[i] = cells[c->inputs[i]].value;
			result->estimated |= cells[c->inputs[i]].estimated;
			result->gaps |= cells[c->inputs[i]].gaps;
			missing |= isnan(values[i]);
			negative |= values[i] < 0;
		}
	}
	/* Adding zero turns a negative zero into an ordinary one. */
	result->value = negative ? NAN : expr_eval(c->formula, values) + 0.0;
	result->estimated |= is_impossible_share(c, result->value);
	return !missing;
}

/* A total's ratio must have the same rows above the line as below it. */
static void derive_metric(struct view *v, int metric)
{
	const struct column *c = &v->schema->columns[metric];
	struct cell sums[v->schema->n];

	memset(sums, 0, sizeof(sums));
	clear(sums, v->schema->n);
	for (struct line *line = v->lines; line < v->lines + v->nr_lines; line++) {
		bool whole = evaluate(v, metric, line->cells, &line->cells[metric]);

		for (int i = 0; whole && i < c->formula->nr_names; i++)
			if (c->inputs[i] >= 0)
				add_to(&sums[c->inputs[i]], line->cells[c->inputs[i]].value, false);
		v->total.cells[metric].estimated |= line->cells[metric].estimated;
	}
	evaluate(v, metric, sums, &v->total.cells[metric]);
}

static void make_room(struct view *v, const struct frame *f, size_t columns)
{
	if (!v->cells || f->nr_rows != v->nr_lines) {
		free(v->cells);
		v->cells = must(calloc((f->nr_rows + 1) * columns + 1, sizeof(*v->cells)));
		v->lines = must(reallocarray(v->lines, f->nr_rows + 1, sizeof(*v->lines)));
		v->shown = must(reallocarray(v->shown, f->nr_rows + 1, sizeof(*v->shown)));
		v->nr_lines = f->nr_rows;
	}
	for (int i = 0; i < f->nr_rows; i++)
		v->lines[i] = (struct line){ &f->rows[i], v->cells + i * columns };
	v->total_row = (struct row){ ROW_TOTAL, NO_ID, NO_ID };
	v->total = (struct line){ &v->total_row, v->cells + f->nr_rows * columns };
	clear(v->cells, (f->nr_rows + 1) * columns);
}

static void stamp(struct view *v, const struct timespec *time)
{
	struct tm utc;
	size_t n = strftime(v->stamp, sizeof(v->stamp), "%FT%T", gmtime_r(&time->tv_sec, &utc));

	snprintf(v->stamp + n, sizeof(v->stamp) - n, ".%03ldZ", time->tv_nsec / 1000000);
}

void show_as_rates(struct schema *s)
{
	for (struct column *c = s->columns; c < s->columns + s->n; c++) {
		if (c->formula || c->per_second)
			continue;
		c->per_second = true;
		c->unit = format("%s/s", c->unit);
	}
	if (s->system) {
		s->system = schema_copy(s->system);
		show_as_rates(s->system);
	}
}

struct schema *schema_copy(const struct schema *s)
{
	return memcpy(must(malloc(sizeof(*s))), s, sizeof(*s));
}

static void drop_system(struct view *v)
{
	if (v->system)
		view_free(v->system);
	free(v->system);
	v->system = NULL;
}

static void derive_system(struct view *v)
{
	const struct frame *f = v->frame->system;

	if (!shows_anything(v->schema->system) || !f || !f->nr_rows) {
		drop_system(v);
		return;
	}
	v->system = v->system ?: must(calloc(1, sizeof(*v)));
	derive(v->system, v->schema->system, f);
	rank(v->system, &(struct ranking){ .column = -1 });
	for (int i = 0; i < v->system->nr_notes; i++)
		*APPEND(v->notes, v->nr_notes) = format("system: %s", v->system->notes[i]);
}

void derive(struct view *v, const struct schema *s, const struct frame *f)
{
	v->schema = s;
	v->frame = f;
	stamp(v, &f->time);
	make_room(v, f, s->n);
	for (int i = 0; i < f->nr_readings; i++)
		add_reading(&v->lines[f->readings[i].row].cells[f->readings[i].column],
			    &f->readings[i]);
	for (struct line *line = v->lines; line < v->lines + v->nr_lines; line++) {
		for (int i = 0; i < s->n; i++) {
			struct cell *cell = &line->cells[i];

			/* Some of its cores lack the event, so it has only the others' part. */
			cell->estimated |= cell->gaps & 1 << GAP_LACKING && !isnan(cell->value);
			cell->estimated |= s->columns[i].upper_bound && !isnan(cell->value);
			add_to(&v->total.cells[i], cell->value, cell->estimated);
		}
	}
	if (f->by_user)
		derive_others(v);
	find_doubtful_columns(v);
	for (int i = 0; i < s->n; i++) {
		if (s->columns[i].formula && !v->history[i].doubtful)
			derive_metric(v, i);
		v->total.cells[i].estimated |= f->partial;
	}
	for (int i = 0; i < s->n; i++)
		for (int r = 0; s->columns[i].per_second && r <= v->nr_lines; r++)
			v->cells[r * s->n + i].value /= f->seconds > 0 ? f->seconds : NAN;
	explain(v);
	derive_system(v);
}

void view_free(struct view *v)
{
	while (v->nr_notes)
		free(v->notes[--v->nr_notes]);
	drop_system(v);
	free(v->notes);
	free(v->cells);
	free(v->lines);
	free(v->shown);
	free(v->history);
	map_clear(&v->balances);
	*v = (struct view){};
}
