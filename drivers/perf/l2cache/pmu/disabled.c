// SPDX-License-Identifier: GPL-2.0-only
/*
 * Migration in the plain build. perf_pmu_migrate_context() enables the disabled events that it
 * migrates, so they are disabled again afterwards, and get no counter meanwhile. An enable
 * or a disable by the user during a migration may be undone.
 */
#include <linux/wait_bit.h>

#include "internal.h"

static void note_disabled(struct l2c_cluster_pmu *cl, int cpu)
{
	struct l2c_event *ev;

	mutex_lock(&cl->unit.mutex);
	list_for_each_entry(ev, &cl->events, node) {
		if (ev->event->cpu != cpu || !l2c_is_installed(ev->event))
			continue;
		WRITE_ONCE(ev->has_migrated, true);
		if (READ_ONCE(ev->event->state) == PERF_EVENT_STATE_OFF && !ev->was_disabled) {
			WRITE_ONCE(ev->was_disabled, true);
			list_add(&ev->disabled_node, &cl->disabled);
		}
	}
	mutex_unlock(&cl->unit.mutex);
}

/* The mutex is dropped meanwhile, because it nests in the mutex of the event's context. */
static void disable_again(struct l2c_cluster_pmu *cl, struct l2c_event *ev)
{
	WRITE_ONCE(cl->disabling, ev);
	mutex_unlock(&cl->unit.mutex);
	perf_event_disable(ev->event);
	WRITE_ONCE(ev->was_disabled, false);
	/* If the user has enabled the event just now, it would seem to run with no counter. */
	perf_event_disable(ev->event);
	mutex_lock(&cl->unit.mutex);

	WRITE_ONCE(cl->disabling, NULL);
	smp_mb();	/* wake_up_var() needs this after the change. */
	wake_up_var(&cl->disabling);
}

static void read_counters(void *data)
{
	struct l2c_unit *unit = data;

	l2c_lock(unit);
	l2c_counters_read(&unit->ctrs, U32_MAX);
	l2c_unlock(unit);
}

/* The hotplug lock keeps two calls for one cluster from running at once. */
void l2c_migrate_cluster(struct l2c_cluster_pmu *cl, int from)
{
	struct l2c_event *ev;

	note_disabled(cl, from);
	/* The old CPU may be unable to access the registers when it deletes the events. */
	smp_call_function_single(cl->unit.cpu, read_counters, &cl->unit, 1);
	perf_pmu_migrate_context(&cl->pmu.pmu, from, cl->unit.cpu);

	mutex_lock(&cl->unit.mutex);
	while ((ev = list_first_entry_or_null(&cl->disabled, struct l2c_event, disabled_node))) {
		list_del(&ev->disabled_node);
		/* An event that is being closed has left its context, and needs no disabling. */
		if (l2c_is_installed(ev->event))
			disable_again(cl, ev);
		else
			WRITE_ONCE(ev->was_disabled, false);
	}
	mutex_unlock(&cl->unit.mutex);
}

/* In destroy(): afterwards no migration uses the event. */
void l2c_forget_disabled(struct l2c_event *ev)
{
	struct l2c_cluster_pmu *cl = ev->cluster;

	mutex_lock(&cl->unit.mutex);
	if (cl->disabling != ev && ev->was_disabled)
		list_del(&ev->disabled_node);
	mutex_unlock(&cl->unit.mutex);
	wait_var_event(&cl->disabling, READ_ONCE(cl->disabling) != ev);
}

/* In add(): it is only the migration that has enabled this event or its leader. */
bool l2c_is_wrongly_enabled(struct perf_event *event)
{
	struct perf_event *leader = event->group_leader;

	return READ_ONCE(to_l2c_event(event)->was_disabled) ||
	       (leader->pmu == event->pmu && READ_ONCE(to_l2c_event(leader)->was_disabled));
}

/*
 * In event_init(). After a migration, the perf core takes a group with a software leader for
 * one of software events only. A new hardware member would make it reset the others' states.
 */
bool l2c_joining_resets_group(struct perf_event *event)
{
	struct perf_event *leader = event->group_leader, *member;

	if (leader == event || !is_software_event(leader))
		return false;
	for_each_sibling_event(member, leader)
		if (member->pmu == event->pmu && READ_ONCE(to_l2c_event(member)->has_migrated))
			return true;
	return false;
}
