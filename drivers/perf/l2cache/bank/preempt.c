// SPDX-License-Identifier: GPL-2.0-only
/* Making room for a group by taking counters from other groups. */
#include <linux/limits.h>
#include <linux/minmax.h>

#include "internal.h"

#define for_each_seated(r, bank) list_for_each_entry(r, &(bank)->list[L2C_SEATED], node)

static bool may_evict(const struct l2c_request *r, unsigned int whom, int cpu)
{
	if (whom & L2C_EVICT_LEAVERS && r->cpu == cpu && r->leaving)
		return true;
	return whom & L2C_EVICT_FLEXIBLE && !(r->pinned && keeps_its_leader(r));
}

/* Evict each whole group that has one of @counters. */
static void evict(struct l2c_bank *bank, u32 counters, u64 now)
{
	struct l2c_request *r, *next, *group = NULL, *chain = NULL, **end = &chain;
	unsigned int moved = 0;
	bool taken = false;

	for_each_seated(r, bank) {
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
	l2c_unseat(bank, chain);
	for (r = chain; r; r = next, moved++) {
		next = r->next;
		/* Even if it is back at once, it must not pass for having counted throughout. */
		r->waited++;
		enqueue(bank, r, r->leads, now);
	}
	bank->crowd = max(bank->crowd, moved);
}

/*
 * The counters that cannot be had, since a group that must stay has them. A group
 * is evicted whole, so it stays if any of its members must.
 */
static u32 fixed_counters(struct l2c_bank *bank, struct l2c_request *newcomer, unsigned int whom,
			  bool *exclusive)
{
	u32 fixed = 0, of_group = 0;
	struct l2c_request *r;
	bool stays = false;

	for_each_seated(r, bank) {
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
static noinline bool would_fit(struct l2c_bank *bank, struct l2c_request *group, u32 fixed)
{
	struct l2c_layout trial;

	l2c_layout_init(&trial);
	trial.shareable = bank->layout.shareable & fixed;
	l2c_for_each_counter(i, fixed)
		layout_select(&trial, i, &bank->layout.selector[i]);
	for (struct l2c_request *r = group; r; r = r->next) {
		if (r->standing == L2C_SEATED)
			continue;
		l2c_for_each_claim(claim, r)
			if (l2c_layout_get(&trial, bank->unit->counters, &claim->sel, r->alone) < 0)
				return false;
	}
	return true;
}

/* The one of @counters whose holder has been seated longest. */
static u32 oldest_of(struct l2c_bank *bank, u32 counters)
{
	struct l2c_request *r;

	for_each_seated(r, bank)
		if (r->counters & counters)
			return BIT(__ffs(r->counters & counters));
	return 0;
}

/* The one of @counters that was taken into use last. */
static u32 newest_of(struct l2c_bank *bank, u32 counters)
{
	struct l2c_request *r;
	u32 newest = 0;

	for_each_seated(r, bank) {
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
static u32 choose_victims(struct l2c_bank *bank, const struct l2c_obstacle *obstacle, u32 spare,
			  unsigned int whom)
{
	u32 best = spare & obstacle->sel->counters & ~obstacle->wanted;

	if (obstacle->conflicts)
		return obstacle->conflicts;
	if (whom & L2C_EVICT_FLEXIBLE)
		return oldest_of(bank, best) ?: oldest_of(bank, spare);
	return newest_of(bank, best) ?: newest_of(bank, spare);
}

/**
 * l2c_bank_displace() - seat a group by evicting others
 * @bank: as for l2c_bank_admit()
 * @group: that l2c_bank_admit() could not seat
 * @whom: L2C_EVICT_*
 * @now: the time
 *
 * Return: true if it is seated. If not, nobody was evicted; call l2c_bank_defer().
 */
bool l2c_bank_displace(struct l2c_bank *bank, struct l2c_request *group, unsigned int whom, u64 now)
{
	bool exclusive = is_exclusive(group), forgot = false;
	u32 fixed = fixed_counters(bank, group, whom, &exclusive), victims;
	struct l2c_obstacle obstacle;

	if (exclusive && fixed)
		return false;
	for (struct l2c_request *r = group; r; r = r->next)
		fixed |= r->counters;
	if (!would_fit(bank, group, fixed))
		return false;

	/* Each pass frees at least one counter, except for the one that drops the cache. */
	while (!l2c_seat(bank, group, now, &obstacle)) {
		victims = obstacle.sel ? choose_victims(bank, &obstacle, ~fixed, whom) : U32_MAX;
		if (oldest_of(bank, victims)) {
			evict(bank, victims, now);
			continue;
		}
		/* The trial ignored the selectors that free counters cache. Drop that cache. */
		if (WARN_ON_ONCE(forgot))
			return false;
		bank->layout.shareable &= bank->layout.used;
		forgot = true;
	}
	return true;
}

/**
 * l2c_bank_defer() - put a group in the queue or, if it cannot wait, out
 * @bank: as for l2c_bank_admit()
 * @group: that could not be seated
 * @now: the time
 */
void l2c_bank_defer(struct l2c_bank *bank, struct l2c_request *group, u64 now)
{
	struct l2c_request *r;

	if (!bank->nr_waiting)
		bank->crowd = 0;
	for (r = group; r; r = r->next) {
		r->waited += !!r->counters;
		r->member = r->cannot_wait ? NULL : r->next;
	}
	l2c_unseat(bank, group);
	for (r = group; r && !r->cannot_wait; r = r->next)
		enqueue(bank, r, r == group, now);
}
