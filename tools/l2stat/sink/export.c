// SPDX-License-Identifier: GPL-2.0-only
/* A view as CSV, JSON or Prometheus text, for programs. */
#include "sink/sink.h"

const char *scope_name(enum row_kind kind)
{
	static const char *const names[] = {
		[ROW_CLUSTER] = "cluster", [ROW_CPU] = "cpu", [ROW_PID] = "pid", [ROW_TID] = "tid",
		[ROW_CGROUP] = "cgroup", [ROW_OTHER] = "other", [ROW_TOTAL] = "total",
	};

	return names[kind];
}

static const char *command_of(const struct row *row)
{
	return row->kind == ROW_PID || row->kind == ROW_TID ? row->text : NULL;
}

static void put_number(FILE *out, const struct column *c, real_t value)
{
	value *= c->scale;
	if (is_count(c) && fabsl(value) < 0x1p63L)
		fprintf(out, "%lld", (long long)value);
	else
		fprintf(out, is_count(c) ? "%.0Lf" : "%.9Lg", value);
}

/* A line for each value, so that the header is the same for any events. */
void print_csv_header(FILE *out, const struct view *v)
{
	fprintf(out, "time,seconds,scope,id,name,value,unit,estimated%s\n",
		v->frame->by_user ? ",cluster,command" : "");
}

static void put_csv_value(FILE *out, const struct view *v, const struct line *line, int i)
{
	const struct column *c = &v->schema->columns[i];
	const struct row *row = line->row;

	fputs(scope_name(row->kind), out);
	fputc(',', out);
	if (row->kind == ROW_CGROUP)
		put_csv(out, row->text);
	else if (row->id != NO_ID)
		fprintf(out, "%d", row->id);
	fputc(',', out);
	put_csv(out, c->name);
	fputc(',', out);
	if (!isnan(line->cells[i].value))
		put_number(out, c, line->cells[i].value);
	fputc(',', out);
	put_csv(out, c->unit);
	fputs(line->cells[i].estimated ? ",1" : ",0", out);
	if (v->frame->by_user) {
		fprintf(out, ",%d,", row->cluster);
		put_csv(out, command_of(row) ?: "");
	}
	fputc('\n', out);
}

void print_csv(FILE *out, const struct view *v)
{
	char *start = format("%s,%.6f,", v->stamp, v->frame->seconds);

	for (int r = 0; r < v->nr_shown; r++) {
		for_each_shown_column(i, v->schema) {
			fputs(start, out);
			put_csv_value(out, v, v->shown[r], i);
		}
	}
	free(start);
}

static json_t *json_value(const struct column *c, real_t value)
{
	value *= c->scale;
	if (!isfinite((double)value))
		return json_null();
	return is_count(c) && fabsl(value) < 0x1p63L ? json_integer(value) : json_real(value);
}

static json_t *json_id(const struct row *row)
{
	if (row->kind == ROW_CGROUP)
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
	return must(json_pack("{ss,sf,ss,so,so,so,so,so*,ss*,ss*}", "time", v->stamp,
			      "seconds", v->frame->seconds, "scope", scope_name(row->kind),
			      "id", json_id(row), "values", values, "units", units,
			      "estimated", estimated,
			      "cluster", v->frame->by_user ? json_integer(row->cluster) : NULL,
			      "command", command_of(row),
			      "mode", v->frame->user_mode_only ? "user" : NULL));
}

void print_json(FILE *out, const struct view *v)
{
	for (int r = 0; r < v->nr_shown; r++) {
		json_t *line = json_line(v, v->shown[r]);

		json_dumpf(line, out, JSON_COMPACT | JSON_REAL_PRECISION(9));
		fputc('\n', out);
		json_decref(line);
	}
}

static void put_labels(FILE *out, const struct view *v, const struct row *row)
{
	if (v->frame->by_user)
		fprintf(out, "cluster=\"%d\",scope=\"%s\",", row->cluster, scope_name(row->kind));
	if (row->kind == ROW_CGROUP) {
		fputs("cgroup=", out);
		put_label(out, row->text);
		fputc(',', out);
	} else if (row->id != NO_ID && !(v->frame->by_user && row->kind == ROW_CLUSTER)) {
		fprintf(out, "%s=\"%d\",", scope_name(row->kind), row->id);
	}
	if (command_of(row)) {
		fputs("command=", out);
		put_label(out, command_of(row));
		fputc(',', out);
	}
	if (v->frame->user_mode_only)
		fputs("mode=\"user\",", out);
}

enum series { EVENTS_SO_FAR, EVENTS, METRICS, ESTIMATED };

static void put_series(FILE *out, const struct view *v, enum series which, const char *name,
		       const char *help)
{
	fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name,
		which == EVENTS_SO_FAR ? "counter" : "gauge");
	/* No total: a query's sum() would count everything twice. */
	for (int r = 0; r < v->nr_shown && v->shown[r] != &v->total; r++) {
		for_each_shown_column(i, v->schema) {
			const struct cell *cell = &v->shown[r]->cells[i];
			const struct column *c = &v->schema->columns[i];
			real_t value = cell->value;

			if (which == ESTIMATED)
				value = cell->estimated;
			else if (!c->formula == (which == METRICS))
				continue;
			else if (which == EVENTS_SO_FAR && (cell->sum || !isnan(value)))
				value = cell->sum;
			if (isnan(value))
				continue;
			fprintf(out, "%s{", name);
			put_labels(out, v, v->shown[r]->row);
			fputs("name=", out);
			put_label(out, c->name);
			fputs(",unit=", out);
			put_label(out, c->unit);
			fputs("} ", out);
			if (which == ESTIMATED)
				fprintf(out, "%d", cell->estimated);
			else
				put_number(out, c, value);
			fputc('\n', out);
		}
	}
}

static void put_gauge(FILE *out, const char *name, const char *help, double value)
{
	fprintf(out, "# HELP %s %s\n# TYPE %s gauge\n%s %.3f\n", name, help, name, name, value);
}

/* Users come and go, so those of "top" have gauges for the interval rather than counters. */
void print_prometheus(FILE *out, const struct view *v)
{
	const char *metric = "A metric over the last interval.";
	const char *estimated = "1 if counted for only part of the last interval.";
	const char *read_at = "When the counters were read.";
	/* The text file collector refuses timestamps on the samples themselves. */
	double time = v->frame->time.tv_sec + v->frame->time.tv_nsec / 1000000 / 1e3;

	if (v->frame->by_user) {
		put_series(out, v, EVENTS, "l2stat_top_events", "Events in the last interval.");
		put_series(out, v, METRICS, "l2stat_top_metric", metric);
		put_series(out, v, ESTIMATED, "l2stat_top_estimated", estimated);
		put_gauge(out, "l2stat_top_interval_seconds", "The length of the last interval.",
			  v->frame->seconds);
		put_gauge(out, "l2stat_top_timestamp_seconds", read_at, time);
		return;
	}
	put_series(out, v, EVENTS_SO_FAR, "l2stat_events_total", "Events since l2stat started.");
	put_series(out, v, METRICS, "l2stat_metric", metric);
	put_series(out, v, ESTIMATED, "l2stat_estimated", estimated);
	put_gauge(out, "l2stat_timestamp_seconds", read_at, time);
}
