// SPDX-License-Identifier: GPL-2.0-only
/*
 * Software events that joined one of our groups. They stay in our PMU's context
 * after the last of our events has gone, but the perf core does not make them
 * pin our module. So we do, until they are closed.
 */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "core.h"

#define MAX_DELAY	HZ

/**
 * struct foreigner - a reference to such an event, and one to the module
 * @node: on foreigners
 * @event: the event
 */
struct foreigner {
	struct list_head node;
	struct perf_event *event;
};

struct workqueue_struct *l2c_workqueue;

/* Guards the list and the delay. */
static DEFINE_SPINLOCK(foreign_lock);
static LIST_HEAD(foreigners);
static unsigned long delay;

static void check_foreigners(struct work_struct *work);
static DECLARE_DELAYED_WORK(foreign_work, check_foreigners);

/* put_event() is not exported. Once the user has closed an event, releasing it is ours. */
void l2c_put_perf_event(struct perf_event *event)
{
	long refs = atomic_long_read(&event->refcount);

	while (refs > 1)
		if (atomic_long_try_cmpxchg(&event->refcount, &refs, refs - 1))
			return;
	perf_event_release_kernel(event);
}

static void note(struct perf_event *event)
{
	struct foreigner *f;

	list_for_each_entry(f, &foreigners, node)
		if (f->event == event)
			return;

	f = kmalloc(sizeof(*f), GFP_ATOMIC);
	if (f && !atomic_long_inc_not_zero(&event->refcount)) {
		kfree(f);
		return;
	}
	/* With no memory to keep track, the module stays for good. */
	__module_get(THIS_MODULE);
	if (!f)
		return;

	f->event = event;
	list_add(&f->node, &foreigners);
	delay = 1;
	mod_delayed_work(l2c_workqueue, &foreign_work, delay);
}

/* The software events in the context of @of. Inherited ones end before their parents. */
static void note_neighbours(struct perf_event *of)
{
	struct perf_event *event;

	lockdep_assert_held(&foreign_lock);
	rcu_read_lock();
	list_for_each_entry_rcu(event, &of->ctx->event_list, event_entry) {
		if (is_software_event(event) && !event->parent && l2c_same_context(event, of))
			note(event);
	}
	rcu_read_unlock();
}

/* Nothing tells us of the close, so look, less and less often. */
static void check_foreigners(struct work_struct *work)
{
	struct foreigner *f, *next;
	LIST_HEAD(closed);

	spin_lock(&foreign_lock);
	list_for_each_entry_safe(f, next, &foreigners, node)
		if (atomic_long_read(&f->event->refcount) == 1)
			list_move(&f->node, &closed);
	delay = min_t(unsigned long, 2 * delay, MAX_DELAY);
	if (!list_empty(&foreigners))
		queue_delayed_work(l2c_workqueue, &foreign_work, delay);
	spin_unlock(&foreign_lock);

	list_for_each_entry_safe(f, next, &closed, node) {
		/* Others may have joined its group since. */
		l2c_foreign_note(f->event);
		l2c_put_perf_event(f->event);
		kfree(f);
		module_put(THIS_MODULE);
	}
}

/* An event in our PMU's context is being destroyed, or is about to move away from the others. */
void l2c_foreign_note(struct perf_event *event)
{
	if (!event->ctx || event->parent)
		return;
	spin_lock(&foreign_lock);
	note_neighbours(event);
	spin_unlock(&foreign_lock);
}

/* The perf core is about to take this CPU's events off the list by which we find them. */
void l2c_foreign_offline(int cpu)
{
	struct foreigner *f;

	spin_lock(&foreign_lock);
	list_for_each_entry(f, &foreigners, node)
		if (f->event->cpu == cpu)
			note_neighbours(f->event);
	spin_unlock(&foreign_lock);
}
