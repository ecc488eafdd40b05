// SPDX-License-Identifier: GPL-2.0-only
/* Frames as a recording: raw, with all that is needed to derive them again anywhere. */
#include "sink/sink.h"

/* Enough for a double to come back the same. */
#define EXACT	17

static json_t *true_or_nothing(bool value)
{
	return value ? json_true() : NULL;
}

static json_t *encode_column(const struct column *c)
{
	json_t *inputs = c->formula ? json_object() : NULL;
	bool has_code = !c->formula && c->event.config != NO_CODE;

	for (int i = 0; c->formula && i < c->formula->nr_names; i++)
		if (c->inputs[i] >= 0)
			json_object_set_new(inputs, c->formula->names[i],
					    json_integer(c->inputs[i]));
	return json_pack("{ss,ss,sf,sb,so*,so*,ss*,so*,ss*,so*}", "name", c->name, "unit", c->unit,
			 "scale", c->scale, "shown", c->shown,
			 "detail", true_or_nothing(c->detail),
			 "upper_bound", true_or_nothing(c->upper_bound),
			 "description", c->entry ? c->entry->description : NULL,
			 "code", has_code ? json_integer(c->event.config) : NULL,
			 "formula", c->formula ? c->entry->expr : NULL, "inputs", inputs);
}

static json_t *encode_columns(const struct schema *s)
{
	json_t *columns = must(json_array());

	for (int i = 0; i < s->n; i++)
		json_array_append_new(columns, must(encode_column(&s->columns[i])));
	return columns;
}

/* begins_recording() relies on the order of the first three keys. */
static void put_header(FILE *out, const struct view *v, json_t *about, bool continued)
{
	json_t *header;

	header = must(json_pack("{ss,si,ss?}", "format", RECORDING_FORMAT,
				"version", RECORDING_VERSION,
				"users", v->frame->by_user ? scope_name(v->frame->users) : NULL));
	json_object_update(header, about);
	json_object_set_new(header, "keeps_status", json_true());
	if (continued)
		json_object_set_new(header, "continued", json_true());
	json_object_set_new(header, "bytes_per_beat", json_integer(v->schema->bytes_per_beat));
	json_object_set_new(header, "columns", encode_columns(v->schema));
	if (v->system)
		json_object_set_new(header, "system_columns", encode_columns(v->system->schema));
	put_json_line(out, header, EXACT);
}

static json_int_t in_range(uint64_t number)
{
	return MIN(number, INT64_MAX);
}

static json_t *id_or_nothing(int id)
{
	return id == NO_ID ? NULL : json_integer(id);
}

static json_t *encode_rows(const struct frame *f)
{
	json_t *rows = must(json_array());

	for (const struct row *r = f->rows; r && r < f->rows + f->nr_rows; r++)
		json_array_append_new(rows, must(json_pack("{ss,so*,so*,ss*,ss*,s[]}",
							   "scope", scope_name(r->kind),
							   "id", id_or_nothing(r->id),
							   "cluster", id_or_nothing(r->cluster),
							   "text", r->text, "command", r->command,
							   "readings")));
	for (int i = 0; i < f->nr_readings; i++) {
		const struct reading *r = &f->readings[i];
		json_t *count = r->counted ? json_integer(in_range(r->gained.count)) : json_null();

		json_array_append_new(json_object_get(json_array_get(rows, r->row), "readings"),
				      must(json_pack("[ioIIs*]", r->column, count,
						     in_range(r->gained.enabled),
						     in_range(r->gained.running),
						     gap_name(r->gap))));
	}
	return rows;
}

static void put_frame(FILE *out, const struct frame *f)
{
	json_t *notes = f->nr_notes ? must(json_array()) : NULL;

	for (int i = 0; i < f->nr_notes; i++)
		json_array_append_new(notes, json_string(f->notes[i]));
	put_json_line(out, json_pack("{sI,sI,sf,ss*,so*,so*,so*,so*,so*,so*,so}",
				     "time_ns", f->time.tv_sec * 1000000000LL + f->time.tv_nsec,
				     "clock_ns", llround(f->taken_at * 1e9), "seconds", f->seconds,
				     "mode", f->user_mode_only ? "user" : NULL, "notes", notes,
				     "partial", true_or_nothing(f->partial),
				     "aligned", true_or_nothing(f->aligned),
				     "status", f->ending ? json_integer(f->status) : NULL,
				     "interrupted", true_or_nothing(f->ending == STOPPED_BY_USER),
				     "system", f->system ? encode_rows(f->system) : NULL,
				     "rows", encode_rows(f)),
		      EXACT);
}

/* A log that has been emptied gets the header again, and then has only the rest of the run. */
static void put_view(struct sink *s, FILE *out, const struct view *v, bool at_start)
{
	if (at_start || !s->views_of_run)
		put_header(out, v, s->about, s->views_of_run);
	put_frame(out, v->frame);
}

static bool begins_recording(const struct sink *s, const char *line)
{
	const char *quote = s->users ? "\"" : "";
	char *start = format("{\"format\":\"" RECORDING_FORMAT "\",\"version\":%d,\"users\":%s%s%s",
			     RECORDING_VERSION, quote, s->users ? scope_name(s->users) : "null",
			     quote);
	bool begins = log_begins_with(line, start);

	free(start);
	return begins;
}

const struct format recording_format = {
	put_view, .begins_log = begins_recording, .one_writer = true,
};
