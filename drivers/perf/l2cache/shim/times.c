// SPDX-License-Identifier: GPL-2.0-only
/*
 * Telling the perf core that an event was without its counter.
 *
 * The perf core shares counters out only within one CPU and one PMU, and believes
 * that an event runs from add() to del(). Ours also lose counters to other CPUs.
 * This file could go if a PMU could report that an added event is not running.
 */
#include <linux/sched/clock.h>

#include "../perfcore/perfcore.h"

/* Only this CPU can delete the event, so the clock of its context is running. */
static u64 context_time(struct perf_event *event, bool as_last_updated)
{
#ifdef CONFIG_CGROUP_PERF
	if (event->cgrp) {
		struct perf_cgroup_info *info = per_cpu_ptr(event->cgrp->info, event->cpu);

		return as_last_updated ? l2c_time_of(info) : local_clock() + l2c_time_offset(info);
	}
#endif
	return as_last_updated ? l2c_time_of(event->ctx) :
				 local_clock() + l2c_time_offset(event->ctx);
}

static void advance_times(struct perf_event *event, u64 now, s64 missed)
{
	u64 unseen = now - event->tstamp;

	WRITE_ONCE(event->total_time_enabled, event->total_time_enabled + unseen);
	WRITE_ONCE(event->total_time_running, event->total_time_running + unseen - missed);
	event->tstamp = now;
}

/* In read(), the times are safe to change on the event's CPU or in a read system call. */
bool l2c_may_update_times(struct perf_event *event)
{
	return !in_nmi() && (event->oncpu == smp_processor_id() ||
			     (l2c_readers_are_locked_out(event) &&
			      raw_spin_is_locked(&event->ctx->lock)));
}

/**
 * l2c_discount() - bring an active event's times up to date, less what it missed
 * @event: in read() or del()
 * @mark: l2c_time_mark() of the last add(), read() or call; it is updated
 * @missed: the time without a counter since then; no more than that is taken off
 * @deleting: the perf core will end the event's time where it last looked at the clock
 *
 * Return: what was taken off.
 */
s64 l2c_discount(struct perf_event *event, u64 *mark, s64 missed, bool deleting)
{
	/* With inherit_stat it does the same when two tasks swap their events. */
	bool ending = deleting ||
		      (event->attr.inherit_stat && raw_spin_is_locked(&event->ctx->lock));
	u64 now = context_time(event, ending);

	missed = min_t(s64, missed, now - *mark);
	advance_times(event, now, missed);
	*mark = now;
	return missed;
}

/**
 * l2c_deactivate() - in del(), end the event's run as the perf core is about to
 * @event: its count is to be brought up to date next
 *
 * The perf core forgets the event's CPU first, and a reader in between takes the count
 * as del() left it, though our counter runs on. A reader of an inactive event waits for
 * the context's lock. This could go if event_sched_out() changed the state first.
 */
void l2c_deactivate(struct perf_event *event)
{
	advance_times(event, context_time(event, true), 0);
	WRITE_ONCE(event->state, PERF_EVENT_STATE_INACTIVE);
}

/*
 * A read of a whole group has only the leader's times, so those must show the wait of our
 * members. Otherwise a software leader keeps its times, since it has counted throughout.
 * Call this for one of our members.
 */
void l2c_discount_leader(struct perf_event *event, s64 missed)
{
	struct perf_event *leader = event->group_leader;
	u64 formats = leader->attr.read_format | event->attr.read_format;

	if (leader->pmu != event->pmu && formats & PERF_FORMAT_GROUP)
		WRITE_ONCE(leader->total_time_running, leader->total_time_running - missed);
}

/* The times of the inherited copies that have ended. */
void l2c_children_times(struct perf_event *parent, u64 *enabled, u64 *running)
{
	*enabled = atomic64_read(&parent->child_total_time_enabled);
	*running = atomic64_read(&parent->child_total_time_running);
}

/* Make the perf core rotate an active event of this CPU soon, and so ask add() again. */
void l2c_reschedule(struct perf_event *event)
{
	typeof(l2c_cpu_context(event->pmu, 0)) context;

	context = l2c_cpu_context(l2c_context_pmu(event), smp_processor_id());
	l2c_rotate_necessary(event) = 1;
	raw_spin_lock(&context->hrtimer_lock);
	if (!context->hrtimer_active || hrtimer_is_queued(&context->hrtimer)) {
		context->hrtimer_active = 1;
		hrtimer_start(&context->hrtimer, 0, HRTIMER_MODE_REL_PINNED_HARD);
	}
	raw_spin_unlock(&context->hrtimer_lock);
}
