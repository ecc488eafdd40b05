// SPDX-License-Identifier: GPL-2.0-only
/* Making room for a group by taking counters from other groups. */
#include <linux/limits.h>
#include <linux/minmax.h>

#include "internal.h"

#define for_each_running(r, ctrs) list_for_each_entry(r, &(ctrs)->list[L2C_RUNNING], node)

static bool may_evict(const struct l2c_request *r, unsigned int whom, int cpu)
{
	if (whom & L2C_EVICT_DELETED && r->cpu == cpu && r->leaving)
		return true;
	return whom & L2C_EVICT_FLEXIBLE && !(r->pinned && keeps_its_leader(r));
}

/* Evict each whole group that has one of @counters. */
static void evict(struct l2c_counters *ctrs, u32 counters, u64 now)
{
	struct l2c_request *r, *next, *group = NULL, *chain = NULL, **end = &chain;
	unsigned int moved = 0;
	bool taken = false;

	for_each_running(r, ctrs) {
		if (r->leads) {
			group = r;
			taken = false;
		}
		if (taken || !(r->counters & counters))
			continue;
		*end = group;
		end = &chain_members(group)->next;
		taken = true;
	}

	for (r = chain; r; r = r->next)
		list_del(&r->node);
	l2c_sched_out(ctrs, chain);
	for (r = chain; r; r = next, moved++) {
		next = r->next;
		/*
		 * Even if the request runs again at once, its times must show that it was
		 * stopped.
		 */
		r->waited++;
		enqueue(ctrs, r, r->leads, now);
	}
	ctrs->crowd = max(ctrs->crowd, moved);
}

/*
 * Returns the counters that cannot be taken, because a group that must stay uses them. A group
 * is evicted as a whole, so it stays if any of its members must.
 */
static u32 fixed_counters(struct l2c_counters *ctrs, struct l2c_request *newcomer,
			  unsigned int whom, bool *exclusive)
{
	u32 fixed = 0, of_group = 0;
	struct l2c_request *r;
	bool stays = false;

	for_each_running(r, ctrs) {
		of_group = r->counters | (r->leads ? 0 : of_group);
		stays = !may_evict(r, whom, newcomer->cpu) || (stays && !r->leads);
		if (stays) {
			fixed |= of_group;
			*exclusive |= is_exclusive(r);
		}
	}
	return fixed;
}

/* Would @group fit if only the @fixed counters were in use? */
static noinline bool would_fit(struct l2c_counters *ctrs, struct l2c_request *group, u32 fixed)
{
	struct l2c_layout trial;

	l2c_layout_init(&trial);
	trial.shareable = ctrs->layout.shareable & fixed;
	l2c_for_each_counter(i, fixed)
		layout_select(&trial, i, &ctrs->layout.selector[i]);
	for (struct l2c_request *r = group; r; r = r->next) {
		if (r->state == L2C_RUNNING)
			continue;
		l2c_for_each_claim(claim, r)
			if (l2c_layout_get(&trial, ctrs->hw->counters, &claim->sel, r->alone) < 0)
				return false;
	}
	return true;
}

/* Returns the one of @counters whose user has been running longest. */
static u32 oldest_of(struct l2c_counters *ctrs, u32 counters)
{
	struct l2c_request *r;

	for_each_running(r, ctrs)
		if (r->counters & counters)
			return BIT(__ffs(r->counters & counters));
	return 0;
}

/* Returns the one of @counters that was taken into use last. */
static u32 newest_of(struct l2c_counters *ctrs, u32 counters)
{
	struct l2c_request *r;
	u32 newest = 0;

	for_each_running(r, ctrs) {
		if (r->counters & counters)
			newest = BIT(__ffs(r->counters & counters));
		counters &= ~r->counters;
	}
	return newest;
}

/*
 * Our own rotation preempts the group that has run longest. The perf core instead adds the
 * deleted groups again in their old order, so the last of them is the one that will not fit.
 */
static u32 choose_victims(struct l2c_counters *ctrs, const struct l2c_obstacle *obstacle, u32 spare,
			  unsigned int whom)
{
	u32 best = spare & obstacle->sel->counters & ~obstacle->wanted;

	if (obstacle->conflicts)
		return obstacle->conflicts;
	if (whom & L2C_EVICT_FLEXIBLE)
		return oldest_of(ctrs, best) ?: oldest_of(ctrs, spare);
	return newest_of(ctrs, best) ?: newest_of(ctrs, spare);
}

/**
 * l2c_counters_preempt() - schedule a group in by evicting other groups
 * @ctrs: as for l2c_counters_admit()
 * @group: one for which l2c_counters_admit() has found no room
 * @whom: the L2C_EVICT_* flags of the groups that may be evicted
 * @now: the time
 *
 * Return: true if the group is running. Otherwise nothing was evicted, and the caller must
 * call l2c_counters_defer().
 */
bool l2c_counters_preempt(struct l2c_counters *ctrs, struct l2c_request *group, unsigned int whom,
			  u64 now)
{
	bool exclusive = is_exclusive(group), forgot = false;
	u32 fixed = fixed_counters(ctrs, group, whom, &exclusive), victims;
	struct l2c_obstacle obstacle;

	if (exclusive && fixed)
		return false;
	for (struct l2c_request *r = group; r; r = r->next)
		fixed |= r->counters;
	if (!would_fit(ctrs, group, fixed))
		return false;

	/* Each pass frees at least one counter, except for the one that drops the cache. */
	while (!l2c_sched_in(ctrs, group, now, &obstacle)) {
		victims = obstacle.sel ? choose_victims(ctrs, &obstacle, ~fixed, whom) : U32_MAX;
		if (oldest_of(ctrs, victims)) {
			evict(ctrs, victims, now);
			continue;
		}
		/* The trial ignored the selectors that free counters cache. Drop that cache. */
		if (WARN_ON_ONCE(forgot))
			return false;
		ctrs->layout.shareable &= ctrs->layout.used;
		forgot = true;
	}
	return true;
}

/**
 * l2c_counters_defer() - put a group in the queue, or refuse it if it cannot wait
 * @ctrs: as for l2c_counters_admit()
 * @group: one that could not be scheduled in; it loses any counters that it has
 * @now: the time
 */
void l2c_counters_defer(struct l2c_counters *ctrs, struct l2c_request *group, u64 now)
{
	struct l2c_request *r;

	if (!ctrs->nr_waiting)
		ctrs->crowd = 0;
	for (r = group; r; r = r->next) {
		r->waited += !!r->counters;
		r->member = r->cannot_wait ? NULL : r->next;
	}
	l2c_sched_out(ctrs, group);
	for (r = group; r && !r->cannot_wait; r = r->next)
		enqueue(ctrs, r, r == group, now);
}
