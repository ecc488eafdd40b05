/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A sampler turns a request's count into samples. Its trigger is an overflow or a
 * timer. It names a task by the origin filter, by a guess (spread), or not at all.
 */
#ifndef L2CACHE_SAMPLE_H
#define L2CACHE_SAMPLE_H

#include <linux/perf_event.h>

#include "../unit/unit.h"

struct l2c_sampler;

/**
 * struct l2c_sample_queue - the samples of one unit that are on their way
 * @unit: whose lock guards them, and their samplers
 * @pending: in order
 * @has_migrated: the unit's events have changed CPU at some time
 */
struct l2c_sample_queue {
	struct l2c_unit *unit;
	struct list_head pending;
	bool has_migrated;
};

/* Without a preload or an interrupt, a timer takes the samples, and the counter can be shared. */
static inline bool l2c_samples_by_timer(const struct l2c_hw *hw)
{
	return !hw->family->ops->write || hw->irq <= 0;
}

/* l2core's events follow tasks and cores. Those of l2cache_N stay with the active CPU. */
static inline bool l2c_follows_tasks(const struct pmu *pmu)
{
	return pmu->task_ctx_nr != perf_invalid_context;
}

/* sampler.c: all but the first two run on the event's CPU, with interrupts off and no lock. */
struct l2c_sampler *l2c_sampler_create(struct perf_event *event, struct l2c_request *request,
				       const struct l2c_sampler *parent, u64 data_src, bool spread);
void l2c_sampler_set_first_cpu(struct l2c_sampler *s, int cpu);
void l2c_sampler_start(struct l2c_sampler *s, struct l2c_sample_queue *queue);
void l2c_sampler_stop(struct l2c_sampler *s);
void l2c_sampler_new_period(struct l2c_sampler *s);

/* This one runs under the lock, when the count has just been read. */
void l2c_sampler_update_lost(struct l2c_sampler *s);

/* deliver.c */
void l2c_deliver_samples(struct l2c_sample_queue *queue, u32 overflowed);

/* source.c */
int l2c_data_source(unsigned int source, u64 *data_src);

#endif /* L2CACHE_SAMPLE_H */
