// SPDX-License-Identifier: GPL-2.0-only
/*
 * The rotation of units that have l2core. Groups that do not fit wait in a queue. At each
 * rotation, the group that has waited longest preempts the groups that have run longest,
 * and those join the queue. Whenever counters come free, the queue is served in order.
 */
#include <linux/limits.h>
#include <linux/minmax.h>

#include "internal.h"

/* One call passes over no more waiting groups than this, however long the queue is. */
#define MAX_PASSED_OVER	16U

/* Scheduling needs access to the registers, unless they will be reset before their next use. */
static bool can_schedule(struct l2c_counters *ctrs)
{
	if (ctrs->running != ctrs->layout.used)
		l2c_counters_sync(ctrs);
	return ctrs->accessible || ctrs->state != L2C_LIVE;
}

/* Take a waiting group off the queue, as a chain. */
static void dequeue(struct l2c_request *group)
{
	chain_members(group);
	for (struct l2c_request *r = group; r; r = r->next)
		list_del(&r->node);
}

/* Schedule in the waiting groups that fit, and keep the others in their order. */
void l2c_counters_fill(struct l2c_counters *ctrs, u64 now)
{
	struct list_head *queue = &ctrs->list[L2C_WAITING], *at = queue->next;
	unsigned int passed_over = 0;

	if (!can_schedule(ctrs))
		return;
	while (at != queue && passed_over < MAX_PASSED_OVER) {
		struct l2c_request *group = container_of(at, struct l2c_request, node);

		at = chain_members(group)->node.next;
		dequeue(group);
		if (l2c_sched_in(ctrs, group, now, NULL)) {
			ctrs->nr_waiting--;
			continue;
		}
		for (; group; group = group->next)
			list_add_tail(&group->node, at);
		passed_over++;
	}
}

/* Schedule in the first waiting group. One that pinned groups keep out goes to the back. */
void l2c_counters_rotate(struct l2c_counters *ctrs, u64 now)
{
	unsigned int tries = min(ctrs->nr_waiting, MAX_PASSED_OVER);
	struct l2c_request *group;

	if (!can_schedule(ctrs))
		return;
	while (tries--) {
		group = list_first_entry(&ctrs->list[L2C_WAITING], struct l2c_request, node);
		dequeue(group);
		ctrs->nr_waiting--;
		if (l2c_counters_preempt(ctrs, group, L2C_EVICT_FLEXIBLE, now)) {
			l2c_counters_fill(ctrs, now);
			return;
		}
		for (struct l2c_request *r = group; r; r = r->next)
			enqueue(ctrs, r, r == group, now);
	}
}

/* Take one preempted request of @cpu off its list, or return NULL. Its missed time runs on. */
struct l2c_request *l2c_counters_take_preempted(struct l2c_counters *ctrs, int cpu)
{
	struct l2c_request *r;

	list_for_each_entry(r, &ctrs->list[L2C_PREEMPTED], node) {
		if (r->cpu == cpu) {
			take_off_list(ctrs, r);
			r->state = L2C_OUT;
			r->member = NULL;
			return r;
		}
	}
	return NULL;
}

/**
 * l2c_request_missed() - tell for how long a request has gone without counters
 * @request: it may be in any state
 * @now: the time
 *
 * Return: the time without counters since the last call, or S64_MAX if it has not run at all.
 */
s64 l2c_request_missed(struct l2c_request *request, u64 now)
{
	s64 missed;

	if (request->since) {
		end_wait(request, now);
		request->since = now;
	}
	missed = request->ran ? request->waited : S64_MAX;
	request->waited = 0;
	request->ran = request->state == L2C_RUNNING;
	return missed;
}
