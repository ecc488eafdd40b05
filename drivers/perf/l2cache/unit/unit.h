/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A unit is one instance of the hardware PMU, with the cluster of CPUs that it watches. This
 * folder has its locks, its users, its active CPU, its interrupt and its power management, and
 * knows nothing of perf. Documentation/architecture.rst has the locking rules.
 */
#ifndef L2CACHE_UNIT_H
#define L2CACHE_UNIT_H

#include <linux/hrtimer.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/smp.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>

#include "../counters/counters.h"

#define L2C_NO_CPU	-1

struct l2c_unit;
struct l2c_rotation_cpu;

/**
 * struct l2c_unit_client - the only calls that go up from a unit
 * @service: do this CPU's part for pending samples and preempted groups. The second argument
 *	has the preloaded counters that have just overflowed. It runs under the lock, and may drop
 *	the lock meanwhile.
 * @migrate: bring all events to the active CPU; the caller holds the hotplug lock
 */
struct l2c_unit_client {
	void (*service)(struct l2c_unit *unit, u32 overflowed);
	void (*migrate)(struct l2c_unit *unit);
};

/**
 * struct l2c_unit_cpu - what a unit keeps on each CPU
 * @call: makes that CPU call the client's service()
 * @nr_preferring: the sampling events that were opened on that CPU; under the unit's mutex
 */
struct l2c_unit_cpu {
	call_single_data_t call;
	unsigned int nr_preferring;
};

/**
 * struct l2c_irq_state - the overflow interrupt, and the timer that backs it up
 * @edge: the interrupt is not known to be level-triggered
 * @on: the interrupt is unmasked; under the unit's mutex
 * @was_stuck: the log already says that the interrupt is stuck
 * @spurious: interrupts in a row that had no cause; only the handler uses this
 * @missed: overflows in a row that @poll has found; only the active CPU uses this
 * @backoff: unmasks an interrupt that was stuck
 * @poll: looks at the overflow flags while @on is set
 */
struct l2c_irq_state {
	bool edge;
	bool on;
	bool was_stuck;
	unsigned int spurious;
	unsigned int missed;
	struct delayed_work backoff;
	struct hrtimer poll;
};

/**
 * struct l2c_unit - one instance of the hardware PMU
 * @lock: guards the registers and the members down to @rotate_cpu
 * @any_cpu: a copy of the family's any_cpu
 * @ctrs: the counters
 * @attached: the cluster's CPUs that are online
 * @awake: while there are users, those of @attached that are not powered down
 * @rotate_at: when our own rotation is next due, or 0
 * @rotate_cpu: the CPU whose timer is set for that, or L2C_NO_CPU
 * @rotate_ms: points to the interval between rotations
 * @mutex: guards changes of @users and @cpu; never held while waiting for the perf core
 * @users: the number of open events that may use this unit
 * @cpu: the active CPU, which is outside the cluster while the whole cluster is offline
 * @irq: the interrupt
 * @percpu: what the unit keeps on each CPU
 * @rotation: for a unit that has l2core, what its rotation keeps on each CPU; otherwise NULL
 * @calls: the number of IPIs that have been sent and not yet handled
 * @client: the layer above
 * @dev: the firmware's device
 * @node: on l2c_units
 * @hotplug: for the hotplug state
 */
struct l2c_unit {
	raw_spinlock_t lock;
	bool any_cpu;
	struct l2c_counters ctrs;
	struct cpumask attached;
	struct cpumask awake;
	u64 rotate_at;
	int rotate_cpu;
	const int *rotate_ms;

	struct mutex mutex;	/* see above */
	unsigned int users;
	int cpu;

	struct l2c_irq_state irq;
	struct l2c_unit_cpu __percpu *percpu;
	struct l2c_rotation_cpu __percpu *rotation;
	atomic_t calls;
	const struct l2c_unit_client *client;
	struct device *dev;
	struct list_head node;
	struct hlist_node hotplug;
};

/**
 * struct l2c_cpu - what the driver knows about a CPU
 * @unit: the unit of the CPU's cluster, while the CPU is online
 * @busy: the CPU holds a unit's lock, or waits for it
 */
struct l2c_cpu {
	struct l2c_unit *unit;
	bool busy;
};

DECLARE_PER_CPU(struct l2c_cpu, l2c_cpus);

/* The list changes only while a device is probed or removed. */
extern struct list_head l2c_units;
extern struct mutex l2c_units_mutex;

/*
 * Interrupts must be off. A BPF program can read an event from inside any
 * function, and the flag keeps it from taking the lock a second time.
 */
static inline void l2c_lock(struct l2c_unit *unit)
	__acquires(&unit->lock)
{
	struct l2c_cpu *me = this_cpu_ptr(&l2c_cpus);

	WRITE_ONCE(me->busy, true);
	raw_spin_lock(&unit->lock);
	unit->ctrs.accessible = me->unit == unit || unit->any_cpu;
}

static inline void l2c_unlock(struct l2c_unit *unit)
	__releases(&unit->lock)
{
	raw_spin_unlock(&unit->lock);
	__this_cpu_write(l2c_cpus.busy, false);
}

static inline void l2c_lock_irq(struct l2c_unit *unit)
	__acquires(&unit->lock)
{
	local_irq_disable();
	l2c_lock(unit);
}

static inline void l2c_unlock_irq(struct l2c_unit *unit)
	__releases(&unit->lock)
{
	l2c_unlock(unit);
	local_irq_enable();
}

/* unit.c */
int l2c_unit_add(struct l2c_unit *unit, struct device *dev, struct l2c_hw *hw,
		 const char *name, const char **flaw);
void l2c_unit_get(struct l2c_unit *unit);
void l2c_unit_put(struct l2c_unit *unit);
void l2c_unit_shutdown(struct l2c_unit *unit);
void l2c_units_report_gaps(void);
int l2c_units_init(void);
void l2c_units_exit(void);

/* ipi.c */
void l2c_unit_call(struct l2c_unit *unit, int cpu);

/* rotate.c, which only the full build has */
int l2c_rotation_create(struct l2c_unit *unit, const int *interval_ms);
void l2c_unlock_contended(struct l2c_unit *unit, u64 now) __releases(&unit->lock);

static inline u64 l2c_rotation_interval(const struct l2c_unit *unit)
{
	return READ_ONCE(*unit->rotate_ms) * NSEC_PER_MSEC;
}

/* Unlike ktime_get(), this never waits for another CPU, which may be waiting for our lock. */
static inline u64 l2c_now(void)
{
	return ktime_get_mono_fast_ns();
}

#endif /* L2CACHE_UNIT_H */
