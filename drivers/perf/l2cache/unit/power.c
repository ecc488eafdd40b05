// SPDX-License-Identifier: GPL-2.0-only
/*
 * Idle states and system suspend. Linux notifies us when a CPU may lose power, but not when an
 * idle cluster may. So the totals are saved whenever all of a cluster's CPUs may lose power.
 * The notifier is registered only while some unit has users.
 */
#include <linux/cpu_pm.h>
#include <linux/notifier.h>
#include <linux/rcupdate.h>

#include "internal.h"

/* Tools close and open events in quick succession. */
#define LINGER_MS	100

/* Guards the two below. It nests in a unit's mutex. */
static DEFINE_MUTEX(power_mutex);
static unsigned int units_in_use;
static bool registered;

static void restore(struct l2c_unit *unit)
{
	/* An unused unit's interrupt is masked, so its reset can wait for the next user. */
	if (unit->ctrs.state != L2C_LIVE && READ_ONCE(unit->users))
		l2c_counters_sync(&unit->ctrs);
}

/* This CPU of the cluster may lose power. Both of these functions run under the unit's lock. */
void l2c_power_suspend(struct l2c_unit *unit)
{
	__cpumask_clear_cpu(smp_processor_id(), &unit->awake);
	if (cpumask_empty(&unit->awake) && !unit->any_cpu)
		l2c_counters_suspend(&unit->ctrs);
}

void l2c_power_resume(struct l2c_unit *unit)
{
	__cpumask_set_cpu(smp_processor_id(), &unit->awake);
	restore(unit);
}

/*
 * This is for units outside their cluster's power domain. On arm64 it comes only
 * from system suspend, when nothing else runs and so the list cannot change.
 */
static int system_notify(bool suspend)
{
	struct l2c_unit *unit;

	list_for_each_entry(unit, &l2c_units, node) {
		if (!unit->any_cpu)
			continue;
		l2c_lock(unit);
		if (suspend)
			l2c_counters_forget(&unit->ctrs);
		else
			restore(unit);
		l2c_unlock(unit);
	}
	return NOTIFY_OK;
}

static int l2c_power_notify(struct notifier_block *block, unsigned long action, void *unused)
{
	struct l2c_unit *unit = __this_cpu_read(l2c_cpus.unit);

	if (action == CPU_CLUSTER_PM_ENTER || action == CPU_CLUSTER_PM_EXIT ||
	    action == CPU_CLUSTER_PM_ENTER_FAILED)
		return system_notify(action == CPU_CLUSTER_PM_ENTER);
	if (!unit || !READ_ONCE(unit->users))
		return NOTIFY_DONE;

	l2c_lock(unit);
	if (action == CPU_PM_ENTER)
		l2c_power_suspend(unit);
	else if (action == CPU_PM_EXIT || action == CPU_PM_ENTER_FAILED)
		l2c_power_resume(unit);
	l2c_unlock(unit);
	return NOTIFY_OK;
}

static struct notifier_block power_notifier = {
	.notifier_call = l2c_power_notify,
};

static void stop_listening(struct work_struct *work)
{
	mutex_lock(&power_mutex);
	if (registered && !units_in_use) {
		cpu_pm_unregister_notifier(&power_notifier);
		registered = false;
	}
	mutex_unlock(&power_mutex);
}

static DECLARE_DELAYED_WORK(linger_work, stop_listening);

static void report_awake(void *data)
{
	struct l2c_unit *unit = data;

	l2c_lock(unit);
	if (__this_cpu_read(l2c_cpus.unit) == unit)
		__cpumask_set_cpu(smp_processor_id(), &unit->awake);
	l2c_unlock(unit);
}

/*
 * The unit has just got its first user, so nothing is known about which of its CPUs are awake.
 * A busy CPU might never pass through the notifier, and the counters would then be suspended
 * while it runs. So each CPU is asked by an IPI.
 */
void l2c_power_get(struct l2c_unit *unit)
{
	mutex_lock(&power_mutex);
	units_in_use++;
	if (!registered)
		cpu_pm_register_notifier(&power_notifier);
	registered = true;
	mutex_unlock(&power_mutex);

	l2c_lock_irq(unit);
	cpumask_clear(&unit->awake);
	l2c_unlock_irq(unit);
	on_each_cpu_mask(&unit->ctrs.hw->cpus, report_awake, unit, true);
}

/* Unregistering waits for RCU on some kernels, which would slow every close(). */
void l2c_power_put(void)
{
	mutex_lock(&power_mutex);
	if (!--units_in_use)
		schedule_delayed_work(&linger_work, msecs_to_jiffies(LINGER_MS));
	mutex_unlock(&power_mutex);
}

/* The chain is walked under RCU, so the caller must wait for a grace period. */
void l2c_power_exit(void)
{
	cancel_delayed_work_sync(&linger_work);
	stop_listening(NULL);
}
