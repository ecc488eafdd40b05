// SPDX-License-Identifier: GPL-2.0-only
/*
 * Migrating a cluster's events to its active CPU. The perf core has them off for an RCU
 * grace period on the way. In the full build they keep their counters meanwhile.
 */
#include <linux/cpu.h>
#include <linux/delay.h>

#include "internal.h"

/* An open may itself be waiting for the hotplug lock, so a migration waits only this long. */
#define OPEN_WAIT_MS	50
/* Software events that were in our groups may take up this many calls of a migration. */
#define SPARE_CALLS	256

/* Free the counters of an event that is between two CPUs, and will not be added after all. */
void l2c_abandon_migration(struct l2c_event *ev)
{
	struct l2c_unit *unit = &ev->cluster->unit;

	if (READ_ONCE(ev->state) != L2C_MIGRATING)
		return;

	local_irq_disable();
	l2c_lock(unit);
	if (ev->state == L2C_MIGRATING) {
		ev->state = L2C_OFF;
		ev->request.next = NULL;
		l2c_counters_leave(&unit->ctrs, &ev->request);
		l2c_event_report(ev);
	}
	if (l2c_has_l2core(ev->cluster)) {
		u64 now = l2c_now();

		l2c_counters_fill(&unit->ctrs, now);
		l2c_unlock_contended(unit, now);
	} else {
		l2c_unlock(unit);
	}
	local_irq_enable();
}

/**
 * next_cpu_to_empty() - look for events that are not on the active CPU
 * @cl: the cluster
 * @after: only CPUs with a higher number are returned
 * @opening: set if such an event, on any CPU, may still be being opened
 *
 * Return: the lowest such CPU that has an event installed, or nr_cpu_ids.
 */
static int next_cpu_to_empty(struct l2c_cluster_pmu *cl, int after, bool *opening)
{
	int cpu = nr_cpu_ids;
	struct l2c_event *ev;

	*opening = false;
	mutex_lock(&cl->unit.mutex);
	list_for_each_entry(ev, &cl->events, node) {
		bool coming = l2c_may_yet_be_installed(ev->event);

		if (ev->event->cpu == cl->unit.cpu || !cpu_online(ev->event->cpu))
			continue;
		if (!l2c_is_installed(ev->event))
			*opening |= coming;
		else if (ev->event->cpu > after)
			cpu = min(cpu, ev->event->cpu);
	}
	mutex_unlock(&cl->unit.mutex);
	return cpu;
}

/* Returns the number of our events that the perf core has left on @from. */
static unsigned int migrate_once(struct l2c_cluster_pmu *cl, int from)
{
	unsigned int left = 0;
	struct l2c_event *ev;

	l2c_migrate_cluster(cl, from);

	mutex_lock(&cl->unit.mutex);
	list_for_each_entry(ev, &cl->events, node) {
		/* An event that has not been added on the new CPU by now did not get a counter. */
		l2c_abandon_migration(ev);
		left += ev->event->cpu == from && l2c_is_installed(ev->event);
	}
	mutex_unlock(&cl->unit.mutex);
	return left;
}

/*
 * Many kernels since Linux 6.2 migrate only one pinned and one flexible group in each call.
 * They take at least one event each time, so the first remainder limits the further calls.
 */
static bool migrate_all(struct l2c_cluster_pmu *cl, int from)
{
	unsigned int left;

	WRITE_ONCE(cl->queue.has_migrated, true);
	left = migrate_once(cl, from);
	for (unsigned int calls = left + SPARE_CALLS; calls && left; calls--)
		left = migrate_once(cl, from);
	if (left)
		pr_warn("%s: the perf core has left %u events on CPU %d\n", cl->pmu.pmu.name, left,
			from);
	return !left;
}

/* The caller holds the hotplug lock, so the active CPU cannot change. */
void l2c_cluster_migrate(struct l2c_cluster_pmu *cl)
{
	bool opening, emptied = true;
	int from;

	for (int ms = 0; ms < OPEN_WAIT_MS; ms++) {
		next_cpu_to_empty(cl, -1, &opening);
		if (!opening)
			break;
		fsleep(USEC_PER_MSEC);
	}

	for (from = next_cpu_to_empty(cl, -1, &opening); from < nr_cpu_ids;
	     from = next_cpu_to_empty(cl, from, &opening))
		emptied &= migrate_all(cl, from);

	/* An open may also have ended on a CPU that the loop above had passed already. */
	if (next_cpu_to_empty(cl, -1, &opening) < nr_cpu_ids && emptied)
		opening = true;
	if (opening)
		schedule_delayed_work(&cl->late_migration, msecs_to_jiffies(OPEN_WAIT_MS));
}

/* This work queues itself again until every stalled open has succeeded or failed. */
void l2c_migrate_late(struct work_struct *work)
{
	struct l2c_cluster_pmu *cl = container_of(work, struct l2c_cluster_pmu,
						  late_migration.work);

	cpus_read_lock();
	l2c_cluster_migrate(cl);
	cpus_read_unlock();
}
