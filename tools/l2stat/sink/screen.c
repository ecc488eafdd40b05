// SPDX-License-Identifier: GPL-2.0-only
/* The live screen of "l2stat top". */
#include <curses.h>
#include <sys/ioctl.h>
#include <wchar.h>

#include "sink/sink.h"

/* The title, the headings, the legend of estimates, and the keys. */
#define FIXED_LINES	4
#define MAX_NOTES	3
#define FIRST_ROW	2

static const char help[] =
	"l2stat top shows who causes misses in each shared cache, and who suffers.\n"
	"\n"
	"  llc_miss      The misses that a row caused. The highest row is the noisiest.\n"
	"  memory_stall  How much of its time a row waited for the cache or for memory.\n"
	"  llc_mpki      Its misses for each thousand instructions; above 10 is high.\n"
	"  (other)       What the cluster counted beyond the rows, such as devices.\n"
	"  ~ and <       An estimate, and an upper bound.\n"
	"\n"
	"  Up, Down      Move through all rows, as do Page Up, Page Down, Home and End.\n"
	"  Enter         With --by cgroup, show the processes of the selected cgroup.\n"
	"  /             Show only the rows that contain some text.\n"
	"  Esc           Go back.\n"
	"  < and >       Sort by another column, which is then always shown.\n"
	"  r             Reverse the order.\n"
	"  q             Quit.\n"
	"\n";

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
	set_escdelay(50);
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
static void rank_to_fit(struct ranking r, struct view *v, int room)
{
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

void screen_select(struct screen *s, const struct view *v, int place)
{
	s->cursor = MAX(MIN(place, v->nr_shown - 1), 0);
	free(s->selected.text);
	s->selected = v->nr_shown ? *v->shown[s->cursor]->row : (struct row){};
	s->selected.text = s->selected.text ? must(strdup(s->selected.text)) : NULL;
}

static bool is_selected(const struct screen *s, const struct row *row)
{
	return row->kind == s->selected.kind && row->id == s->selected.id &&
	       row->cluster == s->selected.cluster &&
	       !strcmp(row->text ?: "", s->selected.text ?: "");
}

/* The cursor follows its row. Until the user moves it, it is on the first task or cgroup. */
static void place_cursor(struct screen *s, const struct view *v, int room)
{
	int place = s->browsing ? s->cursor : 0;

	for (int i = v->nr_shown - 1; i >= 0; i--)
		if (s->browsing ? is_selected(s, v->shown[i]->row) : is_user(v, v->shown[i]))
			place = i;
	screen_select(s, v, place);
	s->first_row = MAX(MIN(s->first_row, MIN(s->cursor, v->nr_shown - room)),
			   MAX(s->cursor - room + 1, 0));
}

static void print_rows(struct screen *s, struct view *v, FILE *out, int room, const char *system)
{
	struct table_style style = { COLS, s->ranking.column, true, .max_rows = room };
	struct filter filter = { .text = s->text };
	struct ranking ranking = s->ranking;

	ranking.filter = *s->text ? &filter : NULL;
	if (s->browsing)
		rank(v, &ranking);
	else
		rank_to_fit(ranking, v, room);
	place_cursor(s, v, room);
	style.first_row = s->first_row;
	if (s->cgroup) {
		char *name = must(strdup(s->cgroup));

		shorten_names(&name, 1, MAX(COLS - 40, 8));
		fprintf(out, "counts in %.3f s, the processes of %s\n", v->frame->seconds, name);
		free(name);
	} else {
		print_title(out, v);
	}
	fputs(system, out);
	free(print_table(out, v, &style));
}

static char *system_table(const struct view *v, int *lines)
{
	size_t length;
	char *text;
	FILE *out = must(open_memstream(&text, &length));

	print_system(out, v, COLS);
	fclose(out);
	*lines = 0;
	while (length)
		*lines += text[--length] == '\n';
	return text;
}

static char *last_line(const struct screen *s, const struct view *v, int room)
{
	int hidden = v->nr_hidden + MAX(v->nr_shown - room, 0);
	char *keys, *more;

	if (s->helping)
		return format("Press any key to go back.");
	if (s->typing)
		return format("Show the rows that contain: %s_", s->text);
	keys = format("q quit  ? help  / filter%s%s  %s", *s->text ? ": " : "", s->text,
		      s->cgroup || *s->text ? "Esc back" :
		      v->frame->users == ROW_CGROUP ? "Enter processes" : "< > sort");
	more = format("%d %s%s not shown", hidden, v->frame->users == ROW_CGROUP ? "cgroup" :
		      v->frame->users == ROW_TID ? "thread" : "process",
		      hidden == 1 ? "" : v->frame->users == ROW_PID ? "es" : "s");
	if (hidden)
		join_text(&keys, "  ", more);
	free(more);
	return keys;
}

void screen_draw(struct screen *s, struct view *v)
{
	int notes = MIN(v->nr_notes, MAX_NOTES), y = 0, above;
	char *system = system_table(v, &above), *text, *rest, *line;
	int room = MAX(LINES - FIXED_LINES - above - notes - 1, 1), selected;
	size_t length;
	FILE *out = must(open_memstream(&text, &length));

	if (s->helping)
		fputs(help, out);
	else
		print_rows(s, v, out, room, system);
	for (int i = 0; i < (s->helping ? v->nr_notes : notes); i++)
		put_wrapped(out, v->notes[i], 2, COLS);
	put_wrapped(out, s->origins ?: "", 2, COLS);
	fclose(out);

	erase();
	selected = s->browsing || v->frame->users == ROW_CGROUP ?
		   above + FIRST_ROW + s->cursor - s->first_row : -1;
	for (rest = text; y < LINES - 1 && (line = strsep(&rest, "\n")) && rest; y++)
		put_line(y, line, s->helping ? A_NORMAL : y == above + 1 ? A_UNDERLINE | A_BOLD :
			 y == selected && v->nr_shown ? A_REVERSE : A_NORMAL);
	line = last_line(s, v, room);
	put_line(LINES - 1, line, A_BOLD);
	refresh();
	free(line);
	free(text);
	free(system);
}
