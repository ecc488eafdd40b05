// SPDX-License-Identifier: GPL-2.0-only
/*
 * Seating groups on counters and taking them off. A counter that is still wanted
 * is never touched. The groups here are chains, and are on no list meanwhile.
 */
#include "internal.h"

/* Most claims come back to the counter that they had. */
static bool can_return(const struct l2c_layout *layout, const struct l2c_claim *claim)
{
	const struct l2c_selector *sel = &claim->sel, *last = &layout->selector[claim->counter];

	return layout->shareable & claim->home && last->key == sel->key && last->cpu == sel->cpu &&
	       (sel->column == L2C_NO_COLUMN ||
		(last->column_code == sel->column_code && !layout_conflicts(layout, sel)));
}

/* Cycles have a counter to prefer, so they always search. */
static void note_counter(const struct l2c_request *r, struct l2c_claim *claim, int counter)
{
	claim->counter = counter;
	claim->home = r->alone || claim->sel.counters & BIT(L2C_CYCLE_COUNTER) ? 0 : BIT(counter);
}

static u32 hold(struct l2c_bank *bank, struct l2c_claim *claim)
{
	unsigned int counter = claim->counter;

	bank->holders[counter]++;
	claim->total = &bank->counter[counter].total;
	claim->base -= *claim->total;
	return 1U << counter;
}

static void hold_counters(struct l2c_bank *bank, struct l2c_request *r)
{
	l2c_for_each_claim(claim, r)
		r->counters |= hold(bank, claim);
}

/* A preload needs the claim's count first. The counter is stopped, so its total is final. */
static void bind_alarms(struct l2c_bank *bank, struct l2c_request *group)
{
	for (struct l2c_request *r = group; r; r = r->next) {
		if (!r->alone || r->counters)
			continue;
		hold_counters(bank, r);
		l2c_for_each_claim(claim, r)
			bank->alarmed[claim->counter] = claim;
	}
}

/* An exclusive group is seated only by itself, so it is the first on the list. */
static bool kept_out(struct l2c_bank *bank, struct l2c_request *group)
{
	struct list_head *seated = &bank->list[L2C_SEATED];

	return !list_empty(seated) &&
	       (is_exclusive(group) ||
		is_exclusive(list_first_entry(seated, struct l2c_request, node)));
}

/*
 * Counters that already run give the newcomers a base. They are read just before
 * the others start, so that the members of a group are out of step by one access.
 */
static void start_counters(struct l2c_bank *bank, u32 shared, u32 fresh)
{
	prepare_counters(bank, fresh);
	if (shared)
		read_values(bank, shared);
	if (fresh)
		bank->ops->start(bank->unit, fresh);
	bank->running |= fresh;
	if (shared)
		check_laps(bank, shared);
}

/* Mark a counter as used for each new claim. Returns false, with none marked, if one finds none. */
static bool find_counters(struct l2c_bank *bank, struct l2c_request *r,
			  u32 *counters, struct l2c_obstacle *obstacle)
{
	struct l2c_layout *layout = &bank->layout;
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
			counter = l2c_layout_get(layout, bank->unit->counters, &claim->sel,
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
bool l2c_seat(struct l2c_bank *bank, struct l2c_request *group, u64 now,
	      struct l2c_obstacle *obstacle)
{
	struct l2c_request *r = group;
	u32 counters = 0;

	if (kept_out(bank, group)) {
		if (obstacle)
			*obstacle = (struct l2c_obstacle){};
		return false;
	}
	if (!find_counters(bank, group, &counters, obstacle))
		return false;
	if (counters & ~bank->layout.shareable)
		bind_alarms(bank, group);
	if (bank->state == L2C_LIVE)
		start_counters(bank, counters & bank->running, counters & ~bank->running);
	else
		bank->dozing = 0;	/* Newcomers must not get what came before them. */

	do {
		if (!r->counters)
			hold_counters(bank, r);
		r->standing = L2C_SEATED;
		r->leads = false;
		r->ran = true;
		r->member = r->next;
		if (r->since)
			end_wait(r, now);
		list_add_tail(&r->node, &bank->list[L2C_SEATED]);
	} while ((r = r->next));
	group->leads = true;
	return true;
}

/* Members that the bank knows already keep what they have. Call l2c_bank_admit() next. */
void l2c_bank_recall(struct l2c_bank *bank, struct l2c_request *group)
{
	for (struct l2c_request *r = group; r; r = r->next)
		if (r->standing != L2C_OUT)
			take_off_list(bank, r);
}

/**
 * l2c_bank_admit() - seat a group, if there is room
 * @bank: in reach, unless it has been reset and is no longer live
 * @group: chained through next; if the bank may know a member, it has been recalled
 *
 * Return: true if it is seated. If not, call l2c_bank_displace() or l2c_bank_defer().
 */
bool l2c_bank_admit(struct l2c_bank *bank, struct l2c_request *group)
{
	if (bank->state != L2C_LIVE || bank->running != bank->layout.used)
		l2c_bank_sync(bank);
	/* Its owner has just asked what it missed, so a wait can end at no cost. */
	return l2c_seat(bank, group, 0, NULL);
}

/* Returns the counters that a seated request had, and notes those that are free now. */
static u32 release(struct l2c_bank *bank, struct l2c_request *r, u32 *freed)
{
	u32 had = r->counters;

	if (!had)
		return 0;
	l2c_for_each_claim(claim, r) {
		unsigned int counter = claim->counter;

		if (!--bank->holders[counter])
			*freed |= 1U << counter;
	}
	return had;
}

/* The counters that others still hold are read first, just after the rest have stopped. */
static void stop_counters(struct l2c_bank *bank, u32 released, u32 freed)
{
	u32 stop, shared;

	bank->layout.used &= ~freed;
	stop = bank->running & ~bank->layout.used;
	shared = released & bank->running & ~stop;
	if (!bank->in_reach || !(stop | shared))
		return;
	bank->running &= ~stop;
	if (stop)
		bank->ops->stop(bank->unit, stop);
	if (shared)
		read_values(bank, shared);
	read_values(bank, stop);
	check_laps(bank, shared | stop);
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
	r->standing = L2C_OUT;
}

/* Take the counters from requests that are on no list. They stop together. */
void l2c_unseat(struct l2c_bank *bank, struct l2c_request *chain)
{
	u32 released = 0, freed = 0;
	struct l2c_request *r;

	for (r = chain; r; r = r->next)
		released |= release(bank, r, &freed);
	stop_counters(bank, released, freed);
	for (r = chain; r; r = r->next)
		keep_count(r);
}

/**
 * l2c_bank_leave() - end requests, whatever their standing
 * @bank: if others wait, call l2c_bank_fill() afterwards
 * @chain: at least one, of any groups; they keep their counts
 */
void l2c_bank_leave(struct l2c_bank *bank, struct l2c_request *chain)
{
	struct l2c_request *r = chain;
	u32 released = 0, freed = 0;

	do {
		if (r->standing != L2C_OUT)
			take_off_list(bank, r);
		released |= release(bank, r, &freed);
	} while ((r = r->next));
	stop_counters(bank, released, freed);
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
