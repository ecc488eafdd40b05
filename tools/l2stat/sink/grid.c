// SPDX-License-Identifier: GPL-2.0-only
/*
 * Text in aligned columns. libsmartcols would run more instructions for a small
 * table than perf stat does for a whole interval. No cell is ever cut.
 */
#include <wchar.h>

#include "sink/sink.h"

static int width_of(const char *text)
{
	size_t bytes = strlen(text), n;
	wchar_t *wide;
	int width;

	for (n = 0; n < bytes && !(text[n] & 0x80); n++)
		;
	if (n == bytes)
		return n;
	wide = must(calloc(bytes + 1, sizeof(*wide)));
	n = mbstowcs(wide, text, bytes);
	width = n <= bytes ? wcswidth(wide, n) : -1;
	free(wide);
	return width < 0 ? (int)bytes : width;
}

/* Cells come row by row, after all the titles. The grid takes @allocated over. */
void grid_cell(struct grid *grid, char *allocated)
{
	struct grid_column *column = &grid->columns[grid->nr_cells % grid->nr_columns];

	*APPEND(grid->cells, grid->nr_cells) = printable(allocated);
	column->width = MAX(column->width, width_of(allocated));
}

void grid_title(struct grid *grid, char *allocated, bool right_aligned)
{
	*APPEND(grid->columns, grid->nr_columns) = (struct grid_column){ 0, right_aligned };
	grid_cell(grid, allocated);
}

/* This also frees the grid. */
void grid_print(struct grid *grid, FILE *out)
{
	int gap = 0;

	for (int i = 0; i < grid->nr_cells; i++) {
		const struct grid_column *column = &grid->columns[i % grid->nr_columns];
		int room = column->width - width_of(grid->cells[i]);

		/* Empty cells at the end of a line leave no spaces there. */
		for (gap += column->right_aligned ? room : 0; gap && *grid->cells[i]; gap--)
			putc_unlocked(' ', out);
		fputs_unlocked(grid->cells[i], out);
		free(grid->cells[i]);
		gap += (column->right_aligned ? 0 : room) + 2;
		if (column == &grid->columns[grid->nr_columns - 1]) {
			putc_unlocked('\n', out);
			gap = 0;
		}
	}
	free(grid->cells);
	free(grid->columns);
}
