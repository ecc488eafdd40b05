/* SPDX-License-Identifier: GPL-2.0-only */
/* Events on fixed CPUs, for the sources that build their own rows from them. */
#ifndef L2STAT_LIVE_H
#define L2STAT_LIVE_H

#include "source/arrivals.h"
#include "source/source.h"

/*
 * With a descriptor of a @cgroup's folder there is one row, for that cgroup. Unless it
 * @must_work, an event that cannot be opened is tried again at each read.
 */
struct live *live_start(const struct plan *p, struct arrivals *a, int cgroup, bool must_work);
/* Adds the readings of row number @index to @row of the frame. */
void live_read_row(struct live *l, int index, struct frame *f, int row);
/* Puts into counts[column] what the row has gained since it was read, and changes nothing. */
void live_peek_row(struct live *l, int index, uint64_t *counts);
/* For the system's PMUs. The first gives NULL if the plan has none, and the others accept that. */
struct live *live_start_system(const struct plan *p, struct arrivals *a);
void live_read_system(struct live *l, struct frame *f);
/* Leaves out what has been counted so far. */
void live_skip(struct live *l);
void live_free(struct live *l);

#endif /* L2STAT_LIVE_H */
