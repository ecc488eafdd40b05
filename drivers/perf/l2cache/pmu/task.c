// SPDX-License-Identifier: GPL-2.0-only
/*
 * l2core: events of a task, cgroup or core. Wherever one is scheduled, it takes
 * a counter from that CPU's cluster and filters it to that CPU.
 */
#include <linux/device.h>

#include "internal.h"

/* Open events, under l2c_hosts_mutex. A task can go anywhere, so together they use every host. */
static unsigned int nr_events;

static void use_hosts(bool use)
{
	struct l2c_host *host;

	lockdep_assert_held(&l2c_hosts_mutex);
	list_for_each_entry(host, &l2c_hosts, node) {
		if (!host->bank.unit->core_filter)
			continue;
		mutex_lock(&host->mutex);
		if (use)
			l2c_host_get(host);
		else
			l2c_host_put(host);
		mutex_unlock(&host->mutex);
	}
}

static void l2c_task_event_destroy(struct perf_event *event)
{
	mutex_lock(&l2c_hosts_mutex);
	if (!--nr_events)
		use_hosts(false);
	mutex_unlock(&l2c_hosts_mutex);
	l2c_pin_event_closing(event);
	l2c_event_free(event->pmu_private);
}

/* A group that is too large for only some clusters is not counted in those. */
static int fits_somewhere(struct perf_event *event)
{
	struct l2c_host *host;
	int err = 0;

	if (event->parent)
		return 0;

	list_for_each_entry(host, &l2c_hosts, node) {
		const struct l2c_unit *unit = host->bank.unit;

		if (!cluster_of_host(host)->published || !unit->core_filter ||
		    (event->cpu >= 0 && !cpumask_test_cpu(event->cpu, &unit->cpus)))
			continue;
		err = l2c_group_fits(event, unit);
		if (!err)
			return 0;
	}
	return err ?: refuse(-ENODEV, "no cluster with an origin filter has that CPU");
}

static int l2c_task_event_init(struct perf_event *event)
{
	int err;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;

	err = l2c_event_create(event);
	if (err)
		return err;

	mutex_lock(&l2c_hosts_mutex);
	err = fits_somewhere(event);
	if (!err && !nr_events++)
		use_hosts(true);
	mutex_unlock(&l2c_hosts_mutex);
	if (err) {
		l2c_event_free(event->pmu_private);
		return err;
	}

	l2c_pin_event_opened(event);
	event->destroy = l2c_task_event_destroy;
	return 0;
}

/* Register l2core if a cluster of @dev has the origin filter. */
int l2c_task_pmu_register(struct device *dev)
{
	const struct l2c_unit *unit = NULL;
	struct l2c_host *host;
	struct l2c_pmu *pmu;

	mutex_lock(&l2c_hosts_mutex);
	list_for_each_entry(host, &l2c_hosts, node)
		if (host->dev == dev && host->bank.unit->core_filter && !unit)
			unit = host->bank.unit;
	mutex_unlock(&l2c_hosts_mutex);
	if (!unit || !L2C_TASK_EVENTS)
		return 0;

	pmu = devm_kzalloc(dev, sizeof(*pmu), GFP_KERNEL);
	if (!pmu)
		return -ENOMEM;
	l2c_pmu_init(pmu, dev, unit);
	pmu->pmu.task_ctx_nr = perf_hw_context;
	pmu->pmu.event_init = l2c_task_event_init;
	return l2c_sysfs_create(dev, pmu) ?: l2c_pin_register(dev, &pmu->pmu, "l2core");
}
