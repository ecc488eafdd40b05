// SPDX-License-Identifier: GPL-2.0-only
/* A sample as CSV, JSON or Prometheus text, for programs. */
#include "stat.h"

static void put_number(FILE *out, const struct column *c, real_t value)
{
	fprintf(out, is_count(c) ? "%.0Lf" : "%.9Lg", value * c->scale);
}

/* A line for each value, so that the header is the same for any events. */
void print_csv_header(FILE *out)
{
	fputs("time,seconds,scope,id,name,value,unit,estimated\n", out);
}

void print_csv(FILE *out, const struct sample *s)
{
	for (int r = 0; r < s->nr_shown; r++) {
		const struct row *row = s->shown[r];

		for_each_shown_column(i) {
			fprintf(out, "%s,%.6f,%s,", s->stamp, s->seconds, row->scope);
			if (row != &s->total)
				fprintf(out, "%d", row->id);
			fputc(',', out);
			put_csv(out, columns[i].name);
			fputc(',', out);
			if (!isnan(row->cells[i].value))
				put_number(out, &columns[i], row->cells[i].value);
			fputc(',', out);
			put_csv(out, columns[i].unit);
			fprintf(out, ",%d\n", row->cells[i].estimated);
		}
	}
}

static json_t *json_value(const struct column *c, real_t value)
{
	value *= c->scale;
	if (!isfinite((double)value))
		return json_null();
	return is_count(c) && value < 0x1p63L ? json_integer(value) : json_real(value);
}

void print_json(FILE *out, const struct sample *s)
{
	for (int r = 0; r < s->nr_shown; r++) {
		json_t *values = json_object(), *units = json_object(), *estimated = json_array();
		const struct row *row = s->shown[r];
		json_t *line;

		for_each_shown_column(i) {
			const struct column *c = &columns[i];

			json_object_set_new(values, c->name, json_value(c, row->cells[i].value));
			if (*c->unit)
				json_object_set_new(units, c->name, json_string(c->unit));
			if (row->cells[i].estimated)
				json_array_append_new(estimated, json_string(c->name));
		}
		line = must(json_pack("{ss,sf,ss,so,so,so,so}", "time", s->stamp,
				      "seconds", s->seconds, "scope", row->scope,
				      "id", row == &s->total ? json_null() : json_integer(row->id),
				      "values", values, "units", units, "estimated", estimated));
		json_dumpf(line, out, JSON_COMPACT | JSON_REAL_PRECISION(9));
		fputc('\n', out);
		json_decref(line);
	}
}

enum series { EVENTS, METRICS, ESTIMATED };

static void put_series(FILE *out, const struct sample *s, enum series which, const char *name,
		       const char *help)
{
	fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name,
		which == EVENTS ? "counter" : "gauge");
	/* No total: a query's sum() would count everything twice. */
	for (const struct row *row = s->rows; row < s->rows + s->nr_rows; row++) {
		for_each_shown_column(i) {
			const struct cell *cell = &row->cells[i];
			const struct column *c = &columns[i];

			if (which == (c->expr ? EVENTS : METRICS))
				continue;
			if (isnan(cell->value) && which != ESTIMATED && (c->expr || !cell->sum))
				continue;
			fprintf(out, "%s{%s=\"%d\",name=", name, row->scope, row->id);
			put_label(out, c->name);
			fputs(",unit=", out);
			put_label(out, c->unit);
			fputs("} ", out);
			if (which == ESTIMATED)
				fprintf(out, "%d", cell->estimated);
			else
				put_number(out, c, c->expr ? cell->value : cell->sum);
			fputc('\n', out);
		}
	}
}

void print_prometheus(FILE *out, const struct sample *s)
{
	put_series(out, s, EVENTS, "l2stat_events_total", "Events since l2stat started.");
	put_series(out, s, METRICS, "l2stat_metric", "A metric over the last interval.");
	put_series(out, s, ESTIMATED, "l2stat_estimated",
		   "1 if counted for only part of the last interval.");
	/* The text file collector refuses timestamps on the samples themselves. */
	fprintf(out, "# HELP l2stat_timestamp_seconds When the counters were read.\n"
		"# TYPE l2stat_timestamp_seconds gauge\nl2stat_timestamp_seconds %lld.%03ld\n",
		(long long)s->time.tv_sec, s->time.tv_nsec / 1000000);
}
