// SPDX-License-Identifier: GPL-2.0-only
/* Which rows of a view are shown, and in which order. */
#include "derive/derive.h"

/* A row without a value comes last, either way round. */
static int order_in(const struct line *x, const struct line *y, int column, bool reverse)
{
	real_t p = x->cells[column].value, q = y->cells[column].value;

	if (isnan(p) != isnan(q))
		return isnan(p) ? 1 : -1;
	if (p < q || p > q)
		return (p < q) != reverse ? 1 : -1;
	return 0;
}

static int busiest_first(const void *a, const void *b, void *ranking)
{
	const struct line *x = *(struct line *const *)a, *y = *(struct line *const *)b;
	const struct ranking *r = ranking;
	int order = order_in(x, y, r->column, r->reverse);

	if (!order && r->second >= 0)
		order = order_in(x, y, r->second, r->reverse);
	return order ?: x->row->id - y->row->id ?: (x > y) - (x < y);
}

bool cgroup_is_within(const char *cgroup, const char *top)
{
	size_t n;

	top += strspn(top, "/");
	for (n = strlen(top); n && top[n - 1] == '/';)
		n--;
	return *cgroup == '/' && !strncmp(cgroup + 1, top, n) && (!n || strchr("/", cgroup[1 + n]));
}

bool filter_accepts(const struct filter *f, const struct row *row)
{
	const char *command = row->kind == ROW_CGROUP ? row->command : row->text;
	char id[16] = "";

	if (!f)
		return true;
	for (int i = 0; i < f->nr_pids; i++)
		if (row->id == f->pids[i])
			return true;
	for (int i = 0; i < f->nr_cgroups; i++)
		if (row->kind == ROW_CGROUP && cgroup_is_within(row->text, f->cgroups[i]))
			return true;
	/* The kernel keeps only the start of a long name. */
	for (int i = 0; i < f->nr_commands && command; i++)
		if (!strncmp(command, f->commands[i], strlen(command) == 15 ? 15 : SIZE_MAX / 2))
			return true;
	if (row->id != NO_ID)
		snprintf(id, sizeof(id), "%d", row->id);
	return f->text && (strcasestr(row->text ?: "", f->text) || strstr(id, f->text) ||
			   strcasestr(row->command ?: "", f->text));
}

static void show_ranked(struct view *v, const struct line *lines, int all, const struct ranking *r)
{
	const struct line **shown = v->shown + v->nr_shown;
	int n = 0, kept;

	for (int i = 0; i < all; i++)
		if (filter_accepts(r->filter, lines[i].row))
			shown[n++] = &lines[i];
	kept = r->most ? MIN(r->most, n) : n;
	if (r->column >= 0)
		qsort_r(shown, n, sizeof(*shown), busiest_first, (void *)r);
	v->nr_shown += kept;
	v->nr_hidden += n - kept;
}

void rank(struct view *v, const struct ranking *r)
{
	const struct line *line = v->lines, *end = v->lines + v->nr_lines, *first;

	v->nr_shown = 0;
	v->nr_hidden = 0;
	if (!shows_anything(v->schema))
		return;
	if (!v->frame->by_user) {
		show_ranked(v, line, v->nr_lines, r);
		/* Cgroups get no total, since one may lie within another. */
		if (line->row->cluster != NO_ID || line->row->kind == ROW_CORE_KIND ||
		    (line->row->kind == ROW_PID && v->nr_lines > 1 && !r->filter))
			v->shown[v->nr_shown++] = &v->total;
		return;
	}
	while (line < end) {
		for (first = line; line < end && is_user(v, line) &&
		     line->row->cluster == first->row->cluster;)
			line++;
		if (line > first)
			show_ranked(v, first, line - first, r);
		else
			v->shown[v->nr_shown++] = line++;
	}
}
