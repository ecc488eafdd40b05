// SPDX-License-Identifier: GPL-2.0-only
/* From a recording's JSON to a schema and frames. Nothing in the file is trusted. */
#include "catalog/entry.h"
#include "source/recording.h"

/* Rows times columns, in one frame. */
#define MAX_CELLS	(1 << 21)
#define MAX_SECONDS	1e9
#define MAX_ID		(INT32_MAX - 1)

static char *text_of(json_t *object, const char *key)
{
	const char *text = json_string_value(json_member(object, key));

	return printable(must(strdup(text ?: "")));
}

/* Or -1. A filter such as jq may have written a large number with an exponent. */
static json_int_t whole(json_t *value)
{
	double real = json_is_real(value) ? json_real_value(value) : -1;

	if (json_is_integer(value))
		return json_integer_value(value);
	return real >= 0 && real < 0x1p63 && real == floor(real) ? real : -1;
}

static bool is_within(json_t *value, json_int_t max)
{
	return whole(value) >= 0 && whole(value) <= max;
}

static int decode_column(struct column *c, struct entry *e, json_t *object)
{
	*e = (struct entry){
		.name = text_of(object, "name"), .unit = text_of(object, "unit"),
		.description = text_of(object, "description"), .expr = text_of(object, "formula"),
	};
	*c = (struct column){
		.name = e->name, .unit = e->unit, .entry = e,
		.scale = json_number_value(json_member(object, "scale")),
		.shown = json_is_true(json_member(object, "shown")),
		.upper_bound = json_is_true(json_member(object, "upper_bound")),
		.detail = json_is_true(json_member(object, "detail")),
	};
	if (!*c->name || !(c->scale > 0 && c->scale <= 1e30))
		return set_error("a column needs a name and a positive scale");
	if (!*e->expr)
		return 0;
	e->formula = expr_parse(e->expr);
	c->formula = e->formula;
	return e->formula ? 0 : set_error("the formula of %.64s: %s", c->name, last_error());
}

static bool is_event(const struct schema *s, json_t *index)
{
	return is_within(index, s->n - 1) && !s->columns[whole(index)].formula;
}

static int decode_inputs(struct schema *s, struct column *c, json_t *inputs)
{
	c->inputs = must(calloc(c->formula->nr_names + 1, sizeof(*c->inputs)));
	for (int i = 0; i < c->formula->nr_names; i++) {
		const char *name = c->formula->names[i];

		if (same_name(name, DURATION_TIME))
			c->inputs[i] = INPUT_SECONDS;
		else if (same_name(name, BYTES_PER_BEAT) && s->bytes_per_beat)
			c->inputs[i] = INPUT_BYTES;
		else if (is_event(s, json_member(inputs, name)))
			c->inputs[i] = whole(json_member(inputs, name));
		else
			return set_error("nothing was recorded for %s in %.64s", name, c->name);
	}
	return 0;
}

static int kind_named(json_t *name)
{
	for (enum row_kind kind = 0; kind < ROW_TOTAL; kind++)
		if (!strcasecmp(json_string_value(name) ?: "", scope_name(kind)))
			return kind;
	return -1;
}

static int decode_columns(struct schema *s, struct entry *entries, json_t *columns)
{
	while (s->n) {
		free(s->columns[--s->n].inputs);
		entry_free(&entries[s->n]);
	}
	if (json_array_size(columns) > MAX_COLUMNS)
		return set_error("more than %d columns", MAX_COLUMNS);
	for (; s->n < (int)json_array_size(columns); s->n++)
		if (decode_column(&s->columns[s->n], &entries[s->n], json_array_get(columns, s->n)))
			return -1;
	for (int i = 0; i < s->n; i++)
		if (s->columns[i].formula &&
		    decode_inputs(s, &s->columns[i],
				  json_member(json_array_get(columns, i), "inputs")))
			return -1;
	return 0;
}

int decode_header(struct recording *r, json_t *header)
{
	json_t *users = json_member(header, "users");
	struct schema *s = &r->schema;
	int kind = kind_named(users);

	if (users && !json_is_null(users) && kind != ROW_PID && kind != ROW_TID &&
	    kind != ROW_CGROUP)
		return set_error("users must be pid, tid, cgroup or null");
	r->users = MAX(kind, 0);
	s->bytes_per_beat = MAX(whole(json_member(header, "bytes_per_beat")), 0);
	if (decode_columns(s, r->entries, json_member(header, "columns")) ||
	    decode_columns(&r->system, r->system_entries, json_member(header, "system_columns")))
		return -1;
	/* The system belongs to no cluster, so a choice of clusters leaves it out. */
	s->system = r->system.n && !r->clusters->n ? &r->system : NULL;
	return shows_anything(s) || (!r->users && shows_anything(s->system)) ? 0 :
	       set_error("the header has no column to show");
}

static int decode_reading(const struct schema *s, struct frame *f, int row, json_t *array)
{
	json_t *column = json_array_get(array, 0), *count = json_array_get(array, 1);
	json_t *enabled = json_array_get(array, 2), *running = json_array_get(array, 3);
	json_t *why = json_array_get(array, 4);
	enum gap gap = why ? NO_GAP + 1 : NO_GAP;

	while (why && gap < NR_GAPS && !same_name(json_string_value(why) ?: "", gap_name(gap)))
		gap++;
	if (!is_event(s, column) || gap == NR_GAPS || !is_within(enabled, INT64_MAX) ||
	    !is_within(running, INT64_MAX) || !(is_within(count, INT64_MAX) || json_is_null(count)))
		return set_error("a reading must be [COLUMN, COUNT, ENABLED, RUNNING], "
				 "with an event's column, and then perhaps a known reason");
	if (json_is_null(count))
		frame_add_gap(f, row, whole(column), gap);
	else
		frame_add(f, row, whole(column),
			  (struct counts){ whole(count), whole(enabled), whole(running) }, gap);
	return 0;
}

static int decode_id(json_t *row, const char *key, int *id)
{
	json_t *value = json_member(row, key);

	*id = is_within(value, MAX_ID) ? whole(value) : NO_ID;
	return *id == NO_ID && value && !json_is_null(value) ? set_error("bad %s", key) : 0;
}

static bool belongs(const struct frame *f, int kind)
{
	if (f->by_user)
		return kind == ROW_CLUSTER || kind == ROW_OTHER || kind == (int)f->users;
	return kind >= 0 && kind != ROW_OTHER && kind != ROW_SYSTEM &&
	       (!f->nr_rows || kind == (int)f->rows->kind);
}

static int decode_row(struct recording *r, struct frame *f, json_t *object, bool of_system)
{
	const char *text = json_string_value(json_member(object, "text"));
	int kind = kind_named(json_member(object, "scope")), id, cluster, row;
	json_t *readings = json_member(object, "readings"), *reading;
	size_t i;

	if (of_system ? kind != ROW_SYSTEM : !belongs(f, kind))
		return set_error("a row's scope is unknown, or does not go with the others");
	if (decode_id(object, "id", &id) || decode_id(object, "cluster", &cluster))
		return -1;
	if (!json_is_array(readings) || (!text && (kind == ROW_CLUSTER || kind == ROW_CGROUP)))
		return set_error("a row lacks its readings or its text");
	if (r->clusters->n && (cluster == NO_ID || !in_ranges(r->clusters, cluster)))
		return 0;
	row = frame_add_row(f, kind, id, of_system ? NO_ID : cluster, text);
	frame_set_command(f, row, json_string_value(json_member(object, "command")));
	json_array_foreach(readings, i, reading)
		if (decode_reading(of_system ? &r->system : &r->schema, f, row, reading))
			return -1;
	return 0;
}

static int decode_ending(struct frame *f, json_t *line)
{
	json_t *status = json_member(line, "status");

	f->ending = NOT_ENDED;
	if (!status || json_is_null(status))
		return 0;
	if (!is_within(status, 255))
		return set_error("a status must be a number from 0 to 255");
	f->ending = json_is_true(json_member(line, "interrupted")) ? STOPPED_BY_USER : EXITED;
	f->status = whole(status);
	if (f->ending == STOPPED_BY_USER)
		frame_add_note(f, format("the command was interrupted"));
	else if (f->status)
		frame_add_note(f, format("the command failed with status %d", f->status));
	return 0;
}

static int decode_system(struct recording *r, struct frame *f, json_t *rows)
{
	struct frame *system = r->schema.system ? frame_begin_system(f) : NULL;
	json_t *row;
	size_t i;

	if (json_array_size(rows) * r->system.n > MAX_CELLS)
		return set_error("more than %d values in one frame", MAX_CELLS);
	json_array_foreach(rows, i, row)
		if (system && decode_row(r, system, row, true))
			return -1;
	return 0;
}

int decode_frame(struct recording *r, json_t *line, struct frame *f)
{
	json_t *time = json_member(line, "time_ns"), *clock = json_member(line, "clock_ns");
	json_t *seconds = json_member(line, "seconds"), *rows = json_member(line, "rows"), *item;
	size_t i;

	if (!is_within(time, INT64_MAX) || !is_within(clock, INT64_MAX) || !json_is_array(rows) ||
	    !(json_number_value(seconds) > 0 && json_number_value(seconds) < MAX_SECONDS))
		return set_error("a frame needs time_ns, clock_ns, seconds above 0, and rows");
	if (json_array_size(rows) * r->schema.n > MAX_CELLS)
		return set_error("more than %d values in one frame", MAX_CELLS);
	frame_empty(f);
	f->by_user = r->users;
	f->users = r->users;
	f->aligned = json_is_true(json_member(line, "aligned"));
	f->time.tv_sec = whole(time) / 1000000000;
	f->time.tv_nsec = whole(time) % 1000000000;
	f->taken_at = whole(clock) / 1e9;
	f->seconds = json_number_value(seconds);
	f->user_mode_only = same_name(json_string_value(json_member(line, "mode")) ?: "", "user");
	f->partial = json_is_true(json_member(line, "partial"));
	json_array_foreach(json_member(line, "notes"), i, item)
		frame_add_note(f, printable(format("%s", json_string_value(item) ?: "")));
	json_array_foreach(rows, i, item)
		if (decode_row(r, f, item, false))
			return -1;
	return decode_system(r, f, json_member(line, "system")) ?: decode_ending(f, line);
}
