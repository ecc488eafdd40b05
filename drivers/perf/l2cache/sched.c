// SPDX-License-Identifier: GPL-2.0-only
/*
 * Putting events on counters and taking them off.
 *
 * The perf core deletes and re-adds every flexible event whenever one is opened
 * or rotated. So a deleted event only goes on its CPU's list of leavers, still
 * counting. It is retired at pmu_enable(), or sooner if another event needs its
 * counter; if it is back before that, it has lost nothing.
 *
 * All of this runs under the cluster's lock.
 */
#include "core.h"
#include "sample.h"

/* The counters that the group of @event has in this cluster. Under perf's lock. */
u32 l2c_group_counters(struct perf_event *event)
{
	struct perf_event *leader = event->group_leader, *member;
	u32 counters = leader->pmu == event->pmu ? to_l2c_event(leader)->counters : 0;

	list_for_each_entry(member, &leader->sibling_list, sibling_list)
		if (member->pmu == event->pmu)
			counters |= to_l2c_event(member)->counters;
	return counters;
}

static __always_inline void put_counters(struct l2c_cluster *cl, struct l2c_event *ev)
{
	l2c_for_each_counter(i, ev->counters)
		if (!--cl->counter[i].holders)
			l2c_alloc_put(&cl->alloc, i);
	cl->exclusive &= cl->alloc.used;
	ev->counters = 0;
}

/* Stop the counters that have no holder, and read @also in the same pass. */
static __always_inline void stop_unused(struct l2c_cluster *cl, u32 also)
{
	u32 stop = cl->running & ~cl->alloc.used;

	if (!l2c_reachable(cl))
		return;
	if (stop)
		cl->family->stop(cl->unit, stop);
	if (stop || also & cl->running)
		l2c_count_read(cl, stop | (also & cl->running));
	cl->running &= ~stop;
}

/**
 * l2c_sched_retire() - make deletions final
 * @cl: the cluster
 * @gone: leavers of this CPU; those of @cl are taken off the list
 *
 * During a handover they keep their counters and baselines for the next CPU.
 */
void l2c_sched_retire(struct l2c_cluster *cl, struct list_head *gone)
{
	struct l2c_event *ev, *next;
	u32 counters = 0;

	list_for_each_entry(ev, gone, sched_node) {
		if (ev->cluster != cl)
			continue;
		counters |= ev->counters;
		if (unlikely(ev->cpu == cl->moving_from) && ev->state == L2C_LEAVING &&
		    ev->event->pmu == &cl->pmu) {
			ev->state = L2C_MOVING;
		} else {
			ev->state = L2C_OFF;
			put_counters(cl, ev);
		}
	}

	stop_unused(cl, counters);

	list_for_each_entry_safe(ev, next, gone, sched_node) {
		if (ev->cluster != cl)
			continue;
		list_del(&ev->sched_node);
		l2c_event_update(cl, ev);
		if (ev->sampler)
			l2c_sampler_sched_out(ev);
	}
}

/* If the event is moving, it will not arrive after all. This one takes the lock. */
void l2c_sched_abandon(struct l2c_event *ev)
{
	struct l2c_cluster *cl = ev->cluster;

	l2c_lock_irq(cl);
	if (ev->state == L2C_MOVING) {
		ev->state = L2C_OFF;
		put_counters(cl, ev);
		stop_unused(cl, 0);
	}
	l2c_unlock_irq(cl);
}

/* Give each event that is off its counters: all of them, or none. */
static __always_inline bool allocate(struct l2c_cluster *cl, struct list_head *group, u32 *fresh)
{
	u32 used = cl->alloc.used;
	struct l2c_event *ev;
	int counter;

	list_for_each_entry(ev, group, sched_node) {
		if (ev->state != L2C_OFF)
			continue;
		l2c_for_each_claim(claim, ev) {
			counter = l2c_alloc_get(&cl->alloc, cl->unit->counters, &claim->sel,
						!ev->sampler);
			if (counter < 0)
				goto undo;
			claim->counter = counter;
			ev->counters |= BIT(counter);
			cl->counter[counter].holders++;
		}
	}
	*fresh = cl->alloc.used & ~used;
	return true;

undo:
	list_for_each_entry(ev, group, sched_node)
		if (ev->state == L2C_OFF)
			put_counters(cl, ev);
	return false;
}

/*
 * The counters that only this CPU's leavers hold, in the order of their first
 * deletion. perf re-adds in that order, so the last is the least likely back.
 */
static u32 find_spare(struct l2c_cluster *cl, struct l2c_spare *spare)
{
	unsigned int leavers[L2C_MAX_COUNTERS] = {};
	struct l2c_event *ev;
	u8 rank = 0;

	list_for_each_entry(ev, this_cpu_ptr(&l2c_cpus.leaving), sched_node) {
		if (ev->cluster != cl)
			continue;
		l2c_for_each_counter(i, ev->counters) {
			if (!leavers[i]++)
				spare->rank[i] = rank++;
			if (leavers[i] == cl->counter[i].holders)
				spare->counters |= BIT(i);
		}
	}
	return spare->counters;
}

/* Retire the leavers that are in the way of @group, if that makes it fit. */
static noinline bool make_room(struct l2c_cluster *cl, struct list_head *group, u32 blockers)
{
	struct l2c_spare spare = {};
	struct l2c_event *ev, *next;
	struct l2c_alloc trial;
	LIST_HEAD(gone);

	if (!find_spare(cl, &spare) || blockers & ~spare.counters)
		return false;

	trial = cl->alloc;
	list_for_each_entry(ev, group, sched_node) {
		if (ev->state != L2C_OFF)
			continue;
		l2c_for_each_claim(claim, ev)
			if (l2c_alloc_take(&trial, cl->unit->counters, &claim->sel, !ev->sampler,
					   &spare) < 0)
				return false;
	}

	/* Whole groups, so that their members stop together. */
	list_for_each_entry_safe(ev, next, this_cpu_ptr(&l2c_cpus.leaving), sched_node) {
		if (ev->cluster == cl && l2c_group_counters(ev->event) & (spare.taken | blockers)) {
			ev->state = L2C_EVICTED;
			list_move_tail(&ev->sched_node, &gone);
		}
	}
	l2c_sched_retire(cl, &gone);
	return true;
}

/* Program, preload and start counters that are allocated but not running. */
static __always_inline void start_counters(struct l2c_cluster *cl, u32 counters)
{
	l2c_for_each_counter(i, counters)
		cl->family->program(cl->unit, i, &cl->alloc.selector[i]);
	l2c_for_each_counter(i, counters & cl->alloc.unshared)
		l2c_sampler_arm(cl, cl->counter[i].sampling);
	cl->family->start(cl->unit, counters);
	cl->running |= counters;
}

/**
 * l2c_sched_resume() - make the hardware agree with the allocator
 * @cl: a reachable cluster
 *
 * For after a power loss, and after events were added where the registers were
 * out of reach.
 */
void l2c_sched_resume(struct l2c_cluster *cl)
{
	if (cl->disowned)
		l2c_count_save(cl);
	l2c_count_prepare(cl);
	stop_unused(cl, 0);
	if (cl->alloc.used & ~cl->running)
		start_counters(cl, cl->alloc.used & ~cl->running);
}

/* Those that keep an exclusive group from having the cluster to itself. */
static noinline u32 find_blockers(struct l2c_cluster *cl, struct perf_event *event)
{
	return (event->group_leader->attr.exclusive ? cl->alloc.used : cl->exclusive) &
	       ~l2c_group_counters(event);
}

/**
 * l2c_sched_in() - put a group on the counters, whole or not at all
 * @cl: the cluster
 * @group: those of its events that are off or moving
 *
 * Return: 0, or -EAGAIN if there is no room.
 */
int l2c_sched_in(struct l2c_cluster *cl, struct list_head *group)
{
	struct l2c_event *ev, *first = list_first_entry(group, struct l2c_event, sched_node);
	bool exclusive = first->event->group_leader->attr.exclusive;
	u32 blockers = 0, counters = 0, fresh;
	bool reachable = l2c_reachable(cl);
	int cpu = smp_processor_id();

	if (unlikely(reachable && (!cl->ready || cl->disowned || cl->running != cl->alloc.used)))
		l2c_sched_resume(cl);
	/* A cluster that has never been up has nothing to count, or to count with. */
	if (unlikely(!cl->touched))
		return 0;

	if (unlikely(exclusive || cl->exclusive))
		blockers = find_blockers(cl, first->event);
	for (bool retry = false; blockers || !allocate(cl, group, &fresh); retry = true) {
		if (retry || !make_room(cl, group, blockers))
			return -EAGAIN;
		blockers = 0;
	}
	if (unlikely(exclusive) && !cl->exclusive)
		cl->exclusive = first->counters;

	list_for_each_entry(ev, group, sched_node)
		counters |= ev->counters;
	if (unlikely(fresh & cl->running)) {
		/* Freed and taken again where it cannot be stopped. */
		cl->running &= ~fresh;
		cl->disowned = true;
	}
	l2c_count_update(cl, counters);

	list_for_each_entry(ev, group, sched_node) {
		/* Only a migration keeps the baseline; otherwise the event was really off. */
		if (ev->state == L2C_OFF || ev->cpu == cpu)
			l2c_for_each_claim(claim, ev)
				claim->baseline = cl->counter[claim->counter].total;
		ev->state = L2C_ON;
		ev->cpu = cpu;
		if (ev->sampler)
			l2c_sampler_sched_in(ev);
	}
	if (reachable && fresh)
		start_counters(cl, fresh);
	return 0;
}
