// SPDX-License-Identifier: GPL-2.0-only
/*
 * The life of a sampling event: arming its counters, pausing and resuming it.
 * Apart from its creation and l2c_sampler_set_timers(), all of this runs under
 * the cluster's lock.
 */
#include <linux/math64.h>
#include <linux/slab.h>

#include "sample.h"

/* With no preload and a fixed period, how often to look at the counter. */
#define POLL_INTERVAL	NSEC_PER_MSEC
#define TIMER_MODE	HRTIMER_MODE_ABS_PINNED_HARD

/* Give up the samples that a paused counter has run past. */
static void skip_periods(struct l2c_claim *claim)
{
	struct l2c_event *ev = claim->owner;

	l2c_sample_lost(ev, div64_u64_rem(claim->unsampled, ev->sampler->pace.period,
					  &claim->unsampled));
}

/* Preload a counter whose total is up to date, unless its event is paused. */
void l2c_sampler_arm(struct l2c_cluster *cl, struct l2c_claim *claim)
{
	struct l2c_sampler *s = claim->owner->sampler;
	u64 period = s->pace.period;

	l2c_event_update(cl, claim->owner);
	if (s->polled || s->throttled || s->away)
		return;
	l2c_count_preload(cl, claim->counter, period - min(claim->unsampled, period - 1));
}

static void refresh(struct l2c_cluster *cl, struct l2c_event *ev)
{
	l2c_count_update(cl, ev->counters);
	l2c_event_update(cl, ev);
}

/*
 * Begin a period afresh: the next event is not to blame for all those before
 * it. After a pause, the periods that they make up count as lost samples.
 */
static void restart(struct l2c_cluster *cl, struct l2c_event *ev, bool paused)
{
	u32 armable = l2c_reachable(cl) ? cl->running : 0;

	l2c_for_each_claim(claim, ev) {
		/* A sample is on its way, and its capture will arm the counter. */
		if (cl->due & BIT(claim->counter))
			continue;
		if (paused)
			skip_periods(claim);
		else
			claim->unsampled = 0;
		if (armable & BIT(claim->counter))
			l2c_sampler_arm(cl, claim);
	}
}

static void want_timer(struct l2c_sampler *s, bool on)
{
	s->timer_on = on;
	list_move(&s->timer_node, this_cpu_ptr(&l2c_cpus.timers));
}

static void set_timer(struct l2c_sampler *s, u64 expires)
{
	s->expires = expires;
	want_timer(s, true);
}

/*
 * After the cluster's lock is dropped, and before interrupts are on again. A
 * tracepoint under the timers' lock can read an event, so that lock comes first.
 */
void l2c_sampler_set_timers(void)
{
	struct l2c_sampler *s, *next;

	list_for_each_entry_safe(s, next, this_cpu_ptr(&l2c_cpus.timers), timer_node) {
		list_del_init(&s->timer_node);
		/* It is pinned here, so no other CPU can be running it. */
		if (s->timer_on)
			hrtimer_start(&s->timer, ns_to_ktime(s->expires), TIMER_MODE);
		else
			hrtimer_try_to_cancel(&s->timer);
	}
}

/* An event that has a fixed period, or the least one, needs no timer. */
static void keep_timer(struct l2c_sampler *s, u64 now)
{
	if (s->expires)
		return;
	if (s->polled)
		set_timer(s, now + (s->pace.interval ?: POLL_INTERVAL));
	else if (s->pace.interval && s->pace.period > 1)
		set_timer(s, now + l2c_pace_patience(&s->pace));
}

static void timer_work(struct l2c_cluster *cl, struct l2c_event *ev, u64 now)
{
	struct l2c_sampler *s = ev->sampler;
	bool resume = s->throttled;
	u64 unsampled = 0;

	s->throttled = false;
	if (s->polled) {
		l2c_sample_due(cl, ev->counters);
		return;
	}
	if (!resume && now - s->pace.since < l2c_pace_patience(&s->pace))
		return;

	refresh(cl, ev);
	l2c_for_each_claim(claim, ev)
		unsampled += claim->unsampled;
	if (resume)
		s->pace.events += unsampled;
	else
		l2c_pace_starved(&s->pace, now, unsampled);
	restart(cl, ev, resume);
}

static enum hrtimer_restart l2c_sampler_timer(struct hrtimer *timer)
{
	struct l2c_sampler *s = container_of(timer, struct l2c_sampler, timer);
	struct l2c_cluster *cl = s->owner->cluster;
	u64 now = l2c_now();

	l2c_lock(cl);
	s->expires = 0;
	timer_work(cl, s->owner, now);
	keep_timer(s, now);
	l2c_sample_service(cl);
	l2c_unlock(cl);
	return HRTIMER_NORESTART;
}

/* On the event's CPU, after each sample, written or not, that began at @start. */
void l2c_sampler_taken(struct l2c_cluster *cl, struct l2c_claim *claim, u64 start)
{
	const struct l2c_sample *sample = l2c_claim_sample(claim);
	struct l2c_event *ev = claim->owner;
	struct l2c_sampler *s = ev->sampler;
	u64 now = l2c_now(), pause;

	if (s->pace.interval && !s->polled)
		l2c_pace_tune(&s->pace, now, sample->weight);
	pause = l2c_pace_charge(&s->pace, now, sample->cost + now - start,
				DIV_ROUND_UP(hweight32(cl->alloc.unshared), ev->nr_claims));
	if (pause) {
		s->throttled = true;
		set_timer(s, now + pause);
	}
	keep_timer(s, now);
}

/* In frequency mode hw.sample_period is the perf core's guess, which we ignore. */
static bool read_period(struct l2c_event *ev)
{
	const struct perf_event_attr *attr = &ev->event->attr;
	struct l2c_pace *pace = &ev->sampler->pace;
	u64 old = pace->period;

	if (attr->freq)
		pace->interval = max_t(u64, div64_u64(NSEC_PER_SEC, attr->sample_freq), 1);
	else
		pace->period = attr->sample_period;
	return pace->period != old;
}

/* PERF_EVENT_IOC_PERIOD may have changed the attributes. */
void l2c_sampler_new_period(struct l2c_event *ev)
{
	if (!read_period(ev))
		return;
	refresh(ev->cluster, ev);
	restart(ev->cluster, ev, false);
}

/* The event has its counters and baselines; those that are new will be armed. */
void l2c_sampler_sched_in(struct l2c_event *ev)
{
	struct l2c_sampler *s = ev->sampler;
	struct l2c_cluster *cl = ev->cluster;
	u64 now = l2c_now();
	bool was_away = s->away;

	l2c_for_each_claim(claim, ev)
		cl->counter[claim->counter].sampling = claim;
	s->pace.since += now - s->pace.off_since;
	l2c_sampler_new_period(ev);

	s->away = s->home != L2C_NO_CPU && s->home != ev->cpu;
	if (s->away)
		return;
	if (was_away) {
		l2c_event_update(cl, ev);
		restart(cl, ev, true);
	}
	if (s->expires)
		set_timer(s, s->expires);
	keep_timer(s, now);
}

/* The event is off or moving, with its count up to date. On its own CPU. */
void l2c_sampler_sched_out(struct l2c_event *ev)
{
	struct l2c_sampler *s = ev->sampler;
	struct l2c_cluster *cl = ev->cluster;

	want_timer(s, false);
	s->pace.off_since = l2c_now();
	s->away |= ev->state == L2C_MOVING;

	l2c_for_each_claim(claim, ev) {
		if (cl->captured & BIT(claim->counter))
			l2c_sample_lost(ev, l2c_claim_sample(claim)->periods);
		cl->captured &= ~BIT(claim->counter);
		cl->due &= ~BIT(claim->counter);
		if (s->away || (s->throttled && !s->polled))
			skip_periods(claim);
	}
}

int l2c_sampler_create(struct l2c_event *ev, const struct l2c_unit *unit, u64 data_src)
{
	struct perf_event *event = ev->event;
	struct l2c_event *parent = event->parent ? event->parent->pmu_private : NULL;
	struct l2c_sampler *s;

	s = kzalloc(struct_size(s, samples, ev->nr_claims), GFP_KERNEL);
	if (!s)
		return -ENOMEM;

	ev->sampler = s;
	s->owner = ev;
	s->data_src = data_src;
	s->home = l2c_is_core_pmu(event->pmu) ? L2C_NO_CPU : event->cpu;
	s->last_cause = L2C_NO_CPU;
	s->spread = event->attr.config1 & L2C_CONFIG1_SPREAD;
	s->polled = !unit->family->write;
	s->pace.period = parent ? READ_ONCE(parent->sampler->pace.period) : 1;
	s->pace.interrupt_cost = parent ? parent->sampler->pace.interrupt_cost :
					  l2c_pace_time_interrupt();
	read_period(ev);
	INIT_LIST_HEAD(&s->timer_node);
	hrtimer_setup(&s->timer, l2c_sampler_timer, CLOCK_MONOTONIC, TIMER_MODE);
	return 0;
}
