/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A host is a unit as it sits in the machine: its locks, its users, the CPU that
 * serves it, its interrupt and its power. It knows nothing of perf.
 * Documentation/architecture.rst has the locking rules.
 */
#ifndef L2CACHE_UNIT_H
#define L2CACHE_UNIT_H

#include <linux/hrtimer.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/smp.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>

#include "../bank/bank.h"

#define L2C_NO_CPU	-1

struct l2c_host;
struct l2c_rotation_cpu;

/**
 * struct l2c_host_client - the only calls that go up from a host
 * @service: do this CPU's errands; the second argument has the counters whose
 *	alarm has just gone off. It runs under the lock, and may drop it meanwhile.
 * @move: bring all events to the serving CPU; the caller keeps CPUs from coming and going
 */
struct l2c_host_client {
	void (*service)(struct l2c_host *host, u32 alarms);
	void (*move)(struct l2c_host *host);
};

/**
 * struct l2c_outpost - what a host keeps on each CPU
 * @call: makes that CPU do its errands
 * @admirers: events that would like to be served from that CPU; under the mutex
 */
struct l2c_outpost {
	call_single_data_t call;
	unsigned int admirers;
};

/**
 * struct l2c_line - the overflow interrupt, or the timer that stands in for it
 * @edge: the interrupt is not known to be level-triggered
 * @on: it is unmasked; under the mutex
 * @was_stuck: @rest has said so
 * @spurious: interrupts in a row that had no cause; only the handler uses this
 * @unheard: overflows in a row that @poll has found; only the serving CPU uses this
 * @rest: unmasks an interrupt that was stuck
 * @poll: looks at the overflow flags while @on
 */
struct l2c_line {
	bool edge;
	bool on;
	bool was_stuck;
	unsigned int spurious;
	unsigned int unheard;
	struct delayed_work rest;
	struct hrtimer poll;
};

/**
 * struct l2c_host - one unit in the machine
 * @lock: guards the registers and the members down to @turn_cpu
 * @any_cpu: as in the family
 * @bank: the counters
 * @attached: the cluster's CPUs that are online
 * @awake: while there are users, those of @attached that are not powered down
 * @turn_at: when the next turn is due, or 0
 * @turn_cpu: whose timer is set for it, or L2C_NO_CPU
 * @turn_ms: points to the length of a turn
 * @mutex: guards changes of @users and @cpu; never held while waiting for the perf core
 * @users: open events that may use this unit
 * @cpu: the serving CPU; it is outside the cluster while that is parked
 * @line: the interrupt
 * @outposts: one for each CPU
 * @rotation: for a unit that has l2core, what its rotation keeps on each CPU; otherwise NULL
 * @calls: calls between CPUs that are on their way
 * @client: the layer above
 * @dev: the firmware's device
 * @node: on l2c_hosts
 * @hotplug: for the hotplug state
 */
struct l2c_host {
	raw_spinlock_t lock;
	bool any_cpu;
	struct l2c_bank bank;
	struct cpumask attached;
	struct cpumask awake;
	u64 turn_at;
	int turn_cpu;
	const int *turn_ms;

	struct mutex mutex;	/* see above */
	unsigned int users;
	int cpu;

	struct l2c_line line;
	struct l2c_outpost __percpu *outposts;
	struct l2c_rotation_cpu __percpu *rotation;
	atomic_t calls;
	const struct l2c_host_client *client;
	struct device *dev;
	struct list_head node;
	struct hlist_node hotplug;
};

/**
 * struct l2c_cpu - where a CPU is
 * @host: of its cluster, while it is online
 * @busy: it holds a host's lock, or waits for it
 */
struct l2c_cpu {
	struct l2c_host *host;
	bool busy;
};

DECLARE_PER_CPU(struct l2c_cpu, l2c_cpus);

/* The list changes only while a device is probed or removed. */
extern struct list_head l2c_hosts;
extern struct mutex l2c_hosts_mutex;

/*
 * Interrupts must be off. A BPF program can read an event from inside any
 * function, and the flag keeps it from taking the lock a second time.
 */
static inline void l2c_lock(struct l2c_host *host)
	__acquires(&host->lock)
{
	struct l2c_cpu *me = this_cpu_ptr(&l2c_cpus);

	WRITE_ONCE(me->busy, true);
	raw_spin_lock(&host->lock);
	host->bank.in_reach = me->host == host || host->any_cpu;
}

static inline void l2c_unlock(struct l2c_host *host)
	__releases(&host->lock)
{
	raw_spin_unlock(&host->lock);
	__this_cpu_write(l2c_cpus.busy, false);
}

static inline void l2c_lock_irq(struct l2c_host *host)
	__acquires(&host->lock)
{
	local_irq_disable();
	l2c_lock(host);
}

static inline void l2c_unlock_irq(struct l2c_host *host)
	__releases(&host->lock)
{
	l2c_unlock(host);
	local_irq_enable();
}

/* host.c */
int l2c_host_add(struct l2c_host *host, struct device *dev, struct l2c_unit *unit,
		 const char *name, const char **flaw);
void l2c_host_get(struct l2c_host *host);
void l2c_host_put(struct l2c_host *host);
void l2c_host_shutdown(struct l2c_host *host);
void l2c_hosts_report_gaps(void);
int l2c_hosts_init(void);
void l2c_hosts_exit(void);

/* ipi.c */
void l2c_host_call(struct l2c_host *host, int cpu);

/* rotate.c, which only the full build has */
int l2c_rotation_create(struct l2c_host *host, const int *interval_ms);
void l2c_unlock_contended(struct l2c_host *host, u64 now) __releases(&host->lock);

static inline u64 l2c_turn_length(const struct l2c_host *host)
{
	return READ_ONCE(*host->turn_ms) * NSEC_PER_MSEC;
}

/* This never waits for the timekeeper, whose CPU may be waiting for our lock in an NMI. */
static inline u64 l2c_now(void)
{
	return ktime_get_mono_fast_ns();
}

#endif /* L2CACHE_UNIT_H */
