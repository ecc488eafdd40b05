// SPDX-License-Identifier: GPL-2.0-only
/*
 * The way of one sample. The CPU that sees it fall due gives it its weight. The
 * core that caused it captures its task and registers. The event's own CPU writes
 * it, since no other may write to its ring buffer. Under the host's lock.
 */
#include <linux/math64.h>

#include "internal.h"

/* Without PERF_SAMPLE_PERIOD, a late sample can carry its weight only in copies. */
#define MAX_COPIES	32
/* With a fixed period and no overflow, this is how often to look at the counter. */
#define POLL_INTERVAL	NSEC_PER_MSEC

static void take(struct l2c_sample *sample, bool late)
{
	struct l2c_sampler *s = sample->sampler;
	u64 start = l2c_now(), unsampled, rest = 0;

	l2c_bank_read(&s->box->host->bank, s->request->counters & BIT(sample->claim->counter));
	unsampled = sample_count(sample) - sample->accounted;
	if (s->pace.interval)
		sample->periods = unsampled > 0;
	else
		sample->periods = div64_u64_rem(unsampled, s->pace.period, &rest);
	sample->record.weight = unsampled - rest;
	sample->accounted += sample->record.weight;
	arm_after(sample, sample->accounted);
	if (!sample->periods)
		return;

	sample->captured = false;
	l2c_choose_cause(sample, late);
	list_add_tail(&sample->node, &s->box->pending);
	sample->cost = l2c_now() - start;
}

/* The counter has overflowed, or the timer has expired. Call l2c_mailbox_service() next. */
void l2c_sample_take(struct l2c_sample *sample)
{
	if (sample->sampler->throttled || sample->sampler->cpu == L2C_NO_CPU)
		return;
	if (list_empty(&sample->node))
		take(sample, false);
	else
		sample->again = true;
}

/* Returns when to start the timer, or 0. A fixed period, or the least one, needs none. */
u64 l2c_sampler_plan_timer(struct l2c_sampler *s, u64 now)
{
	if (s->expires)
		return 0;
	if (!s->request->alone)
		s->expires = now + (s->pace.interval ?: POLL_INTERVAL);
	else if (s->pace.interval && s->pace.period > 1)
		s->expires = now + l2c_pace_patience(&s->pace);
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
	/* Only the events of a whole cluster move, and they have a CPU but no task or parent. */
	if (!READ_ONCE(sample->sampler->box->has_moved) || l2c_follows_tasks(event->pmu) ||
	    !l2c_emit_shares_foreign_buffer(event, sample->sampler->first_cpu))
		while (left && records++ < MAX_COPIES && l2c_emit(event, &sample->record))
			left -= each;
	if (left)
		l2c_emit_lost(event, left);
	return records;
}

/* Tune and throttle after each sample, written or not. Returns when to start the timer, or 0. */
static u64 pace_after(struct l2c_sample *sample, u64 start, unsigned int records)
{
	struct l2c_sampler *s = sample->sampler;
	unsigned int rivals = hweight32(l2c_bank_alarmed(&s->box->host->bank));
	u64 now = l2c_now(), pause;

	if (s->pace.interval && s->request->alone)
		l2c_pace_tune(&s->pace, now, sample->record.weight);
	pause = l2c_pace_charge(&s->pace, now, sample->cost + now - start, max(records, 1U),
				max(DIV_ROUND_UP(rivals, s->nr_samples), 1U));
	if (!pause)
		return l2c_sampler_plan_timer(s, now);
	s->throttled = true;
	s->expires = now + pause;
	return s->expires;
}

/* Only this CPU can stop the sampler, and interrupts are off, so it outlasts the lock. */
static void finish(struct l2c_sample *sample, u64 start)
	__must_hold(&sample->sampler->box->host->lock)
{
	struct l2c_sampler *s = sample->sampler;
	struct l2c_host *host = s->box->host;
	unsigned int records = 0;
	u64 expires;

	if (sample->periods) {
		l2c_unlock(host);
		records = write_sample(sample);
		l2c_lock(host);
	}
	list_del_init(&sample->node);
	expires = pace_after(sample, start, records);
	if (sample->again && !s->throttled)
		take(sample, true);
	sample->again = false;

	if (expires) {
		l2c_unlock(host);
		hrtimer_start(&s->timer, ns_to_ktime(expires), L2C_SAMPLER_TIMER);
		l2c_lock(host);
	}
}

/* Finish one sample that is this CPU's, and call the CPUs that those before it wait for. */
static bool finish_one(struct l2c_mailbox *box)
	__must_hold(&box->host->lock)
{
	struct l2c_sample *sample;

	list_for_each_entry(sample, &box->pending, node) {
		u64 start = l2c_now();

		if (!sample->captured && !l2c_try_capture(sample))
			continue;
		if (sample->sampler->cpu == smp_processor_id()) {
			finish(sample, start);
			return true;
		}
		sample->cost += l2c_now() - start;
		l2c_host_call(box->host, sample->sampler->cpu);
	}
	return false;
}

/**
 * l2c_mailbox_service() - do this CPU's part for every sample on its way
 * @box: its host's lock is dropped and taken again
 * @alarms: the counters whose alarm has just gone off
 *
 * No event of this CPU may be half deleted, so do not call it from a perf callback.
 * Throttling keeps another CPU from feeding the loop for ever.
 */
void l2c_mailbox_service(struct l2c_mailbox *box, u32 alarms)
	__must_hold(&box->host->lock)
{
	l2c_for_each_counter(i, alarms)
		l2c_sample_take(box->host->bank.alarmed[i]->listener);
	while (finish_one(box))
		;
}
