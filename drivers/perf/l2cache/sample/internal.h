/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef L2CACHE_SAMPLE_INTERNAL_H
#define L2CACHE_SAMPLE_INTERNAL_H

#include "../perfcore/perfcore.h"
#include "sample.h"

#define L2C_SAMPLER_TIMER	HRTIMER_MODE_ABS_PINNED_HARD

/**
 * struct l2c_rate - how often an event samples; times are in nanoseconds
 * @period: events for each sample
 * @interval: the time between samples in frequency mode, else 0
 * @since: when @period was last tuned, leaving out the time that it was off
 * @events: sampled since then
 * @samples: taken since then
 * @off_since: when the event last went off
 * @batch_start: when the present batch of samples began
 * @batch_size: samples in it so far
 * @batch_cost: of its cheapest sample
 * @interrupt_cost: of entering and leaving an interrupt
 * @spacing: the least time between samples that the last batch could afford
 */
struct l2c_rate {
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

/**
 * struct l2c_sample - the latest sample of one claim
 * @node: in the queue, until the sample is written
 * @sampler: the sampler that it belongs to
 * @claim: the claim whose count it is taken from
 * @accounted: how much of that count is in samples, or has been reported as lost
 * @periods: how many sampling periods it stands for; 0 if it is not to be written
 * @cost: nanoseconds spent on it so far
 * @cause: the CPU to capture it on, or L2C_NO_CPU for a sample with no task
 * @visits: for spread=1, how many more CPUs to try
 * @captured: @record is complete
 * @again: the next sample became due while this one was in the queue
 * @record: what the sample says
 */
struct l2c_sample {
	struct list_head node;
	struct l2c_sampler *sampler;
	struct l2c_claim *claim;
	u64 accounted;
	u64 periods;
	u64 cost;
	int cause;
	unsigned int visits;
	bool captured;
	bool again;
	struct l2c_record record;
};

/**
 * struct l2c_sampler - the state of a sampling event, under its unit's lock
 * @event: the perf core's side
 * @request: its need for counters
 * @queue: that of the unit where it was last started
 * @cpu: where it runs, or L2C_NO_CPU while it is stopped
 * @first_cpu: for a whole cluster's event, the CPU that it was opened on
 * @timer: runs on @cpu, and only that CPU starts and cancels it
 * @expires: when @timer is due, or 0
 * @rate: its period and throttling
 * @last_cause: for spread=1, the CPU that was asked last
 * @spread: the user has asked for a guess at the core
 * @throttled: it takes no samples until @expires
 * @nr_samples: the number of the request's claims
 * @samples: one for each claim
 */
struct l2c_sampler {
	struct perf_event *event;
	struct l2c_request *request;
	struct l2c_sample_queue *queue;
	int cpu;
	int first_cpu;
	struct hrtimer timer;
	u64 expires;
	struct l2c_rate rate;
	int last_cause;
	bool spread;
	bool throttled;
	unsigned int nr_samples;
	struct l2c_sample samples[];
};

#define for_each_sample(sample, s) \
	for (struct l2c_sample *(sample) = (s)->samples; \
	     (sample) < (s)->samples + (s)->nr_samples; (sample)++)

static inline u64 sample_count(const struct l2c_sample *sample)
{
	return l2c_claim_count(sample->claim);
}

/* Ask for an interrupt one period after @count. A timer's counter is never preloaded. */
static inline void arm_after(struct l2c_sample *sample, u64 count)
{
	struct l2c_sampler *s = sample->sampler;

	if (s->request->alone)
		l2c_counters_set_target(&s->queue->unit->ctrs, s->request, sample->claim,
					count + s->rate.period);
}

/* attribute.c */
void l2c_choose_cause(struct l2c_sample *sample, bool late);
bool l2c_try_capture(struct l2c_sample *sample);

/* deliver.c */
void l2c_sample_take(struct l2c_sample *sample);
u64 l2c_sampler_plan_timer(struct l2c_sampler *s, u64 now);

/* rate.c */
u64 l2c_rate_time_interrupt(void);
void l2c_rate_tune(struct l2c_rate *rate, u64 now, u64 events);
u64 l2c_rate_timeout(const struct l2c_rate *rate);
void l2c_rate_starved(struct l2c_rate *rate, u64 now, u64 unsampled);
u64 l2c_rate_charge(struct l2c_rate *rate, u64 now, u64 cost, unsigned int records,
		    unsigned int rivals);

#endif /* L2CACHE_SAMPLE_INTERNAL_H */
