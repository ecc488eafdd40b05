// SPDX-License-Identifier: GPL-2.0-only
/*
 * l2core: events of a task, cgroup or core. Wherever one is scheduled, it takes
 * a counter from that CPU's cluster and filters it to that CPU.
 */
#include <linux/device.h>

#include "core.h"

/* Open events. A task can go anywhere, so together they use every cluster. */
static unsigned int nr_events;

static void use_clusters(bool use)
{
	struct l2c_cluster *cl;

	lockdep_assert_held(&l2c_clusters_mutex);
	list_for_each_entry(cl, &l2c_clusters, node) {
		if (!cl->unit->core_filter)
			continue;
		mutex_lock(&cl->mutex);
		if (use)
			l2c_cluster_get(cl);
		else
			l2c_cluster_put(cl);
		mutex_unlock(&cl->mutex);
	}
}

static void l2c_core_event_destroy(struct perf_event *event)
{
	mutex_lock(&l2c_clusters_mutex);
	if (!--nr_events)
		use_clusters(false);
	mutex_unlock(&l2c_clusters_mutex);
	l2c_unload_event_closing(event);
	l2c_event_free(event->pmu_private);
}

/* A group that is too large for only some clusters is not counted in those. */
static int fits_somewhere(struct perf_event *event)
{
	struct l2c_cluster *cl;
	int err = -ENODEV;

	if (event->parent)
		return 0;

	list_for_each_entry(cl, &l2c_clusters, node) {
		if (!cl->published || !cl->unit->core_filter ||
		    (event->cpu >= 0 && !cpumask_test_cpu(event->cpu, &cl->unit->cpus)))
			continue;
		err = l2c_group_fits(event, cl->unit);
		if (!err)
			break;
	}
	return err;
}

static int l2c_core_event_init(struct perf_event *event)
{
	int err;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;

	err = l2c_event_create(event, to_l2c_core_pmu(event->pmu)->unit, true);
	if (err)
		return err;

	mutex_lock(&l2c_clusters_mutex);
	err = fits_somewhere(event);
	if (!err && !nr_events++)
		use_clusters(true);
	mutex_unlock(&l2c_clusters_mutex);
	if (err) {
		l2c_event_free(event->pmu_private);
		return err;
	}

	l2c_unload_event_opened(event);
	event->destroy = l2c_core_event_destroy;
	return 0;
}

static int l2c_core_commit_txn(struct pmu *pmu)
{
	struct l2c_cpu *me = this_cpu_ptr(&l2c_cpus);
	struct l2c_cluster *cl = me->attached;
	struct l2c_event *ev;

	if (cl && !cl->unit->core_filter)
		cl = NULL;
	list_for_each_entry(ev, &me->txn, sched_node) {
		ev->cluster = cl;
		ev->claims[0].sel.cpu = smp_processor_id();
	}
	return l2c_pmu_commit(cl);
}

/* Register l2core if a cluster of @dev has the origin filter. */
int l2c_core_pmu_register(struct device *dev)
{
	struct l2c_unit *unit = NULL;
	struct l2c_core_pmu *core;
	struct l2c_cluster *cl;

	mutex_lock(&l2c_clusters_mutex);
	list_for_each_entry(cl, &l2c_clusters, node)
		if (cl->dev == dev && cl->unit->core_filter && !unit)
			unit = cl->unit;
	mutex_unlock(&l2c_clusters_mutex);
	if (!unit || !L2C_TASK_EVENTS)
		return 0;

	core = devm_kzalloc(dev, sizeof(*core), GFP_KERNEL);
	if (!core)
		return -ENOMEM;
	core->unit = unit;
	l2c_pmu_init(&core->pmu, dev);
	core->pmu.task_ctx_nr = perf_hw_context;
	core->pmu.event_init = l2c_core_event_init;
	core->pmu.commit_txn = l2c_core_commit_txn;
	return l2c_core_sysfs(dev, core) ?: l2c_pmu_register(dev, &core->pmu, "l2core");
}
