// SPDX-License-Identifier: GPL-2.0-only
/*
 * What does not fit takes turns. At each turn the group that has waited longest
 * evicts the groups that have been seated longest, and they join the queue.
 * Whenever counters come free, the queue is served in order.
 */
#include <linux/limits.h>
#include <linux/minmax.h>

#include "internal.h"

/* One call passes over no more waiting groups than this, however long the queue is. */
#define MAX_PASSED_OVER	16U

#define for_each_seated(r, bank) list_for_each_entry(r, &(bank)->list[L2C_SEATED], node)

/* Chain a group that is on a list, and return its last member. */
static struct l2c_request *chain_members(struct l2c_request *group)
{
	struct l2c_request *r = group;

	while ((r->next = r->member))
		r = r->next;
	return r;
}

static void enqueue(struct l2c_bank *bank, struct l2c_request *r, bool leads, u64 now)
{
	r->standing = r->cannot_wait ? L2C_OUSTED : L2C_WAITING;
	r->leads = leads;
	r->since = r->since ?: now;
	bank->nr_waiting += leads && !r->cannot_wait;
	list_add_tail(&r->node, &bank->list[r->standing]);
}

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

static u32 choose_victims(struct l2c_bank *bank, const struct l2c_obstacle *obstacle, u32 spare)
{
	if (obstacle->conflicts)
		return obstacle->conflicts;
	return oldest_of(bank, spare & obstacle->sel->counters & ~obstacle->wanted) ?:
	       oldest_of(bank, spare);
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

	while (!l2c_seat(bank, group, now, &obstacle)) {
		victims = obstacle.sel ? choose_victims(bank, &obstacle, ~fixed) : U32_MAX;
		if (oldest_of(bank, victims)) {
			evict(bank, victims, now);
			continue;
		}
		/* The free counters' memory is all that still differs from the trial. */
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

/* Seating needs the registers, unless they will be set up afresh anyway. */
static bool can_seat(struct l2c_bank *bank)
{
	if (bank->running != bank->layout.used)
		l2c_bank_sync(bank);
	return bank->in_reach || bank->state != L2C_LIVE;
}

/* Take a waiting group off the queue, as a chain. */
static void dequeue(struct l2c_request *group)
{
	chain_members(group);
	for (struct l2c_request *r = group; r; r = r->next)
		list_del(&r->node);
}

/* Seat the waiting groups that fit, and keep the others in their order. */
void l2c_bank_fill(struct l2c_bank *bank, u64 now)
{
	struct list_head *queue = &bank->list[L2C_WAITING], *at = queue->next;
	unsigned int passed_over = 0;

	if (!can_seat(bank))
		return;
	while (at != queue && passed_over < MAX_PASSED_OVER) {
		struct l2c_request *group = container_of(at, struct l2c_request, node);

		at = chain_members(group)->node.next;
		dequeue(group);
		if (l2c_seat(bank, group, now, NULL)) {
			bank->nr_waiting--;
			continue;
		}
		for (; group; group = group->next)
			list_add_tail(&group->node, at);
		passed_over++;
	}
}

/* Give one group its turn. Those that pinned groups keep out go to the back. */
void l2c_bank_turn(struct l2c_bank *bank, u64 now)
{
	unsigned int tries = min(bank->nr_waiting, MAX_PASSED_OVER);
	struct l2c_request *group;

	if (!can_seat(bank))
		return;
	while (tries--) {
		group = list_first_entry(&bank->list[L2C_WAITING], struct l2c_request, node);
		dequeue(group);
		bank->nr_waiting--;
		if (l2c_bank_displace(bank, group, L2C_EVICT_FLEXIBLE, now)) {
			l2c_bank_fill(bank, now);
			return;
		}
		for (struct l2c_request *r = group; r; r = r->next)
			enqueue(bank, r, r == group, now);
	}
}

/* An ousted request of @cpu, which is now out, or NULL. It goes on missing time. */
struct l2c_request *l2c_bank_take_ousted(struct l2c_bank *bank, int cpu)
{
	struct l2c_request *r;

	list_for_each_entry(r, &bank->list[L2C_OUSTED], node) {
		if (r->cpu == cpu) {
			take_off_list(bank, r);
			r->standing = L2C_OUT;
			r->member = NULL;
			return r;
		}
	}
	return NULL;
}

/**
 * l2c_request_missed() - for how long a request has gone without counters
 * @request: with any standing
 * @now: the time
 *
 * Return: the time since the last call, or S64_MAX if that is all of it.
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
	request->ran = request->standing == L2C_SEATED;
	return missed;
}
