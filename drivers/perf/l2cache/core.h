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
#include <linux/workqueue.h>

#include "alloc.h"
#include "l2cache_hw.h"

#define L2C_NO_CPU	-1

/**
 * enum l2c_state - how far an event is on the counters
 * @L2C_OFF: not at all
 * @L2C_ON: counting
 * @L2C_LEAVING: deleted, but counting until pmu_enable() in case it comes back
 * @L2C_EVICTED: being retired early, to make room
 * @L2C_MOVING: deleted, but counting until the end of a handover to another CPU
 */
enum l2c_state {
	L2C_OFF,
	L2C_ON,
	L2C_LEAVING,
	L2C_EVICTED,
	L2C_MOVING,
};

/**
 * struct l2c_claim - an event's use of one counter
 * @owner: the event
 * @sel: what it counts
 * @baseline: the counter's total when the event last took its share
 * @unsampled: events since the last sample
 * @counter: the one that it has, or had last
 * @last: of the event's claims
 */
struct l2c_claim {
	struct l2c_event *owner;
	struct l2c_selector sel;
	u64 baseline;
	u64 unsampled;
	unsigned int counter;
	bool last;
};

/**
 * struct l2c_event - our side of a perf event
 * @sched_node: on its CPU's list of leavers, or of the open transaction
 * @event: perf's side
 * @cluster: for l2core, where it was last added
 * @node: on the cluster's list of open events, except for l2core
 * @sampler: for a sampling event
 * @state: its own CPU changes it between on and leaving without a lock
 * @counters: those of its claims, unless it is off
 * @cpu: where it was last put on
 * @muted: the user has it disabled, whatever a migration has made of that
 * @nr_claims: one, or one for each core when a whole cluster is sampled
 * @claims: its counters
 */
struct l2c_event {
	struct list_head sched_node;
	struct perf_event *event;
	struct l2c_cluster *cluster;
	struct list_head node;
	struct l2c_sampler *sampler;
	enum l2c_state state;
	u32 counters;
	int cpu;
	bool muted;
	unsigned int nr_claims;
	struct l2c_claim claims[];
};

static inline struct l2c_event *to_l2c_event(struct perf_event *event)
{
	return event->pmu_private;
}

/* There is always one, so the first round needs no test. */
#define l2c_for_each_claim(claim, ev) \
	for (typeof(&(ev)->claims[0]) claim = (ev)->claims; (claim); \
	     (claim) = (claim)->last ? NULL : (claim) + 1)

/**
 * struct l2c_counter - one hardware counter
 * @total: all that it has ever counted
 * @last: the register's value when @total was last brought up to date
 * @max: the register's largest value
 * @sampling: the claim that has it, if it is unshared
 * @holders: claims on it
 */
struct l2c_counter {
	u64 total;
	u64 last;
	u64 max;
	struct l2c_claim *sampling;
	unsigned int holders;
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
 * @shut_down: the system is shutting down
 * @disowned: a counter was given away while it could not be stopped
 * @running: counters that are started
 * @credited: counters whose overflow flag is set, but already in the total
 * @exclusive: counters whose holder wants the cluster for its group alone
 * @due: sampling counters that wait for the CPU that caused the overflow
 * @captured: sampling counters with a sample that waits for its writer
 * @moving_from: the CPU that hands its events over, or L2C_NO_CPU
 * @alloc: which counter counts what
 * @counter: totals and holders
 * @attached: the cluster's CPUs that are online
 * @awake: those of @attached that are not in a power-down state
 * @csd: calls the CPU that writes samples
 * @spurious: interrupts in a row that had no cause; the handler's own
 * @rest: unmasks an interrupt that was stuck
 * @was_stuck: @rest has said so
 * @mutex: guards the members down to @events
 * @users: open events that may use this cluster
 * @cpu: the serving CPU; outside the cluster while that is parked
 * @irq_on: the interrupt is unmasked
 * @published: the probe is over; set under l2c_clusters_mutex too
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
	bool shut_down;
	bool disowned;
	u32 running;
	u32 credited;
	u32 exclusive;
	u32 due;
	u32 captured;
	int moving_from;
	struct l2c_alloc alloc;
	struct l2c_counter counter[L2C_MAX_COUNTERS];
	struct cpumask attached;
	struct cpumask awake;
	call_single_data_t csd;

	unsigned int spurious;
	struct delayed_work rest;
	bool was_stuck;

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

static inline bool l2c_is_core_pmu(const struct pmu *pmu)
{
	return pmu->task_ctx_nr != perf_invalid_context;
}

/**
 * struct l2c_cpu - what the core keeps for each CPU
 * @attached: its cluster, while it is online
 * @busy: it holds a cluster's lock, or waits for it
 * @txn_flags: PERF_PMU_TXN_* of the open transaction, or 0
 * @txn: the events of an add transaction
 * @leaving: deleted events that are not retired yet
 * @timers: samplers whose timer is still to be started or cancelled
 * @csd: calls it to capture a sample; guarded by its cluster's lock
 */
struct l2c_cpu {
	struct l2c_cluster *attached;
	bool busy;
	unsigned int txn_flags;
	struct list_head txn;
	struct list_head leaving;
	struct list_head timers;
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
	return (__this_cpu_read(l2c_cpus.attached) == cl || cl->family->any_cpu) &&
	       !cl->shut_down;
}

/* Give the event what its counters' totals have gained. */
static __always_inline void l2c_event_update(struct l2c_cluster *cl, struct l2c_event *ev)
{
	u64 gain = 0;

	l2c_for_each_claim(claim, ev) {
		u64 delta = cl->counter[claim->counter].total - claim->baseline;

		claim->baseline += delta;
		claim->unsampled += delta;
		gain += delta;
	}
	local64_add(gain, &ev->event->count);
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
void l2c_count_read(struct l2c_cluster *cl, u32 counters);
u32 l2c_count_overflows(struct l2c_cluster *cl);
void l2c_count_preload(struct l2c_cluster *cl, int counter, u64 left);
void l2c_count_forget(struct l2c_cluster *cl);

/* Bring the totals of those of @counters that run up to date, if this CPU can. */
static __always_inline void l2c_count_update(struct l2c_cluster *cl, u32 counters)
{
	if (counters & cl->running && l2c_reachable(cl))
		l2c_count_read(cl, counters & cl->running);
}

/* The same, for when the registers are about to be lost. */
static inline void l2c_count_save(struct l2c_cluster *cl)
{
	l2c_count_update(cl, cl->running);
	l2c_count_forget(cl);
}

/* event.c */
int l2c_event_create(struct perf_event *event, const struct l2c_unit *unit, bool per_core);
void l2c_event_free(struct l2c_event *ev);
int l2c_group_fits(struct perf_event *event, const struct l2c_unit *unit);

/* hotplug.c */
int l2c_hotplug_init(void);
void l2c_hotplug_exit(void);
int l2c_hotplug_add(struct l2c_cluster *cl);
void l2c_hotplug_shutdown(struct l2c_cluster *cl);

/* irq.c */
int l2c_irq_request(struct l2c_cluster *cl, const char *name);
void l2c_irq_set(struct l2c_cluster *cl, bool on);

/* migrate.c */
void l2c_migrate(struct l2c_cluster *cl, int to);

/* power.c */
int l2c_power_init(void);
void l2c_power_exit(void);
void l2c_power_wake(struct l2c_cluster *cl);
void l2c_power_sleep(struct l2c_cluster *cl);

/* sched.c */
int l2c_sched_in(struct l2c_cluster *cl, struct list_head *group);
void l2c_sched_retire(struct l2c_cluster *cl, struct list_head *gone);
void l2c_sched_abandon(struct l2c_event *ev);
void l2c_sched_resume(struct l2c_cluster *cl);
u32 l2c_group_counters(struct perf_event *event);

/* pmu.c */
void l2c_pmu_init_cpus(void);
void l2c_pmu_init(struct pmu *pmu, struct device *parent);

/**
 * l2c_pmu_commit() - the body of commit_txn()
 * @cl: the cluster to count in, or NULL if this CPU has none
 *
 * Return: 0, or an errno if the group has to stay off.
 */
static __always_inline int l2c_pmu_commit(struct l2c_cluster *cl)
{
	struct l2c_cpu *me = this_cpu_ptr(&l2c_cpus);
	int err;

	me->txn_flags = 0;
	if (list_empty(&me->txn))
		return 0;
	if (!cl)
		return -ENODEV;

	l2c_lock(cl);
	err = l2c_sched_in(cl, &me->txn);
	l2c_unlock(cl);
	return err;
}

/* source.c */
int l2c_data_source(unsigned int source, u64 *data_src);

/* sysfs.c */
int l2c_cluster_sysfs(struct l2c_cluster *cl);
int l2c_core_sysfs(struct device *dev, struct l2c_core_pmu *core);
void l2c_sysfs_refresh(struct l2c_cluster *cl);

/* unload.c */
extern struct workqueue_struct *l2c_workqueue;
int l2c_pmu_register(struct device *dev, struct pmu *pmu, const char *name);
void l2c_unload_event_opened(struct perf_event *event);
void l2c_unload_event_closing(struct perf_event *event);
void l2c_unload_events_moving(bool now);
void l2c_unload_exit(void);

#endif /* L2CACHE_CORE_H */
