/* SPDX-License-Identifier: GPL-2.0-only */
/* The core's own data. Documentation/architecture.rst has the locking rules. */
#ifndef L2CACHE_CORE_H
#define L2CACHE_CORE_H

#include <linux/hrtimer.h>
#include <linux/list.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/perf_event.h>
#include <linux/smp.h>
#include <linux/spinlock.h>

#include "alloc.h"
#include "l2cache_hw.h"

#define L2C_NO_CPU	-1

/**
 * enum l2c_claim_state - how far an event has a counter
 * @L2C_FREE: not at all
 * @L2C_JOINING: allocated; the next flush takes its baseline
 * @L2C_HELD: counting
 * @L2C_LEAVING: deleted, but counting until the flush in case it is added again
 * @L2C_MOVING: the same, until the end of a handover to another CPU
 */
enum l2c_claim_state {
	L2C_FREE,
	L2C_JOINING,
	L2C_HELD,
	L2C_LEAVING,
	L2C_MOVING,
};

/**
 * struct l2c_claim - an event's use of one counter
 * @node: on the cluster's list for @state, unless free or held
 * @owner: the event
 * @sel: what it counts
 * @baseline: the counter's total when the event last took its share
 * @unsampled: events since the last sample
 * @state: see &enum l2c_claim_state
 * @counter: unless free
 * @planned: the counter that it gets if its whole group fits
 */
struct l2c_claim {
	struct list_head node;
	struct l2c_event *owner;
	struct l2c_selector sel;
	u64 baseline;
	u64 unsampled;
	enum l2c_claim_state state;
	u8 counter;
	u8 planned;
};

/**
 * struct l2c_event - our side of a perf event
 * @event: perf's side
 * @cluster: for l2core, where it was last added
 * @node: on the cluster's list of open events, except for l2core
 * @txn_node: on the CPU's list, during a transaction
 * @sampler: for a sampling event
 * @cpu: where it was last added
 * @placed: perf has added it, and it has its claims
 * @muted: the user has it disabled, whatever a migration has made of that
 * @nr_claims: one, or one for each core when a whole cluster is sampled
 * @claims: its counters
 */
struct l2c_event {
	struct perf_event *event;
	struct l2c_cluster *cluster;
	struct list_head node;
	struct list_head txn_node;
	struct l2c_sampler *sampler;
	int cpu;
	bool placed;
	bool muted;
	unsigned int nr_claims;
	struct l2c_claim claims[];
};

#define l2c_for_each_claim(claim, ev) \
	for (struct l2c_claim *claim = (ev)->claims, *__end = claim + (ev)->nr_claims; \
	     claim < __end; claim++)

/**
 * struct l2c_counter - one hardware counter
 * @total: all that it has ever counted
 * @last: the register's value when @total was last brought up to date
 * @seen: a newer value, while it is not known whether the counter has wrapped
 * @sampling: the claim that holds it, if that is a sampling event's
 * @holders: claims on it
 * @leaving: how many of those are leaving
 * @cpu: where they are leaving
 */
struct l2c_counter {
	u64 total;
	u64 last;
	u64 seen;
	struct l2c_claim *sampling;
	unsigned int holders;
	unsigned int leaving;
	int cpu;
};

/**
 * struct l2c_sysfs - the attribute groups of one PMU
 * @format: made from the family's table
 * @events: the same
 * @groups: all of them, for the perf core
 */
struct l2c_sysfs {
	struct attribute_group format;
	struct attribute_group events;
	const struct attribute_group *groups[5];
};

/**
 * struct l2c_cluster - one cluster and its PMU
 * @lock: guards the registers, the members down to @csd, and every claim
 * @unit: the back end's description
 * @family: the same as @unit->family
 * @edge: the interrupt is not known to be level-triggered
 * @ready: the registers hold what we last put there
 * @touched: the unit has been reset at some time
 * @identified: the back end has had a look at it
 * @off: the system is shutting down
 * @dirty: a flush has work to do
 * @running: counters that are started
 * @credited: counters whose overflow flag is set, but already in the total
 * @outdated: counters not yet programmed for their present holders
 * @evicted: counters taken from the claims that are leaving them
 * @lingering: counters that claims are leaving
 * @exclusive: counters of the exclusive group, if any of them is used
 * @reload: sampling counters to preload at the next flush
 * @due: sampling counters that wait for the CPU that caused the overflow
 * @captured: sampling counters with a sample that waits for its writer
 * @joining: claims in that state
 * @leaving: claims in that state
 * @moving: claims in that state
 * @moving_from: the CPU that hands its events over, or L2C_NO_CPU
 * @departures: the source of @rank
 * @alloc: which counter counts what
 * @counter: totals and holders
 * @rank: for each of @lingering, when its first claim left
 * @attached: the cluster's CPUs that are online
 * @awake: those of @attached that are not in a power-down state
 * @csd: calls the CPU that writes samples
 * @mutex: guards the members down to @events
 * @users: open events that may use this cluster
 * @cpu: the serving CPU; outside the cluster while that is parked
 * @irq_on: the interrupt is unmasked
 * @published: the probe is over, and events may be opened
 * @events: the open events of @pmu
 * @pmu: l2cache_N
 * @sysfs: its files
 * @dev: the firmware's device
 * @node: on l2c_clusters
 * @hotplug: for the hotplug state
 */
struct l2c_cluster {
	raw_spinlock_t lock;
	struct l2c_unit *unit;
	const struct l2c_family *family;
	bool edge;
	bool ready;
	bool touched;
	bool identified;
	bool off;
	bool dirty;
	u32 running;
	u32 credited;
	u32 outdated;
	u32 evicted;
	u32 lingering;
	u32 exclusive;
	u32 reload;
	u32 due;
	u32 captured;
	struct list_head joining;
	struct list_head leaving;
	struct list_head moving;
	int moving_from;
	u64 departures;
	struct l2c_alloc alloc;
	struct l2c_counter counter[L2C_MAX_COUNTERS];
	u64 rank[L2C_MAX_COUNTERS];
	struct cpumask attached;
	struct cpumask awake;
	call_single_data_t csd;

	struct mutex mutex;	/* never held while waiting for the perf core */
	unsigned int users;
	int cpu;
	bool irq_on;
	bool published;
	struct list_head events;

	struct pmu pmu;
	struct l2c_sysfs sysfs;
	struct device *dev;
	struct list_head node;
	struct hlist_node hotplug;
};

/**
 * struct l2c_core_pmu - l2core
 * @pmu: as registered
 * @sysfs: its files
 * @unit: any one of those that it counts in, for the family
 */
struct l2c_core_pmu {
	struct pmu pmu;
	struct l2c_sysfs sysfs;
	const struct l2c_unit *unit;
};

#define to_l2c_cluster(p)	container_of(p, struct l2c_cluster, pmu)
#define to_l2c_core_pmu(p)	container_of(p, struct l2c_core_pmu, pmu)

/**
 * struct l2c_cpu - what the core keeps for each CPU
 * @cluster: the one that it belongs to, if any
 * @attached: the same, but only while the CPU is online
 * @busy: it holds a cluster's lock, or waits for it
 * @txn_flags: PERF_PMU_TXN_* of the open transaction, or 0
 * @group_read: the group of a read transaction has been read
 * @txn: the events of an add transaction
 * @csd: calls it to capture a sample; guarded by its cluster's lock
 */
struct l2c_cpu {
	struct l2c_cluster *cluster;
	struct l2c_cluster *attached;
	bool busy;
	unsigned int txn_flags;
	bool group_read;
	struct list_head txn;
	call_single_data_t csd;
};

DECLARE_PER_CPU(struct l2c_cpu, l2c_cpus);

/* Changes only while a device is probed or removed, under l2c_clusters_mutex. */
extern struct list_head l2c_clusters;
extern struct mutex l2c_clusters_mutex;

/*
 * Interrupts must be off. A BPF program can read an event from inside any
 * function, and the flag keeps it from taking the lock a second time.
 */
static inline void l2c_lock(struct l2c_cluster *cl)
	__acquires(&cl->lock)
{
	__this_cpu_write(l2c_cpus.busy, true);
	raw_spin_lock(&cl->lock);
}

static inline void l2c_unlock(struct l2c_cluster *cl)
	__releases(&cl->lock)
{
	raw_spin_unlock(&cl->lock);
	__this_cpu_write(l2c_cpus.busy, false);
}

static inline void l2c_lock_irq(struct l2c_cluster *cl)
	__acquires(&cl->lock)
{
	local_irq_disable();
	l2c_lock(cl);
}

static inline void l2c_unlock_irq(struct l2c_cluster *cl)
	__releases(&cl->lock)
{
	l2c_unlock(cl);
	local_irq_enable();
}

/* May this CPU touch the cluster's registers? */
static inline bool l2c_reachable(const struct l2c_cluster *cl)
{
	return (__this_cpu_read(l2c_cpus.attached) == cl || cl->family->any_cpu) && !cl->off;
}

/* Give the event what its counter's total has gained. */
static inline void l2c_claim_update(struct l2c_cluster *cl, struct l2c_claim *claim)
{
	u64 total = cl->counter[claim->counter].total;
	u64 delta = total - claim->baseline;

	claim->baseline = total;
	claim->unsampled += delta;
	local64_add(delta, &claim->owner->event->count);
}

/* access.c */
int l2c_may_open(struct perf_event *event, const struct l2c_named_event *named, bool per_core);

/* cluster.c */
void l2c_cluster_get(struct l2c_cluster *cl);
void l2c_cluster_put(struct l2c_cluster *cl);
void l2c_cluster_serve(struct l2c_cluster *cl, int cpu);

/* cluster_pmu.c */
int l2c_cluster_pmu_register(struct l2c_cluster *cl, const char *name);
void l2c_cluster_publish(struct l2c_cluster *cl, bool published);

/* core_pmu.c */
int l2c_core_pmu_register(struct device *dev);

/* count.c */
void l2c_count_prepare(struct l2c_cluster *cl);
void l2c_count_update(struct l2c_cluster *cl, u32 counters);
u32 l2c_count_overflows(struct l2c_cluster *cl);
void l2c_count_preload(struct l2c_cluster *cl, int counter, u64 left);
void l2c_count_forget(struct l2c_cluster *cl);

/* event.c */
int l2c_event_create(struct perf_event *event, const struct l2c_unit *unit, bool per_core);
void l2c_event_free(struct l2c_event *ev);
int l2c_group_fits(struct perf_event *event, const struct l2c_unit *unit);

/* foreign.c */
extern struct workqueue_struct *l2c_workqueue;
void l2c_event_put(struct perf_event *event);
void l2c_foreign_note(struct perf_event *ours);

/* hotplug.c */
int l2c_hotplug_init(void);
void l2c_hotplug_exit(void);
int l2c_hotplug_add(struct l2c_cluster *cl);
void l2c_hotplug_shutdown(struct l2c_cluster *cl);

/* migrate.c */
void l2c_migrate(struct l2c_cluster *cl, int to);

/* power.c */
int l2c_power_init(void);
void l2c_power_exit(void);
void l2c_power_wake(struct l2c_cluster *cl);
void l2c_power_sleep(struct l2c_cluster *cl);

/* sched.c */
int l2c_sched_group(struct l2c_cluster *cl, struct list_head *group);
void l2c_sched_out(struct l2c_event *ev);
void l2c_sched_release(struct l2c_cluster *cl, struct l2c_claim *claim);
void l2c_sched_flush(struct l2c_cluster *cl, int cpu);
void l2c_sched_stop_moving(struct l2c_event *ev);

/* pmu.c */
void l2c_pmu_init(struct pmu *pmu, struct device *parent);
int l2c_pmu_register(struct device *dev, struct pmu *pmu, const char *name);
int l2c_pmu_commit(struct l2c_cluster *cl);
void l2c_pmu_flush(struct l2c_cluster *cl);

/* source.c */
int l2c_data_source(unsigned int source, u64 *data_src);

/* sysfs.c */
int l2c_cluster_sysfs(struct l2c_cluster *cl);
int l2c_core_sysfs(struct device *dev, struct l2c_core_pmu *core);
void l2c_sysfs_refresh(struct l2c_cluster *cl);

#endif /* L2CACHE_CORE_H */
