// SPDX-License-Identifier: GPL-2.0-only
/* The timer that rotates the groups of a unit that has l2core. */
#include <linux/device.h>

#include "internal.h"

/**
 * struct l2c_rotation_cpu - what the rotation of one unit keeps on each CPU
 * @call: makes that CPU take over the timer, or reschedule its preempted groups
 * @timer: only that CPU starts and cancels it
 * @host: the unit
 */
struct l2c_rotation_cpu {
	call_single_data_t call;
	struct hrtimer timer;
	struct l2c_host *host;
};

/*
 * A turn that moves many requests keeps interrupts off for long. Turns get longer
 * with every CROWD of them, so that they take a bounded part of a CPU.
 */
#define CROWD		64
#define MAX_STRETCH	16U

static void call_cpu(struct l2c_host *host, int cpu)
{
	l2c_ipi_send(host, cpu, &per_cpu_ptr(host->rotation, cpu)->call);
}

/*
 * The timer runs on a CPU that has a running event, so that it wakes no other CPU. If the
 * newest running event's CPU has the timer, it stays there, which saves an IPI. Otherwise
 * it goes to the oldest event's CPU, which changes least often.
 */
static int timekeeper(struct l2c_host *host)
{
	struct list_head *seated = &host->bank.list[L2C_SEATED];
	int cpu = L2C_NO_CPU;

	if (!list_empty(seated)) {
		cpu = list_last_entry(seated, struct l2c_request, node)->cpu;
		if (cpu != host->turn_cpu)
			cpu = list_first_entry(seated, struct l2c_request, node)->cpu;
	}
	return cpu == L2C_NO_CPU ? READ_ONCE(host->cpu) : cpu;
}

/* Returns when this CPU's timer has to expire, or 0 if it is to stay as it is. */
static u64 plan_turn(struct l2c_host *host, int me, u64 now)
{
	int cpu;

	if (!host->bank.nr_waiting) {
		host->turn_at = 0;
		host->turn_cpu = L2C_NO_CPU;
		return 0;
	}
	if (!host->turn_at)
		host->turn_at = now + l2c_turn_length(host) *
				      min(1 + host->bank.crowd / CROWD, MAX_STRETCH);
	cpu = timekeeper(host);
	if (cpu == host->turn_cpu)
		return 0;
	if (cpu != me) {
		host->turn_cpu = L2C_NO_CPU;
		call_cpu(host, cpu);
		return 0;
	}
	host->turn_cpu = me;
	return host->turn_at;
}

/**
 * l2c_unlock_contended() - drop the lock, when requests may wait or have waited
 * @host: locked
 * @now: the time
 *
 * This sees to the next turn, and calls the other CPUs whose requests were ousted.
 */
void l2c_unlock_contended(struct l2c_host *host, u64 now)
	__releases(&host->lock)
{
	struct hrtimer *timer = &this_cpu_ptr(host->rotation)->timer;
	int me = smp_processor_id();
	u64 expires = plan_turn(host, me, now);
	bool keeps_time = host->turn_cpu == me;
	struct l2c_request *r;

	list_for_each_entry(r, &host->bank.list[L2C_OUSTED], node)
		if (r->leads && r->cpu != me && r->cpu != L2C_NO_CPU)
			call_cpu(host, r->cpu);
	l2c_unlock(host);

	/* A tracepoint under the timers' lock can read an event, so that lock comes first. */
	if (expires)
		hrtimer_start(timer, ns_to_ktime(expires), HRTIMER_MODE_ABS_PINNED_HARD);
	else if (!keeps_time)
		hrtimer_try_to_cancel(timer);
}

static void answer_call(void *data)
{
	struct l2c_host *host = data;

	l2c_lock(host);
	host->client->service(host, 0);
	l2c_unlock_contended(host, l2c_now());
	l2c_ipi_done(host);
}

/* If its CPU has gone offline, the timer fires on another. */
static enum hrtimer_restart take_turn(struct hrtimer *timer)
{
	struct l2c_host *host = container_of(timer, struct l2c_rotation_cpu, timer)->host;
	u64 now;

	l2c_lock(host);
	/* Requests go on waiting while we wait for the lock. */
	now = l2c_now();
	if (host->turn_cpu != L2C_NO_CPU &&
	    timer == &per_cpu_ptr(host->rotation, host->turn_cpu)->timer) {
		host->turn_cpu = L2C_NO_CPU;
		host->turn_at = 0;
		l2c_bank_turn(&host->bank, now);
		if (!list_empty(&host->bank.list[L2C_OUSTED]))
			host->client->service(host, 0);
	}
	l2c_unlock_contended(host, now);
	return HRTIMER_NORESTART;
}

/* No request is left, so nothing sends a new IPI or starts a timer. */
static void stop_rotation(void *data)
{
	struct l2c_host *host = data;
	int cpu;

	for_each_possible_cpu(cpu)
		hrtimer_cancel(&per_cpu_ptr(host->rotation, cpu)->timer);
	l2c_ipi_flush(host);
}

/* From now on the unit's groups may wait for counters. @interval_ms can change at any time. */
int l2c_rotation_create(struct l2c_host *host, const int *interval_ms)
{
	int cpu;

	host->turn_ms = interval_ms;
	host->turn_cpu = L2C_NO_CPU;
	host->rotation = devm_alloc_percpu(host->dev, struct l2c_rotation_cpu);
	if (!host->rotation)
		return -ENOMEM;

	for_each_possible_cpu(cpu) {
		struct l2c_rotation_cpu *rotation = per_cpu_ptr(host->rotation, cpu);

		rotation->host = host;
		INIT_CSD(&rotation->call, answer_call, host);
		hrtimer_setup(&rotation->timer, take_turn, CLOCK_MONOTONIC,
			      HRTIMER_MODE_ABS_PINNED_HARD);
	}
	return devm_add_action_or_reset(host->dev, stop_rotation, host);
}
