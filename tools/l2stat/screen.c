// SPDX-License-Identifier: GPL-2.0-only
/* A sample as a table, for people. */
#include <ctype.h>
#include <libsmartcols/libsmartcols.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "stat.h"

#define BAR_WIDTH	12

/* On a terminal, width matters more than the last digits. */
static char *cell_text(const struct column *c, const struct cell *cell, bool brief)
{
	real_t value = cell->value * c->scale;
	const char *mark = cell->estimated ? "~" : "", *prefix = " kMGTPE";

	if (isnan(value))
		return format("-");
	if (!brief || fabsl(value) < 100000)
		return format("%s%.*Lf", mark, is_count(c) ? 0 : 2, value);
	for (; fabsl(value) >= 1000 && prefix[1]; prefix++)
		value /= 1000;
	return format("%s%.1Lf%c", mark, value, *prefix);
}

static char *bar(real_t value, real_t most)
{
	int n = value > 0 ? ceill(BAR_WIDTH * value / most) : 0;

	return format("%-*.*s", BAR_WIDTH, n, "############");
}

static void add_titles(struct libscols_table *table, const struct sample *s, bool bars)
{
	table_column(table, s->rows->scope, 0);
	if (!opt.pid)
		table_column(table, opt.per_core ? "cluster" : "cpus", 0);
	if (bars)
		table_column(table, " ", 0);
	for_each_shown_column(i) {
		const struct column *c = &columns[i];
		char *title = *c->unit ? format("%s(%s)", c->name, c->unit) : format("%s", c->name);

		table_column(table, title, SCOLS_FL_RIGHT);
		free(title);
	}
}

/* Returns whether the line has an estimate. */
static bool add_line(struct libscols_table *table, const struct sample *s, const struct row *row,
		     bool terminal, real_t most)
{
	struct libscols_line *line = table_line(table);
	bool total = row == &s->total, estimated = false;
	int n = opt.pid ? 1 : 2;

	table_cell(line, 0, total ? format("total") : format("%d", row->id));
	if (row->cluster)
		table_cell(line, 1, opt.per_core ? format("%d", row->cluster->id) :
						   format("%s", row->cluster->cpu_list));
	if (terminal && !opt.pid)
		table_cell(line, n++, bar(total ? 0 : row->cells->value, most));
	for_each_shown_column(i) {
		table_cell(line, n++, cell_text(&columns[i], &row->cells[i], terminal));
		estimated |= row->cells[i].estimated;
	}
	return estimated;
}

static void draw(FILE *out, const struct sample *s, bool terminal, int max_rows)
{
	struct libscols_table *table = table_new(out);
	real_t most = 0;
	bool estimated = false;
	int hidden = 0;

	for (int i = 0; i < s->nr_rows; i++)
		most = fmaxl(most, s->rows[i].cells->value);
	add_titles(table, s, terminal && !opt.pid);
	for (int i = 0; i < s->nr_shown; i++) {
		if (i < max_rows || s->shown[i] == &s->total)
			estimated |= add_line(table, s, s->shown[i], terminal, most);
		else
			hidden++;
	}
	fprintf(out, "%s  counts in %.3f s\n", s->stamp, s->seconds);
	table_print(table);
	if (estimated)
		fputs("~ estimated: counted for only part of the time\n", out);
	if (hidden)
		fprintf(out, "%d more rows do not fit; try --top %d\n", hidden, max_rows);
}

/* Lines that wrap would spoil the next redraw, and a cut number would mislead. */
static int put_clipped(FILE *out, char *text, int width)
{
	int lines = 0;

	for (char *line; (line = strsep(&text, "\n")) && text; lines++) {
		int n = strlen(line);
		bool cut = n >= width;

		if (cut)
			for (n = MAX(width - 3, 0); n && line[n] != ' ';)
				n--;
		fprintf(out, "%.*s%s\033[K\n", n, line, cut ? " >" : "");
	}
	return lines;
}

static void redraw(FILE *out, const struct sample *s)
{
	static int lines;
	struct winsize size = {};
	FILE *frame;
	size_t length;
	char *text;

	ioctl(fileno(out), TIOCGWINSZ, &size);
	frame = must(open_memstream(&text, &length));
	draw(frame, s, true, size.ws_row ? MAX(size.ws_row - 6, 1) : s->nr_rows);
	fclose(frame);
	if (lines)
		fprintf(out, "\r\033[%dA", lines);
	lines = put_clipped(out, text, size.ws_col ?: 1000);
	fputs("\033[J", out);
	free(text);
}

void print_table(FILE *out, const struct sample *s)
{
	bool terminal = isatty(fileno(out));
	static bool again;

	/* A command writes to the terminal too. */
	if (terminal && !opt.command && opt.count != 1 && strcmp(getenv("TERM") ?: "", "dumb")) {
		redraw(out, s);
		return;
	}
	if (again)
		fputc('\n', out);
	again = true;
	draw(out, s, terminal, s->nr_rows);
}
