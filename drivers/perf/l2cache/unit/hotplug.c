// SPDX-License-Identifier: GPL-2.0-only
/* CPUs coming and going, and which of them serves each host. */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/device.h>
#include <linux/sched/isolation.h>

#include "internal.h"

static enum cpuhp_state hotplug_state;

/*
 * What matters in a serving CPU, in order: it can reach the registers; an event
 * would like to be there; it is not isolated; it is in the cluster.
 */
static int merit(struct l2c_host *host, int cpu)
{
	bool inside = cpumask_test_cpu(cpu, &host->attached);
	bool reaches = inside || host->any_cpu;
	bool admired = reaches && per_cpu_ptr(host->outposts, cpu)->admirers;
	bool housekeeping = housekeeping_cpu(cpu, HK_TYPE_DOMAIN) &&
			    housekeeping_cpu(cpu, HK_TYPE_TICK);

	return reaches << 3 | admired << 2 | housekeeping << 1 | inside;
}

static int best_cpu(struct l2c_host *host, int except)
{
	int cpu, best = L2C_NO_CPU, best_merit = -1;

	for_each_online_cpu(cpu) {
		int m = merit(host, cpu);

		if (cpu != except && m > best_merit) {
			best = cpu;
			best_merit = m;
		}
	}
	return best;
}

/* Make @cpu the one in cpumask, and move the interrupt there. */
static void serve_from(struct l2c_host *host, int cpu)
{
	l2c_line_set(host, false);
	WRITE_ONCE(host->cpu, cpu);
	l2c_line_set(host, host->users);
}

/* This runs on a CPU of the cluster, with interrupts off. */
static void attach(void *data)
{
	struct l2c_host *host = data;

	__this_cpu_write(l2c_cpus.host, host);
	l2c_lock(host);
	__cpumask_set_cpu(smp_processor_id(), &host->attached);
	l2c_bank_identify(&host->bank);
	l2c_power_wake(host);
	l2c_unlock(host);
}

static void detach(struct l2c_host *host)
{
	l2c_lock_irq(host);
	host->client->service(host, 0);
	/* The perf core is about to end this CPU's own events, out of reach of the registers. */
	l2c_bank_read(&host->bank, U32_MAX);
	__cpumask_clear_cpu(smp_processor_id(), &host->attached);
	if (cpumask_empty(&host->attached) && !host->any_cpu && host->bank.state == L2C_LIVE)
		l2c_bank_quiesce(&host->bank, false);
	l2c_power_sleep(host);
	__this_cpu_write(l2c_cpus.host, NULL);
	l2c_unlock_irq(host);
}

static int cpu_comes(unsigned int cpu, struct hlist_node *node)
{
	struct l2c_host *host = hlist_entry(node, struct l2c_host, hotplug);
	bool better;

	if (host->cpu == L2C_NO_CPU)
		return 0;

	if (cpumask_test_cpu(cpu, &host->bank.unit->cpus)) {
		local_irq_disable();
		attach(host);
		local_irq_enable();
	}

	mutex_lock(&host->mutex);
	better = merit(host, cpu) > merit(host, host->cpu);
	if (better)
		serve_from(host, cpu);
	mutex_unlock(&host->mutex);
	if (better)
		host->client->move(host);
	return 0;
}

static int cpu_goes(unsigned int cpu, struct hlist_node *node)
{
	struct l2c_host *host = hlist_entry(node, struct l2c_host, hotplug);
	bool inside = cpumask_test_cpu(cpu, &host->attached);
	bool parks = inside && !host->any_cpu && cpumask_weight(&host->attached) == 1;

	if (host->cpu == L2C_NO_CPU)
		return 0;

	/* The totals must be final before the events move out of reach of the registers. */
	if (parks)
		detach(host);

	/* The kernel never takes the last CPU offline. */
	mutex_lock(&host->mutex);
	if (cpu == host->cpu)
		serve_from(host, best_cpu(host, cpu));
	mutex_unlock(&host->mutex);
	/* Any CPU may have an event whose open was overtaken by an earlier move. */
	host->client->move(host);

	if (inside && !parks)
		detach(host);
	return 0;
}

static void remove_host(void *data)
{
	struct l2c_host *host = data;
	int cpu;

	cpuhp_state_remove_instance_nocalls(hotplug_state, &host->hotplug);
	/* A call to each would miss a CPU that has gone offline just now. */
	for_each_cpu(cpu, &host->bank.unit->cpus)
		WRITE_ONCE(per_cpu(l2c_cpus.host, cpu), NULL);
	/* An idle notifier may have seen the host. It runs with interrupts off. */
	kick_all_cpus_sync();
}

int l2c_hotplug_add(struct l2c_host *host)
{
	int err;

	/* With calls, every host would run a thread on every CPU. */
	host->cpu = L2C_NO_CPU;
	err = cpuhp_state_add_instance_nocalls(hotplug_state, &host->hotplug);
	if (err)
		return err;

	cpus_read_lock();
	on_each_cpu_mask(&host->bank.unit->cpus, attach, host, true);
	host->cpu = best_cpu(host, L2C_NO_CPU);
	cpus_read_unlock();
	return devm_add_action_or_reset(host->dev, remove_host, host);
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
