// SPDX-License-Identifier: GPL-2.0-only
/* CPU hotplug, and the choice of each unit's active CPU, which has its events and interrupt. */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/device.h>
#include <linux/sched/isolation.h>

#include "internal.h"

static enum cpuhp_state hotplug_state;

/*
 * How good @cpu would be as the active CPU. In order of importance: it can access the
 * registers; a sampling event was opened on it; it is not isolated; it is in the cluster.
 */
static int score(struct l2c_unit *unit, int cpu)
{
	bool inside = cpumask_test_cpu(cpu, &unit->attached);
	bool reaches = inside || unit->any_cpu;
	bool preferred = reaches && per_cpu_ptr(unit->percpu, cpu)->nr_preferring;
	bool housekeeping = housekeeping_cpu(cpu, HK_TYPE_DOMAIN) &&
			    housekeeping_cpu(cpu, HK_TYPE_TICK);

	return reaches << 3 | preferred << 2 | housekeeping << 1 | inside;
}

static int best_cpu(struct l2c_unit *unit, int except)
{
	int cpu, best = L2C_NO_CPU, best_score = -1;

	for_each_online_cpu(cpu) {
		int m = score(unit, cpu);

		if (cpu != except && m > best_score) {
			best = cpu;
			best_score = m;
		}
	}
	return best;
}

/* Make @cpu the one in cpumask, and move the interrupt there. */
static void set_active_cpu(struct l2c_unit *unit, int cpu)
{
	l2c_irq_enable(unit, false);
	WRITE_ONCE(unit->cpu, cpu);
	l2c_irq_enable(unit, unit->users);
}

/* This runs on a CPU of the cluster, with interrupts off. */
static void attach(void *data)
{
	struct l2c_unit *unit = data;

	__this_cpu_write(l2c_cpus.unit, unit);
	l2c_lock(unit);
	__cpumask_set_cpu(smp_processor_id(), &unit->attached);
	l2c_counters_identify(&unit->ctrs);
	l2c_power_resume(unit);
	l2c_unlock(unit);
}

static void detach(struct l2c_unit *unit)
{
	l2c_lock_irq(unit);
	unit->client->service(unit, 0);
	/* The perf core will end this CPU's own events later, when it can no longer read them. */
	l2c_counters_read(&unit->ctrs, U32_MAX);
	__cpumask_clear_cpu(smp_processor_id(), &unit->attached);
	if (cpumask_empty(&unit->attached) && !unit->any_cpu && unit->ctrs.state == L2C_LIVE)
		l2c_counters_quiesce(&unit->ctrs, false);
	l2c_power_suspend(unit);
	__this_cpu_write(l2c_cpus.unit, NULL);
	l2c_unlock_irq(unit);
}

static int cpu_comes(unsigned int cpu, struct hlist_node *node)
{
	struct l2c_unit *unit = hlist_entry(node, struct l2c_unit, hotplug);
	bool better;

	if (unit->cpu == L2C_NO_CPU)
		return 0;

	if (cpumask_test_cpu(cpu, &unit->ctrs.hw->cpus)) {
		local_irq_disable();
		attach(unit);
		local_irq_enable();
	}

	mutex_lock(&unit->mutex);
	better = score(unit, cpu) > score(unit, unit->cpu);
	if (better)
		set_active_cpu(unit, cpu);
	mutex_unlock(&unit->mutex);
	if (better)
		unit->client->migrate(unit);
	return 0;
}

static int cpu_goes(unsigned int cpu, struct hlist_node *node)
{
	struct l2c_unit *unit = hlist_entry(node, struct l2c_unit, hotplug);
	bool inside = cpumask_test_cpu(cpu, &unit->attached);
	bool parks = inside && !unit->any_cpu && cpumask_weight(&unit->attached) == 1;

	if (unit->cpu == L2C_NO_CPU)
		return 0;

	/* The totals must be final before the events go to a CPU that cannot read them. */
	if (parks)
		detach(unit);

	/* The kernel never takes the last CPU offline. */
	mutex_lock(&unit->mutex);
	if (cpu == unit->cpu)
		set_active_cpu(unit, best_cpu(unit, cpu));
	mutex_unlock(&unit->mutex);
	/* Any CPU may have an event that was still being opened during an earlier migration. */
	unit->client->migrate(unit);

	if (inside && !parks)
		detach(unit);
	return 0;
}

static void remove_unit(void *data)
{
	struct l2c_unit *unit = data;
	int cpu;

	cpuhp_state_remove_instance_nocalls(hotplug_state, &unit->hotplug);
	/* An IPI to each CPU would miss one that has gone offline just now. */
	for_each_cpu(cpu, &unit->ctrs.hw->cpus)
		WRITE_ONCE(per_cpu(l2c_cpus.unit, cpu), NULL);
	/* Wait for any idle notifier that has seen the unit. Those run with interrupts off. */
	kick_all_cpus_sync();
}

int l2c_hotplug_add(struct l2c_unit *unit)
{
	int err;

	/* With the hotplug callbacks, adding each unit would run a thread on every CPU. */
	unit->cpu = L2C_NO_CPU;
	err = cpuhp_state_add_instance_nocalls(hotplug_state, &unit->hotplug);
	if (err)
		return err;

	cpus_read_lock();
	on_each_cpu_mask(&unit->ctrs.hw->cpus, attach, unit, true);
	unit->cpu = best_cpu(unit, L2C_NO_CPU);
	cpus_read_unlock();
	return devm_add_action_or_reset(unit->dev, remove_unit, unit);
}

int l2c_hotplug_init(void)
{
	int state = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "perf/l2cache:online",
					    cpu_comes, cpu_goes);

	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

void l2c_hotplug_exit(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}
