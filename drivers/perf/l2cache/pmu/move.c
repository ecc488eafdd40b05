// SPDX-License-Identifier: GPL-2.0-only
/*
 * Bringing a cluster's events to its serving CPU. The perf core has them off for an
 * RCU grace period on the way, so their requests stay in the bank and count on.
 */
#include <linux/cpu.h>
#include <linux/delay.h>

#include "internal.h"

/* An opener may itself be waiting for the hotplug lock, so a move waits only so long. */
#define OPEN_WAIT_MS	50

/* If the event is moving, it will not arrive after all. */
void l2c_abandon_move(struct l2c_event *ev)
{
	struct l2c_host *host = &ev->cluster->host;

	if (READ_ONCE(ev->state) != L2C_MOVING)
		return;

	local_irq_disable();
	l2c_lock(host);
	if (ev->state == L2C_MOVING) {
		u64 now = l2c_now();

		ev->state = L2C_OFF;
		ev->request.next = NULL;
		l2c_bank_leave(&host->bank, &ev->request);
		l2c_event_report(ev);
		l2c_bank_fill(&host->bank, now);
		l2c_unlock_contended(host, now);
	} else {
		l2c_unlock(host);
	}
	local_irq_enable();
}

/**
 * find_stray() - look for events that are not on the serving CPU
 * @cl: the cluster
 * @opening: set if one of them may still be being opened
 *
 * Return: a CPU that has one installed, or L2C_NO_CPU.
 */
static int find_stray(struct l2c_cluster *cl, bool *opening)
{
	int cpu = L2C_NO_CPU;
	struct l2c_event *ev;

	*opening = false;
	mutex_lock(&cl->host.mutex);
	list_for_each_entry(ev, &cl->events, node) {
		bool coming = l2c_may_yet_be_installed(ev->event);

		if (ev->event->cpu == cl->host.cpu || !cpu_online(ev->event->cpu))
			continue;
		if (l2c_is_installed(ev->event))
			cpu = ev->event->cpu;
		else
			*opening |= coming;
	}
	mutex_unlock(&cl->host.mutex);
	return cpu;
}

/* The caller keeps CPUs from coming and going, and so the serving CPU from changing. */
void l2c_cluster_move(struct l2c_cluster *cl)
{
	struct l2c_event *ev;
	bool opening;
	int from;

	for (int ms = 0; ms < OPEN_WAIT_MS; ms++) {
		find_stray(cl, &opening);
		if (!opening)
			break;
		fsleep(USEC_PER_MSEC);
	}

	while ((from = find_stray(cl, &opening)) != L2C_NO_CPU) {
		WRITE_ONCE(cl->box.has_moved, true);
		l2c_migrate(&cl->pmu.pmu, from, cl->host.cpu);

		/* What has not arrived by now was refused. */
		mutex_lock(&cl->host.mutex);
		list_for_each_entry(ev, &cl->events, node)
			l2c_abandon_move(ev);
		mutex_unlock(&cl->host.mutex);
	}
	if (opening)
		schedule_delayed_work(&cl->stragglers, msecs_to_jiffies(OPEN_WAIT_MS));
}

/* This comes back until every stalled open has ended, one way or the other. */
void l2c_move_stragglers(struct work_struct *work)
{
	struct l2c_cluster *cl = container_of(work, struct l2c_cluster, stragglers.work);

	cpus_read_lock();
	l2c_cluster_move(cl);
	cpus_read_unlock();
}
