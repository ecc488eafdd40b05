/* SPDX-License-Identifier: GPL-2.0-only */
/* A view: a frame's counts scaled and summed, with metrics, totals and ranks. */
#ifndef L2STAT_DERIVE_H
#define L2STAT_DERIVE_H

#include "plan/schema.h"
#include "source/frame.h"

struct cell {
	real_t value;	/* NaN if not known */
	real_t sum;	/* of an event since the start, where the rows never change */
	bool estimated;
	uint8_t gaps;	/* a bit for each enum gap */
};

struct line {
	const struct row *row;
	struct cell *cells;	/* one for each column */
};

/* A row is shown if it matches any part that is set. */
struct filter {
	const pid_t *pids;
	char *const *cgroups;	/* with those below them */
	char *const *commands;
	int nr_pids, nr_cgroups, nr_commands;
	const char *text;	/* anywhere in its id or its names */
};

struct ranking {
	int column;	/* -1 leaves the rows in their order */
	bool reverse;
	int most;	/* rows, or users of each cluster; 0 for all */
	int second;	/* the column that orders rows which are equal in @column, or -1 */
	const struct filter *filter;	/* for users; NULL shows all */
};

/* What a view remembers of a column from one frame to the next. */
struct history {
	int accesses;	/* for misses, the column of their accesses; or -1 */
	real_t sum;	/* NaN until it has been counted */
	bool doubtful;	/* misses whose accesses stay at 0, or a metric that is built on them */
};

struct view {
	const struct schema *schema;
	const struct frame *frame;
	struct cell *cells;
	struct line *lines, total;
	int nr_lines;
	struct row total_row;
	const struct line **shown;	/* the total, if any, comes last */
	int nr_shown, nr_hidden;
	struct history *history;	/* for each column */
	void *balances;			/* for explain.c */
	char stamp[40];
	char **notes;			/* why values are missing or cannot be trusted */
	int nr_notes;
	struct view *system;		/* of the system's rows; NULL if there are none */
};

/* derive.c: a zeroed view, or the last one. */
void derive(struct view *v, const struct schema *s, const struct frame *f);
/* Leaves it zeroed, as it must be before another schema. */
void view_free(struct view *v);
void add_reading(struct cell *cell, const struct reading *r);
/* A percentage below 0 or above 100 shows that its events did not count the same work. */
bool is_impossible_share(const struct column *c, real_t value);
/* From now on, the events of @s are divided by each frame's seconds. */
void show_as_rates(struct schema *s);
/* The copy shares the names and formulas, and the system's columns. */
struct schema *schema_copy(const struct schema *s);

/* doubt.c */
void find_doubtful_columns(struct view *v);

/* explain.c */
void explain(struct view *v);

/* rank.c */
bool cgroup_is_within(const char *cgroup, const char *top);
bool filter_accepts(const struct filter *f, const struct row *row);
void rank(struct view *v, const struct ranking *r);

static inline bool is_user(const struct view *v, const struct line *line)
{
	return v->frame->by_user && line->row->kind != ROW_CLUSTER && line->row->kind != ROW_OTHER;
}

#endif /* L2STAT_DERIVE_H */
