// SPDX-License-Identifier: GPL-2.0-only
/* A cluster's life and its users. */
#include <linux/device.h>

#include "core.h"
#include "sample.h"

DEFINE_PER_CPU(struct l2c_cpu, l2c_cpus);
LIST_HEAD(l2c_clusters);
DEFINE_MUTEX(l2c_clusters_mutex);	/* also guards the number of l2core's events */

/* Make @cpu the one in cpumask, and move the interrupt there. */
void l2c_cluster_serve(struct l2c_cluster *cl, int cpu)
{
	lockdep_assert_held(&cl->mutex);
	l2c_irq_set(cl, false);
	WRITE_ONCE(cl->cpu, cpu);
	l2c_irq_set(cl, cl->users);
}

void l2c_cluster_get(struct l2c_cluster *cl)
{
	lockdep_assert_held(&cl->mutex);
	WRITE_ONCE(cl->users, cl->users + 1);
	l2c_irq_set(cl, true);
}

/* Nobody watches an unused unit, so its next user starts with a reset. */
void l2c_cluster_put(struct l2c_cluster *cl)
{
	lockdep_assert_held(&cl->mutex);
	WRITE_ONCE(cl->users, cl->users - 1);
	if (cl->users)
		return;

	l2c_irq_set(cl, false);
	l2c_lock_irq(cl);
	l2c_count_forget(cl);
	l2c_unlock_irq(cl);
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
		/* There is one l2core, and it lives and dies with one device. */
		if (other->dev != cl->dev && other->unit->core_filter)
			cl->unit->core_filter = false;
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

	return devm_add_action_or_reset(dev, unlist, cl) ?:
	       l2c_irq_request(cl, name) ?:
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
