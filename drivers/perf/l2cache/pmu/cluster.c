// SPDX-License-Identifier: GPL-2.0-only
/* l2cache_N: the events of a whole cluster, which all belong to the unit's active CPU. */
#include <linux/device.h>

#include "internal.h"

/*
 * A sampling event usually shares its ring buffer with events that stay on its first CPU. So
 * the unit prefers that CPU as its active one, whenever that CPU is online.
 */
static void prefer_first_cpu(struct l2c_event *ev, int change)
{
	if (ev->sampler)
		per_cpu_ptr(ev->cluster->unit.percpu, ev->home)->nr_preferring += change;
}

static void l2c_cluster_event_destroy(struct perf_event *event)
{
	struct l2c_event *ev = to_l2c_event(event);
	struct l2c_unit *unit = &ev->cluster->unit;

	if (l2c_is_being_opened(event))
		refuse(0, "by the perf core; note that only l2core can count a cgroup");
	l2c_abandon_migration(ev);
	l2c_forget_disabled(ev);
	mutex_lock(&unit->mutex);
	list_del(&ev->node);
	prefer_first_cpu(ev, -1);
	l2c_unit_put(unit);
	mutex_unlock(&unit->mutex);
	l2c_note_close(event);
	l2c_event_free(ev);
}

static int open_on_cluster(struct l2c_cluster_pmu *cl, struct perf_event *event)
{
	const char *blocked = l2c_why_blocked(cl->pmu.hw);
	struct l2c_event *ev = to_l2c_event(event);
	int err;

	if (!cl->published)
		return refuse(-ENODEV, "the device is still being probed");
	/* The first event would reset the unit, and that takes register writes. */
	if (blocked)
		return refuse(-EOPNOTSUPP, "%s", blocked);
	/* The kernel's drivers redirect an event, although "perf stat -C 0,1" then counts twice. */
	if (cl->pmu.as_kernels && event->cpu >= 0 &&
	    (cl->pmu.hw->family->kernel_opens_anywhere ||
	     cpumask_test_cpu(event->cpu, &cl->pmu.hw->cpus)))
		event->cpu = cl->unit.cpu;
	if (event->cpu != cl->unit.cpu)
		return refuse(-EINVAL, "%s opens only on the CPU in its cpumask, which is %d",
			      event->pmu->name, cl->unit.cpu);

	l2c_unit_get(&cl->unit);
	/* The reset may have shown that the unit is of a kind that the driver cannot use. */
	blocked = READ_ONCE(cl->pmu.hw->unusable);
	err = blocked ? refuse(-EOPNOTSUPP, "%s", blocked) : l2c_group_fits(event, cl->pmu.hw);
	if (err) {
		l2c_unit_put(&cl->unit);
		return err;
	}

	ev->cluster = cl;
	ev->home = event->cpu;
	if (ev->sampler)
		l2c_sampler_set_first_cpu(ev->sampler, event->cpu);
	prefer_first_cpu(ev, 1);
	list_add(&ev->node, &cl->events);
	return 0;
}

static int l2c_cluster_event_init(struct perf_event *event)
{
	struct l2c_cluster_pmu *cl = to_l2c_cluster(event->pmu);
	int err;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (l2c_marker_init(event))
		return 0;
	if (event->attach_state & PERF_ATTACH_TASK)
		return refuse(-EINVAL, "%s counts a whole cluster, and cannot follow a task",
			      event->pmu->name);
	/* Some kernels never migrate such a group, and the others enable it when they do. */
	if (l2c_counts_a_cgroup(event->group_leader) && event->group_leader != event)
		return refuse(-EINVAL, "%s cannot join a group that a cgroup's event leads",
			      event->pmu->name);
	if (l2c_joining_resets_group(event))
		return refuse(-EINVAL, "cannot join a migrated group with a software leader; %s",
			      L2C_ASK_FOR_SHIM);

	err = l2c_event_create(event);
	if (err)
		return err;

	mutex_lock(&cl->unit.mutex);
	err = open_on_cluster(cl, event);
	mutex_unlock(&cl->unit.mutex);
	if (err) {
		l2c_event_free(event->pmu_private);
		return err;
	}

	/* A reader need not wake the cluster if it can reach the registers itself. */
	if (cl->unit.any_cpu)
		event->event_caps |= PERF_EV_CAP_READ_ACTIVE_PKG;
	l2c_note_open(event);
	event->destroy = l2c_cluster_event_destroy;
	return 0;
}

static void service(struct l2c_unit *unit, u32 overflowed)
	__must_hold(&unit->lock)
{
	l2c_deliver_samples(&cluster_of_unit(unit)->queue, overflowed);
	if (l2c_has_l2core(cluster_of_unit(unit)))
		l2c_reschedule_preempted(unit);
}

static void migrate(struct l2c_unit *unit)
{
	/* This also runs when a cluster's first CPU comes online, and its events become known. */
	l2c_sysfs_refresh(cluster_of_unit(unit));
	l2c_cluster_migrate(cluster_of_unit(unit));
}

static const struct l2c_unit_client client = { service, migrate };

static void set_published(struct l2c_cluster_pmu *cl, bool published)
{
	mutex_lock(&cl->unit.mutex);
	cl->published = published;
	mutex_unlock(&cl->unit.mutex);
}

/* Allow events to be opened. Before the end of the probe, a failure would free the cluster. */
bool l2c_clusters_publish(struct device *dev)
{
	struct l2c_unit *unit;
	bool any = false;

	mutex_lock(&l2c_units_mutex);
	list_for_each_entry(unit, &l2c_units, node) {
		if (unit->dev != dev)
			continue;
		set_published(cluster_of_unit(unit), true);
		/* The cluster may have come up during the probe. */
		l2c_sysfs_refresh(cluster_of_unit(unit));
		any = true;
	}
	mutex_unlock(&l2c_units_mutex);
	return any;
}

static void withdraw(void *data)
{
	struct l2c_cluster_pmu *cl = data;

	set_published(cl, false);
	cancel_delayed_work_sync(&cl->late_migration);
}

/* If the error is a flaw in the firmware's description, @flaw names it. */
int l2c_cluster_register(struct device *dev, struct l2c_hw *hw, const char **flaw)
{
	struct l2c_cluster_pmu *cl = devm_kzalloc(dev, sizeof(*cl), GFP_KERNEL);
	const char *name, *blocked = l2c_why_blocked(hw);
	int err;

	if (!cl)
		return -ENOMEM;
	if (blocked)
		pr_warn_once("refusing all events: %s\n", blocked);
	hw->core_filter &= L2C_OWN_SAMPLES;
	l2c_pmu_init(&cl->pmu, dev, hw);
	name = l2c_choose_name(dev, &cl->pmu);
	if (!name)
		return -ENOMEM;

	INIT_LIST_HEAD(&cl->disabled);
	INIT_LIST_HEAD(&cl->events);
	INIT_DELAYED_WORK(&cl->late_migration, l2c_migrate_late);
	INIT_LIST_HEAD(&cl->queue.pending);
	cl->queue.unit = &cl->unit;
	cl->unit.client = &client;
	cl->pmu.pmu.task_ctx_nr = perf_invalid_context;
	cl->pmu.pmu.event_init = l2c_cluster_event_init;

	err = l2c_unit_add(&cl->unit, dev, hw, name, flaw);
	if (!err && l2c_has_l2core(cl))
		err = l2c_rotation_create(&cl->unit, &cl->pmu.pmu.hrtimer_interval_ms);
	return err ?:
	       l2c_sysfs_create(dev, &cl->pmu) ?:
	       l2c_pmu_register(dev, &cl->pmu.pmu, name) ?:
	       devm_add_action_or_reset(dev, withdraw, cl);
}
