// SPDX-License-Identifier: GPL-2.0-only
/* A host's life and its users. */
#include <linux/cpu.h>
#include <linux/device.h>
#include <linux/rcupdate.h>

#include "internal.h"

DEFINE_PER_CPU(struct l2c_cpu, l2c_cpus);
LIST_HEAD(l2c_hosts);
DEFINE_MUTEX(l2c_hosts_mutex);	/* guards l2c_hosts */

static void prepare(void *data)
{
	struct l2c_host *host = data;

	l2c_lock(host);
	l2c_bank_sync(&host->bank);
	l2c_unlock(host);
}

/* The first user resets the unit. Some hardware tells which counters it has only then. */
void l2c_host_get(struct l2c_host *host)
{
	lockdep_assert_held(&host->mutex);
	WRITE_ONCE(host->users, host->users + 1);
	if (host->users > 1)
		return;

	l2c_power_get(host);
	smp_call_function_single(host->cpu, prepare, host, 1);
	l2c_line_set(host, true);
}

/* Nobody watches an unused unit, so its next user starts with a reset. */
void l2c_host_put(struct l2c_host *host)
{
	lockdep_assert_held(&host->mutex);
	WRITE_ONCE(host->users, host->users - 1);
	if (host->users)
		return;

	l2c_line_set(host, false);
	l2c_lock_irq(host);
	l2c_bank_forget(&host->bank);
	l2c_unlock_irq(host);
	l2c_power_put();
}

static void turn_off(void *data)
{
	struct l2c_host *host = data;

	l2c_lock(host);
	l2c_bank_quiesce(&host->bank, true);
	l2c_unlock(host);
}

/* Leave the hardware quiet for good. The caller holds cpus_read_lock(). */
void l2c_host_shutdown(struct l2c_host *host)
{
	smp_call_function_single(host->cpu, turn_off, host, 1);
}

static void shut_down(void *host)
{
	cpus_read_lock();
	l2c_host_shutdown(host);
	cpus_read_unlock();
}

static void unlist(void *data)
{
	struct l2c_host *host = data;

	mutex_lock(&l2c_hosts_mutex);
	list_del(&host->node);
	mutex_unlock(&l2c_hosts_mutex);
}

/* Returns what is wrong with the firmware's description, or NULL. */
static const char *enlist(struct l2c_host *host)
{
	struct l2c_unit *unit = host->bank.unit;
	struct l2c_host *other;

	if (cpumask_empty(&unit->cpus))
		return "none of its CPUs is present";
	list_for_each_entry(other, &l2c_hosts, node) {
		const struct l2c_unit *theirs = other->bank.unit;

		if (theirs->id == unit->id)
			return "its id is a duplicate";
		if (cpumask_intersects(&theirs->cpus, &unit->cpus))
			return "one of its CPUs is in another cluster too";
		/* Its handler would run on a CPU that cannot reach this unit. */
		if (theirs->irq == unit->irq && unit->irq > 0)
			unit->irq = 0;
		/* There is one l2core, and it lives and dies with one device. */
		if (other->dev != host->dev && theirs->core_filter)
			unit->core_filter = false;
	}
	list_add_tail(&host->node, &l2c_hosts);
	return NULL;
}

/**
 * l2c_host_add() - bring a unit into the machine
 * @host: zeroed, except for its client
 * @dev: being probed; everything is undone when it is removed
 * @unit: filled in as far as firmware tells
 * @name: for the interrupt
 * @flaw: receives what is wrong with the firmware's description, if that is the error
 *
 * Return: 0, or an errno.
 */
int l2c_host_add(struct l2c_host *host, struct device *dev, struct l2c_unit *unit,
		 const char *name, const char **flaw)
{
	host->dev = dev;
	host->any_cpu = unit->family->any_cpu;
	raw_spin_lock_init(&host->lock);
	mutex_init(&host->mutex);
	l2c_bank_init(&host->bank, unit);

	mutex_lock(&l2c_hosts_mutex);
	*flaw = enlist(host);
	mutex_unlock(&l2c_hosts_mutex);
	if (*flaw)
		return -ENODEV;

	return devm_add_action_or_reset(dev, unlist, host) ?:
	       l2c_outposts_create(host) ?:
	       l2c_line_request(host, name) ?:
	       l2c_hotplug_add(host) ?:
	       devm_add_action_or_reset(dev, shut_down, host);
}

/* A sum over the units passes for the whole machine, so say if it is not. */
void l2c_hosts_report_gaps(void)
{
	static struct cpumask left;
	struct l2c_host *host;

	mutex_lock(&l2c_hosts_mutex);
	cpumask_copy(&left, cpu_present_mask);
	list_for_each_entry(host, &l2c_hosts, node)
		cpumask_andnot(&left, &left, &host->bank.unit->cpus);
	if (!list_empty(&l2c_hosts) && !cpumask_empty(&left))
		pr_warn("a cluster is missing: firmware gives CPUs %*pbl no working PMU, so sums leave them out\n",
			cpumask_pr_args(&left));
	mutex_unlock(&l2c_hosts_mutex);
}

int l2c_hosts_init(void)
{
	return l2c_hotplug_init();
}

/* Call this after the last host has gone. */
void l2c_hosts_exit(void)
{
	l2c_hotplug_exit();
	l2c_power_exit();
	/* A notifier, or the answer to a call, may still be on its way out of our code. */
	synchronize_rcu();
}
