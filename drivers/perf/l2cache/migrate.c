// SPDX-License-Identifier: GPL-2.0-only
/*
 * Handing a cluster's events to another CPU. perf_pmu_migrate_context() has two
 * flaws to make up for: events are off for an RCU grace period, so their
 * counters are kept running; and it turns disabled events on.
 */
#include <linux/delay.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "core.h"

/* An opener may itself be waiting for the hotplug lock, so give up in the end. */
#define OPEN_WAIT_MS	50

/**
 * struct disabled_events - references to the events that must stay disabled
 * @work: drops the references
 * @nr: how many there are
 * @held: ours, and software events in our groups; each is off or has a leader that is
 */
struct disabled_events {
	struct work_struct work;
	unsigned int nr;
	struct {
		struct perf_event *event;
		bool off;
	} held[];
};

/* put_event() is not exported. Once the user has closed an event, releasing it is ours. */
static void put_perf_event(struct perf_event *event)
{
	long refs = atomic_long_read(&event->refcount);

	while (refs > 1)
		if (atomic_long_try_cmpxchg(&event->refcount, &refs, refs - 1))
			return;
	perf_event_release_kernel(event);
}

/* Not in the hotplug thread: freeing a software event takes the hotplug lock. */
static void release_events(struct work_struct *work)
{
	struct disabled_events *d = container_of(work, struct disabled_events, work);

	for (unsigned int i = 0; i < d->nr; i++)
		put_perf_event(d->held[i].event);
	kvfree(d);
}

/* The context of the events on @cpu, once those being opened there are in it. */
static struct perf_event_context *find_context(struct l2c_cluster *cl, int cpu)
{
	struct perf_event_context *found = NULL, *ctx;
	struct l2c_event *ev;
	bool opening;

	for (int ms = 0; ms < OPEN_WAIT_MS; ms++) {
		opening = false;
		mutex_lock(&cl->mutex);
		list_for_each_entry(ev, &cl->events, node) {
			if (ev->event->cpu != cpu)
				continue;
			ctx = READ_ONCE(ev->event->ctx);
			found = ctx ?: found;
			opening |= !ctx;
		}
		mutex_unlock(&cl->mutex);
		if (!opening)
			break;
		fsleep(USEC_PER_MSEC);
	}
	return found;
}

/* Muted events take no counter while the migration has them on. */
static struct disabled_events *note_disabled(struct l2c_cluster *cl,
					     struct perf_event_context *ctx)
{
	struct disabled_events *d;
	struct perf_event *event;
	struct l2c_event *ev;

	mutex_lock(&ctx->mutex);
	d = kvzalloc(struct_size(d, held, ctx->nr_events), GFP_KERNEL | __GFP_NOFAIL);
	list_for_each_entry(event, &ctx->event_list, event_entry) {
		bool off = READ_ONCE(event->state) == PERF_EVENT_STATE_OFF;

		if (l2c_context_pmu(event) != &cl->pmu)
			continue;
		if ((!off && READ_ONCE(event->group_leader->state) != PERF_EVENT_STATE_OFF) ||
		    !atomic_long_inc_not_zero(&event->refcount))
			continue;
		d->held[d->nr].event = event;
		d->held[d->nr++].off = off;
		if (event->pmu == &cl->pmu) {
			ev = to_l2c_event(event);
			WRITE_ONCE(ev->muted, true);
			l2c_sched_abandon(ev);
		}
	}
	mutex_unlock(&ctx->mutex);
	return d;
}

static void disable_again(struct l2c_cluster *cl, struct disabled_events *d)
{
	struct perf_event *event;
	unsigned int i;

	for (i = 0; i < d->nr; i++)
		if (d->held[i].off)
			perf_event_disable(d->held[i].event);

	for (i = 0; i < d->nr; i++) {
		event = d->held[i].event;
		if (event->pmu != &cl->pmu)
			continue;
		WRITE_ONCE(to_l2c_event(event)->muted, false);
		/* The user has just enabled it, or closed its leader: it went on muted. */
		smp_mb();
		if (READ_ONCE(event->state) == PERF_EVENT_STATE_ACTIVE) {
			perf_event_disable(event);
			perf_event_enable(event);
		}
	}

	INIT_WORK(&d->work, release_events);
	queue_work(l2c_workqueue, &d->work);
}

static void set_moving_from(struct l2c_cluster *cl, int cpu)
{
	l2c_lock_irq(cl);
	WRITE_ONCE(cl->moving_from, cpu);
	/* Events on a CPU outside the cluster go by these totals, and wait for this start. */
	if (cl->ready && l2c_reachable(cl)) {
		l2c_sched_resume(cl);
		l2c_count_update(cl, cl->running);
	}
	l2c_unlock_irq(cl);
}

/* From a hotplug callback, so one at a time. */
void l2c_migrate(struct l2c_cluster *cl, int to)
{
	struct perf_event_context *ctx;
	struct disabled_events *d;
	int from = cl->cpu;
	struct l2c_event *ev;

	set_moving_from(cl, from);
	mutex_lock(&cl->mutex);
	l2c_cluster_serve(cl, to);
	mutex_unlock(&cl->mutex);

	ctx = find_context(cl, from);
	if (ctx) {
		d = note_disabled(cl, ctx);
		l2c_unload_events_moving(true);
		perf_pmu_migrate_context(&cl->pmu, from, to);
		l2c_unload_events_moving(false);
		disable_again(cl, d);
	}
	set_moving_from(cl, L2C_NO_CPU);

	/* What has not arrived by now was disabled, or did not fit. */
	mutex_lock(&cl->mutex);
	list_for_each_entry(ev, &cl->events, node)
		l2c_sched_abandon(ev);
	mutex_unlock(&cl->mutex);
}
