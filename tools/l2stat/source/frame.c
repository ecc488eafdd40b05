// SPDX-License-Identifier: GPL-2.0-only
/* Filling in a frame. */
#include "source/frame.h"

/* Empties the frame, and ends its interval now. */
void frame_begin(struct frame *f)
{
	double before = f->taken_at;

	while (f->nr_rows)
		free(f->rows[--f->nr_rows].text);
	while (f->nr_notes)
		free(f->notes[--f->nr_notes]);
	f->nr_readings = 0;
	f->taken_at = now();
	f->seconds = f->taken_at - before;
	clock_gettime(CLOCK_REALTIME, &f->time);
}

int frame_add_row(struct frame *f, enum row_kind kind, int id, int cluster, const char *text)
{
	*APPEND(f->rows, f->nr_rows) = (struct row){
		kind, id, cluster, text ? printable(must(strdup(text))) : NULL
	};
	return f->nr_rows - 1;
}

void frame_add(struct frame *f, int row, int column, struct counts gained, enum gap gap)
{
	*APPEND(f->readings, f->nr_readings) = (struct reading){ row, column, gained, true, gap };
}

void frame_add_gap(struct frame *f, int row, int column, enum gap gap)
{
	*APPEND(f->readings, f->nr_readings) = (struct reading){ row, column, .gap = gap };
}

void frame_add_note(struct frame *f, char *allocated)
{
	*APPEND(f->notes, f->nr_notes) = allocated;
}
