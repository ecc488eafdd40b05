// SPDX-License-Identifier: GPL-2.0-only
/* CPUs coming and going, and which of them serves each cluster. */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/device.h>
#include <linux/sched/isolation.h>

#include "core.h"
#include "sample.h"

static enum cpuhp_state hotplug_state;

static bool has_sampler_at_home(struct l2c_cluster *cl, int cpu)
{
	struct l2c_event *ev;

	list_for_each_entry(ev, &cl->events, node)
		if (ev->sampler && ev->sampler->home == cpu)
			return true;
	return false;
}

/*
 * What matters in a serving CPU, in order: it can reach the registers; a
 * sampling event waits for it; it is not isolated; it is in the cluster.
 */
static int merit(struct l2c_cluster *cl, int cpu)
{
	bool inside = cpumask_test_cpu(cpu, &cl->attached);
	bool reaches = inside || cl->family->any_cpu;
	bool housekeeping = housekeeping_cpu(cpu, HK_TYPE_DOMAIN) &&
			    housekeeping_cpu(cpu, HK_TYPE_TICK);

	return reaches << 3 | (reaches && has_sampler_at_home(cl, cpu)) << 2 |
	       housekeeping << 1 | inside;
}

static int best_cpu(struct l2c_cluster *cl, int except)
{
	int cpu, best = L2C_NO_CPU, best_merit = -1;

	mutex_lock(&cl->mutex);
	for_each_online_cpu(cpu) {
		int m = merit(cl, cpu);

		if (cpu != except && m > best_merit) {
			best = cpu;
			best_merit = m;
		}
	}
	mutex_unlock(&cl->mutex);
	return best;
}

/* On a CPU of the cluster, with interrupts off; so is detach(). */
static void attach(void *cluster)
{
	struct l2c_cluster *cl = cluster;

	l2c_lock(cl);
	__this_cpu_write(l2c_cpus.attached, cl);
	__cpumask_set_cpu(smp_processor_id(), &cl->attached);
	if (!cl->identified && cl->family->identify)
		cl->family->identify(cl->unit);
	cl->identified = true;
	l2c_power_wake(cl);
	l2c_unlock(cl);
}

static void quiesce(struct l2c_cluster *cl)
{
	if (!cl->touched || !l2c_reachable(cl))
		return;
	l2c_count_save(cl);
	cl->family->quiesce(cl->unit);
}

static void detach(struct l2c_cluster *cl)
{
	l2c_lock(cl);
	l2c_sample_service(cl);
	/* The perf core is about to end this CPU's l2core events. */
	l2c_count_update(cl, cl->running);
	__cpumask_clear_cpu(smp_processor_id(), &cl->attached);
	if (cpumask_empty(&cl->attached) && !cl->family->any_cpu && cl->ready)
		quiesce(cl);
	l2c_power_sleep(cl);
	__this_cpu_write(l2c_cpus.attached, NULL);
	l2c_unlock(cl);
}

static int l2c_cpu_online(unsigned int cpu, struct hlist_node *node)
{
	struct l2c_cluster *cl = hlist_entry(node, struct l2c_cluster, hotplug);
	bool identified = cl->identified, better;

	if (cl->cpu == L2C_NO_CPU)
		return 0;

	if (cpumask_test_cpu(cpu, &cl->unit->cpus)) {
		local_irq_disable();
		attach(cl);
		local_irq_enable();
		if (!identified)
			l2c_sysfs_refresh(cl);
	}

	mutex_lock(&cl->mutex);
	better = merit(cl, cpu) > merit(cl, cl->cpu);
	mutex_unlock(&cl->mutex);
	if (better)
		l2c_migrate(cl, cpu);
	return 0;
}

static int l2c_cpu_offline(unsigned int cpu, struct hlist_node *node)
{
	struct l2c_cluster *cl = hlist_entry(node, struct l2c_cluster, hotplug);

	if (cl->cpu == L2C_NO_CPU)
		return 0;

	/* The kernel never takes the last CPU offline. */
	if (cpu == cl->cpu)
		l2c_migrate(cl, best_cpu(cl, cpu));

	if (cpumask_test_cpu(cpu, &cl->unit->cpus)) {
		local_irq_disable();
		detach(cl);
		local_irq_enable();
	}
	return 0;
}

static void turn_off(void *cluster)
{
	struct l2c_cluster *cl = cluster;

	l2c_lock(cl);
	quiesce(cl);
	cl->shut_down = true;
	l2c_unlock(cl);
}

/* Leave the hardware quiet for good, if we ever used it. Under cpus_read_lock(). */
void l2c_hotplug_shutdown(struct l2c_cluster *cl)
{
	smp_call_function_single(cl->cpu, turn_off, cl, 1);
}

static void l2c_hotplug_remove(void *cluster)
{
	struct l2c_cluster *cl = cluster;
	int cpu;

	cpus_read_lock();
	l2c_hotplug_shutdown(cl);
	cpus_read_unlock();
	cpuhp_state_remove_instance_nocalls(hotplug_state, &cl->hotplug);
	/* Not by a call to each, since one may have gone offline just now. */
	for_each_cpu(cpu, &cl->unit->cpus)
		WRITE_ONCE(per_cpu(l2c_cpus.attached, cpu), NULL);
	/*
	 * Idle notifiers, and calls about samples of closed events, may be under way.
	 * Twice, because a call that is waited for overtakes those that are not.
	 */
	kick_all_cpus_sync();
	kick_all_cpus_sync();
}

int l2c_hotplug_add(struct l2c_cluster *cl)
{
	int err;

	/* With calls, every cluster would run a thread on every CPU. */
	cl->cpu = L2C_NO_CPU;
	err = cpuhp_state_add_instance_nocalls(hotplug_state, &cl->hotplug);
	if (err)
		return err;

	cpus_read_lock();
	on_each_cpu_mask(&cl->unit->cpus, attach, cl, true);
	cl->cpu = best_cpu(cl, L2C_NO_CPU);
	cpus_read_unlock();
	return devm_add_action_or_reset(cl->dev, l2c_hotplug_remove, cl);
}

int l2c_hotplug_init(void)
{
	int state = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "perf/l2cache:online",
					    l2c_cpu_online, l2c_cpu_offline);

	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

void l2c_hotplug_exit(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}
