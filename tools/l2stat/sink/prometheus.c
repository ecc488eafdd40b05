// SPDX-License-Identifier: GPL-2.0-only
/* A view in Prometheus's text format. */
#include "sink/sink.h"

static void put_labels(FILE *out, const struct view *v, const struct row *row)
{
	if (v->frame->by_user)
		fprintf(out, "cluster=\"%d\",scope=\"%s\",", row->cluster, scope_name(row->kind));
	if (has_name_as_id(row->kind)) {
		fprintf(out, "%s=", scope_name(row->kind));
		put_label(out, row->text);
		fputc(',', out);
	} else if (row->id != NO_ID && !(v->frame->by_user && row->kind == ROW_CLUSTER)) {
		fprintf(out, "%s=\"%d\",", scope_name(row->kind), row->id);
	}
	/* A cgroup's main command changes, and its series must not. */
	if (command_of(row) && row->kind != ROW_CGROUP) {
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

static void put_gauge_header(FILE *out, const char *name, const char *help)
{
	fprintf(out, "# HELP %s %s\n# TYPE %s gauge\n", name, help, name);
}

/* This series and the next name no event, so only @file sets them apart from another run's. */
static void put_timestamp(FILE *out, const struct view *v, const char *name, const char *file)
{
	put_gauge_header(out, name, "When the counters were read.");
	fputs(name, out);
	if (file) {
		fputs("{file=", out);
		put_label(out, file);
		fputc('}', out);
	}
	/* The text file collector refuses timestamps on the samples themselves. */
	fprintf(out, " %lld.%03ld\n", (long long)v->frame->time.tv_sec,
		v->frame->time.tv_nsec / 1000000);
}

static void put_info(FILE *out, json_t *machine, const char *file)
{
	const char *shared = json_string_value(json_object_get(machine, "identifier")) ?: "";
	json_t *c;
	size_t i;

	put_gauge_header(out, "l2stat_cluster_info", "Each cluster's CPUs and hardware.");
	json_array_foreach(json_object_get(machine, "clusters"), i, c) {
		fprintf(out, "l2stat_cluster_info{cluster=\"%lld\",cpus=",
			json_integer_value(json_object_get(c, "cluster")));
		put_label(out, json_string_value(json_object_get(c, "cpus")) ?: "");
		fputs(",identifier=", out);
		put_label(out, json_string_value(json_object_get(c, "identifier")) ?: shared);
		if (file) {
			fputs(",file=", out);
			put_label(out, file);
		}
		fputs("} 1\n", out);
	}
}

/* One for each name, so that a query can divide by it, and other runs have their own. */
static void put_intervals(FILE *out, const struct view *v)
{
	put_gauge_header(out, "l2stat_top_interval_seconds", "The length of the last interval.");
	for_each_shown_column(i, v->schema) {
		fputs("l2stat_top_interval_seconds{name=", out);
		put_label(out, v->schema->columns[i].name);
		fprintf(out, "} %.3f\n", v->frame->seconds);
	}
}

/* These series have their own names, so that no sum over the clusters takes them in. */
static void put_system(FILE *out, const struct view *v, const char *stem)
{
	static const char *const series[][2] = {
		[EVENTS_SO_FAR] = { "events_total", "The whole system's events since l2stat "
						    "started." },
		[METRICS] = { "metric", "A metric of the whole system, over the last interval." },
		[ESTIMATED] = { "estimated", "1 if counted for only part of the last interval." },
	};

	for (int i = 0; v && i < ARRAY_SIZE(series); i++) {
		char *name = format("%s_%s", stem, series[i][0] ?: "");

		if (series[i][0])
			put_series(out, v, i, name, series[i][1]);
		free(name);
	}
}

/* Tasks come and go, so those of "top" have gauges for the interval rather than counters. */
static void put_view(struct sink *s, FILE *out, const struct view *v, bool at_start)
{
	const char *file = s->full_name;
	const char *metric = "A metric over the last interval.";
	const char *estimated = "1 if counted for only part of the last interval.";

	put_info(out, json_object_get(s->about, "machine"), file);
	put_system(out, v->system, v->frame->by_user ? "l2stat_top_system" : "l2stat_system");
	if (v->frame->by_user) {
		put_series(out, v, EVENTS, "l2stat_top_events", "Events in the last interval.");
		put_series(out, v, METRICS, "l2stat_top_metric", metric);
		put_series(out, v, ESTIMATED, "l2stat_top_estimated", estimated);
		put_intervals(out, v);
		put_timestamp(out, v, "l2stat_top_timestamp_seconds", file);
		return;
	}
	put_series(out, v, EVENTS_SO_FAR, "l2stat_events_total", "Events since l2stat started.");
	put_series(out, v, METRICS, "l2stat_metric", metric);
	put_series(out, v, ESTIMATED, "l2stat_estimated", estimated);
	put_timestamp(out, v, "l2stat_timestamp_seconds", file);
}

const struct format prometheus_format = { put_view, .replaces = true };
