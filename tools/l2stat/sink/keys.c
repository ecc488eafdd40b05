// SPDX-License-Identifier: GPL-2.0-only
/* The keys of the live screen of "l2stat top". */
#include <curses.h>

#include "sink/sink.h"

#define ESCAPE	27
#define DELETE	127

static int neighbour(const struct schema *schema, int column, int step)
{
	do
		column = (column + step + schema->n) % schema->n;
	while (!schema->columns[column].shown);
	return column;
}

static bool is_enter(int key)
{
	return key == '\n' || key == '\r' || key == KEY_ENTER;
}

static bool is_backspace(int key)
{
	return key == KEY_BACKSPACE || key == DELETE || key == '\b';
}

static void type_key(struct screen *s, int key)
{
	size_t n = strlen(s->text);

	if (key == ESCAPE)
		*s->text = '\0';
	else if (is_backspace(key) && n)
		s->text[n - 1] = '\0';
	else if (key >= ' ' && key < 256 && key != DELETE && n + 1 < sizeof(s->text))
		memcpy(s->text + n, (char[]){ key, '\0' }, 2);
	s->typing = key != ESCAPE && !is_enter(key);
}

/* How many rows the key moves the cursor. */
static int step_of(int key)
{
	switch (key) {
	case KEY_UP:
	case 'k':
		return -1;
	case KEY_DOWN:
	case 'j':
		return 1;
	case KEY_PPAGE:
		return -MAX(LINES - 6, 1);
	case KEY_NPAGE:
	case ' ':
		return MAX(LINES - 6, 1);
	case KEY_HOME:
	case 'g':
		return INT32_MIN / 2;
	case KEY_END:
	case 'G':
		return INT32_MAX / 2;
	}
	return 0;
}

/* Lists all rows first, so that the cursor can reach those that were hidden. */
static void move_cursor(struct screen *s, struct view *v, int step)
{
	if (!s->browsing) {
		s->browsing = true;
		screen_draw(s, v);
	}
	screen_select(s, v, s->cursor + step);
}

static enum key_result change_cgroup(struct screen *s, const char *cgroup)
{
	free(s->cgroup);
	s->cgroup = cgroup ? must(strdup(cgroup)) : NULL;
	s->browsing = false;
	*s->text = '\0';
	return ROWS_CHANGED;
}

static enum key_result go_back(struct screen *s)
{
	if (!*s->text && s->cgroup)
		return change_cgroup(s, NULL);
	s->browsing = false;
	*s->text = '\0';
	return KEEP_GOING;
}

static enum key_result take_key(struct screen *s, const struct schema *schema, struct view *v,
				int key)
{
	if (key == KEY_RESIZE)
		return KEEP_GOING;
	if (s->typing)
		type_key(s, key);
	else if (s->helping)
		s->helping = false;
	else if (key == 'q' || key == 'Q')
		return QUIT;
	else if (key == '?' || key == 'h')
		s->helping = true;
	else if (key == '/')
		s->typing = true;
	else if (key == '<' || key == KEY_LEFT)
		s->ranking.column = neighbour(schema, s->ranking.column, -1);
	else if (key == '>' || key == KEY_RIGHT)
		s->ranking.column = neighbour(schema, s->ranking.column, 1);
	else if (key == 'r' || key == 'R')
		s->ranking.reverse = !s->ranking.reverse;
	else if (key == ESCAPE || is_backspace(key))
		return go_back(s);
	else if (is_enter(key) && s->selected.kind == ROW_CGROUP)
		return change_cgroup(s, s->selected.text);
	else if (step_of(key) && v->frame)
		move_cursor(s, v, step_of(key));
	return KEEP_GOING;
}

enum key_result screen_take_keys(struct screen *s, const struct schema *schema, struct view *v)
{
	enum key_result result = KEEP_GOING;
	int key;

	while (!result && (key = getch()) != ERR) {
		result = take_key(s, schema, v, key);
		if (!result && v->frame)
			screen_draw(s, v);
	}
	return result;
}
