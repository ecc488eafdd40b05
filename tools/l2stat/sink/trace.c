// SPDX-License-Identifier: GPL-2.0-only
/* Views as counter tracks in the Trace Event Format, which Perfetto opens. */
#include "sink/sink.h"

/* Each cluster is shown as a process. No real process has an id above this. */
#define FIRST_PID	((1 << 22) + 2)
/* Times are in microseconds, and this keeps the nanoseconds for days of uptime. */
#define DIGITS		15

struct trace {
	FILE *out;
	json_t *processes;	/* those that have been named */
	json_t *tracks;		/* the last event of each that is still open */
	double end;		/* of the last view */
	long events;
};

static void put_event(struct trace *t, json_t *event)
{
	fputs(t->events++ ? "," : "", t->out);
	put_json_line(t->out, event, DIGITS);
}

static void trace_begin(struct sink *s, FILE *out)
{
	struct trace *t = must(malloc(sizeof(*t)));

	s->state = t;
	*t = (struct trace){ out, must(json_object()), must(json_object()) };
	fputs("{\"traceEvents\":[\n", out);
}

static json_int_t process_of(struct trace *t, const struct row *row)
{
	json_int_t pid = (json_int_t)FIRST_PID + row->cluster;
	char name[32] = "l2stat";

	if (row->cluster != NO_ID)
		snprintf(name, sizeof(name), "l2stat cluster %d", row->cluster);
	if (!json_object_get(t->processes, name)) {
		json_object_set_new(t->processes, name, json_true());
		put_event(t, json_pack("{ss,ss,sI,s{ss}}", "ph", "M", "name", "process_name",
				       "pid", pid, "args", "name", name));
	}
	return pid;
}

/* A viewer draws a counter on until its next value, so a track that has ended must say 0. */
static void close_tracks(struct trace *t)
{
	json_t *event, *value;
	const char *key, *name;

	json_object_foreach(t->tracks, key, event) {
		json_object_foreach(json_object_get(event, "args"), name, value)
			json_real_set(value, 0);
		json_object_set_new(event, "ts", json_real(t->end * 1e6));
		put_event(t, json_incref(event));
	}
	json_object_clear(t->tracks);
}

/* A counter cannot be marked or left blank, so an instant event beside it says so. */
static void put_doubts(struct trace *t, json_t *counter, json_t *doubts)
{
	if (json_object_size(doubts))
		put_event(t, json_pack("{ss,ss,so,sO,sO,sO,sO}", "ph", "i", "s", "p",
				       "name", json_sprintf("not exact: %s", json_string_value
							    (json_object_get(counter, "name"))),
				       "pid", json_object_get(counter, "pid"),
				       "tid", json_object_get(counter, "pid"),
				       "ts", json_object_get(counter, "ts"), "args", doubts));
	json_decref(doubts);
}

static void put_row(struct trace *t, const struct view *v, const struct line *line, json_t *tracks)
{
	json_t *values = json_object(), *doubts = json_object(), *event;
	char *label = row_label(line->row), *key = format("%d %s", line->row->cluster, label);
	json_int_t pid = process_of(t, line->row);

	for_each_shown_column(i, v->schema) {
		const struct column *c = &v->schema->columns[i];
		double value = line->cells[i].value * c->scale;
		const char *doubt = isfinite(value) ? "estimated" : "no value";
		char *name = column_title(c);

		json_object_set_new(values, name, json_real(isfinite(value) ? value : 0));
		if (!isfinite(value) || line->cells[i].estimated)
			json_object_set_new(doubts, name, json_string(doubt));
		free(name);
	}
	event = must(json_pack("{ss,ss,sI,sf,so}", "ph", "C", "name", label, "pid", pid,
			       "ts", (v->frame->taken_at - v->frame->seconds) * 1e6,
			       "args", values));
	json_object_del(t->tracks, key);
	json_object_set(tracks, key, event);
	put_event(t, event);
	put_doubts(t, event, doubts);
	free(label);
	free(key);
}

/* A value is placed at the start of its interval. */
static void trace_put(struct sink *s, FILE *out, const struct view *v, bool at_start)
{
	struct trace *t = s->state;
	json_t *tracks = must(json_object());

	for (int r = 0; r < v->nr_shown && v->shown[r] != &v->total; r++)
		put_row(t, v, v->shown[r], tracks);
	for (int r = 0; v->system && r < v->system->nr_lines; r++)
		put_row(t, v->system, &v->system->lines[r], tracks);
	close_tracks(t);
	json_decref(t->tracks);
	t->tracks = tracks;
	t->end = v->frame->taken_at;
}

static void trace_pause(struct sink *s, FILE *out)
{
	close_tracks(s->state);
}

static void trace_end(struct sink *s, FILE *out, struct view *whole)
{
	close_tracks(s->state);
	fputs("],\"metadata\":{\"clock-domain\":\"LINUX_CLOCK_MONOTONIC\"}}\n", out);
}

/* A track's height must not depend on the length of an interval, so it shows rates. */
const struct format trace_format = {
	trace_put, trace_begin, trace_pause, trace_end, .needs_file = true, .rates = true,
};
