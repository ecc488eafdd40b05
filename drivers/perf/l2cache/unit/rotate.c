// SPDX-License-Identifier: GPL-2.0-only
/* The timer that rotates the groups of a unit that has l2core. */
#include <linux/device.h>

#include "internal.h"

/**
 * struct l2c_rotation_cpu - what the rotation of one unit keeps on each CPU
 * @call: makes that CPU take over the timer, or reschedule its preempted groups
 * @timer: only that CPU starts and cancels it
 * @unit: the unit
 */
struct l2c_rotation_cpu {
	call_single_data_t call;
	struct hrtimer timer;
	struct l2c_unit *unit;
};

/*
 * A rotation that evicts many requests keeps interrupts off for long. The interval grows with
 * every CROWD of them, so that rotation takes a bounded part of a CPU's time.
 */
#define CROWD		64
#define MAX_STRETCH	16U

static void call_cpu(struct l2c_unit *unit, int cpu)
{
	l2c_ipi_send(unit, cpu, &per_cpu_ptr(unit->rotation, cpu)->call);
}

/*
 * The timer runs on a CPU that has a running event, so that it wakes no other CPU. If the
 * newest running event's CPU has the timer, it stays there, which saves an IPI. Otherwise
 * it goes to the oldest event's CPU, which changes least often.
 */
static int timer_cpu(struct l2c_unit *unit)
{
	struct list_head *running = &unit->ctrs.list[L2C_RUNNING];
	int cpu = L2C_NO_CPU;

	if (!list_empty(running)) {
		cpu = list_last_entry(running, struct l2c_request, node)->cpu;
		if (cpu != unit->rotate_cpu)
			cpu = list_first_entry(running, struct l2c_request, node)->cpu;
	}
	return cpu == L2C_NO_CPU ? READ_ONCE(unit->cpu) : cpu;
}

/* Returns when this CPU's timer has to expire, or 0 if it is to stay as it is. */
static u64 plan_rotation(struct l2c_unit *unit, int me, u64 now)
{
	int cpu;

	if (!unit->ctrs.nr_waiting) {
		unit->rotate_at = 0;
		unit->rotate_cpu = L2C_NO_CPU;
		return 0;
	}
	if (!unit->rotate_at)
		unit->rotate_at = now + l2c_rotation_interval(unit) *
				      min(1 + unit->ctrs.crowd / CROWD, MAX_STRETCH);
	cpu = timer_cpu(unit);
	if (cpu == unit->rotate_cpu)
		return 0;
	if (cpu != me) {
		unit->rotate_cpu = L2C_NO_CPU;
		call_cpu(unit, cpu);
		return 0;
	}
	unit->rotate_cpu = me;
	return unit->rotate_at;
}

/**
 * l2c_unlock_contended() - drop the lock, when requests may wait or have waited
 * @unit: locked by the caller
 * @now: the time
 *
 * This starts or stops the rotation timer, and sends an IPI to each other CPU whose requests
 * were preempted.
 */
void l2c_unlock_contended(struct l2c_unit *unit, u64 now)
	__releases(&unit->lock)
{
	struct hrtimer *timer = &this_cpu_ptr(unit->rotation)->timer;
	int me = smp_processor_id();
	u64 expires = plan_rotation(unit, me, now);
	bool has_timer = unit->rotate_cpu == me;
	struct l2c_request *r;

	list_for_each_entry(r, &unit->ctrs.list[L2C_PREEMPTED], node)
		if (r->leads && r->cpu != me && r->cpu != L2C_NO_CPU)
			call_cpu(unit, r->cpu);
	l2c_unlock(unit);

	/* A tracepoint under the hrtimer lock can read an event, so ours must not be held here. */
	if (expires)
		hrtimer_start(timer, ns_to_ktime(expires), HRTIMER_MODE_ABS_PINNED_HARD);
	else if (!has_timer)
		hrtimer_try_to_cancel(timer);
}

static void answer_call(void *data)
{
	struct l2c_unit *unit = data;

	l2c_lock(unit);
	unit->client->service(unit, 0);
	l2c_unlock_contended(unit, l2c_now());
	l2c_ipi_done(unit);
}

/* If its CPU has gone offline, the timer fires on another. */
static enum hrtimer_restart rotation_timer(struct hrtimer *timer)
{
	struct l2c_unit *unit = container_of(timer, struct l2c_rotation_cpu, timer)->unit;
	u64 now;

	l2c_lock(unit);
	/* Read the time under the lock, since requests go on waiting while we wait for it. */
	now = l2c_now();
	if (unit->rotate_cpu != L2C_NO_CPU &&
	    timer == &per_cpu_ptr(unit->rotation, unit->rotate_cpu)->timer) {
		unit->rotate_cpu = L2C_NO_CPU;
		unit->rotate_at = 0;
		l2c_counters_rotate(&unit->ctrs, now);
		if (!list_empty(&unit->ctrs.list[L2C_PREEMPTED]))
			unit->client->service(unit, 0);
	}
	l2c_unlock_contended(unit, now);
	return HRTIMER_NORESTART;
}

/* No request is left, so nothing sends a new IPI or starts a timer. */
static void stop_rotation(void *data)
{
	struct l2c_unit *unit = data;
	int cpu;

	for_each_possible_cpu(cpu)
		hrtimer_cancel(&per_cpu_ptr(unit->rotation, cpu)->timer);
	l2c_ipi_flush(unit);
}

/* From now on the unit's groups may wait for counters. @interval_ms can change at any time. */
int l2c_rotation_create(struct l2c_unit *unit, const int *interval_ms)
{
	int cpu;

	unit->rotate_ms = interval_ms;
	unit->rotate_cpu = L2C_NO_CPU;
	unit->rotation = devm_alloc_percpu(unit->dev, struct l2c_rotation_cpu);
	if (!unit->rotation)
		return -ENOMEM;

	for_each_possible_cpu(cpu) {
		struct l2c_rotation_cpu *rotation = per_cpu_ptr(unit->rotation, cpu);

		rotation->unit = unit;
		INIT_CSD(&rotation->call, answer_call, unit);
		hrtimer_setup(&rotation->timer, rotation_timer, CLOCK_MONOTONIC,
			      HRTIMER_MODE_ABS_PINNED_HARD);
	}
	return devm_add_action_or_reset(unit->dev, stop_rotation, unit);
}
