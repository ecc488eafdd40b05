/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef L2CACHE_SAMPLE_H
#define L2CACHE_SAMPLE_H

#include <linux/ptrace.h>
#include <linux/timekeeping.h>

#include "core.h"
#include "pace.h"

/**
 * struct l2c_sample - a sample on its way from one CPU to another
 * @cause: the CPU to capture it on, or L2C_NO_CPU for a sample with no task
 * @visits: for spread=1, how many more CPUs to try
 * @weight: the events that it stands for
 * @periods: how many sampling periods those are; 0 if it is not to be written
 * @cost: nanoseconds spent on the capture
 * @time: by the event's clock
 * @cpu: for the record
 * @pid: of the task that was running
 * @tid: of the task that was running
 * @regs: where it was
 */
struct l2c_sample {
	int cause;
	unsigned int visits;
	u64 weight;
	u64 periods;
	u64 cost;
	u64 time;
	u32 cpu;
	u32 pid;
	u32 tid;
	struct pt_regs regs;
};

/**
 * struct l2c_sampler - the state of a sampling event, under its cluster's lock
 * @owner: the event
 * @timer: runs on the event's CPU while the event is on
 * @timer_node: on its CPU's list of timers to be started or cancelled
 * @timer_on: which of the two
 * @expires: when @timer is due, or 0
 * @pace: its period and throttling
 * @data_src: for every sample
 * @home: the CPU whose ring buffer it has, or L2C_NO_CPU for l2core
 * @last_cause: for spread=1, the CPU that was asked last
 * @spread: the user asked for the guess
 * @polled: the hardware has no preload, so @timer takes the samples
 * @throttled: until @expires
 * @away: it is on a CPU other than @home, or between two
 * @samples: one for each claim
 */
struct l2c_sampler {
	struct l2c_event *owner;
	struct hrtimer timer;
	struct list_head timer_node;
	bool timer_on;
	u64 expires;
	struct l2c_pace pace;
	u64 data_src;
	int home;
	int last_cause;
	bool spread;
	bool polled;
	bool throttled;
	bool away;
	struct l2c_sample samples[];
};

/* Never waits for the timekeeper, whose CPU may be waiting for our lock in an NMI. */
static inline u64 l2c_now(void)
{
	return ktime_get_mono_fast_ns();
}

static inline struct l2c_sample *l2c_claim_sample(struct l2c_claim *claim)
{
	return &claim->owner->sampler->samples[claim - claim->owner->claims];
}

static inline void l2c_sample_lost(struct l2c_event *ev, u64 samples)
{
	atomic64_add(samples, &ev->event->lost_samples);
}

/* sampler.c: the life of a sampling event */
int l2c_sampler_create(struct l2c_event *ev, const struct l2c_unit *unit, u64 data_src);
void l2c_sampler_sched_in(struct l2c_event *ev);
void l2c_sampler_sched_out(struct l2c_event *ev);
void l2c_sampler_new_period(struct l2c_event *ev);
void l2c_sampler_arm(struct l2c_cluster *cl, struct l2c_claim *claim);
void l2c_sampler_taken(struct l2c_cluster *cl, struct l2c_claim *claim, u64 start);
void l2c_sampler_set_timers(void);

static __always_inline bool l2c_sampler_timers_wait(void)
{
	return !list_empty(this_cpu_ptr(&l2c_cpus.timers));
}

/* sample.c: the way of one sample */
void l2c_sample_due(struct l2c_cluster *cl, u32 counters);
void l2c_sample_service(struct l2c_cluster *cl);
void l2c_sample_call(void *cluster);

#endif /* L2CACHE_SAMPLE_H */
