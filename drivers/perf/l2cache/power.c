// SPDX-License-Identifier: GPL-2.0-only
/*
 * Idle states and system suspend. Linux tells of each CPU that may lose power,
 * but not of an idle cluster, so assume the worst whenever all of its CPUs may.
 */
#include <linux/cpu_pm.h>
#include <linux/notifier.h>

#include "core.h"

static void restore(struct l2c_cluster *cl)
{
	/* With the interrupt masked, junk does no harm until the next user. */
	if (!cl->ready && READ_ONCE(cl->users) && l2c_reachable(cl))
		l2c_sched_resume(cl);
}

/* This CPU of the cluster may lose power. Under the lock, as is waking. */
void l2c_power_sleep(struct l2c_cluster *cl)
{
	__cpumask_clear_cpu(smp_processor_id(), &cl->awake);
	if (cpumask_empty(&cl->awake) && !cl->family->any_cpu)
		l2c_count_save(cl);
}

void l2c_power_wake(struct l2c_cluster *cl)
{
	__cpumask_set_cpu(smp_processor_id(), &cl->awake);
	restore(cl);
}

/*
 * For units outside their cluster's power domain. On arm64 this comes only from
 * system suspend, when nothing else runs and so the list cannot change.
 */
static int system_notify(bool suspend)
{
	struct l2c_cluster *cl;

	list_for_each_entry(cl, &l2c_clusters, node) {
		if (!cl->family->any_cpu)
			continue;
		l2c_lock(cl);
		if (suspend)
			l2c_count_save(cl);
		else
			restore(cl);
		l2c_unlock(cl);
	}
	return NOTIFY_OK;
}

static int l2c_power_notify(struct notifier_block *block, unsigned long action, void *unused)
{
	struct l2c_cluster *cl = __this_cpu_read(l2c_cpus.attached);

	if (action == CPU_CLUSTER_PM_ENTER || action == CPU_CLUSTER_PM_EXIT ||
	    action == CPU_CLUSTER_PM_ENTER_FAILED)
		return system_notify(action == CPU_CLUSTER_PM_ENTER);
	if (!cl)
		return NOTIFY_DONE;

	l2c_lock(cl);
	if (action == CPU_PM_ENTER)
		l2c_power_sleep(cl);
	else if (action == CPU_PM_EXIT || action == CPU_PM_ENTER_FAILED)
		l2c_power_wake(cl);
	l2c_unlock(cl);
	return NOTIFY_OK;
}

static struct notifier_block power_notifier = {
	.notifier_call = l2c_power_notify,
};

int l2c_power_init(void)
{
	return cpu_pm_register_notifier(&power_notifier);
}

void l2c_power_exit(void)
{
	cpu_pm_unregister_notifier(&power_notifier);
	/* The chain is walked under RCU, and unregistering does not wait. */
	synchronize_rcu();
}
