// SPDX-License-Identifier: GPL-2.0-only
/*
 * Frequency mode and throttling. The perf core does both in
 * perf_event_overflow(), which a module cannot call, and on the tick, which an
 * idle active CPU does not have.
 */
#include <linux/irq_work.h>
#include <linux/ktime.h>
#include <linux/limits.h>
#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/moduleparam.h>
#include <linux/timekeeping.h>

#include "internal.h"

/* Samples that go into one estimate of the event rate. */
#define TUNE_SAMPLES	4
/* A period that gives no sample for this long is too large. */
#define MIN_TIMEOUT	(20 * NSEC_PER_MSEC)

/* Samples between two decisions to throttle. */
#define BATCH		16
/* Holds a cluster's sampling to about a quarter of one CPU. */
#define COST_FACTOR	4
#define TIMING_ROUNDS	8
#define MAX_PAUSE	(100 * NSEC_PER_MSEC)

/* Modules cannot read kernel.perf_event_max_sample_rate. This is its default. */
static unsigned int max_sample_rate = 100000;

static int set_max_sample_rate(const char *text, const struct kernel_param *param)
{
	unsigned int rate;

	if (kstrtouint(text, 0, &rate) || !rate || rate > NSEC_PER_SEC)
		return -EINVAL;
	return param_set_uint(text, param);
}

static const struct kernel_param_ops max_sample_rate_ops = {
	.set = set_max_sample_rate,
	.get = param_get_uint,
};
module_param_cb(max_sample_rate, &max_sample_rate_ops, &max_sample_rate, 0644);
MODULE_PARM_DESC(max_sample_rate, "the most samples that one event takes in a second (100000)");

static u64 least_spacing(void)
{
	return DIV_ROUND_UP(NSEC_PER_SEC, READ_ONCE(max_sample_rate));
}

static void do_nothing(struct irq_work *work)
{
}

/*
 * Measure what an empty interrupt costs. Under a hypervisor or a sanitizer, that can be far
 * more than our own code costs. Each interrupt could then cause a whole period of events by
 * itself, and sampling that looks cheap would leave the CPU no time for anything else.
 */
u64 l2c_rate_time_interrupt(void)
{
	struct irq_work work = IRQ_WORK_INIT_HARD(do_nothing);
	u64 least = U64_MAX, start;

	for (int i = 0; i < TIMING_ROUNDS; i++) {
		start = ktime_get_ns();
		irq_work_queue(&work);
		irq_work_sync(&work);
		least = min(least, ktime_get_ns() - start);
	}
	return least;
}

/* A frequency that would be throttled is lowered instead, which loses nothing. */
static u64 target_interval(const struct l2c_rate *rate)
{
	u64 spacing = max(rate->spacing, least_spacing());

	return max(rate->interval, spacing + spacing / 4);
}

/* The period that would have been right since the last tuning. */
static u64 ideal_period(struct l2c_rate *rate, u64 now)
{
	u64 elapsed = max_t(s64, now - rate->since, 1);
	u64 period = mul_u64_u64_div_u64(rate->events, target_interval(rate), elapsed);

	rate->since = now;
	rate->events = 0;
	rate->samples = 0;
	return clamp_t(u64, period, 1, S64_MAX);
}

/* In frequency mode, after each sample. */
void l2c_rate_tune(struct l2c_rate *rate, u64 now, u64 events)
{
	rate->events += events;
	if (++rate->samples >= TUNE_SAMPLES ||
	    now - rate->since >= TUNE_SAMPLES * target_interval(rate))
		rate->period = (rate->period + ideal_period(rate, now)) / 2;
}

u64 l2c_rate_timeout(const struct l2c_rate *rate)
{
	return max_t(u64, 2 * TUNE_SAMPLES * target_interval(rate), MIN_TIMEOUT);
}

/* No sample has come for too long, so shorten the period to suit the events that did come. */
void l2c_rate_starved(struct l2c_rate *rate, u64 now, u64 unsampled)
{
	rate->events += unsampled;
	rate->period = min(ideal_period(rate, now), rate->period);
}

/**
 * l2c_rate_charge() - account for the time that one sample took
 * @rate: the event's
 * @now: the time
 * @cost: what the sample took
 * @records: how many copies of it were written
 * @rivals: sampling events in the cluster, with this one
 *
 * Going by the cheapest sample of a batch keeps one that firmware or a
 * hypervisor happened to interrupt from throttling a modest event.
 *
 * Return: for how long the event must now pause.
 */
u64 l2c_rate_charge(struct l2c_rate *rate, u64 now, u64 cost, unsigned int records,
		    unsigned int rivals)
{
	u64 elapsed = max_t(s64, now - rate->batch_start, 0), due;

	cost = div_u64(cost, records);
	rate->batch_cost = rate->batch_size ? min(rate->batch_cost, cost) : cost;
	rate->batch_size += records;
	/* At a low rate, a whole batch would be a burst far above the limit. */
	if (rate->batch_size < BATCH && rate->batch_size * least_spacing() < MAX_PAUSE)
		return 0;

	/*
	 * The part that we cannot time is assumed to cost as much again, or two empty
	 * interrupts.
	 */
	cost = rate->batch_cost + max(rate->batch_cost, 2 * rate->interrupt_cost);
	rate->spacing = cost * COST_FACTOR * rivals;
	due = min(rate->batch_size * rate->spacing, elapsed + MAX_PAUSE);
	due = max3(due, rate->batch_size * least_spacing(), elapsed);
	rate->batch_size = 0;
	rate->batch_start = now + due - elapsed;
	return due - elapsed;
}
