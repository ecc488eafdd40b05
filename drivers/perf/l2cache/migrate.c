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
 * @event: ours, and software events in our groups
 */
struct disabled_events {
	struct work_struct work;
	unsigned int nr;
	struct perf_event *event[];
};

static struct workqueue_struct *release_queue;

/* Not in the hotplug thread: freeing a software event takes the hotplug lock. */
static void release_events(struct work_struct *work)
{
	struct disabled_events *d = container_of(work, struct disabled_events, work);

	/* If the user has closed one meanwhile, it is left to us to free. */
	for (unsigned int i = 0; i < d->nr; i++)
		if (!atomic_long_add_unless(&d->event[i]->refcount, -1, 1))
			perf_event_release_kernel(d->event[i]);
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

static bool migrates(struct l2c_cluster *cl, struct perf_event *event)
{
	return l2c_context_pmu(event) == &cl->pmu;
}

/* Muted events take no counter while the migration has them on. */
static struct disabled_events *note_disabled(struct l2c_cluster *cl,
					     struct perf_event_context *ctx)
{
	struct disabled_events *d;
	struct perf_event *event;
	struct l2c_event *ev;

	mutex_lock(&ctx->mutex);
	d = kvzalloc(struct_size(d, event, ctx->nr_events), GFP_KERNEL | __GFP_NOFAIL);
	list_for_each_entry(event, &ctx->event_list, event_entry) {
		bool off = READ_ONCE(event->state) == PERF_EVENT_STATE_OFF;

		if (!migrates(cl, event))
			continue;
		if (off && atomic_long_inc_not_zero(&event->refcount))
			d->event[d->nr++] = event;
		if (event->pmu != &cl->pmu)
			continue;
		ev = event->pmu_private;
		WRITE_ONCE(ev->muted,
			   off || READ_ONCE(event->group_leader->state) == PERF_EVENT_STATE_OFF);
	}
	mutex_unlock(&ctx->mutex);
	return d;
}

static void disable_again(struct l2c_cluster *cl, struct disabled_events *d)
{
	struct l2c_event *ev;
	unsigned int i;

	for (i = 0; i < d->nr; i++)
		perf_event_disable(d->event[i]);

	mutex_lock(&cl->mutex);
	list_for_each_entry(ev, &cl->events, node)
		WRITE_ONCE(ev->muted, false);
	mutex_unlock(&cl->mutex);

	/* What the user has enabled just now may have gone on muted. */
	for (i = 0; i < d->nr; i++) {
		if (READ_ONCE(d->event[i]->state) <= PERF_EVENT_STATE_OFF)
			continue;
		perf_event_disable(d->event[i]);
		perf_event_enable(d->event[i]);
	}

	INIT_WORK(&d->work, release_events);
	queue_work(release_queue, &d->work);
}

static void set_moving_from(struct l2c_cluster *cl, int cpu)
{
	struct l2c_claim *claim, *next;

	l2c_lock_irq(cl);
	WRITE_ONCE(cl->moving_from, cpu);
	/* What has not arrived by the end was disabled, or did not fit. */
	list_for_each_entry_safe(claim, next, &cl->moving, node)
		l2c_sched_release(cl, claim);
	if (cl->dirty)
		l2c_sched_flush(cl, L2C_NO_CPU);
	l2c_unlock_irq(cl);
}

/* From a hotplug callback, so one at a time. */
void l2c_migrate(struct l2c_cluster *cl, int to)
{
	struct perf_event_context *ctx;
	struct disabled_events *d;
	int from = cl->cpu;

	set_moving_from(cl, from);
	mutex_lock(&cl->mutex);
	l2c_cluster_serve(cl, to);
	mutex_unlock(&cl->mutex);

	ctx = find_context(cl, from);
	if (ctx) {
		d = note_disabled(cl, ctx);
		perf_pmu_migrate_context(&cl->pmu, from, to);
		disable_again(cl, d);
	}
	set_moving_from(cl, L2C_NO_CPU);
}

int l2c_migrate_init(void)
{
	release_queue = alloc_workqueue(KBUILD_MODNAME, WQ_UNBOUND, 0);
	return release_queue ? 0 : -ENOMEM;
}

void l2c_migrate_exit(void)
{
	destroy_workqueue(release_queue);
}
