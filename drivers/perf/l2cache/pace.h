/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef L2CACHE_PACE_H
#define L2CACHE_PACE_H

#include <linux/types.h>

/**
 * struct l2c_pace - how often an event samples; times are in nanoseconds
 * @period: events for each sample
 * @interval: the time between samples in frequency mode, else 0
 * @since: when @period was last tuned, leaving out the time that it was off
 * @events: sampled since then
 * @samples: taken since then
 * @off_since: when the event last went off the counters
 * @batch_start: when the present batch of samples began
 * @batch_size: samples in it so far
 * @batch_cost: of its cheapest sample
 * @interrupt_cost: of entering and leaving an interrupt
 * @spacing: the least time between samples that the last batch could afford
 */
struct l2c_pace {
	u64 period;
	u64 interval;
	u64 since;
	u64 events;
	unsigned int samples;
	u64 off_since;
	u64 batch_start;
	unsigned int batch_size;
	u64 batch_cost;
	u64 interrupt_cost;
	u64 spacing;
};

u64 l2c_pace_time_interrupt(void);
void l2c_pace_tune(struct l2c_pace *pace, u64 now, u64 events);
u64 l2c_pace_patience(const struct l2c_pace *pace);
void l2c_pace_starved(struct l2c_pace *pace, u64 now, u64 unsampled);
u64 l2c_pace_charge(struct l2c_pace *pace, u64 now, u64 cost, unsigned int rivals);

#endif /* L2CACHE_PACE_H */
