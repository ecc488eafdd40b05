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

static void show_ranked(struct view *v, const struct line *lines, int n, const struct ranking *r)
{
	const struct line **shown = v->shown + v->nr_shown;
	int kept = r->most ? MIN(r->most, n) : n;

	for (int i = 0; i < n; i++)
		shown[i] = &lines[i];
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
	if (!v->frame->by_user) {
		show_ranked(v, line, v->nr_lines, r);
		/* Cgroups get no total, since one may lie within another. */
		if (line->row->cluster != NO_ID || line->row->kind == ROW_CORE_KIND ||
		    (line->row->kind == ROW_PID && v->nr_lines > 1))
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
