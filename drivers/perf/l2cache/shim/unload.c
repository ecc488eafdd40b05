// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeping the module loaded for as long as the perf core can still call it.
 *
 * Each of our events holds a reference to the module. A software event that joins one of our
 * groups does not, although it stays in our PMU's context until it is freed. The perf core
 * does not tell the driver about such an event, but it counts the users of each context. So
 * when our last event closes and a context still has a user, the module takes a reference to
 * itself, and polls until that user has gone.
 *
 * This file could go if the perf core held a reference to a PMU's module for each context in
 * use, and cancelled the rotation timers in perf_pmu_unregister().
 */
#include <linux/cpu.h>
#include <linux/device.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>

#include "../perfcore/perfcore.h"

#define MAX_DELAY	HZ
#define REASON		"a software event that was in one of its groups is still open; close it"

/**
 * struct registered_pmu - one of our PMUs
 * @node: on pmus
 * @pmu: as the perf core knows it
 */
struct registered_pmu {
	struct list_head node;
	struct pmu *pmu;
};

/* Guards everything below. Only the perf core's ctx->lock nests in it. */
static DEFINE_MUTEX(unload_mutex);
static LIST_HEAD(pmus);
/* Tasks' contexts that had other users when an event of ours closed. We hold each. */
static DEFINE_XARRAY(task_contexts);
/* Our open events, without inherited ones: those end before their parents. */
static unsigned long nr_events;
/* The module holds a reference to itself, and has done since that jiffy. */
static bool pinned;
static unsigned long pinned_since;

static void poll_contexts(struct work_struct *work);
static DECLARE_DELAYED_WORK(poll_work, poll_contexts);

static void hold_task_context(struct perf_event_context *ctx)
{
	if (!xa_insert(&task_contexts, (unsigned long)ctx, ctx, GFP_KERNEL | __GFP_NOFAIL))
		refcount_inc(&ctx->refcount);
}

/*
 * put_ctx() is not exported. A task holds its context until it exits, and has
 * emptied it by then, so the last reference has only memory to free.
 */
static void release_task_context(struct perf_event_context *ctx)
{
	if (xa_erase(&task_contexts, (unsigned long)ctx) && refcount_dec_and_test(&ctx->refcount))
		kfree_rcu(ctx, rcu_head);
}

static bool task_context_uses_us(struct perf_event_context *ctx)
{
	struct registered_pmu *entry;
	bool found = false;

	raw_spin_lock_irq(&ctx->lock);
	list_for_each_entry(entry, &pmus, node)
		found |= l2c_context_has_pmu(ctx, entry->pmu);
	raw_spin_unlock_irq(&ctx->lock);
	return found;
}

static void release_unused_task_contexts(void)
{
	struct perf_event_context *ctx;
	unsigned long index;

	xa_for_each(&task_contexts, index, ctx) {
		if (!task_context_uses_us(ctx))
			release_task_context(ctx);
		cond_resched();
	}
}

/* @closing, if not NULL, is still counted in its own context. */
static bool cpu_contexts_have_users(struct perf_event *closing)
{
	struct registered_pmu *entry;
	int cpu;

	list_for_each_entry(entry, &pmus, node) {
		for_each_possible_cpu(cpu) {
			int own = closing && l2c_in_cpu_context(closing, entry->pmu, cpu);

			if (l2c_cpu_context_users(entry->pmu, cpu) > own)
				return true;
		}
	}
	return false;
}

static void update_module_ref(struct perf_event *closing)
{
	/* While an event of ours is open, it holds the module, and its close comes here again. */
	bool needed = !nr_events && (!xa_empty(&task_contexts) || cpu_contexts_have_users(closing));

	if (needed && !pinned) {
		__module_get(THIS_MODULE);
		pinned_since = jiffies;
	} else if (pinned && !needed) {
		module_put(THIS_MODULE);
	}
	WRITE_ONCE(pinned, needed);
}

/* The poll may drop the reference but never take it, since it would count a closing event. */
static void poll_contexts(struct work_struct *work)
{
	mutex_lock(&unload_mutex);
	release_unused_task_contexts();
	if (pinned)
		update_module_ref(NULL);
	if (pinned) {
		pr_info_once("cannot be unloaded: " REASON "\n");
		schedule_delayed_work(&poll_work,
				      clamp_val((jiffies - pinned_since) / 8, 1, MAX_DELAY));
	}
	mutex_unlock(&unload_mutex);
}

/* At the end of a successful event_init(). */
void l2c_note_open(struct perf_event *event)
{
	if (event->parent)
		return;
	mutex_lock(&unload_mutex);
	nr_events++;
	update_module_ref(NULL);
	mutex_unlock(&unload_mutex);
}

/* From destroy(), while the event still holds the module and its context. */
void l2c_note_close(struct perf_event *event)
{
	int users;

	if (event->parent)
		return;

	mutex_lock(&unload_mutex);
	users = l2c_task_context_users(event);
	if (users > 1)
		hold_task_context(event->ctx);
	else if (users)
		release_task_context(event->ctx);

	if (!--nr_events)
		release_unused_task_contexts();
	update_module_ref(event);
	if (pinned) {
		cancel_delayed_work(&poll_work);
		schedule_delayed_work(&poll_work, 1);
	} else if (!xa_empty(&task_contexts)) {
		/* Poll once, so that dead contexts do not pile up during a long measurement. */
		schedule_delayed_work(&poll_work, MAX_DELAY);
	}
	mutex_unlock(&unload_mutex);
}

static void unregister_pmu(void *data)
{
	static const struct attribute interval = { .name = "perf_event_mux_interval_ms" };
	struct registered_pmu *entry = data;
	int cpu;

	mutex_lock(&unload_mutex);
	list_del(&entry->node);
	mutex_unlock(&unload_mutex);

	/*
	 * A rotation timer outlives its events, and the perf core would free it still
	 * armed. A write to the interval's file arms it too, so that file goes first.
	 */
	if (entry->pmu->dev)
		sysfs_remove_file(&entry->pmu->dev->kobj, &interval);
	for_each_possible_cpu(cpu)
		hrtimer_cancel(&l2c_cpu_context(entry->pmu, cpu)->hrtimer);
	perf_pmu_unregister(entry->pmu);
}

/* Register @pmu until @dev is removed. */
int l2c_pmu_register(struct device *dev, struct pmu *pmu, const char *name)
{
	struct registered_pmu *entry = devm_kzalloc(dev, sizeof(*entry), GFP_KERNEL);
	int err = entry ? perf_pmu_register(pmu, name, -1) : -ENOMEM;

	if (err)
		return err;

	entry->pmu = pmu;
	mutex_lock(&unload_mutex);
	list_add(&entry->node, &pmus);
	mutex_unlock(&unload_mutex);
	return devm_add_action_or_reset(dev, unregister_pmu, entry);
}

/* Wait for what may still run although no event is left, before any PMU goes. */
void l2c_prepare_unload(void)
{
	/* A migration may have dropped the last reference to the module, with its marker. */
	cpus_read_lock();
	cpus_read_unlock();
	/* The poll may have dropped the last reference too. */
	cancel_delayed_work_sync(&poll_work);
}

static int pinned_set(const char *text, const struct kernel_param *param)
{
	return -EPERM;
}

static int pinned_get(char *buf, const struct kernel_param *param)
{
	return sysfs_emit(buf, "%s\n", READ_ONCE(pinned) ? REASON : "");
}

static const struct kernel_param_ops pinned_ops = { .set = pinned_set, .get = pinned_get };
module_param_cb(pinned, &pinned_ops, NULL, 0444);
MODULE_PARM_DESC(pinned, "read-only: why rmmod is refused although no event of ours is open");
