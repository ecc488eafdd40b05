// SPDX-License-Identifier: GPL-2.0-only
/*
 * Scheduling on units that have l2core, whose counters several CPUs and two PMUs compete for.
 * The perf core rotates only within one CPU and one PMU. So here a group that does not fit
 * stays active for the perf core, and waits in the unit's own queue.
 */
#include <linux/math64.h>

#include "internal.h"

/* A balance is limited to this many rotation intervals, so that the past is soon forgotten. */
#define MEMORY_ROTATIONS	16

/*
 * A task that runs only briefly is never in the queue at a rotation, and nor is a group that
 * cannot wait. Such groups go ahead of the queue when they have waited more than their share.
 * The inherited copies of an event that have not yet run share one balance.
 */
static bool is_owed_time(struct l2c_cluster_pmu *cl, struct l2c_event *ev)
{
	struct l2c_counters *ctrs = &cl->unit.ctrs;
	s64 limit = MEMORY_ROTATIONS * l2c_rotation_interval(&cl->unit), waited, ran, balance;
	unsigned int nr_used = max(hweight32(ctrs->layout.used), 1U);
	struct l2c_credit *credit = &ev->credit;
	struct perf_event *event = ev->event;
	u64 enabled, running;

	l2c_own_times(event, &enabled, &running);
	if (event->parent && !enabled) {
		/* Other units' locks do not guard this. A lost update only delays a group. */
		credit = &to_l2c_event(event->parent)->childrens_credit;
		l2c_children_times(event->parent, &enabled, &running);
	}
	ran = clamp_t(s64, running - READ_ONCE(credit->running), 0, limit);
	waited = enabled - running - (READ_ONCE(credit->enabled) - READ_ONCE(credit->running));

	/* The longer the queue is, the more running time weighs against waiting time. */
	balance = READ_ONCE(credit->balance) + clamp(waited, 0LL, limit) -
		  (s64)div_u64(ran * max(ctrs->nr_waiting, nr_used), nr_used);
	WRITE_ONCE(credit->enabled, enabled);
	WRITE_ONCE(credit->running, running);
	WRITE_ONCE(credit->balance, clamp(balance, -limit, limit));
	return balance > 0;
}

/*
 * Only the perf core can stop a group's software events, and only a refusal puts a pinned
 * event into the error state. So neither kind of group may wait in our queue. An inherited
 * copy of a pinned group is the exception: nobody would see its error, but its wait shows in
 * the times.
 */
bool l2c_may_wait(struct perf_event *event)
{
	struct perf_event *leader = event->group_leader, *member;
	bool mixed = leader->pmu != event->pmu;

	if (leader->attr.pinned)
		return leader->parent;
	for_each_sibling_event(member, leader)
		mixed |= member->pmu != event->pmu;
	return !mixed;
}

/* Make the perf core schedule out this CPU's preempted groups. This drops the lock meanwhile. */
void l2c_reschedule_preempted(struct l2c_unit *unit)
	__must_hold(&unit->lock)
{
	struct l2c_request *r;

	while ((r = l2c_counters_take_preempted(&unit->ctrs, smp_processor_id()))) {
		if (r->leaving)
			continue;
		l2c_unlock(unit);
		l2c_reschedule(event_of_request(r)->event);
		l2c_lock(unit);
	}
}

/**
 * l2c_contend() - make room for a group, or have it wait, or refuse it
 * @cl: a cluster that has no room for the group; call l2c_reschedule_preempted() afterwards
 * @first: the group's first member
 * @now: the time
 *
 * Return: false if the group is refused.
 */
bool l2c_contend(struct l2c_cluster_pmu *cl, struct l2c_event *first, u64 now)
{
	struct l2c_request *group = &first->request;
	struct l2c_counters *ctrs = &cl->unit.ctrs;
	unsigned int whom = 0;
	bool running;

	if (group->pinned || is_owed_time(cl, first))
		whom = L2C_EVICT_FLEXIBLE;
	running = whom && l2c_counters_preempt(ctrs, group, whom, now);
	/* A group that can wait gets the deleted events' counters in pmu_enable() anyway. */
	if (!running && group->cannot_wait)
		running = l2c_counters_preempt(ctrs, group, whom | L2C_EVICT_DELETED, now);
	if (!running)
		l2c_counters_defer(ctrs, group, now);
	else
		l2c_counters_fill(ctrs, now);
	return running || !group->cannot_wait;
}
