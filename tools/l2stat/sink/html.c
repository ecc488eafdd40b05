// SPDX-License-Identifier: GPL-2.0-only
/* A recording as one web page. The data goes in as JSON, and page/report.js draws it. */
#include "sink/sink.h"

#define DEFAULT_USERS	10
#define BRIEF_NAME	40
/* A page has at most this many points in time, however long the recording is. */
#define SLOTS		512
/* Enough for the time in milliseconds. The values are rounded before. */
#define DIGITS		13

static const char style[] = {
#include "page-style.h"
	0
};

static const char script[] = {
#include "page-script.h"
	0
};

/* The page may load nothing, so it works offline and tells nobody that it was opened. */
static const char head[] =
	"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
	"style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
	"<meta name=\"viewport\" content=\"width=device-width\">\n<title>l2stat</title>\n";

/* The Makefile leaves the script empty if it finds no dygraphs. */
bool html_is_built_in(void)
{
	return *script;
}

/* Six digits are more than a plot can show, and keep the page small. */
static json_t *rounded(double value)
{
	char text[32];

	snprintf(text, sizeof(text), "%.6g", value);
	return json_real(strtod(text, NULL));
}

/* [LABEL, CLUSTER, IS A USER, VALUES, THE PLACES OF ESTIMATES], and for a cgroup two names. */
static json_t *encode_line(const struct view *v, const struct line *line, bool exact)
{
	json_t *values = json_array(), *estimates = json_array(), *encoded;
	char *label = row_label(line->row), *brief = must(strdup(line->row->text ?: ""));

	for_each_shown_column(i, v->schema) {
		double value = line->cells[i].value * v->schema->columns[i].scale;

		if (line->cells[i].estimated)
			json_array_append_new(estimates, json_integer(json_array_size(values)));
		json_array_append_new(values, !isfinite(value) ? json_null() :
					      exact ? json_real(value) : rounded(value));
	}
	if (line->row->kind == ROW_CGROUP)
		shorten_names(&brief, 1, BRIEF_NAME);
	encoded = json_pack("[siboos*s*]", label, line->row->cluster, is_user(v, line), values,
			    estimates, line->row->kind == ROW_CGROUP ? brief : NULL,
			    line->row->command);
	free(brief);
	free(label);
	return must(encoded);
}

static json_t *encode_columns(const struct schema *s)
{
	json_t *columns = json_array();

	for_each_shown_column(i, s) {
		const struct column *c = &s->columns[i];

		json_array_append_new(columns, json_pack("{ss,ss,sb,ss,ss*}", "name", c->name,
							 "unit", c->unit, "bound", c->upper_bound,
							 "description", c->entry->description,
							 "formula",
							 c->formula ? c->entry->expr : NULL));
	}
	return columns;
}

static json_t *encode_times(const struct view *v)
{
	const struct frame *f = v->frame;

	return must(json_pack("{sf,sf,sf,sb,s[]}", "end", f->time.tv_sec + f->time.tv_nsec / 1e9,
			      "clock", f->taken_at, "seconds", f->seconds, "users", f->by_user,
			      "rows"));
}

static void add_system(json_t *object, const struct view *v, bool exact)
{
	json_t *rows = json_array();

	for (int i = 0; v->system && i < v->system->nr_lines; i++)
		json_array_append_new(rows, encode_line(v->system, &v->system->lines[i], exact));
	json_object_set_new(object, "system", rows);
}

static json_t *encode_whole(struct view *v, struct ranking ranking)
{
	json_t *whole = encode_times(v), *notes = json_array();
	int column = ranking.column < 0 ? shown_column(v->schema, LLC_MISS) : ranking.column;
	int ranked_by = 0;

	/* The page knows only the columns that are shown. */
	for_each_shown_column(i, v->schema)
		ranked_by += i < column;
	if (v->frame->by_user)
		ranking.most = ranking.most ?: DEFAULT_USERS;
	if (v->nr_lines)
		rank(v, &ranking);
	for (int i = 0; i < v->nr_shown; i++)
		json_array_append_new(json_object_get(whole, "rows"),
				      encode_line(v, v->shown[i], true));
	for (int i = 0; i < v->nr_notes; i++)
		json_array_append_new(notes, json_string(v->notes[i]));
	add_system(whole, v, true);
	json_object_set_new(whole, "notes", notes);
	json_object_set_new(whole, "findings", summarise(v, column));
	json_object_set_new(whole, "kind", json_string(scope_name(v->frame->users)));
	json_object_set_new(whole, "rankedBy", json_integer(ranked_by));
	json_object_set_new(whole, "hidden", json_integer(v->nr_hidden));
	return whole;
}

/* Without '<', no text can end the script element that holds it. */
static void put_data(FILE *out, const char *before, json_t *value)
{
	char *text = must(json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(DIGITS)));

	fputs(before, out);
	for (const char *c = text; *c; c++) {
		if (*c == '<')
			fputs("\\u003c", out);
		else
			putc_unlocked(*c, out);
	}
	free(text);
	json_decref(value);
}

static void html_begin(struct sink *s, FILE *out)
{
	json_t *about = must(json_pack("{sO?,sO?,sO?}", "machine", json_member(s->about, "machine"),
				       "command", json_member(s->about, "command"),
				       "origins", json_member(s->about, "origins")));

	fprintf(out, "%s<style>\n%s</style>\n<body>\n<noscript>This report needs JavaScript."
		"</noscript>\n<script type=\"application/json\" id=\"data\">\n", head, style);
	put_data(out, "{\"about\":", about);
	fputs(",\"slots\":[", out);
}

static void html_put(struct sink *s, FILE *out, const struct view *v, bool at_start)
{
	json_t *slot = encode_times(v);

	for (int r = 0; r < v->nr_lines; r++)
		json_array_append_new(json_object_get(slot, "rows"),
				      encode_line(v, &v->lines[r], false));
	add_system(slot, v, false);
	put_data(out, at_start ? "" : ",\n", slot);
}

static void html_end(struct sink *s, FILE *out, struct view *whole)
{
	put_data(out, "],\"columns\":", encode_columns(whole->schema));
	put_data(out, ",\"systemColumns\":",
		 whole->system ? encode_columns(whole->system->schema) : json_array());
	put_data(out, ",\"whole\":", encode_whole(whole, s->ranking));
	fprintf(out, "}\n</script>\n<script>\n%s</script>\n</body>\n</html>\n", script);
}

const struct format html_format = {
	html_put, html_begin, .end = html_end, .for_people = true, .needs_file = true,
	.timeline = SLOTS,
};
