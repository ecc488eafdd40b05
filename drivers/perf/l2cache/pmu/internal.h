/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef L2CACHE_PMU_INTERNAL_H
#define L2CACHE_PMU_INTERNAL_H

#include "../perfcore/perfcore.h"
#include "../sample/sample.h"
#include "pmu.h"

/* Users can provoke refusals at will, so only dynamic debug shows them. */
#define refuse(err, why, ...) ({ pr_debug("refused: " why "\n", ##__VA_ARGS__); (err); })

/**
 * struct l2c_pmu - what l2cache_N and l2core have in common
 * @pmu: as registered with the perf core
 * @hw: the unit's hardware; for l2core, that of any unit that it counts on
 * @as_kernels: the PMU has the name and the rules of the kernel's own driver
 * @swapped: config1 and config2 have changed places, to suit that driver
 * @format: the files of format/, which are made from the family's table
 * @events: the files of events/, likewise
 * @groups: all of the PMU's files, for the perf core
 */
struct l2c_pmu {
	struct pmu pmu;
	const struct l2c_hw *hw;
	bool as_kernels;
	bool swapped;
	struct attribute_group format;
	struct attribute_group events;
	const struct attribute_group *groups[5];
};

/**
 * struct l2c_cluster_pmu - a unit with its PMU, l2cache_N
 * @unit: the unit; its mutex guards @published, @listed, @events and @disabled
 * @queue: the samples that have yet to be written
 * @pmu: l2cache_N
 * @published: the probe has succeeded; this is set under l2c_units_mutex too
 * @listed: sysfs shows the events that the unit really has
 * @events: the open events of @pmu
 * @disabled: in the plain build, the events that are to be disabled again after a migration
 * @disabling: the event that is being disabled again now, or NULL
 * @late_migration: migrates the events that were still being opened during a migration
 */
struct l2c_cluster_pmu {
	struct l2c_unit unit;
	struct l2c_sample_queue queue;
	struct l2c_pmu pmu;
	bool published;
	bool listed;
	struct list_head events;
	struct list_head disabled;
	struct l2c_event *disabling;
	struct delayed_work late_migration;
};

#define to_l2c_pmu(p)		container_of(p, struct l2c_pmu, pmu)
#define to_l2c_cluster(p)	container_of(p, struct l2c_cluster_pmu, pmu.pmu)
#define cluster_of_unit(h)	container_of(h, struct l2c_cluster_pmu, unit)

/**
 * enum l2c_state - the driver's state of an event
 * @L2C_OFF: the event is not added
 * @L2C_ON: the event is added, or has been deleted only in the present batch of callbacks
 * @L2C_MIGRATING: in the full build, the event is between two CPUs and keeps its counters
 */
enum l2c_state {
	L2C_OFF,
	L2C_ON,
	L2C_MIGRATING,
};

/**
 * struct l2c_credit - whether an event has waited more than its share
 * @enabled: its time enabled when it last found no room
 * @running: its time running at that moment
 * @balance: the time that it has waited, less a multiple of the time that it has run
 */
struct l2c_credit {
	u64 enabled;
	u64 running;
	s64 balance;
};

/**
 * struct l2c_event - our side of a perf event; the event's own CPU uses it without a lock
 * @request: its need for counters; under the unit's lock
 * @event: the perf core's side
 * @cluster: its cluster; for l2core, the one where it was last added
 * @batch: that of the CPU where it was last added
 * @sampler: the state of a sampling event, or NULL
 * @next_added: chains the events of the open transaction, or the samplers that are to stop
 * @next_deleted: chains the events that were deleted in the batch
 * @in_batch: it is on the chain of @next_deleted, even if it has been added again
 * @state: an enum l2c_state
 * @group_version: l2c_group_version() of its leader when the group got its counters
 * @reported: how much of its claims' counts the perf core has been given; under the lock
 * @mark: the time up to which l2c_discount() has corrected its times
 * @credit: its own balance of waiting time
 * @childrens_credit: the balance of its inherited copies that have yet to run
 * @node: on the cluster's list of open events, except for l2core
 * @home: the CPU that it was opened on, except for l2core
 * @has_migrated: in the plain build, it has left a CPU at some time
 * @was_disabled: in the plain build, it is being migrated and was disabled before that
 * @disabled_node: on the cluster's list of disabled events, while @was_disabled is set
 * @more_claims: when a whole cluster is sampled, one claim for each core but the first
 */
struct l2c_event {
	struct l2c_request request;
	struct perf_event *event;
	struct l2c_cluster_pmu *cluster;
	struct l2c_batch *batch;
	struct l2c_sampler *sampler;
	struct l2c_event *next_added;
	struct l2c_event *next_deleted;
	bool in_batch;
	u8 state;
	unsigned int group_version;
	u64 reported;
	u64 mark;
	struct l2c_credit credit;
	struct l2c_credit childrens_credit;
	struct list_head node;
	int home;
	bool has_migrated;
	bool was_disabled;
	struct list_head disabled_node;
	struct l2c_claim more_claims[];
};

/* This is NULL for the marker event that the full build uses in a migration. */
static inline struct l2c_event *to_l2c_event(struct perf_event *event)
{
	return event->pmu_private;
}

#define event_of_request(r)	container_of(r, struct l2c_event, request)

/* Give the perf core what the event's claims have gained. The lock is held. */
static inline void l2c_event_report(struct l2c_event *ev)
{
	u64 count = 0;

	l2c_for_each_claim(claim, &ev->request)
		count += l2c_claim_count(claim);
	local64_add(count - ev->reported, &ev->event->count);
	ev->reported = count;
}

/* The terms that all families have, as bits of config1 before any swap. */
static inline u64 l2c_common_terms(const struct l2c_pmu *pmu)
{
	if (l2c_follows_tasks(&pmu->pmu))
		return L2C_CONFIG1_SOURCE;
	return L2C_CONFIG1_SOURCE | L2C_CONFIG1_SPREAD | (pmu->as_kernels ? L2C_CONFIG1_SAMPLE : 0);
}

/* Such a unit has our own rotation. The plain build has no l2core. */
static inline bool l2c_has_l2core(const struct l2c_cluster_pmu *cl)
{
	return L2C_SHIM && L2C_TASK_EVENTS && cl->pmu.hw->core_filter;
}

/* callbacks.c */
void l2c_pmu_init(struct l2c_pmu *pmu, struct device *parent, const struct l2c_hw *hw);

/* contend.c, which only the full build has */
bool l2c_may_wait(struct perf_event *event);
bool l2c_contend(struct l2c_cluster_pmu *cl, struct l2c_event *first, u64 now);
void l2c_reschedule_preempted(struct l2c_unit *unit);

/* disabled.c, which only the plain build has */
#ifdef CONFIG_L2CACHE_PMU_SHIM
static inline void l2c_migrate_cluster(struct l2c_cluster_pmu *cl, int from)
{
	l2c_migrate(&cl->pmu.pmu, from, cl->unit.cpu);
}

static inline void l2c_forget_disabled(struct l2c_event *ev) { }
static inline bool l2c_is_wrongly_enabled(struct perf_event *event) { return false; }
static inline bool l2c_joining_resets_group(struct perf_event *event) { return false; }
#else
void l2c_migrate_cluster(struct l2c_cluster_pmu *cl, int from);
void l2c_forget_disabled(struct l2c_event *ev);
bool l2c_is_wrongly_enabled(struct perf_event *event);
bool l2c_joining_resets_group(struct perf_event *event);
#endif

/* event.c */
u64 l2c_format_bits(const struct l2c_family *family, const char *word);
int l2c_event_create(struct perf_event *event);
void l2c_event_free(struct l2c_event *ev);
int l2c_group_fits(struct perf_event *event, const struct l2c_hw *hw);

/* migrate.c */
void l2c_cluster_migrate(struct l2c_cluster_pmu *cl);
void l2c_migrate_late(struct work_struct *work);
void l2c_abandon_migration(struct l2c_event *ev);

/* names.c */
const char *l2c_choose_name(struct device *dev, struct l2c_pmu *pmu);

/* privilege.c */
int l2c_may_open(struct perf_event *event, const struct l2c_named_event *named);

/* sysfs.c */
int l2c_sysfs_create(struct device *dev, struct l2c_pmu *pmu);
void l2c_sysfs_refresh(struct l2c_cluster_pmu *cl);

/* times.c, which only the full build has */
#ifdef CONFIG_L2CACHE_PMU_SHIM
void l2c_update_times(struct l2c_event *ev, bool deleting);
void l2c_end_times(struct l2c_event *ev);
#else
static inline void l2c_update_times(struct l2c_event *ev, bool deleting) { }
static inline void l2c_end_times(struct l2c_event *ev) { }
#endif

#endif /* L2CACHE_PMU_INTERNAL_H */
