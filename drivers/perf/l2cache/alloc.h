/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef L2CACHE_ALLOC_H
#define L2CACHE_ALLOC_H

#include "l2cache_hw.h"

/**
 * struct l2c_alloc - which counter counts what; all zeroes is an empty unit
 * @used: counters in use
 * @unshared: those of @used that nobody else may join
 * @seen: counters that have a @selector, if only from an earlier use
 * @group: the code of each group in use, and the counters that watch it
 * @selector: what each counter counts
 */
struct l2c_alloc {
	u32 used;
	u32 unshared;
	u32 seen;
	struct {
		u64 code;
		u32 counters;
	} group[L2C_MAX_GROUPS];
	struct l2c_selector selector[L2C_MAX_COUNTERS];
};

/**
 * struct l2c_spare - used counters that may be taken from their holders
 * @counters: those still to be had
 * @taken: those that have been
 * @rank: for each of @counters; the highest goes first
 */
struct l2c_spare {
	u32 counters;
	u32 taken;
	u8 rank[L2C_MAX_COUNTERS];
};

int l2c_alloc_get(struct l2c_alloc *alloc, u32 present, const struct l2c_selector *sel,
		  bool shareable);
int l2c_alloc_take(struct l2c_alloc *alloc, u32 present, const struct l2c_selector *sel,
		   bool shareable, struct l2c_spare *spare);
void l2c_alloc_put(struct l2c_alloc *alloc, int counter);

#endif /* L2CACHE_ALLOC_H */
