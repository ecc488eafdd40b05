// SPDX-License-Identifier: GPL-2.0-only
/*
 * Putting events on counters and taking them off.
 *
 * The perf core deletes and re-adds every flexible event whenever one is opened
 * or rotated. So adding and deleting only change claims, and the hardware
 * follows in a flush at pmu_enable(): an event that is back by then has lost
 * nothing. All of this runs under the cluster's lock.
 */
#include "core.h"
#include "sample.h"

/* Counters that only claims deleted on this CPU are holding. */
static u32 spare_counters(const struct l2c_cluster *cl, int cpu)
{
	u32 spare = 0;

	l2c_for_each_counter(i, cl->lingering)
		if (cl->counter[i].leaving == cl->counter[i].holders && cl->counter[i].cpu == cpu)
			spare |= BIT(i);
	return spare;
}

static bool is_evicted(const struct l2c_cluster *cl, const struct l2c_claim *claim)
{
	return claim->state == L2C_LEAVING && cl->evicted & BIT(claim->counter);
}

static bool needs_counter(const struct l2c_cluster *cl, const struct l2c_claim *claim)
{
	return claim->state == L2C_FREE || is_evicted(cl, claim);
}

static void stop_lingering(struct l2c_cluster *cl, int counter)
{
	if (!--cl->counter[counter].leaving)
		cl->lingering &= ~BIT(counter);
}

static void put_counter(struct l2c_cluster *cl, int counter)
{
	if (--cl->counter[counter].holders)
		return;
	if (cl->counter[counter].sampling)
		l2c_sample_unbind(cl, counter);
	l2c_alloc_put(&cl->alloc, counter);
}

/* Drop a claim that is joining or moving. The next flush stops its counter. */
void l2c_sched_release(struct l2c_cluster *cl, struct l2c_claim *claim)
{
	list_del(&claim->node);
	claim->state = L2C_FREE;
	put_counter(cl, claim->counter);
	cl->dirty = true;
}

/*
 * End the claims that were evicted, or deleted on @cpu, and stop the counters
 * that have lost their holders. The totals of @also are read in the same pass.
 */
static void settle(struct l2c_cluster *cl, int cpu, u32 also)
{
	bool handover = cpu == cl->moving_from;
	struct l2c_claim *claim, *next;
	u32 read = also, stop;
	LIST_HEAD(gone);

	list_for_each_entry_safe(claim, next, &cl->leaving, node) {
		if (cl->evicted & BIT(claim->counter)) {
			claim->state = L2C_FREE;
		} else if (claim->owner->cpu == cpu) {
			stop_lingering(cl, claim->counter);
			if (handover && claim->owner->event->pmu == &cl->pmu) {
				claim->state = L2C_MOVING;
			} else {
				claim->state = L2C_FREE;
				put_counter(cl, claim->counter);
			}
		} else {
			continue;
		}
		read |= BIT(claim->counter);
		list_move_tail(&claim->node, &gone);
	}
	cl->evicted = 0;

	if (cl->running && l2c_reachable(cl)) {
		stop = cl->running & (~cl->alloc.used | cl->outdated);
		if (stop)
			cl->family->stop(cl->unit, stop);
		l2c_count_update(cl, (read | stop) & cl->running);
		cl->running &= ~stop;
	}

	list_for_each_entry_safe(claim, next, &gone, node) {
		l2c_claim_update(cl, claim);
		if (claim->owner->sampler)
			l2c_sample_left(cl, claim);
		if (claim->state == L2C_MOVING)
			list_move_tail(&claim->node, &cl->moving);
	}
}

static void evict(struct l2c_cluster *cl, u32 counters)
{
	l2c_for_each_counter(i, counters) {
		if (cl->counter[i].sampling)
			l2c_sample_unbind(cl, i);
		cl->counter[i].holders = 0;
		cl->counter[i].leaving = 0;
	}
	cl->lingering &= ~counters;
	cl->evicted |= counters;
}

/* Plan a counter for each claim that needs one: for all of them, or for none. */
static noinline int plan(struct l2c_cluster *cl, struct list_head *group,
			 unsigned int needed, u32 spare)
{
	struct l2c_room room = { .present = cl->unit->counters, .spare = spare, .rank = cl->rank };
	struct l2c_alloc trial, *alloc = &cl->alloc;
	bool unsettled = false;
	struct l2c_event *ev;
	int counter;

	if (needed > 1) {
		trial = cl->alloc;
		alloc = &trial;
	}
	list_for_each_entry(ev, group, txn_node) {
		l2c_for_each_claim(claim, ev) {
			if (!needs_counter(cl, claim))
				continue;
			counter = l2c_alloc_get(alloc, &room, &claim->sel, !ev->sampler);
			if (counter < 0)
				return counter;
			claim->planned = counter;
			unsettled |= claim->state != L2C_FREE;
		}
	}
	if (needed > 1)
		cl->alloc = trial;

	evict(cl, room.evicted);
	cl->outdated |= room.fresh;
	/* An evicted claim takes what it has counted before it gets another counter. */
	if (unsettled)
		settle(cl, L2C_NO_CPU, 0);
	return 0;
}

static void join(struct l2c_cluster *cl, struct l2c_claim *claim)
{
	claim->state = L2C_JOINING;
	list_add_tail(&claim->node, &cl->joining);
}

static void hold(struct l2c_cluster *cl, struct l2c_claim *claim, int cpu)
{
	if (claim->state == L2C_FREE) {
		claim->counter = claim->planned;
		cl->counter[claim->counter].holders++;
		join(cl, claim);
		return;
	}

	list_del(&claim->node);
	if (claim->state == L2C_LEAVING) {
		stop_lingering(cl, claim->counter);
	} else if (claim->owner->cpu == cpu) {
		/* Not migrated after all, but really off for a while. */
		join(cl, claim);
		return;
	}
	claim->state = L2C_HELD;
}

/**
 * l2c_sched_group() - put a group on the counters, whole or not at all
 * @cl: the cluster
 * @group: its events, linked by &l2c_event.txn_node
 *
 * Return: 0, or -EAGAIN if there is no room.
 */
int l2c_sched_group(struct l2c_cluster *cl, struct list_head *group)
{
	struct l2c_event *ev = list_first_entry(group, struct l2c_event, txn_node);
	bool exclusive = ev->event->group_leader->attr.exclusive;
	int cpu = smp_processor_id();
	unsigned int needed = 0;
	u32 own = 0, spare;

	list_for_each_entry(ev, group, txn_node) {
		l2c_for_each_claim(claim, ev) {
			if (needs_counter(cl, claim))
				needed++;
			else
				own |= BIT(claim->counter);
		}
	}

	if (needed || exclusive || cl->exclusive) {
		spare = spare_counters(cl, cpu);
		if (cl->alloc.used & ~spare & ~own & (exclusive ? U32_MAX : cl->exclusive))
			return -EAGAIN;
		if (needed && plan(cl, group, needed, spare & ~own))
			return -EAGAIN;
		cl->exclusive = 0;
	}

	list_for_each_entry(ev, group, txn_node) {
		l2c_for_each_claim(claim, ev) {
			hold(cl, claim, cpu);
			if (exclusive)
				cl->exclusive |= BIT(claim->counter);
		}
		ev->cpu = cpu;
		ev->placed = true;
		if (ev->sampler)
			l2c_sample_sched_in(ev);
	}
	cl->dirty = true;
	return 0;
}

/* Let go of an event's counters, as of this CPU's next flush. */
void l2c_sched_out(struct l2c_event *ev)
{
	struct l2c_cluster *cl = ev->cluster;

	ev->placed = false;
	if (ev->sampler)
		l2c_sample_sched_out(ev);

	l2c_for_each_claim(claim, ev) {
		struct l2c_counter *c = &cl->counter[claim->counter];

		if (claim->state == L2C_JOINING) {
			l2c_sched_release(cl, claim);
			continue;
		}
		claim->state = L2C_LEAVING;
		list_add_tail(&claim->node, &cl->leaving);
		/* perf re-adds in the same order, so the last is the least likely back. */
		if (!c->leaving++) {
			cl->rank[claim->counter] = ++cl->departures;
			cl->lingering |= BIT(claim->counter);
			c->cpu = ev->cpu;
		}
	}
	cl->dirty = true;
}

/**
 * l2c_sched_flush() - make the hardware agree with the claims
 * @cl: the cluster
 * @cpu: the CPU whose deletions are final now, or L2C_NO_CPU
 *
 * This is also how a cluster gets its state back after a power loss. Where the
 * registers are out of reach, new claims wait for a flush that can reach them.
 */
void l2c_sched_flush(struct l2c_cluster *cl, int cpu)
{
	u32 read = cl->reload, start;
	struct l2c_claim *claim;

	list_for_each_entry(claim, &cl->joining, node)
		read |= BIT(claim->counter);
	if (cl->running || !list_empty(&cl->leaving))
		settle(cl, cpu, read);
	if (!l2c_reachable(cl))
		return;

	list_for_each_entry(claim, &cl->joining, node) {
		claim->baseline = cl->counter[claim->counter].total;
		claim->state = L2C_HELD;
	}
	INIT_LIST_HEAD(&cl->joining);

	start = cl->alloc.used & ~cl->running;
	if (start && !cl->ready)
		l2c_count_prepare(cl);
	l2c_for_each_counter(i, start)
		cl->family->program(cl->unit, i, &cl->alloc.selector[i]);
	l2c_for_each_counter(i, (start | cl->reload) & cl->alloc.unshared)
		l2c_sample_arm(cl, cl->counter[i].sampling);
	if (start)
		cl->family->start(cl->unit, start);

	cl->running |= start;
	cl->outdated = 0;
	cl->reload = 0;
	cl->dirty = !list_empty(&cl->leaving);
}

/* The event will not arrive on the other CPU. This one takes the lock itself. */
void l2c_sched_stop_moving(struct l2c_event *ev)
{
	l2c_lock_irq(ev->cluster);
	l2c_for_each_claim(claim, ev)
		if (claim->state == L2C_MOVING)
			l2c_sched_release(ev->cluster, claim);
	l2c_unlock_irq(ev->cluster);
}
