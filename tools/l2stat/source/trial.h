/* SPDX-License-Identifier: GPL-2.0-only */
/* Short trials of the cores' PMUs on our own thread, for what sysfs does not say. */
#ifndef L2STAT_TRIAL_H
#define L2STAT_TRIAL_H

#include "machine/machine.h"

/* Lines that are evicted from all caches and then read @passes times. */
struct trial_work {
	int lines, passes;
};

/* 128 KiB is more than an L1 data cache holds, and no more than a private L2 does. */
#define TRIAL_WORK	((struct trial_work){ 2048, 16 })

bool trial_count(const struct kind *k, uint64_t code, struct trial_work work, uint64_t *count);
void trial_measure_counters(struct machine *m, bool for_a_task);
void trial_check_events(struct machine *m);

#endif /* L2STAT_TRIAL_H */
