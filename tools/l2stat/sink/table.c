// SPDX-License-Identifier: GPL-2.0-only
/* A view as a table, for people. */
#include <ctype.h>
#include <sys/ioctl.h>

#include "sink/sink.h"

#define BAR_WIDTH	6
/* On a narrow screen, "top" leaves out columns so that this much is left for the names. */
#define NAME_WIDTH	20
/* That of a shortened number, such as ~123.4M. */
#define BRIEF_WIDTH	7

struct layout {
	const struct view *view;
	enum row_kind kind;	/* of the rows; for "top", of its users */
	bool terminal, bars, core_names;
	int first;		/* column */
	real_t most;		/* the length of a full bar */
	bool left_out[MAX_COLUMNS];
};

/* Formatting is much of what a table costs, so plain text does without it. */
static char *plain(const char *text)
{
	return must(strdup(text));
}

char *column_title(const struct column *c)
{
	return *c->unit ? format("%s(%s)", c->name, c->unit) : plain(c->name);
}

/* For a row that stands alone, with no heading to say what it is. */
char *row_label(const struct row *row)
{
	if (row->kind == ROW_CGROUP)
		return format("cgroup %s", row->text);
	if (row->id == NO_ID)
		return format("%s", scope_name(row->kind));
	if (row->kind == ROW_CLUSTER && *row->text)
		return format("cluster %d (CPUs %s)", row->id, row->text);
	if (command_of(row))
		return format("%s (%s %d)", row->text, scope_name(row->kind), row->id);
	return format("%s %d", scope_name(row->kind), row->id);
}

/* On a terminal, width matters more than the last digits. */
static char *cell_text(const struct column *c, const struct cell *cell, bool brief)
{
	real_t value = cell->value * c->scale;
	const char *mark = cell->estimated ? "~" : "", *prefix = " kMGTPE";

	if (isnan(value))
		return plain("-");
	if (is_count(c) && fabsl(value) < (brief ? 100000 : 0x1p63L))
		return format(cell->estimated ? "~%lld" : "%lld", (long long)value);
	/* A small negative value must not read as -0.00. */
	if (fabsl(value) < 0.005)
		value = 0;
	if (!brief || fabsl(value) < 100000)
		return format("%s%.*Lf", mark, is_count(c) ? 0 : 2, value);
	for (; fabsl(value) >= 1000 && prefix[1]; prefix++)
		value /= 1000;
	return format("%s%.1Lf%c", mark, value, *prefix);
}

static char *bar(real_t value, real_t most)
{
	int n = value > 0 ? ceill(BAR_WIDTH * value / most) : 0;

	return format("%-*.*s", BAR_WIDTH, n, "######");
}

static bool has_ids(const struct layout *l)
{
	return l->kind != ROW_CGROUP;
}

static bool has_cpus(const struct layout *l)
{
	return l->kind == ROW_CLUSTER || l->kind == ROW_CPU;
}

static bool has_core_names(const struct layout *l)
{
	for (int i = 0; l->kind == ROW_CPU && i < l->view->nr_lines; i++)
		if (l->view->lines[i].row->text)
			return true;
	return false;
}

/* Keeps the columns that fit @width from the left, and the one that ranks the rows. */
static void leave_room_for_names(struct layout *l, int width, int sorted_by)
{
	const struct schema *s = l->view->schema;
	int widths[MAX_COLUMNS] = {};

	width -= strlen(has_ids(l) ? "cluster  1234567  " : "cluster  ") + NAME_WIDTH;
	for_each_shown_column(i, s) {
		char *title = column_title(&s->columns[i]);

		widths[i] = MAX((int)strlen(title) + (i == sorted_by), BRIEF_WIDTH) + 2;
		width -= widths[i];
		free(title);
	}
	for (int i = s->n - 1; i >= 0 && width < 0; i--) {
		l->left_out[i] = i != sorted_by;
		width += l->left_out[i] ? widths[i] : 0;
	}
}

static void add_titles(struct grid *grid, const struct layout *l, int sorted_by)
{
	const struct view *v = l->view;

	if (v->frame->by_user) {
		grid_title(grid, plain("cluster"), false);
		if (has_ids(l))
			grid_title(grid, plain(scope_name(l->kind)), true);
	} else {
		grid_title(grid, plain(scope_name(l->kind)), false);
		if (has_cpus(l))
			grid_title(grid, plain(l->kind == ROW_CPU ? "cluster" : "cpus"), false);
	}
	if (l->bars)
		grid_title(grid, plain(" "), false);
	for_each_shown_column(i, v->schema) {
		char *title;

		if (l->left_out[i])
			continue;
		title = column_title(&v->schema->columns[i]);
		grid_title(grid, i == sorted_by ? format("*%s", title) : title, true);
		if (i == sorted_by)
			free(title);
	}
	/* Last, where a long name costs no number its place. */
	if (v->frame->by_user)
		grid_title(grid, plain(has_ids(l) ? "command" : "cgroup"), false);
	else if (l->core_names)
		grid_title(grid, plain("kind"), false);
}

static void add_label(struct grid *grid, const struct layout *l, const struct line *line)
{
	const struct row *row = line->row;

	if (l->view->frame->by_user) {
		grid_cell(grid, format("%d", row->cluster));
		if (has_ids(l))
			grid_cell(grid, format(is_user(l->view, line) ? "%d" : " ", row->id));
		return;
	}
	grid_cell(grid, row->id != NO_ID ? format("%d", row->id) : plain(row->text ?: "total"));
	if (row->kind == ROW_CPU)
		grid_cell(grid, format("%d", row->cluster));
	else if (has_cpus(l))
		grid_cell(grid, plain(row->kind == ROW_CLUSTER ? row->text : ""));
}

/* Returns whether the line has an estimate. */
static bool add_line(struct grid *grid, const struct layout *l, const struct line *line)
{
	const struct view *v = l->view;
	const struct row *row = line->row;
	bool estimated = false;

	add_label(grid, l, line);
	if (l->bars)
		grid_cell(grid, bar(line == &v->total ? 0 : line->cells[l->first].value, l->most));
	for_each_shown_column(i, v->schema) {
		if (l->left_out[i])
			continue;
		grid_cell(grid, cell_text(&v->schema->columns[i], &line->cells[i], l->terminal));
		estimated |= line->cells[i].estimated;
	}
	if (v->frame->by_user)
		grid_cell(grid, row->kind == ROW_CLUSTER ? format("(total, CPUs %s)", row->text) :
							   plain(row->text ?: "(other)"));
	else if (l->core_names)
		grid_cell(grid, plain(row->text ?: ""));
	return estimated;
}

void print_title(FILE *out, const struct view *v)
{
	fprintf(out, "%s  counts in %.3f s%s\n", v->stamp, v->frame->seconds,
		v->frame->user_mode_only ? ", user mode only" : "");
}

/*
 * Beyond @max_rows, only the total is shown. The title of column @sorted_by gets a star.
 * @width is that of the live screen, or 0.
 */
void print_table(FILE *out, const struct view *v, bool terminal, int max_rows, int sorted_by,
		 int width)
{
	struct layout l = { v, v->frame->by_user ? v->frame->users : v->lines->row->kind,
			    terminal, .first = next_shown(v->schema, -1) };
	struct grid grid = {};
	bool estimated = false;
	int hidden = 0;

	l.bars = terminal && !v->frame->by_user && v->lines->row->cluster != NO_ID;
	for (int i = 0; i < v->nr_lines && l.bars; i++)
		l.most = fmaxl(l.most, v->lines[i].cells[l.first].value);
	l.core_names = has_core_names(&l);
	if (width)
		leave_room_for_names(&l, width, sorted_by);
	add_titles(&grid, &l, sorted_by);
	for (int i = 0; i < v->nr_shown; i++) {
		if (i < max_rows || v->shown[i] == &v->total)
			estimated |= add_line(&grid, &l, v->shown[i]);
		else
			hidden++;
	}
	grid_print(&grid, out);
	if (estimated)
		fputs("~ estimated: counted for only part of the time, or on only some CPUs\n",
		      out);
	if (hidden)
		fprintf(out, "%d more rows do not fit; try %s\n", hidden,
			v->frame->by_user ? "--cluster" : "--top");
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

/* Over the last table, and with the notes below. Returns the number of lines. */
static int print_in_place(FILE *out, const struct view *v, int width, int height, int lines_before)
{
	size_t length;
	char *text;
	FILE *whole = must(open_memstream(&text, &length));
	int lines;

	print_title(whole, v);
	print_table(whole, v, true, height ? MAX(height - 6 - v->nr_notes, 1) : v->nr_lines, -1,
		    0);
	for (int i = 0; i < v->nr_notes; i++)
		fprintf(whole, "%s\n", v->notes[i]);
	fclose(whole);
	if (lines_before)
		fprintf(out, "\r\033[%dA", lines_before);
	lines = put_clipped(out, text, width ?: 1000);
	fputs("\033[J", out);
	free(text);
	return lines;
}

static void put_view(struct sink *s, FILE *out, const struct view *v, bool at_start)
{
	struct winsize size = {};

	if (s->redraws) {
		ioctl(s->fd, TIOCGWINSZ, &size);
		s->lines = print_in_place(out, v, size.ws_col, size.ws_row, s->lines);
		return;
	}
	fputs(at_start ? "" : "\n", out);
	print_title(out, v);
	print_table(out, v, s->terminal, v->nr_shown, -1, 0);
}

static bool begins_table(const struct sink *s, const char *line)
{
	return isdigit((unsigned char)*line);
}

const struct format table_format = { put_view, .begins_log = begins_table, .for_people = true };
