// SPDX-License-Identifier: GPL-2.0-only
/* Filling in a frame. */
#include "source/frame.h"

const char *scope_name(enum row_kind kind)
{
	static const char *const names[] = {
		[ROW_CLUSTER] = "cluster", [ROW_CPU] = "cpu", [ROW_PID] = "pid", [ROW_TID] = "tid",
		[ROW_CGROUP] = "cgroup", [ROW_OTHER] = "other", [ROW_TOTAL] = "total",
		[ROW_CORE_KIND] = "kind", [ROW_SYSTEM] = "system",
	};

	return names[kind];
}

/* As a recording has it; NULL for NO_GAP. */
const char *gap_name(enum gap gap)
{
	static const char *const names[NR_GAPS] = {
		[GAP_NO_COUNTER] = "no_counter", [GAP_LACKING] = "lacking",
		[GAP_OFFLINE] = "offline", [GAP_HOTPLUG] = "hotplug", [GAP_ISOLATED] = "isolated",
		[GAP_LOST] = "lost",
	};

	return names[gap];
}

void frame_drop_rows(struct frame *f)
{
	while (f->nr_rows) {
		free(f->rows[--f->nr_rows].text);
		free(f->rows[f->nr_rows].command);
	}
	f->nr_readings = 0;
}

void frame_empty(struct frame *f)
{
	frame_drop_rows(f);
	while (f->nr_notes)
		free(f->notes[--f->nr_notes]);
	if (f->system)
		frame_empty(f->system);
}

void frame_free(struct frame *f)
{
	frame_empty(f);
	if (f->system)
		frame_free(f->system);
	free(f->system);
	free(f->rows);
	free(f->readings);
	free(f->notes);
	*f = (struct frame){};
}

/* Empties the frame, and ends its interval now. */
void frame_begin(struct frame *f)
{
	double before = f->taken_at;

	frame_empty(f);
	f->partial = false;
	f->ending = NOT_ENDED;
	f->taken_at = now();
	f->seconds = f->taken_at - before;
	clock_gettime(CLOCK_REALTIME, &f->time);
}

struct frame *frame_begin_system(struct frame *f)
{
	f->system = f->system ?: must(calloc(1, sizeof(*f->system)));
	frame_empty(f->system);
	f->system->time = f->time;
	f->system->taken_at = f->taken_at;
	f->system->seconds = f->seconds;
	return f->system;
}

int frame_add_row(struct frame *f, enum row_kind kind, int id, int cluster, const char *text)
{
	*APPEND(f->rows, f->nr_rows) = (struct row){
		kind, id, cluster, text ? printable(must(strdup(text))) : NULL
	};
	return f->nr_rows - 1;
}

void frame_set_command(struct frame *f, int row, const char *command)
{
	f->rows[row].command = command ? printable(must(strdup(command))) : NULL;
}

void frame_add(struct frame *f, int row, int column, struct counts gained, enum gap gap)
{
	*APPEND(f->readings, f->nr_readings) = (struct reading){ row, column, gained, true, gap };
}

void frame_add_gap(struct frame *f, int row, int column, enum gap gap)
{
	*APPEND(f->readings, f->nr_readings) = (struct reading){ row, column, .gap = gap };
}

void frame_add_gaps(struct frame *f, int row, const struct schema *s, enum gap gap)
{
	for (int i = 0; i < s->n; i++)
		if (!s->columns[i].formula)
			frame_add_gap(f, row, i, gap);
}

void frame_add_note(struct frame *f, char *allocated)
{
	*APPEND(f->notes, f->nr_notes) = allocated;
}
