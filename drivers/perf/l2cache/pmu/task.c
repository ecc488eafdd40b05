// SPDX-License-Identifier: GPL-2.0-only
/*
 * l2core: events of a task, cgroup or core. Wherever one is scheduled, it takes
 * a counter from that CPU's cluster and filters it to that CPU.
 */
#include <linux/device.h>

#include "internal.h"

/* Open events, under l2c_units_mutex. A task can go anywhere, so together they use every unit. */
static unsigned int nr_events;

static void use_units(bool use)
{
	struct l2c_unit *unit;

	lockdep_assert_held(&l2c_units_mutex);
	list_for_each_entry(unit, &l2c_units, node) {
		if (!unit->ctrs.hw->core_filter)
			continue;
		mutex_lock(&unit->mutex);
		if (use)
			l2c_unit_get(unit);
		else
			l2c_unit_put(unit);
		mutex_unlock(&unit->mutex);
	}
}

static void l2c_task_event_destroy(struct perf_event *event)
{
	mutex_lock(&l2c_units_mutex);
	if (!--nr_events)
		use_units(false);
	mutex_unlock(&l2c_units_mutex);
	l2c_note_close(event);
	l2c_event_free(event->pmu_private);
}

/* A group that is too large for only some clusters is not counted in those. */
static int fits_somewhere(struct perf_event *event)
{
	struct l2c_unit *unit;
	int err = 0;

	if (event->parent)
		return 0;

	list_for_each_entry(unit, &l2c_units, node) {
		const struct l2c_hw *hw = unit->ctrs.hw;

		if (!cluster_of_unit(unit)->published || !hw->core_filter ||
		    (event->cpu >= 0 && !cpumask_test_cpu(event->cpu, &hw->cpus)))
			continue;
		err = l2c_group_fits(event, hw);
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

	mutex_lock(&l2c_units_mutex);
	err = fits_somewhere(event);
	if (!err && !nr_events++)
		use_units(true);
	mutex_unlock(&l2c_units_mutex);
	if (err) {
		l2c_event_free(event->pmu_private);
		return err;
	}

	l2c_note_open(event);
	event->destroy = l2c_task_event_destroy;
	return 0;
}

/* Register l2core if a cluster of @dev has the origin filter. */
int l2c_task_pmu_register(struct device *dev)
{
	const struct l2c_hw *hw = NULL;
	struct l2c_unit *unit;
	struct l2c_pmu *pmu;

	mutex_lock(&l2c_units_mutex);
	list_for_each_entry(unit, &l2c_units, node)
		if (unit->dev == dev && unit->ctrs.hw->core_filter && !hw)
			hw = unit->ctrs.hw;
	mutex_unlock(&l2c_units_mutex);
	if (!hw || !L2C_TASK_EVENTS)
		return 0;

	pmu = devm_kzalloc(dev, sizeof(*pmu), GFP_KERNEL);
	if (!pmu)
		return -ENOMEM;
	l2c_pmu_init(pmu, dev, hw);
	pmu->pmu.task_ctx_nr = perf_hw_context;
	pmu->pmu.event_init = l2c_task_event_init;
	return l2c_sysfs_create(dev, pmu) ?: l2c_pmu_register(dev, &pmu->pmu, "l2core");
}
