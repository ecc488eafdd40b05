// SPDX-License-Identifier: GPL-2.0-only
/*
 * Scheduling groups in and out. A counter that another event still uses is never stopped or
 * rewritten. The groups here are chained through their next pointers, and are on no list.
 */
#include "internal.h"

/* A claim can skip the search if the counter that it had last still has its selector. */
static bool can_return(const struct l2c_layout *layout, const struct l2c_claim *claim)
{
	const struct l2c_selector *sel = &claim->sel, *last = &layout->selector[claim->counter];

	return layout->shareable & claim->home && last->key == sel->key && last->cpu == sel->cpu &&
	       (sel->column == L2C_NO_COLUMN ||
		(last->column_code == sel->column_code && !layout_conflicts(layout, sel)));
}

/* A claim for cycles always searches, because the cycle counter may have come free. */
static void note_counter(const struct l2c_request *r, struct l2c_claim *claim, int counter)
{
	claim->counter = counter;
	claim->home = r->alone || claim->sel.counters & BIT(L2C_CYCLE_COUNTER) ? 0 : BIT(counter);
}

static u32 hold(struct l2c_counters *ctrs, struct l2c_claim *claim)
{
	unsigned int counter = claim->counter;

	ctrs->holders[counter]++;
	claim->total = &ctrs->counter[counter].total;
	claim->base -= *claim->total;
	return 1U << counter;
}

static void hold_counters(struct l2c_counters *ctrs, struct l2c_request *r)
{
	l2c_for_each_claim(claim, r)
		r->counters |= hold(ctrs, claim);
}

/*
 * Give sampling requests their counters early, since the preload needs each claim's count.
 * Those counters are stopped, so their totals are final.
 */
static void bind_preloaded(struct l2c_counters *ctrs, struct l2c_request *group)
{
	for (struct l2c_request *r = group; r; r = r->next) {
		if (!r->alone || r->counters)
			continue;
		hold_counters(ctrs, r);
		l2c_for_each_claim(claim, r)
			ctrs->preloaded[claim->counter] = claim;
	}
}

/* An exclusive group only ever runs by itself, so it would be the first on the list. */
static bool kept_out(struct l2c_counters *ctrs, struct l2c_request *group)
{
	struct list_head *running = &ctrs->list[L2C_RUNNING];

	return !list_empty(running) &&
	       (is_exclusive(group) ||
		is_exclusive(list_first_entry(running, struct l2c_request, node)));
}

/*
 * Start the @fresh counters. The @shared ones run already, and are read so that the new claims
 * count from their present values. That read comes just before the start, so the members of a
 * group are out of step by only one register access.
 */
static void start_counters(struct l2c_counters *ctrs, u32 shared, u32 fresh)
{
	prepare_counters(ctrs, fresh);
	if (shared)
		read_values(ctrs, shared);
	if (fresh)
		ctrs->ops->start(ctrs->hw, fresh);
	ctrs->running |= fresh;
	if (shared)
		check_wraps(ctrs, shared);
}

/* Mark a counter as used for each new claim. If one claim finds none, mark nothing and fail. */
static bool find_counters(struct l2c_counters *ctrs, struct l2c_request *r,
			  u32 *counters, struct l2c_obstacle *obstacle)
{
	struct l2c_layout *layout = &ctrs->layout;
	u32 used_before = layout->used;

	do {
		if (r->counters)
			continue;
		l2c_for_each_claim(claim, r) {
			int counter;

			if (can_return(layout, claim)) {
				*counters |= claim->home;
				layout_use(layout, claim->home, &claim->sel);
				continue;
			}
			counter = l2c_layout_get(layout, ctrs->hw->counters, &claim->sel,
						 r->alone);
			if (counter < 0) {
				if (obstacle)
					*obstacle = (struct l2c_obstacle){
						&claim->sel, layout_conflicts(layout, &claim->sel),
						*counters,
					};
				layout->used = used_before;
				return false;
			}
			note_counter(r, claim, counter);
			*counters |= 1U << counter;
		}
	} while ((r = r->next));
	return true;
}

/* Give counters to the members that have none: to all of them, or to none. */
bool l2c_sched_in(struct l2c_counters *ctrs, struct l2c_request *group, u64 now,
		  struct l2c_obstacle *obstacle)
{
	struct l2c_request *r = group;
	u32 counters = 0;

	if (kept_out(ctrs, group)) {
		if (obstacle)
			*obstacle = (struct l2c_obstacle){};
		return false;
	}
	if (!find_counters(ctrs, group, &counters, obstacle))
		return false;
	if (counters & ~ctrs->layout.shareable)
		bind_preloaded(ctrs, group);
	if (ctrs->state == L2C_LIVE)
		start_counters(ctrs, counters & ctrs->running, counters & ~ctrs->running);
	else
		ctrs->suspended = 0;	/* Force a reset, so that the group gets no older counts. */

	do {
		if (!r->counters)
			hold_counters(ctrs, r);
		r->state = L2C_RUNNING;
		r->leads = false;
		r->ran = true;
		r->member = r->next;
		if (r->since)
			end_wait(r, now);
		list_add_tail(&r->node, &ctrs->list[L2C_RUNNING]);
	} while ((r = r->next));
	group->leads = true;
	return true;
}

/* Take a group's members off their lists, with their counters. Call l2c_counters_admit() next. */
void l2c_counters_recall(struct l2c_counters *ctrs, struct l2c_request *group)
{
	for (struct l2c_request *r = group; r; r = r->next)
		if (r->state != L2C_OUT)
			take_off_list(ctrs, r);
}

/**
 * l2c_counters_admit() - schedule a group in, if there is room
 * @ctrs: the registers must be accessible, unless their state is L2C_LOST
 * @group: chained through next, after l2c_counters_recall()
 *
 * Return: true if the group is running. Otherwise the caller must call l2c_counters_preempt()
 * or l2c_counters_defer().
 */
bool l2c_counters_admit(struct l2c_counters *ctrs, struct l2c_request *group)
{
	if (ctrs->state != L2C_LIVE || ctrs->running != ctrs->layout.used)
		l2c_counters_sync(ctrs);
	/* The event's del() has just accounted for any wait, so there is no time to add. */
	return l2c_sched_in(ctrs, group, 0, NULL);
}

/* Returns the counters that a request had, and adds those that nobody else uses to @freed. */
static u32 release(struct l2c_counters *ctrs, struct l2c_request *r, u32 *freed)
{
	u32 had = r->counters;

	if (!had)
		return 0;
	l2c_for_each_claim(claim, r) {
		unsigned int counter = claim->counter;

		if (!--ctrs->holders[counter])
			*freed |= 1U << counter;
	}
	return had;
}

/* Stop and read the freed counters. Those that others still use are read just after the stop. */
static void stop_counters(struct l2c_counters *ctrs, u32 released, u32 freed)
{
	u32 stop, shared;

	ctrs->layout.used &= ~freed;
	stop = ctrs->running & ~ctrs->layout.used;
	shared = released & ctrs->running & ~stop;
	if (!ctrs->accessible || !(stop | shared))
		return;
	ctrs->running &= ~stop;
	if (stop)
		ctrs->ops->stop(ctrs->hw, stop);
	if (shared)
		read_values(ctrs, shared);
	read_values(ctrs, stop);
	check_wraps(ctrs, shared | stop);
}

static void freeze(struct l2c_claim *claim)
{
	claim->base = l2c_claim_count(claim);
	claim->total = &l2c_no_total;
}

static void keep_count(struct l2c_request *r)
{
	l2c_for_each_claim(claim, r)
		freeze(claim);
	r->counters = 0;
	r->state = L2C_OUT;
}

/* Take the counters from requests that are on no list. They stop together. */
void l2c_sched_out(struct l2c_counters *ctrs, struct l2c_request *chain)
{
	u32 released = 0, freed = 0;
	struct l2c_request *r;

	for (r = chain; r; r = r->next)
		released |= release(ctrs, r, &freed);
	stop_counters(ctrs, released, freed);
	for (r = chain; r; r = r->next)
		keep_count(r);
}

/**
 * l2c_counters_leave() - end requests, whatever their state
 * @ctrs: if other groups wait, call l2c_counters_fill() afterwards
 * @chain: one or more requests of any groups; they keep their counts
 */
void l2c_counters_leave(struct l2c_counters *ctrs, struct l2c_request *chain)
{
	struct l2c_request *r = chain;
	u32 released = 0, freed = 0;

	do {
		if (r->state != L2C_OUT)
			take_off_list(ctrs, r);
		released |= release(ctrs, r, &freed);
	} while ((r = r->next));
	stop_counters(ctrs, released, freed);
	r = chain;
	do {
		keep_count(r);
		r->leads = false;
		r->ran = false;
		r->leaving = false;
		r->member = NULL;
		r->since = 0;
		r->waited = 0;
	} while ((r = r->next));
}
