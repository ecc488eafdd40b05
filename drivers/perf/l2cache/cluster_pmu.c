// SPDX-License-Identifier: GPL-2.0-only
/* l2cache_N: events of a whole cluster, on the one CPU that serves it. */
#include <linux/device.h>

#include "core.h"

static void l2c_cluster_event_destroy(struct perf_event *event)
{
	struct l2c_event *ev = to_l2c_event(event);
	struct l2c_cluster *cl = ev->cluster;

	l2c_sched_abandon(ev);
	mutex_lock(&cl->mutex);
	list_del(&ev->node);
	l2c_cluster_put(cl);
	mutex_unlock(&cl->mutex);
	l2c_unload_event_closing(event);
	l2c_event_free(ev);
}

static void prepare(void *cluster)
{
	l2c_lock(cluster);
	if (l2c_reachable(cluster))
		l2c_sched_resume(cluster);
	l2c_unlock(cluster);
}

static int open_on_cluster(struct l2c_cluster *cl, struct perf_event *event)
{
	struct l2c_event *ev = to_l2c_event(event);
	int err;

	if (!cl->published)
		return -ENODEV;
	/* Were any CPU redirected here, "perf stat -C 0,1" would count twice. */
	if (event->cpu != cl->cpu)
		return -EINVAL;

	/* Some hardware tells which counters it has only when it is reset. */
	if (!cl->users)
		smp_call_function_single(cl->cpu, prepare, cl, 1);
	l2c_cluster_get(cl);
	err = l2c_group_fits(event, cl->unit);
	if (err) {
		l2c_cluster_put(cl);
		return err;
	}

	ev->cluster = cl;
	list_add(&ev->node, &cl->events);
	return 0;
}

static int l2c_cluster_event_init(struct perf_event *event)
{
	struct l2c_cluster *cl = to_l2c_cluster(event->pmu);
	int err;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (event->attach_state & PERF_ATTACH_TASK)
		return -EINVAL;

	err = l2c_event_create(event, cl->unit, false);
	if (err)
		return err;

	mutex_lock(&cl->mutex);
	err = open_on_cluster(cl, event);
	mutex_unlock(&cl->mutex);
	if (err) {
		l2c_event_free(event->pmu_private);
		return err;
	}

	/* A reader need not wake the cluster if it can reach the registers itself. */
	if (cl->family->any_cpu)
		event->event_caps |= PERF_EV_CAP_READ_ACTIVE_PKG;
	l2c_unload_event_opened(event);
	event->destroy = l2c_cluster_event_destroy;
	return 0;
}

static int l2c_cluster_commit_txn(struct pmu *pmu)
{
	struct l2c_cluster *cl = to_l2c_cluster(pmu);
	int cpu = smp_processor_id();

	/* An open that lost a race with a handover would read as zero here. */
	if (!l2c_reachable(cl) && cpu != READ_ONCE(cl->cpu) && cpu != READ_ONCE(cl->moving_from))
		cl = NULL;
	return l2c_pmu_commit(cl);
}

/* Until the whole probe has succeeded, a cluster may yet be freed again. */
void l2c_cluster_publish(struct l2c_cluster *cl, bool published)
{
	mutex_lock(&cl->mutex);
	cl->published = published;
	mutex_unlock(&cl->mutex);
	/* In case the cluster came up during the probe. */
	l2c_sysfs_refresh(cl);
}

static void withdraw(void *cluster)
{
	l2c_cluster_publish(cluster, false);
}

int l2c_cluster_pmu_register(struct l2c_cluster *cl, const char *name)
{
	l2c_pmu_init(&cl->pmu, cl->dev);
	cl->pmu.task_ctx_nr = perf_invalid_context;
	cl->pmu.event_init = l2c_cluster_event_init;
	cl->pmu.commit_txn = l2c_cluster_commit_txn;
	return l2c_cluster_sysfs(cl) ?:
	       l2c_pmu_register(cl->dev, &cl->pmu, name) ?:
	       devm_add_action_or_reset(cl->dev, withdraw, cl);
}
