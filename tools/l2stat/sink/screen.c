// SPDX-License-Identifier: GPL-2.0-only
/* The live screen of "l2stat top". */
#include <curses.h>
#include <sys/ioctl.h>
#include <wchar.h>

#include "sink/sink.h"

/* The title, the headings, the legend of estimates, the count of hidden rows, and the keys. */
#define FIXED_LINES	5
#define MAX_NOTES	3

/* It also runs at exit, so that an error does not leave the terminal in disorder. */
void screen_close(void)
{
	if (!isendwin())
		endwin();
}

void screen_open(struct screen *s)
{
	if (!newterm(NULL, stdout, stdin))
		die("cannot draw on a terminal of type '%s'; set TERM, or use TERM=dumb",
		    getenv("TERM") ?: "");
	atexit(screen_close);
	cbreak();
	noecho();
	keypad(stdscr, true);
	nodelay(stdscr, true);
	curs_set(0);
	mvaddnstr(0, 0, "Counting...", COLS);
	refresh();
}

void screen_resize(void)
{
	struct winsize size;

	if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && size.ws_row && size.ws_col)
		resizeterm(size.ws_row, size.ws_col);
}

/* A cut number would mislead, so a line that is too wide ends at a space, with a mark. */
static void put_line(int y, const char *text, int attributes)
{
	size_t length = strlen(text);
	int width = 0, fits = 0, n = 0;
	mbstate_t state = {};

	while (text[n] && width <= COLS) {
		wchar_t c;
		int bytes = mbrtowc(&c, text + n, length - n, &state);

		if (text[n] == ' ' && width + 2 <= COLS)
			fits = n;
		width += bytes > 0 ? MAX(wcwidth(c), 0) : 4;
		n += MAX(bytes, 1);
	}
	attrset(attributes);
	mvaddnstr(y, 0, text, width > COLS ? fits : n);
	if (width > COLS)
		addstr(" >");
	attrset(A_NORMAL);
}

/* The most users of each cluster that leave all rows room. */
static void rank_to_fit(const struct screen *s, struct view *v, int room)
{
	struct ranking r = s->ranking;
	int low = 1, high = MIN(r.most ?: room, room);

	while (low < high) {
		r.most = (low + high + 1) / 2;
		rank(v, &r);
		if (v->nr_shown <= room)
			low = r.most;
		else
			high = r.most - 1;
	}
	r.most = low;
	rank(v, &r);
}

void screen_draw(struct screen *s, struct view *v)
{
	int notes = MIN(v->nr_notes, MAX_NOTES), y = 0;
	int room = MAX(LINES - FIXED_LINES - notes - 1, 1);
	char *text, *rest, *line, *keys;
	size_t length;
	FILE *out = must(open_memstream(&text, &length));

	rank_to_fit(s, v, room);
	print_title(out, v);
	print_table(out, v, true, room, s->ranking.column, COLS);
	for (int i = 0; i < notes; i++)
		fprintf(out, "%s\n", v->notes[i]);
	fprintf(out, "%s\n", s->origins ?: "");
	fclose(out);

	erase();
	for (rest = text; y < LINES - 1 && (line = strsep(&rest, "\n")) && rest; y++)
		put_line(y, line, y == 1 ? A_REVERSE : A_NORMAL);
	keys = format("q quit   < > sort by another column   r reverse   %d users not shown",
		      v->nr_hidden);
	put_line(LINES - 1, keys, A_BOLD);
	refresh();
	free(keys);
	free(text);
}

static int neighbour(const struct schema *schema, int column, int step)
{
	do
		column = (column + step + schema->n) % schema->n;
	while (!schema->columns[column].shown);
	return column;
}

/* Returns false if the user wants to leave. */
bool screen_take_keys(struct screen *s, const struct schema *schema)
{
	int key;

	while ((key = getch()) != ERR) {
		if (key == 'q' || key == 'Q')
			return false;
		if (key == '<' || key == KEY_LEFT)
			s->ranking.column = neighbour(schema, s->ranking.column, -1);
		if (key == '>' || key == KEY_RIGHT)
			s->ranking.column = neighbour(schema, s->ranking.column, 1);
		if (key == 'r' || key == 'R')
			s->ranking.reverse = !s->ranking.reverse;
	}
	return true;
}
