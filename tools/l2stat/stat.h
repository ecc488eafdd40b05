/* SPDX-License-Identifier: GPL-2.0-only */
/* Samples: a row for each cluster, core or process, and a total. */
#ifndef L2STAT_STAT_H
#define L2STAT_STAT_H

#include "l2stat.h"

struct cell {
	real_t value;	/* NaN if not known */
	real_t sum;	/* of an event, since the start */
	bool estimated;
};

struct row {
	const char *scope;	/* cluster, cpu, pid or total */
	int id;
	const struct pmu *cluster;
	struct cell *cells;	/* one for each column */
	struct group *groups;
	int nr_groups;
};

struct sample {
	struct row *rows, total;
	int nr_rows;
	struct row **shown;	/* after --top; the total, if any, comes last */
	int nr_shown;
	double taken_at, seconds;
	struct timespec time;
	char stamp[40];
};

#define for_each_shown_column(i) \
	for (int i = next_shown(-1); i < nr_columns; i = next_shown(i))

static inline int next_shown(int i)
{
	do {
		i++;
	} while (i < nr_columns && !columns[i].shown);
	return i;
}

/* Metrics and scaled events have fractions; counts must keep every digit. */
static inline bool is_count(const struct column *c)
{
	return !c->expr && c->scale == floor(c->scale);
}

/* rows.c */
void rows_open(struct sample *s);

/* sample.c */
void sample_take(struct sample *s);

/* screen.c */
void print_table(FILE *out, const struct sample *s);

/* export.c */
void print_csv_header(FILE *out);
void print_csv(FILE *out, const struct sample *s);
void print_json(FILE *out, const struct sample *s);
void print_prometheus(FILE *out, const struct sample *s);

#endif /* L2STAT_STAT_H */
