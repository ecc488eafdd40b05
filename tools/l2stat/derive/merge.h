/* SPDX-License-Identifier: GPL-2.0-only */
/* Several frames as one. Each count is scaled up first, so metrics come from true sums. */
#ifndef L2STAT_MERGE_H
#define L2STAT_MERGE_H

#include "derive/derive.h"

/* It starts as all zeroes. */
struct merge {
	bool without_users;	/* make a frame of "top" one with a row for each cluster */
	long frames;
	int columns;
	void *sums;		/* a search tree, in the order of the rows */
	struct frame frame;	/* its times are always up to date */
	struct merge *system;
};

void merge_add(struct merge *m, const struct schema *s, const struct frame *f);
/* The same for only the rows that are @wanted. */
void merge_add_rows(struct merge *m, const struct schema *s, const struct frame *f,
		    const bool *wanted);
/* Valid until @m changes. */
const struct frame *merge_result(struct merge *m);
/* As if it had gone on at the same rates for that many @seconds. */
void merge_stretch(struct merge *m, double seconds);
void merge_clear(struct merge *m);

/* timeline.c: when the slots run out, neighbours are merged. */
struct timeline {
	int capacity;		/* even */
	/* If this is set, the slots have the highest users. Otherwise they have no users. */
	const struct ranking *leaders;
	int n;
	long frames_per_slot;
	struct merge *slots;
};

void timeline_add(struct timeline *t, const struct schema *s, const struct frame *f);
void timeline_clear(struct timeline *t);

#endif /* L2STAT_MERGE_H */
