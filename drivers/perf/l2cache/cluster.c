// SPDX-License-Identifier: GPL-2.0-only
/* A cluster's life, and its interrupt. */
#include <linux/device.h>
#include <linux/interrupt.h>
#include <linux/irq.h>

#include "core.h"
#include "sample.h"

DEFINE_PER_CPU(struct l2c_cpu, l2c_cpus);
LIST_HEAD(l2c_clusters);
DEFINE_MUTEX(l2c_clusters_mutex);	/* also guards the number of l2core's events */

static irqreturn_t l2c_cluster_irq(int irq, void *data)
{
	struct l2c_cluster *cl = data;
	bool handled = false;
	u32 seen = 0, flags;

	l2c_lock(cl);
	if (unlikely(!l2c_reachable(cl)))
		goto out;
	if (unlikely(!cl->ready)) {
		/* Junk from firmware or from a power loss. */
		l2c_sched_resume(cl);
		handled = true;
		goto out;
	}

	/* A flag that is set while we clear another makes no new edge. */
	do {
		flags = l2c_count_overflows(cl) & ~seen;
		seen |= flags;
	} while (flags && cl->edge);
	handled = seen;

	seen &= cl->alloc.unshared & cl->running;
	if (seen) {
		l2c_sample_due(cl, seen);
		l2c_sample_service(cl);
	}
out:
	l2c_unlock(cl);
	return IRQ_RETVAL(handled);
}

static void set_irq(struct l2c_cluster *cl, bool on)
{
	on &= cl->family->any_cpu || cpumask_test_cpu(cl->cpu, &cl->unit->cpus);
	if (on == cl->irq_on)
		return;

	cl->irq_on = on;
	if (on) {
		/* If this fails, the handler finds the unit out of its reach. */
		if (irq_set_affinity(cl->unit->irq, cpumask_of(cl->cpu)))
			dev_warn_once(cl->dev, "cannot move IRQ %d to CPU %d\n",
				      cl->unit->irq, cl->cpu);
		enable_irq(cl->unit->irq);
	} else {
		disable_irq(cl->unit->irq);
	}
}

/* Make @cpu the one in cpumask, and move the interrupt there. */
void l2c_cluster_serve(struct l2c_cluster *cl, int cpu)
{
	lockdep_assert_held(&cl->mutex);
	set_irq(cl, false);
	WRITE_ONCE(cl->cpu, cpu);
	set_irq(cl, cl->users);
}

void l2c_cluster_get(struct l2c_cluster *cl)
{
	lockdep_assert_held(&cl->mutex);
	WRITE_ONCE(cl->users, cl->users + 1);
	set_irq(cl, true);
}

/* Nobody watches an unused unit, so its next user starts with a reset. */
void l2c_cluster_put(struct l2c_cluster *cl)
{
	lockdep_assert_held(&cl->mutex);
	WRITE_ONCE(cl->users, cl->users - 1);
	if (cl->users)
		return;

	set_irq(cl, false);
	l2c_lock_irq(cl);
	l2c_count_forget(cl);
	l2c_unlock_irq(cl);
}

static void restore_irq(void *unit)
{
	irq_clear_status_flags(((struct l2c_unit *)unit)->irq, IRQ_DISABLE_UNLAZY);
}

static int request_overflow_irq(struct l2c_cluster *cl, const char *name)
{
	int irq = cl->unit->irq;

	cl->edge = !(irq_get_trigger_type(irq) & IRQ_TYPE_LEVEL_MASK);
	return devm_request_irq(cl->dev, irq, l2c_cluster_irq,
				IRQF_NOBALANCING | IRQF_NO_THREAD | IRQF_NO_AUTOEN, name, cl);
}

static void unlist(void *data)
{
	struct l2c_cluster *cl = data;

	mutex_lock(&l2c_clusters_mutex);
	list_del(&cl->node);
	mutex_unlock(&l2c_clusters_mutex);
}

/* Returns what is wrong with the firmware's description, or NULL. */
static const char *enlist(struct l2c_cluster *cl)
{
	struct l2c_cluster *other;
	int cpu;

	if (cpumask_empty(&cl->unit->cpus))
		return "none of its CPUs is present";
	if (cl->unit->irq <= 0)
		return "it has no interrupt";
	list_for_each_entry(other, &l2c_clusters, node) {
		if (other->unit->id == cl->unit->id)
			return "its id is a duplicate";
		if (other->unit->irq == cl->unit->irq)
			return "it shares its interrupt with another cluster";
		if (cpumask_intersects(&other->unit->cpus, &cl->unit->cpus))
			return "one of its CPUs is in another cluster too";
	}

	list_add_tail(&cl->node, &l2c_clusters);
	for_each_cpu(cpu, &cl->unit->cpus)
		INIT_CSD(per_cpu_ptr(&l2c_cpus.csd, cpu), l2c_sample_call, cl);
	return NULL;
}

static int create(struct device *dev, struct l2c_unit *unit, const char **flaw)
{
	struct l2c_cluster *cl;
	const char *name;
	int err;

	cl = devm_kzalloc(dev, sizeof(*cl), GFP_KERNEL);
	name = devm_kasprintf(dev, GFP_KERNEL, "l2cache_%u", unit->id);
	if (!cl || !name)
		return -ENOMEM;

	cl->dev = dev;
	cl->unit = unit;
	cl->family = unit->family;
	cl->moving_from = L2C_NO_CPU;
	raw_spin_lock_init(&cl->lock);
	mutex_init(&cl->mutex);
	INIT_LIST_HEAD(&cl->events);
	INIT_CSD(&cl->csd, l2c_sample_call, cl);

	mutex_lock(&l2c_clusters_mutex);
	*flaw = enlist(cl);
	mutex_unlock(&l2c_clusters_mutex);
	if (*flaw)
		return -ENODEV;

	err = devm_add_action_or_reset(dev, unlist, cl) ?: request_overflow_irq(cl, name);
	if (err)
		return err;
	/* A lazy disable would let junk interrupt us while no event is open. */
	irq_set_status_flags(unit->irq, IRQ_DISABLE_UNLAZY);

	return devm_add_action_or_reset(dev, restore_irq, unit) ?:
	       l2c_hotplug_add(cl) ?:
	       l2c_cluster_pmu_register(cl, name);
}

/**
 * l2c_register() - give a unit its PMU
 * @dev: being probed; everything is undone when it is removed
 * @unit: filled in as far as firmware tells
 *
 * A unit that firmware describes badly is logged and skipped.
 *
 * Return: 0, or an errno that must fail the whole probe.
 */
int l2c_register(struct device *dev, struct l2c_unit *unit)
{
	const char *flaw = NULL;
	int err = -ENOMEM;
	void *group;

	if (unit->irq == -EPROBE_DEFER)
		return unit->irq;

	group = devres_open_group(dev, NULL, GFP_KERNEL);
	if (group) {
		err = create(dev, unit, &flaw);
		if (err)
			devres_release_group(dev, group);
		else
			devres_remove_group(dev, group);
	}

	if (!flaw)
		return err;
	pr_warn("%s: skipping cluster %u: %s\n", dev_name(dev), unit->id, flaw);
	return 0;
}
