// SPDX-License-Identifier: GPL-2.0-only
/* A view as a table, for people. */
#include <ctype.h>
#include <sys/ioctl.h>

#include "sink/sink.h"

#define BAR_WIDTH	6
/* "top" leaves out columns until this much is left for a name, and never gives it less than 8. */
#define COMMAND_WIDTH	15
#define CGROUP_WIDTH	24
#define LEAST_WIDTH	8
/* On a terminal, a column with a value this large has all of its values shortened. */
#define LARGE		100000

struct layout {
	const struct view *view;
	const struct table_style *style;
	enum row_kind kind;	/* of the rows; for "top", of its users */
	const struct line **lines;
	int nr_lines;
	int order[MAX_COLUMNS], n;
	bool brief[MAX_COLUMNS];
	bool bars, core_names;
	real_t most;		/* the length of a full bar */
	char **names;		/* of the rows of "top"; NULL leaves them out */
	bool estimated;		/* some cell is */
};

/* Formatting is much of what a table costs, so plain text does without it. */
static char *plain(const char *text)
{
	return must(strdup(text));
}

char *brief_number(const char *mark, real_t value)
{
	const char *prefix = " kMGTPE";

	for (; fabsl(value) >= 999.95 && prefix[1]; prefix++)
		value /= 1000;
	if (*prefix == ' ')
		return format("%s%.0Lf", mark, roundl(value) + 0.0);
	return format("%s%.1Lf%c", mark, value, *prefix);
}

/* On a terminal, a percent sign goes with each value, which keeps the title short. */
static bool has_own_sign(const struct layout *l, const struct column *c)
{
	return l->style->width && !strcmp(c->unit, "%");
}

static char *cell_text(struct layout *l, int column, const struct cell *cell)
{
	const struct column *c = &l->view->schema->columns[column];
	const char *mark = c->upper_bound ? "<" : cell->estimated ? "~" : "";
	real_t value = cell->value * c->scale;

	if (isnan(value))
		return plain("-");
	l->estimated |= *mark == '~';
	if (l->brief[column])
		return brief_number(mark, value);
	if (is_count(c) && fabsl(value) < 0x1p63L)
		return format("%s%lld", mark, (long long)value);
	/* A small negative value must not read as -0.00. */
	return format("%s%.*Lf%s", mark, is_count(c) ? 0 : 2, fabsl(value) < 0.005 ? 0 : value,
		      has_own_sign(l, c) ? "%" : "");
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

static void add_titles(struct grid *grid, const struct layout *l)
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
		grid->nr_labels = grid->nr_columns;
	}
	if (l->bars)
		grid_title(grid, plain(" "), false);
	for (int at = 0; at < l->n; at++) {
		const struct column *c = &v->schema->columns[l->order[at]];
		char *title = has_own_sign(l, c) ? plain(c->name) : column_title(c);
		bool star = l->style->star && l->order[at] == l->style->sorted_by;

		grid_title(grid, star ? format("*%s", title) : title, true);
		if (star)
			free(title);
	}
	/* Last, where a long name costs no number its place. */
	if (v->frame->by_user && (l->names || !has_ids(l)))
		grid_title(grid, plain("command"), false);
	if (l->names && !has_ids(l))
		grid_title(grid, plain("cgroup"), false);
	if (l->core_names)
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

static void add_line(struct grid *grid, struct layout *l, int place)
{
	const struct line *line = l->lines[place];
	const struct view *v = l->view;
	const struct row *row = line->row;

	add_label(grid, l, line);
	if (l->bars)
		grid_cell(grid, bar(line == &v->total ? 0 : line->cells[*l->order].value, l->most));
	for (int at = 0; at < l->n; at++)
		grid_cell(grid, cell_text(l, l->order[at], &line->cells[l->order[at]]));
	if (v->frame->by_user && !has_ids(l))
		grid_cell(grid, format("%.*s", l->style->width ? COMMAND_WIDTH : -1,
				       row->command ?: "-"));
	if (l->names)
		grid_cell(grid, plain(l->names[place]));
	if (l->core_names)
		grid_cell(grid, plain(row->text ?: ""));
}

static struct grid build(struct layout *l)
{
	struct grid grid = { l->style->width };

	l->estimated = false;
	add_titles(&grid, l);
	for (int i = 0; i < l->nr_lines; i++)
		add_line(&grid, l, i);
	return grid;
}

static int room_left(struct layout *l)
{
	struct grid grid = build(l);
	int room = l->style->width - grid_least_width(&grid);

	grid_free(&grid);
	return room;
}

/* On a terminal, the default ratios come before the counts, since a person can judge them. */
static void order_columns(struct layout *l)
{
	const struct schema *s = l->view->schema;
	bool reorder = l->style->width && s->by_default;
	int lead = reorder && l->view->frame->by_user ? shown_column(s, LLC_MISS) : -1;
	int second = lead >= 0 ? shown_column(s, MEMORY_STALL) : -1;

	for (int pass = 0; pass < 4; pass++)
		for_each_shown_column(i, s)
			if (pass == (i == lead ? 0 : i == second ? 1 :
				     reorder && s->columns[i].formula ? 2 : 3))
				l->order[l->n++] = i;
}

static void choose_lines(struct layout *l)
{
	const struct table_style *style = l->style;
	const struct view *v = l->view;

	l->lines = must(calloc(v->nr_shown + 1, sizeof(*l->lines)));
	for (int i = style->first_row; i < v->nr_shown; i++)
		if (i - style->first_row < style->max_rows || v->shown[i] == &v->total)
			l->lines[l->nr_lines++] = v->shown[i];
	for (int i = 0; i < l->nr_lines; i++) {
		const struct line *line = l->lines[i];

		l->core_names |= l->kind == ROW_CPU && line->row->text;
		if (!style->width)
			continue;
		if (line != &v->total)
			l->most = fmaxl(l->most, line->cells[*l->order].value);
		for_each_shown_column(c, v->schema)
			l->brief[c] |= fabsl(line->cells[c].value * v->schema->columns[c].scale) >=
				       LARGE;
	}
}

/* Leaves out columns from the right until names fit. Returns the titles of those columns. */
static char *make_room_for_names(struct layout *l, char **names)
{
	int wanted = 0, room;
	char *left_out = NULL;

	for (int i = 0; i < l->nr_lines; i++)
		wanted = MAX(wanted, text_width(names[i]));
	wanted = MIN(wanted, has_ids(l) ? COMMAND_WIDTH : CGROUP_WIDTH);
	for (int at = l->n - 1; (room = room_left(l) - 1) < wanted && at >= 0; at--) {
		if (l->order[at] == l->style->sorted_by || l->n == 1)
			continue;
		join_text(&left_out, ", ", l->view->schema->columns[l->order[at]].name);
		memmove(l->order + at, l->order + at + 1, (--l->n - at) * sizeof(*l->order));
	}
	shorten_names(names, l->nr_lines, MAX(room, LEAST_WIDTH));
	return left_out;
}

static char *name_rows(struct layout *l)
{
	char **names = must(calloc(l->nr_lines + 1, sizeof(*names))), *left_out;

	for (int i = 0; i < l->nr_lines; i++) {
		const struct row *row = l->lines[i]->row;

		names[i] = row->kind == ROW_CLUSTER ? format("(total, CPUs %s)", row->text) :
						      plain(row->text ?: "(other)");
	}
	left_out = l->style->width ? make_room_for_names(l, names) : NULL;
	l->names = names;
	return left_out;
}

void print_title(FILE *out, const struct view *v)
{
	enum row_kind kind = v->frame->by_user || !v->nr_lines ? ROW_CLUSTER : v->lines->row->kind;

	fprintf(out, "%s  counts in %.3f s%s (%s)\n", v->stamp, v->frame->seconds,
		v->frame->user_mode_only ? ", user mode only" : "",
		kind == ROW_PID || v->frame->of_program ? "program only" :
		kind == ROW_CGROUP ? "cgroup only" : "whole machine");
}

char *print_table(FILE *out, const struct view *v, const struct table_style *style)
{
	struct layout l = { v, style, v->frame->by_user ? v->frame->users : v->lines->row->kind };
	char *left_out = NULL;
	struct grid grid;

	order_columns(&l);
	choose_lines(&l);
	if (v->frame->by_user)
		left_out = name_rows(&l);
	else if (style->width && v->lines->row->cluster != NO_ID)
		l.bars = room_left(&l) > BAR_WIDTH;
	while (style->never_split && style->width && l.n > 1 && room_left(&l) < 0)
		l.n--;
	grid = build(&l);
	grid_print(&grid, out);
	if (l.estimated && !style->without_legend)
		fputs("~ estimated: counted for only part of the time, or on only some CPUs\n",
		      out);
	for (int i = 0; l.names && i < l.nr_lines; i++)
		free(l.names[i]);
	free(l.names);
	free(l.lines);
	return left_out;
}

/* Its columns are not those of the other rows, so it has a table of its own. */
void print_system(FILE *out, const struct view *v, int width)
{
	struct table_style style = {
		width, -1, .max_rows = INT32_MAX, .never_split = v->frame->by_user,
	};

	if (!v->system)
		return;
	/* The legend comes once, below the last table that needs it. */
	for (int r = 0; r < v->nr_shown; r++)
		for_each_shown_column(i, v->schema)
			style.without_legend |= v->shown[r]->cells[i].estimated &&
						!v->schema->columns[i].upper_bound;
	print_table(out, v->system, &style);
	if (v->nr_shown)
		fputc('\n', out);
}

/* Lines that wrap would spoil the next redraw, and a cut number would mislead. */
static int put_clipped(FILE *out, char *text, int width, int height)
{
	int lines = 0;

	for (char *line; lines < height && (line = strsep(&text, "\n")) && text; lines++) {
		int n = strlen(line);
		bool cut = text_width(line) > width;

		if (cut)
			for (n = MAX(width - 3, 0); n && line[n] != ' ';)
				n--;
		fprintf(out, "\033[K%.*s%s\n", n, line, cut ? " >" : "");
	}
	return lines;
}

static void print_whole(FILE *out, const struct view *v, const struct table_style *style)
{
	int hidden = v->nr_shown - style->max_rows -
		     (v->nr_shown && v->shown[v->nr_shown - 1] == &v->total);
	char *left_out;

	print_title(out, v);
	print_system(out, v, style->width);
	left_out = shows_anything(v->schema) ? print_table(out, v, style) : NULL;
	if (hidden > 0)
		fprintf(out, "%d more rows do not fit; try %s\n", hidden,
			v->frame->by_user ? "--cluster" : "--top");
	if (left_out) {
		char *text = format("There is no room for %s; choose columns with -e.", left_out);

		put_wrapped(out, text, 2, style->width);
		free(text);
	}
	free(left_out);
}

/* Over the last table, and with the notes below. */
static void print_in_place(struct sink *s, FILE *out, const struct view *v,
			   struct table_style style)
{
	struct winsize size = {};
	size_t length;
	char *text;
	FILE *whole = must(open_memstream(&text, &length));

	ioctl(s->fd, TIOCGWINSZ, &size);
	if (size.ws_row)
		style.max_rows = MAX(size.ws_row - 6 - 2 * v->nr_notes -
				     (v->system ? 2 * v->system->nr_lines + 4 : 0), 1);
	print_whole(whole, v, &style);
	for (int i = 0; i < v->nr_notes; i++)
		put_wrapped(whole, v->notes[i], 2, style.width);
	if (s->origins)
		put_wrapped(whole, s->origins, 2, style.width);
	fclose(whole);
	if (s->lines)
		fprintf(out, "\r\033[%dA", s->lines);
	s->lines = put_clipped(out, text, style.width, size.ws_row ? size.ws_row - 1 : INT32_MAX);
	fputs("\033[J", out);
	free(text);
}

static void put_view(struct sink *s, FILE *out, const struct view *v, bool at_start)
{
	struct table_style style = {
		s->terminal ? terminal_width(s->stream ? fileno(s->stream) : s->fd) : 0,
		s->ranking.column, .max_rows = v->nr_shown,
	};

	if (s->redraws) {
		print_in_place(s, out, v, style);
		return;
	}
	fputs(at_start ? "" : "\n", out);
	print_whole(out, v, &style);
}

static bool begins_table(const struct sink *s, const char *line)
{
	return isdigit((unsigned char)*line);
}

const struct format table_format = { put_view, .begins_log = begins_table, .for_people = true };
