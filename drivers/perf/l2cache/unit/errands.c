// SPDX-License-Identifier: GPL-2.0-only
/*
 * Getting a CPU to do something for a host: calls between CPUs, and the timer for
 * turns. A call names only the host. What is to be done is found under its lock,
 * so an event can be closed at any point on the way.
 */
#include <linux/delay.h>
#include <linux/device.h>

#include "internal.h"

/*
 * A turn that moves many requests keeps interrupts off for long. Turns get longer
 * with every CROWD of them, so that they take a bounded part of a CPU.
 */
#define CROWD		64
#define MAX_STRETCH	16U

/* Make another CPU do its errands soon. The lock may be held. */
void l2c_host_call(struct l2c_host *host, int cpu)
{
	atomic_inc(&host->calls);
	if (smp_call_function_single_async(cpu, &per_cpu_ptr(host->outposts, cpu)->call))
		atomic_dec(&host->calls);
}

/*
 * The timer runs on a CPU that holds a counter, so that it wakes no other. The
 * oldest holder is the steadiest, but the newest saves a call if it has the timer.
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
		l2c_host_call(host, cpu);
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
	struct hrtimer *timer = &this_cpu_ptr(host->outposts)->turn_timer;
	int me = smp_processor_id();
	u64 expires = plan_turn(host, me, now);
	bool keeps_time = host->turn_cpu == me;
	struct l2c_request *r;

	list_for_each_entry(r, &host->bank.list[L2C_OUSTED], node)
		if (r->leads && r->cpu != me && r->cpu != L2C_NO_CPU)
			l2c_host_call(host, r->cpu);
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
	if (host->turn_at)
		l2c_unlock_contended(host, l2c_now());
	else
		l2c_unlock(host);
	smp_mb__before_atomic();	/* the host may be freed after this */
	atomic_dec(&host->calls);
}

/* If its CPU has gone offline, the timer fires on another. */
static enum hrtimer_restart take_turn(struct hrtimer *timer)
{
	struct l2c_host *host = container_of(timer, struct l2c_outpost, turn_timer)->host;
	u64 now;

	l2c_lock(host);
	/* Requests go on waiting while we wait for the lock. */
	now = l2c_now();
	if (host->turn_cpu != L2C_NO_CPU &&
	    timer == &per_cpu_ptr(host->outposts, host->turn_cpu)->turn_timer) {
		host->turn_cpu = L2C_NO_CPU;
		host->turn_at = 0;
		l2c_bank_turn(&host->bank, now);
		if (!list_empty(&host->bank.list[L2C_OUSTED]))
			host->client->service(host, 0);
	}
	l2c_unlock_contended(host, now);
	return HRTIMER_NORESTART;
}

/* No request is left, so nothing starts a new call or timer. */
static void remove_outposts(void *data)
{
	struct l2c_host *host = data;
	int cpu;

	for_each_possible_cpu(cpu)
		hrtimer_cancel(&per_cpu_ptr(host->outposts, cpu)->turn_timer);
	while (atomic_read_acquire(&host->calls))
		fsleep(USEC_PER_MSEC);
}

int l2c_outposts_create(struct l2c_host *host)
{
	int cpu;

	host->turn_cpu = L2C_NO_CPU;
	host->outposts = devm_alloc_percpu(host->dev, struct l2c_outpost);
	if (!host->outposts)
		return -ENOMEM;

	for_each_possible_cpu(cpu) {
		struct l2c_outpost *outpost = per_cpu_ptr(host->outposts, cpu);

		outpost->host = host;
		INIT_CSD(&outpost->call, answer_call, host);
		hrtimer_setup(&outpost->turn_timer, take_turn, CLOCK_MONOTONIC,
			      HRTIMER_MODE_ABS_PINNED_HARD);
	}
	return devm_add_action_or_reset(host->dev, remove_outposts, host);
}
