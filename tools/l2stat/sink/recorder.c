// SPDX-License-Identifier: GPL-2.0-only
/* Frames as a recording: raw, with all that is needed to derive them again anywhere. */
#include "sink/sink.h"
#include "source/recording.h"

/* Enough for a double to come back the same. */
#define EXACT	17

static json_t *encode_column(const struct column *c)
{
	json_t *inputs = c->formula ? json_object() : NULL;
	bool has_code = !c->formula && c->event.config != NO_CODE;

	for (int i = 0; c->formula && i < c->formula->nr_names; i++)
		if (c->inputs[i] >= 0)
			json_object_set_new(inputs, c->formula->names[i],
					    json_integer(c->inputs[i]));
	return json_pack("{ss,ss,sf,sb,so*,ss*,so*,ss*,so*}", "name", c->name, "unit", c->unit,
			 "scale", c->scale, "shown", c->shown,
			 "detail", c->detail ? json_true() : NULL,
			 "description", c->entry ? c->entry->description : NULL,
			 "code", has_code ? json_integer(c->event.config) : NULL,
			 "formula", c->formula ? c->entry->expr : NULL, "inputs", inputs);
}

/* log.c relies on the order of the first three keys. */
void print_recording_header(FILE *out, const struct view *v, json_t *about)
{
	json_t *header, *columns = must(json_array());

	for (int i = 0; i < v->schema->n; i++)
		json_array_append_new(columns, must(encode_column(&v->schema->columns[i])));
	header = must(json_pack("{ss,si,ss?}", "format", RECORDING_FORMAT,
				"version", RECORDING_VERSION,
				"users", v->frame->by_user ? scope_name(v->frame->users) : NULL));
	json_object_update(header, about);
	json_object_set_new(header, "bytes_per_beat", json_integer(v->schema->bytes_per_beat));
	json_object_set_new(header, "columns", columns);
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

void print_recording_frame(FILE *out, const struct frame *f)
{
	json_t *rows = must(json_array()), *notes = f->nr_notes ? must(json_array()) : NULL;

	for (const struct row *r = f->rows; r && r < f->rows + f->nr_rows; r++)
		json_array_append_new(rows, must(json_pack("{ss,so*,so*,ss*,s[]}",
							   "scope", scope_name(r->kind),
							   "id", id_or_nothing(r->id),
							   "cluster", id_or_nothing(r->cluster),
							   "text", r->text, "readings")));
	for (int i = 0; i < f->nr_readings; i++) {
		const struct reading *r = &f->readings[i];
		json_t *count = r->counted ? json_integer(in_range(r->gained.count)) : json_null();

		json_array_append_new(json_object_get(json_array_get(rows, r->row), "readings"),
				      must(json_pack("[ioIIs*]", r->column, count,
						     in_range(r->gained.enabled),
						     in_range(r->gained.running),
						     gap_name(r->gap))));
	}
	for (int i = 0; i < f->nr_notes; i++)
		json_array_append_new(notes, json_string(f->notes[i]));
	put_json_line(out, json_pack("{sI,sI,sf,ss*,so*,so*,so}",
				     "time_ns", f->time.tv_sec * 1000000000LL + f->time.tv_nsec,
				     "clock_ns", llround(f->taken_at * 1e9), "seconds", f->seconds,
				     "mode", f->user_mode_only ? "user" : NULL, "notes", notes,
				     "partial", f->partial ? json_true() : NULL, "rows", rows),
		      EXACT);
}
