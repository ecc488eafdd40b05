// SPDX-License-Identifier: GPL-2.0-only
/*
 * Taking a sample from the counter to the ring buffer. The CPU that sees the overflow works
 * out the sample's weight. The core that caused it captures its task and registers. The
 * event's own CPU writes it, since no other may write to the ring buffer. This runs under the
 * unit's lock.
 */
#include <linux/math64.h>

#include "internal.h"

/* Without PERF_SAMPLE_PERIOD, a late sample is written once for each period, up to this limit. */
#define MAX_COPIES	32
/* With a fixed period and no overflow, this is how often to look at the counter. */
#define POLL_INTERVAL	NSEC_PER_MSEC

static void take(struct l2c_sample *sample, bool late)
{
	struct l2c_sampler *s = sample->sampler;
	u64 start = l2c_now(), unsampled, rest = 0;

	l2c_counters_read(&s->queue->unit->ctrs,
			  s->request->counters & BIT(sample->claim->counter));
	unsampled = sample_count(sample) - sample->accounted;
	if (s->rate.interval)
		sample->periods = unsampled > 0;
	else
		sample->periods = div64_u64_rem(unsampled, s->rate.period, &rest);
	sample->record.weight = unsampled - rest;
	sample->accounted += sample->record.weight;
	arm_after(sample, sample->accounted);
	if (!sample->periods)
		return;

	sample->captured = false;
	l2c_choose_cause(sample, late);
	list_add_tail(&sample->node, &s->queue->pending);
	sample->cost = l2c_now() - start;
}

/* The counter has overflowed, or the timer has expired. Call l2c_deliver_samples() next. */
void l2c_sample_take(struct l2c_sample *sample)
{
	if (sample->sampler->throttled || sample->sampler->cpu == L2C_NO_CPU)
		return;
	if (list_empty(&sample->node))
		take(sample, false);
	else
		sample->again = true;
}

/* Returns when to start the timer, or 0. A fixed period needs no timer, nor does a period of 1. */
u64 l2c_sampler_plan_timer(struct l2c_sampler *s, u64 now)
{
	if (s->expires)
		return 0;
	if (!s->request->alone)
		s->expires = now + (s->rate.interval ?: POLL_INTERVAL);
	else if (s->rate.interval && s->rate.period > 1)
		s->expires = now + l2c_rate_timeout(&s->rate);
	return s->expires;
}

/* This runs without the lock, and returns how many records it has tried to write. */
static unsigned int write_sample(struct l2c_sample *sample)
{
	struct perf_event *event = sample->sampler->event;
	u64 each = sample->periods, left = sample->periods;
	unsigned int records = 0;

	/* The perf core takes the count and the times of the overflowing event as they are. */
	if (event->attr.sample_type & PERF_SAMPLE_READ)
		event->pmu->read(event);
	if (!(event->attr.sample_type & PERF_SAMPLE_PERIOD) && each > 1) {
		sample->record.weight = div64_u64(sample->record.weight, each);
		each = 1;
	}
	/* Only the events of a whole cluster migrate, and they have no task or parent. */
	if (!READ_ONCE(sample->sampler->queue->has_migrated) || l2c_follows_tasks(event->pmu) ||
	    !l2c_emit_shares_foreign_buffer(event, sample->sampler->first_cpu))
		while (left && records++ < MAX_COPIES && l2c_emit(event, &sample->record))
			left -= each;
	if (left)
		l2c_emit_lost(event, left);
	return records;
}

/* Tune and throttle after each sample, written or not. Returns when to start the timer, or 0. */
static u64 adjust_rate(struct l2c_sample *sample, u64 start, unsigned int records)
{
	struct l2c_sampler *s = sample->sampler;
	unsigned int rivals = hweight32(l2c_counters_preloaded(&s->queue->unit->ctrs));
	u64 now = l2c_now(), pause;

	if (s->rate.interval && s->request->alone)
		l2c_rate_tune(&s->rate, now, sample->record.weight);
	pause = l2c_rate_charge(&s->rate, now, sample->cost + now - start, max(records, 1U),
				max(DIV_ROUND_UP(rivals, s->nr_samples), 1U));
	if (!pause)
		return l2c_sampler_plan_timer(s, now);
	s->throttled = true;
	s->expires = now + pause;
	return s->expires;
}

/* Only this CPU can stop the sampler, and interrupts are off, so dropping the lock is safe. */
static void finish(struct l2c_sample *sample, u64 start)
	__must_hold(&sample->sampler->queue->unit->lock)
{
	struct l2c_sampler *s = sample->sampler;
	struct l2c_unit *unit = s->queue->unit;
	unsigned int records = 0;
	u64 expires;

	if (sample->periods) {
		l2c_unlock(unit);
		records = write_sample(sample);
		l2c_lock(unit);
	}
	list_del_init(&sample->node);
	expires = adjust_rate(sample, start, records);
	if (sample->again && !s->throttled)
		take(sample, true);
	sample->again = false;

	if (expires) {
		l2c_unlock(unit);
		hrtimer_start(&s->timer, ns_to_ktime(expires), L2C_SAMPLER_TIMER);
		l2c_lock(unit);
	}
}

/* Write one of this CPU's samples, and send IPIs for those that are ahead of it in the queue. */
static bool finish_one(struct l2c_sample_queue *queue)
	__must_hold(&queue->unit->lock)
{
	struct l2c_sample *sample;

	list_for_each_entry(sample, &queue->pending, node) {
		u64 start = l2c_now();

		if (!sample->captured && !l2c_try_capture(sample))
			continue;
		if (sample->sampler->cpu == smp_processor_id()) {
			finish(sample, start);
			return true;
		}
		sample->cost += l2c_now() - start;
		l2c_unit_call(queue->unit, sample->sampler->cpu);
	}
	return false;
}

/**
 * l2c_deliver_samples() - do this CPU's part for every pending sample
 * @queue: its unit's lock is dropped and taken again
 * @overflowed: the preloaded counters that have just overflowed
 *
 * No event of this CPU may be half deleted, so do not call this from a perf callback.
 * Throttling keeps another CPU from feeding the loop for ever.
 */
void l2c_deliver_samples(struct l2c_sample_queue *queue, u32 overflowed)
	__must_hold(&queue->unit->lock)
{
	l2c_for_each_counter(i, overflowed)
		l2c_sample_take(queue->unit->ctrs.preloaded[i]->listener);
	while (finish_one(queue))
		;
}
