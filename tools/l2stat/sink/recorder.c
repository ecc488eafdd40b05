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

static void put_count(FILE *out, uint64_t number)
{
	putc_unlocked(',', out);
	put_integer(out, MIN(number, INT64_MAX));
}

static void put_reading(FILE *out, const struct reading *r)
{
	putc_unlocked('[', out);
	put_integer(out, r->column);
	if (r->counted)
		put_count(out, r->gained.count);
	else
		fputs_unlocked(",null", out);
	put_count(out, r->gained.enabled);
	put_count(out, r->gained.running);
	if (r->gap)
		fprintf(out, ",\"%s\"", gap_name(r->gap));
	putc_unlocked(']', out);
}

static void put_id(FILE *out, const char *key, int id)
{
	if (id == NO_ID)
		return;
	fputs_unlocked(key, out);
	put_integer(out, id);
}

static void put_text(FILE *out, const char *key, const char *text)
{
	if (!text)
		return;
	fputs_unlocked(key, out);
	put_label(out, text);
}

/* To build the rows as jansson's values would cost several times as much as to count them. */
static void put_rows(FILE *out, const char *key, const struct frame *f)
{
	/* Each row's readings form a list. A link is a reading's place plus one, and 0 ends it. */
	int *first = must(calloc(f->nr_rows + f->nr_readings + 1, sizeof(*first)));
	int *next = first + f->nr_rows;

	for (int i = f->nr_readings - 1; i >= 0; i--) {
		next[i] = first[f->readings[i].row];
		first[f->readings[i].row] = i + 1;
	}
	fprintf(out, ",\"%s\":[", key);
	for (int i = 0; i < f->nr_rows; i++) {
		const struct row *row = &f->rows[i];

		put_text(out, i ? ",{\"scope\":" : "{\"scope\":", scope_name(row->kind));
		put_id(out, ",\"id\":", row->id);
		put_id(out, ",\"cluster\":", row->cluster);
		put_text(out, ",\"text\":", row->text);
		put_text(out, ",\"command\":", row->command);
		fputs_unlocked(",\"readings\":[", out);
		for (int link = first[i]; link; link = next[link - 1]) {
			if (link != first[i])
				putc_unlocked(',', out);
			put_reading(out, &f->readings[link - 1]);
		}
		fputs_unlocked("]}", out);
	}
	fputc(']', out);
	free(first);
}

static void put_frame(FILE *out, const struct frame *f)
{
	json_t *notes = f->nr_notes ? must(json_array()) : NULL, *start;

	for (int i = 0; i < f->nr_notes; i++)
		json_array_append_new(notes, json_string(f->notes[i]));
	start = json_pack("{sI,sI,sf,ss*,so*,so*,so*,so*,so*}",
			  "time_ns", f->time.tv_sec * 1000000000LL + f->time.tv_nsec,
			  "clock_ns", llround(f->taken_at * 1e9), "seconds", f->seconds,
			  "mode", f->user_mode_only ? "user" : NULL, "notes", notes,
			  "partial", true_or_nothing(f->partial),
			  "aligned", true_or_nothing(f->aligned),
			  "status", f->ending ? json_integer(f->status) : NULL,
			  "interrupted", true_or_nothing(f->ending == STOPPED_BY_USER));
	fputc('{', out);
	json_dumpf(must(start), out, JSON_COMPACT | JSON_EMBED | JSON_REAL_PRECISION(EXACT));
	json_decref(start);
	if (f->system)
		put_rows(out, "system", f->system);
	put_rows(out, "rows", f);
	fputs("}\n", out);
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
