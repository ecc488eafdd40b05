// SPDX-License-Identifier: GPL-2.0-only
/*
 * Idle states and system suspend. Linux tells of each CPU that may lose power,
 * but not of an idle cluster, so the totals are saved whenever all of its CPUs may.
 * The notifier is registered only while some host has users.
 */
#include <linux/cpu_pm.h>
#include <linux/notifier.h>
#include <linux/rcupdate.h>

#include "internal.h"

/* Tools close and open events in quick succession. */
#define LINGER_MS	100

/* Guards the two below. It nests in a host's mutex. */
static DEFINE_MUTEX(power_mutex);
static unsigned int hosts_in_use;
static bool registered;

static void restore(struct l2c_host *host)
{
	/* With the interrupt masked, junk does no harm until the next user. */
	if (host->bank.state != L2C_LIVE && READ_ONCE(host->users))
		l2c_bank_sync(&host->bank);
}

/* This CPU of the cluster may lose power. The lock is held, as it is for waking. */
void l2c_power_sleep(struct l2c_host *host)
{
	__cpumask_clear_cpu(smp_processor_id(), &host->awake);
	if (cpumask_empty(&host->awake) && !host->any_cpu)
		l2c_bank_doze(&host->bank);
}

void l2c_power_wake(struct l2c_host *host)
{
	__cpumask_set_cpu(smp_processor_id(), &host->awake);
	restore(host);
}

/*
 * This is for units outside their cluster's power domain. On arm64 it comes only
 * from system suspend, when nothing else runs and so the list cannot change.
 */
static int system_notify(bool suspend)
{
	struct l2c_host *host;

	list_for_each_entry(host, &l2c_hosts, node) {
		if (!host->any_cpu)
			continue;
		l2c_lock(host);
		if (suspend)
			l2c_bank_forget(&host->bank);
		else
			restore(host);
		l2c_unlock(host);
	}
	return NOTIFY_OK;
}

static int l2c_power_notify(struct notifier_block *block, unsigned long action, void *unused)
{
	struct l2c_host *host = __this_cpu_read(l2c_cpus.host);

	if (action == CPU_CLUSTER_PM_ENTER || action == CPU_CLUSTER_PM_EXIT ||
	    action == CPU_CLUSTER_PM_ENTER_FAILED)
		return system_notify(action == CPU_CLUSTER_PM_ENTER);
	if (!host || !READ_ONCE(host->users))
		return NOTIFY_DONE;

	l2c_lock(host);
	if (action == CPU_PM_ENTER)
		l2c_power_sleep(host);
	else if (action == CPU_PM_EXIT || action == CPU_PM_ENTER_FAILED)
		l2c_power_wake(host);
	l2c_unlock(host);
	return NOTIFY_OK;
}

static struct notifier_block power_notifier = {
	.notifier_call = l2c_power_notify,
};

static void stop_listening(struct work_struct *work)
{
	mutex_lock(&power_mutex);
	if (registered && !hosts_in_use) {
		cpu_pm_unregister_notifier(&power_notifier);
		registered = false;
	}
	mutex_unlock(&power_mutex);
}

static DECLARE_DELAYED_WORK(linger_work, stop_listening);

static void report_awake(void *data)
{
	struct l2c_host *host = data;

	l2c_lock(host);
	if (__this_cpu_read(l2c_cpus.host) == host)
		__cpumask_set_cpu(smp_processor_id(), &host->awake);
	l2c_unlock(host);
}

/*
 * The host has just got its first user, and nobody has watched its CPUs. Each
 * counts as asleep until it is seen. A busy one might never be, and the counters
 * would be given up under it, so they are all asked.
 */
void l2c_power_get(struct l2c_host *host)
{
	mutex_lock(&power_mutex);
	hosts_in_use++;
	if (!registered)
		cpu_pm_register_notifier(&power_notifier);
	registered = true;
	mutex_unlock(&power_mutex);

	l2c_lock_irq(host);
	cpumask_clear(&host->awake);
	l2c_unlock_irq(host);
	on_each_cpu_mask(&host->bank.unit->cpus, report_awake, host, true);
}

/* Unregistering waits for RCU on some kernels, which would slow every close(). */
void l2c_power_put(void)
{
	mutex_lock(&power_mutex);
	if (!--hosts_in_use)
		schedule_delayed_work(&linger_work, msecs_to_jiffies(LINGER_MS));
	mutex_unlock(&power_mutex);
}

/* The chain is walked under RCU, so the caller must wait for a grace period. */
void l2c_power_exit(void)
{
	cancel_delayed_work_sync(&linger_work);
	stop_listening(NULL);
}
