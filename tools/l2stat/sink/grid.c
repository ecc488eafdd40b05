// SPDX-License-Identifier: GPL-2.0-only
/* Text in aligned columns. No cell is ever cut, so a table that is too wide is split. */
#include "sink/sink.h"

/* Cells come row by row, after all the titles. The grid takes @allocated over. */
void grid_cell(struct grid *grid, char *allocated)
{
	struct grid_column *column = &grid->columns[grid->nr_cells % grid->nr_columns];
	int width = text_width(printable(allocated));

	*APPEND(grid->cells, grid->nr_cells) = allocated;
	column->width = MAX(column->width, width);
}

void grid_title(struct grid *grid, char *allocated, bool right_aligned)
{
	*APPEND(grid->columns, grid->nr_columns) = (struct grid_column){ 0, right_aligned };
	grid_cell(grid, allocated);
}

/* Of the labels and the columns from @first to before @end. */
static int width_of(const struct grid *grid, int first, int end, int gap)
{
	int width = -gap;

	for (int i = 0; i < end; i++)
		if (i < grid->nr_labels || i >= first)
			width += grid->columns[i].width + gap;
	return width;
}

int grid_least_width(const struct grid *grid)
{
	return width_of(grid, 0, grid->nr_columns, 1);
}

static void print_part(const struct grid *grid, FILE *out, int first, int end, int spacing)
{
	for (char **row = grid->cells; row < grid->cells + grid->nr_cells;
	     row += grid->nr_columns) {
		int gap = 0;

		for (int i = 0; i < end; i++) {
			const struct grid_column *column = &grid->columns[i];
			int room = column->width - text_width(row[i]);

			if (i >= grid->nr_labels && i < first)
				continue;
			/* Empty cells at the end of a line leave no spaces there. */
			for (gap += column->right_aligned ? room : 0; gap && *row[i]; gap--)
				putc_unlocked(' ', out);
			fputs_unlocked(row[i], out);
			gap += (column->right_aligned ? 0 : room) + spacing;
		}
		putc_unlocked('\n', out);
	}
}

void grid_free(struct grid *grid)
{
	while (grid->nr_cells)
		free(grid->cells[--grid->nr_cells]);
	free(grid->cells);
	free(grid->columns);
	*grid = (struct grid){};
}

/* This also frees the grid. */
void grid_print(struct grid *grid, FILE *out)
{
	int n = grid->nr_columns, end;

	if (!grid->width || !grid->nr_labels || grid_least_width(grid) <= grid->width) {
		print_part(grid, out, 0, n,
			   grid->width && width_of(grid, 0, n, 2) > grid->width ? 1 : 2);
		grid_free(grid);
		return;
	}
	for (int first = grid->nr_labels; first < n; first = end) {
		for (end = first + 1; end < n && width_of(grid, first, end + 1, 2) <= grid->width;)
			end++;
		fputs(first > grid->nr_labels ? "\n" : "", out);
		print_part(grid, out, first, end, 2);
	}
	grid_free(grid);
}
