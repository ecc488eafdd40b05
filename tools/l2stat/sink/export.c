// SPDX-License-Identifier: GPL-2.0-only
/* A view as CSV or JSON, for programs. */
#include "sink/sink.h"

#define CSV_HEADER	"time,seconds,scope,id,name,value,unit,estimated"

const char *command_of(const struct row *row)
{
	return row->kind == ROW_PID || row->kind == ROW_TID ? row->text : row->command;
}

void put_number(FILE *out, const struct column *c, real_t value)
{
	if (c->scale != 1)
		value *= c->scale;
	if (is_count(c) && fabsl(value) < 0x1p63L)
		put_integer(out, value);
	else
		fprintf(out, is_count(c) ? "%.0Lf" : "%.9Lg", value);
}

/* A line for each value, so that the header is the same for any events. */
static const char *csv_header(bool by_user)
{
	return by_user ? CSV_HEADER ",cluster,command" : CSV_HEADER;
}

static void put_csv_value(FILE *out, const struct view *v, const struct line *line, int i,
			  bool of_top)
{
	const struct column *c = &v->schema->columns[i];
	const struct row *row = line->row;

	fputs_unlocked(scope_name(row->kind), out);
	putc_unlocked(',', out);
	if (has_name_as_id(row->kind))
		put_csv(out, row->text);
	else if (row->id != NO_ID)
		put_integer(out, row->id);
	putc_unlocked(',', out);
	put_csv(out, c->name);
	putc_unlocked(',', out);
	if (!isnan(line->cells[i].value))
		put_number(out, c, line->cells[i].value);
	putc_unlocked(',', out);
	put_csv(out, c->unit);
	fputs_unlocked(line->cells[i].estimated ? ",1" : ",0", out);
	if (of_top) {
		putc_unlocked(',', out);
		if (row->cluster != NO_ID)
			put_integer(out, row->cluster);
		putc_unlocked(',', out);
		put_csv(out, command_of(row) ?: "");
	}
	putc_unlocked('\n', out);
}

static void put_csv_rows(FILE *out, const struct view *v, bool of_top)
{
	char *start = format("%s,%.6f,", v->stamp, v->frame->seconds);

	for (int r = 0; r < v->nr_shown; r++) {
		for_each_shown_column(i, v->schema) {
			fputs_unlocked(start, out);
			put_csv_value(out, v, v->shown[r], i, of_top);
		}
	}
	free(start);
}

static void put_csv_view(struct sink *s, FILE *out, const struct view *v, bool at_start)
{
	if (at_start)
		fprintf(out, "%s\n", csv_header(v->frame->by_user));
	put_csv_rows(out, v, v->frame->by_user);
	if (v->system)
		put_csv_rows(out, v->system, v->frame->by_user);
}

/* The header of plain l2stat is the start of top's. */
static bool begins_csv(const struct sink *s, const char *line)
{
	size_t n = strlen(line);

	return log_begins_with(line, csv_header(s->users)) &&
	       (n == strlen(csv_header(s->users)) || n < strlen(CSV_HEADER));
}

const struct format csv_format = { put_csv_view, .begins_log = begins_csv };

static json_t *json_value(const struct column *c, real_t value)
{
	value *= c->scale;
	if (!isfinite((double)value))
		return json_null();
	return is_count(c) && fabsl(value) < 0x1p63L ? json_integer(value) : json_real(value);
}

static json_t *json_id(const struct row *row)
{
	if (has_name_as_id(row->kind))
		return json_string(row->text);
	return row->id == NO_ID ? json_null() : json_integer(row->id);
}

static json_t *json_line(const struct view *v, const struct line *line)
{
	json_t *values = json_object(), *units = json_object(), *estimated = json_array();
	const struct row *row = line->row;

	for_each_shown_column(i, v->schema) {
		const struct column *c = &v->schema->columns[i];

		json_object_set_new(values, c->name, json_value(c, line->cells[i].value));
		if (*c->unit)
			json_object_set_new(units, c->name, json_string(c->unit));
		if (line->cells[i].estimated)
			json_array_append_new(estimated, json_string(c->name));
	}
	return must(json_pack("{ss,sf,ss,so,so,so,so,so*,ss*,ss*,ss*}", "time", v->stamp,
			      "seconds", v->frame->seconds, "scope", scope_name(row->kind),
			      "id", json_id(row), "values", values, "units", units,
			      "estimated", estimated,
			      "cluster", v->frame->by_user ? json_integer(row->cluster) : NULL,
			      "command", command_of(row),
			      "kind", row->kind == ROW_CPU ? row->text : NULL,
			      "mode", v->frame->user_mode_only ? "user" : NULL));
}

static void put_json_view(struct sink *s, FILE *out, const struct view *v, bool at_start)
{
	for (int r = 0; r < v->nr_shown; r++)
		put_json_line(out, json_line(v, v->shown[r]), 9);
	if (v->system)
		put_json_view(s, out, v->system, false);
}

static bool begins_json(const struct sink *s, const char *line)
{
	return log_begins_with(line, "{\"time\":");
}

const struct format json_format = { put_json_view, .begins_log = begins_json };
