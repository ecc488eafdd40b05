// SPDX-License-Identifier: GPL-2.0-only
/* l2cache_N: events of a whole cluster, on the one CPU that serves it. */
#include <linux/device.h>

#include "internal.h"

/* A sampler's ring buffer usually has other events, which stay on the CPU of the open. */
static void admire_home(struct l2c_event *ev, int change)
{
	if (ev->sampler)
		per_cpu_ptr(ev->cluster->host.outposts, ev->home)->admirers += change;
}

static void l2c_cluster_event_destroy(struct perf_event *event)
{
	struct l2c_event *ev = to_l2c_event(event);
	struct l2c_host *host = &ev->cluster->host;

	if (l2c_is_being_opened(event))
		refuse(0, "by the perf core; note that only l2core can count a cgroup");
	l2c_abandon_move(ev);
	l2c_forget_disabled(ev);
	mutex_lock(&host->mutex);
	list_del(&ev->node);
	admire_home(ev, -1);
	l2c_host_put(host);
	mutex_unlock(&host->mutex);
	l2c_pin_event_closing(event);
	l2c_event_free(ev);
}

static int open_on_cluster(struct l2c_cluster *cl, struct perf_event *event)
{
	const char *blocked = l2c_why_blocked(cl->pmu.unit);
	struct l2c_event *ev = to_l2c_event(event);
	int err;

	if (!cl->published)
		return refuse(-ENODEV, "the device is still being probed");
	/* The first event would reset the unit, and that takes register writes. */
	if (blocked)
		return refuse(-EOPNOTSUPP, "%s", blocked);
	/* The kernel's drivers redirect, although "perf stat -C 0,1" then counts twice. */
	if (cl->pmu.as_kernels && event->cpu >= 0 &&
	    (cl->pmu.unit->family->kernel_opens_anywhere ||
	     cpumask_test_cpu(event->cpu, &cl->pmu.unit->cpus)))
		event->cpu = cl->host.cpu;
	if (event->cpu != cl->host.cpu)
		return refuse(-EINVAL, "%s opens only on the CPU in its cpumask, which is %d",
			      event->pmu->name, cl->host.cpu);

	l2c_host_get(&cl->host);
	/* The reset may have shown that the unit is of a kind that the driver cannot use. */
	blocked = READ_ONCE(cl->pmu.unit->unusable);
	err = blocked ? refuse(-EOPNOTSUPP, "%s", blocked) : l2c_group_fits(event, cl->pmu.unit);
	if (err) {
		l2c_host_put(&cl->host);
		return err;
	}

	ev->cluster = cl;
	ev->home = event->cpu;
	if (ev->sampler)
		l2c_sampler_set_first_cpu(ev->sampler, event->cpu);
	admire_home(ev, 1);
	list_add(&ev->node, &cl->events);
	return 0;
}

static int l2c_cluster_event_init(struct perf_event *event)
{
	struct l2c_cluster *cl = to_l2c_cluster(event->pmu);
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
		return refuse(-EINVAL, "a migrated group with a software leader takes no new member; %s",
			      L2C_ASK_FOR_SHIM);

	err = l2c_event_create(event);
	if (err)
		return err;

	mutex_lock(&cl->host.mutex);
	err = open_on_cluster(cl, event);
	mutex_unlock(&cl->host.mutex);
	if (err) {
		l2c_event_free(event->pmu_private);
		return err;
	}

	/* A reader need not wake the cluster if it can reach the registers itself. */
	if (cl->host.any_cpu)
		event->event_caps |= PERF_EV_CAP_READ_ACTIVE_PKG;
	l2c_pin_event_opened(event);
	event->destroy = l2c_cluster_event_destroy;
	return 0;
}

static void service(struct l2c_host *host, u32 alarms)
	__must_hold(&host->lock)
{
	l2c_mailbox_service(&cluster_of_host(host)->box, alarms);
	if (l2c_has_l2core(cluster_of_host(host)))
		l2c_reschedule_ousted(host);
}

static void move(struct l2c_host *host)
{
	/* A cluster's first CPU always comes to serve it. */
	l2c_sysfs_refresh(cluster_of_host(host));
	l2c_cluster_move(cluster_of_host(host));
}

static const struct l2c_host_client client = { service, move };

static void set_published(struct l2c_cluster *cl, bool published)
{
	mutex_lock(&cl->host.mutex);
	cl->published = published;
	mutex_unlock(&cl->host.mutex);
}

/* Until the whole probe has succeeded, a cluster may yet be freed again. */
bool l2c_clusters_publish(struct device *dev)
{
	struct l2c_host *host;
	bool any = false;

	mutex_lock(&l2c_hosts_mutex);
	list_for_each_entry(host, &l2c_hosts, node) {
		if (host->dev != dev)
			continue;
		set_published(cluster_of_host(host), true);
		/* The cluster may have come up during the probe. */
		l2c_sysfs_refresh(cluster_of_host(host));
		any = true;
	}
	mutex_unlock(&l2c_hosts_mutex);
	return any;
}

static void withdraw(void *data)
{
	struct l2c_cluster *cl = data;

	set_published(cl, false);
	cancel_delayed_work_sync(&cl->stragglers);
}

/* If the error is a flaw in the firmware's description, @flaw names it. */
int l2c_cluster_register(struct device *dev, struct l2c_unit *unit, const char **flaw)
{
	struct l2c_cluster *cl = devm_kzalloc(dev, sizeof(*cl), GFP_KERNEL);
	const char *name, *blocked = l2c_why_blocked(unit);
	int err;

	if (!cl)
		return -ENOMEM;
	if (blocked)
		pr_warn_once("refusing all events: %s\n", blocked);
	unit->core_filter &= L2C_OWN_SAMPLES;
	l2c_pmu_init(&cl->pmu, dev, unit);
	name = l2c_choose_name(dev, &cl->pmu);
	if (!name)
		return -ENOMEM;

	INIT_LIST_HEAD(&cl->disabled);
	INIT_LIST_HEAD(&cl->events);
	INIT_DELAYED_WORK(&cl->stragglers, l2c_move_stragglers);
	INIT_LIST_HEAD(&cl->box.pending);
	cl->box.host = &cl->host;
	cl->host.client = &client;
	cl->pmu.pmu.task_ctx_nr = perf_invalid_context;
	cl->pmu.pmu.event_init = l2c_cluster_event_init;

	err = l2c_host_add(&cl->host, dev, unit, name, flaw);
	if (!err && l2c_has_l2core(cl))
		err = l2c_rotation_create(&cl->host, &cl->pmu.pmu.hrtimer_interval_ms);
	return err ?:
	       l2c_sysfs_create(dev, &cl->pmu) ?:
	       l2c_pin_register(dev, &cl->pmu.pmu, name) ?:
	       devm_add_action_or_reset(dev, withdraw, cl);
}
