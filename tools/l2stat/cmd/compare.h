/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of l2stat compare. */
#ifndef L2STAT_COMPARE_H
#define L2STAT_COMPARE_H

#include "cmd/cmd.h"

struct compare {
	const struct options *opt;
	struct comparison comparison;
	struct recording *recordings[MAX_SUBJECTS];	/* NULL for a command */
	bool per_second;				/* events are compared as rates */
	bool for_table;					/* of the defaults, only a table's */
	json_t *said;					/* notes */
};

/* compare.c */
void compare_take(struct compare *c, int subject, const struct view *v, bool timed);

/* runs.c: running returns false if it was interrupted. */
void runs_plan(struct compare *c, struct setup *s);
bool runs_measure(struct compare *c, struct setup *s);

#endif /* L2STAT_COMPARE_H */
