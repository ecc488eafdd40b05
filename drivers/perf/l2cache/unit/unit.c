// SPDX-License-Identifier: GPL-2.0-only
/* Adding and removing a unit, and counting its users. */
#include <linux/cpu.h>
#include <linux/device.h>
#include <linux/rcupdate.h>

#include "internal.h"

DEFINE_PER_CPU(struct l2c_cpu, l2c_cpus);
LIST_HEAD(l2c_units);
DEFINE_MUTEX(l2c_units_mutex);	/* guards l2c_units */

static void prepare(void *data)
{
	struct l2c_unit *unit = data;

	l2c_lock(unit);
	l2c_counters_sync(&unit->ctrs);
	l2c_unlock(unit);
}

/* The first user resets the unit. Some hardware tells which counters it has only then. */
void l2c_unit_get(struct l2c_unit *unit)
{
	lockdep_assert_held(&unit->mutex);
	WRITE_ONCE(unit->users, unit->users + 1);
	if (unit->users > 1)
		return;

	l2c_power_get(unit);
	smp_call_function_single(unit->cpu, prepare, unit, 1);
	l2c_irq_enable(unit, true);
}

/* Nothing tracks the power state of an unused unit, so its next user starts with a reset. */
void l2c_unit_put(struct l2c_unit *unit)
{
	lockdep_assert_held(&unit->mutex);
	WRITE_ONCE(unit->users, unit->users - 1);
	if (unit->users)
		return;

	l2c_irq_enable(unit, false);
	l2c_lock_irq(unit);
	l2c_counters_forget(&unit->ctrs);
	l2c_unlock_irq(unit);
	l2c_power_put();
}

static void turn_off(void *data)
{
	struct l2c_unit *unit = data;

	l2c_lock(unit);
	l2c_counters_quiesce(&unit->ctrs, true);
	l2c_unlock(unit);
}

/* Leave the hardware quiet for good. The caller holds cpus_read_lock(). */
void l2c_unit_shutdown(struct l2c_unit *unit)
{
	smp_call_function_single(unit->cpu, turn_off, unit, 1);
}

static void shut_down(void *unit)
{
	cpus_read_lock();
	l2c_unit_shutdown(unit);
	cpus_read_unlock();
}

static void unlist(void *data)
{
	struct l2c_unit *unit = data;

	mutex_lock(&l2c_units_mutex);
	list_del(&unit->node);
	mutex_unlock(&l2c_units_mutex);
}

/* Returns what is wrong with the firmware's description, or NULL. */
static const char *enlist(struct l2c_unit *unit)
{
	struct l2c_hw *hw = unit->ctrs.hw;
	struct l2c_unit *other;

	if (cpumask_empty(&hw->cpus))
		return "none of its CPUs is present";
	list_for_each_entry(other, &l2c_units, node) {
		const struct l2c_hw *theirs = other->ctrs.hw;

		if (theirs->id == hw->id)
			return "its id is a duplicate";
		if (cpumask_intersects(&theirs->cpus, &hw->cpus))
			return "one of its CPUs is in another cluster too";
		/* A shared interrupt's handler could run on a CPU that cannot access this unit. */
		if (theirs->irq == hw->irq && hw->irq > 0)
			hw->irq = 0;
		/*
		 * There is only one l2core PMU, and it is registered and removed with one
		 * device.
		 */
		if (other->dev != unit->dev && theirs->core_filter)
			hw->core_filter = false;
	}
	list_add_tail(&unit->node, &l2c_units);
	return NULL;
}

/**
 * l2c_unit_add() - bring a unit into the machine
 * @unit: zeroed, except for its client
 * @dev: being probed; everything is undone when it is removed
 * @hw: filled in as far as firmware tells
 * @name: for the interrupt
 * @flaw: receives what is wrong with the firmware's description, if that is the error
 *
 * Return: 0, or an errno.
 */
int l2c_unit_add(struct l2c_unit *unit, struct device *dev, struct l2c_hw *hw,
		 const char *name, const char **flaw)
{
	unit->dev = dev;
	unit->any_cpu = hw->family->any_cpu;
	raw_spin_lock_init(&unit->lock);
	mutex_init(&unit->mutex);
	l2c_counters_init(&unit->ctrs, hw);

	mutex_lock(&l2c_units_mutex);
	*flaw = enlist(unit);
	mutex_unlock(&l2c_units_mutex);
	if (*flaw)
		return -ENODEV;

	return devm_add_action_or_reset(dev, unlist, unit) ?:
	       l2c_percpu_create(unit) ?:
	       l2c_irq_request(unit, name) ?:
	       l2c_hotplug_add(unit) ?:
	       devm_add_action_or_reset(dev, shut_down, unit);
}

/* Users take a sum over the units for the whole machine, so warn if some CPUs have no unit. */
void l2c_units_report_gaps(void)
{
	static struct cpumask left;
	struct l2c_unit *unit;

	mutex_lock(&l2c_units_mutex);
	cpumask_copy(&left, cpu_present_mask);
	list_for_each_entry(unit, &l2c_units, node)
		cpumask_andnot(&left, &left, &unit->ctrs.hw->cpus);
	if (!list_empty(&l2c_units) && !cpumask_empty(&left))
		pr_warn("a cluster is missing: firmware gives CPUs %*pbl no working PMU, so sums leave them out\n",
			cpumask_pr_args(&left));
	mutex_unlock(&l2c_units_mutex);
}

int l2c_units_init(void)
{
	return l2c_hotplug_init();
}

/* Call this after the last unit has gone. */
void l2c_units_exit(void)
{
	l2c_hotplug_exit();
	l2c_power_exit();
	/* A notifier or an IPI handler may still be returning from our code. */
	synchronize_rcu();
}
