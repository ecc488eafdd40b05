// SPDX-License-Identifier: GPL-2.0-only
/* The life of a sampling event: starting and stopping it, its period, and its timer. */
#include <linux/math64.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "internal.h"

/*
 * Report as lost the whole periods that have passed with no sample. In frequency mode the
 * period varies, so those events go to the next sample instead. They also do so on kernels
 * that cannot report a loss.
 */
static void give_up_periods(struct l2c_sample *sample)
{
	struct l2c_sampler *s = sample->sampler;
	u64 periods = div64_u64(sample_count(sample) - sample->accounted, s->rate.period);

	if (s->rate.interval || !periods || !L2C_LOST_SAMPLES)
		return;
	l2c_emit_lost(s->event, periods);
	sample->accounted += periods * s->rate.period;
}

void l2c_sampler_update_lost(struct l2c_sampler *s)
{
	if (s->throttled && s->request->alone)
		for_each_sample(sample, s)
			give_up_periods(sample);
}

/* Sample again after a pause, without charging the pause's events to the next sample. */
static void resume(struct l2c_sampler *s)
{
	l2c_counters_read(&s->queue->unit->ctrs, s->request->counters);
	for_each_sample(sample, s) {
		give_up_periods(sample);
		arm_after(sample, s->rate.interval ? sample_count(sample) : sample->accounted);
	}
}

/* In frequency mode, events can become so rare that the period never ends. Shorten it then. */
static void check_timeout(struct l2c_sampler *s, u64 now)
{
	u64 period = s->rate.period, unsampled = 0;

	if (!s->request->counters)
		s->rate.since = now;
	if (now - s->rate.since < l2c_rate_timeout(&s->rate))
		return;

	l2c_counters_read(&s->queue->unit->ctrs, s->request->counters);
	for_each_sample(sample, s)
		unsampled += period - clamp_t(s64, sample->claim->target - sample_count(sample),
					      0, period);
	l2c_rate_starved(&s->rate, now, unsampled);
	resume(s);
}

static enum hrtimer_restart l2c_sampler_timer(struct hrtimer *timer)
{
	struct l2c_sampler *s = container_of(timer, struct l2c_sampler, timer);
	struct l2c_unit *unit = s->queue->unit;
	u64 now = l2c_now(), expires;
	bool was_throttled;

	l2c_lock(unit);
	was_throttled = s->throttled;
	s->throttled = false;
	s->expires = 0;
	if (!s->request->alone)
		for_each_sample(sample, s)
			l2c_sample_take(sample);
	else if (was_throttled)
		resume(s);
	else
		check_timeout(s, now);
	l2c_sampler_plan_timer(s, now);
	l2c_deliver_samples(s->queue, 0);
	expires = s->expires;
	l2c_unlock(unit);

	if (expires)
		hrtimer_start(timer, ns_to_ktime(expires), L2C_SAMPLER_TIMER);
	return HRTIMER_NORESTART;
}

/* In frequency mode hw.sample_period is the perf core's guess, which we ignore. */
static bool period_has_changed(struct l2c_sampler *s)
{
	const struct perf_event_attr *attr = &s->event->attr;

	if (!attr->freq)
		return s->rate.period != attr->sample_period;
	WRITE_ONCE(s->rate.interval, max_t(u64, div64_u64(NSEC_PER_SEC, attr->sample_freq), 1));
	return false;
}

static void begin_new_period(struct l2c_sampler *s)
{
	s->rate.period = s->event->attr.sample_period;
	l2c_counters_read(&s->queue->unit->ctrs, s->request->counters);
	for_each_sample(sample, s) {
		sample->accounted = sample_count(sample);
		arm_after(sample, sample->accounted);
	}
}

/* PERF_EVENT_IOC_PERIOD may have changed the attributes of a started sampler. */
void l2c_sampler_new_period(struct l2c_sampler *s)
{
	if (s->cpu == L2C_NO_CPU || !period_has_changed(s))
		return;
	l2c_lock(s->queue->unit);
	begin_new_period(s);
	l2c_unlock(s->queue->unit);
}

/* Call this before the request is admitted, so that no overflow comes too early. */
void l2c_sampler_start(struct l2c_sampler *s, struct l2c_sample_queue *queue)
{
	u64 now = l2c_now(), expires;

	if (s->cpu != L2C_NO_CPU)
		return;

	l2c_lock(queue->unit);
	s->queue = queue;
	s->cpu = smp_processor_id();
	s->rate.since += now - s->rate.off_since;
	if (period_has_changed(s))
		begin_new_period(s);
	else if (s->request->counters && s->request->alone)
		resume(s);	/* It has kept its counters while migrating. */
	l2c_sampler_plan_timer(s, now);
	expires = s->expires;
	l2c_unlock(queue->unit);

	/* A tracepoint under the hrtimer lock can read an event, so ours must not be held here. */
	if (expires)
		hrtimer_start(&s->timer, ns_to_ktime(expires), L2C_SAMPLER_TIMER);
}

/*
 * Is it a context switch that stops this event of a task? The perf core does not say. In the
 * other case, a disable, it holds the context's mutex or calls us from an interrupt.
 */
static bool task_will_be_back(struct perf_event *event)
{
	return l2c_follows_tasks(event->pmu) && !(current->flags & PF_EXITING) &&
	       in_task() && !l2c_readers_are_locked_out(event);
}

/* The event is off or migrating, and its count is up to date. */
void l2c_sampler_stop(struct l2c_sampler *s)
{
	/* When a task is back, its overdue periods can still be sampled. */
	bool keeps_periods = task_will_be_back(s->event) && !s->throttled;

	if (s->cpu == L2C_NO_CPU)
		return;

	l2c_lock(s->queue->unit);
	s->cpu = L2C_NO_CPU;
	s->rate.off_since = l2c_now();
	for_each_sample(sample, s) {
		if (!list_empty(&sample->node) && sample->periods) {
			sample->accounted -= sample->record.weight;
			sample->claim->target = sample->accounted + s->rate.period;
		}
		list_del_init(&sample->node);
		sample->again = false;
		if (!keeps_periods && !s->rate.interval) {
			give_up_periods(sample);
			sample->claim->target = sample->accounted + s->rate.period;
		}
	}
	l2c_unlock(s->queue->unit);
	/* The timer is pinned to this CPU, so no other CPU can be running it. */
	hrtimer_try_to_cancel(&s->timer);
}

/**
 * l2c_sampler_create() - make a sampler, which kfree() ends
 * @event: being opened
 * @request: its claims
 * @parent: the sampler of the event that it is inherited from, or NULL
 * @data_src: for every sample
 * @spread: guess a core, where the cause is not known
 *
 * Return: the sampler, or NULL if there is no memory.
 */
struct l2c_sampler *l2c_sampler_create(struct perf_event *event, struct l2c_request *request,
				       const struct l2c_sampler *parent, u64 data_src, bool spread)
{
	struct l2c_claim *next = &request->claim;
	struct l2c_sampler *s;
	unsigned int n = 0;

	l2c_for_each_claim(claim, request)
		n++;
	s = kzalloc(struct_size(s, samples, n), GFP_KERNEL);
	if (!s)
		return NULL;

	s->event = event;
	s->request = request;
	s->cpu = L2C_NO_CPU;
	s->spread = spread;
	s->last_cause = L2C_NO_CPU;
	s->rate.period = parent ? READ_ONCE(parent->rate.period) : 1;
	s->rate.interrupt_cost = parent ? parent->rate.interrupt_cost : l2c_rate_time_interrupt();
	if (period_has_changed(s))
		s->rate.period = event->attr.sample_period;
	s->nr_samples = n;
	for_each_sample(sample, s) {
		INIT_LIST_HEAD(&sample->node);
		sample->sampler = s;
		sample->claim = next;
		next = next->next;
		sample->claim->listener = sample;
		sample->claim->target = s->rate.period;
		sample->record.data_src = data_src;
	}
	hrtimer_setup(&s->timer, l2c_sampler_timer, CLOCK_MONOTONIC, L2C_SAMPLER_TIMER);
	l2c_emit_prepare(event);
	return s;
}

void l2c_sampler_set_first_cpu(struct l2c_sampler *s, int cpu)
{
	s->first_cpu = cpu;
}
