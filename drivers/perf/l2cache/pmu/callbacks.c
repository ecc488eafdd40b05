// SPDX-License-Identifier: GPL-2.0-only
/*
 * The perf callbacks, which are the same for l2cache_N and l2core.
 *
 * A group gets its counters in commit_txn() or fails, and the perf core rotates the groups
 * that do not fit. Only units that have l2core differ from that; see pmu/contend.c.
 *
 * The perf core deletes and adds every flexible event again whenever one is opened or
 * enabled. So del() brings the count up to date, but leaves the counter running. pmu_enable()
 * frees the counters of the events that were not added again, and the others lose nothing.
 */
#include <linux/module.h>

#include "internal.h"

/**
 * struct l2c_batch - the callbacks of one CPU between pmu_disable() and pmu_enable()
 * @added: the events of the open transaction, newest first
 * @deleted: the events that were deleted since pmu_disable()
 * @changed: some event in @added is new or has changed, so the group must be scheduled again
 * @txn_flags: PERF_PMU_TXN_* of the open transaction, or 0
 * @read_leader: the leader of the group that this transaction has just read, or NULL
 * @read_from: the cluster whose counters are in @read, or NULL
 * @read: the counters that del() has read already for the present group
 * @now: the time of the batch, once it has been needed; otherwise 0
 */
struct l2c_batch {
	struct l2c_event *added;
	struct perf_event *read_leader;
	bool changed;
	unsigned int txn_flags;
	struct l2c_event *deleted;
	struct l2c_cluster_pmu *read_from;
	u64 now;
	u32 read;
};

static DEFINE_PER_CPU(struct l2c_batch, batches);

/* One time serves a whole batch, so that a wait within the batch has no length. */
static u64 batch_time(struct l2c_batch *batch)
{
	if (!batch->now)
		batch->now = l2c_now();
	return batch->now;
}

/* Bring the count and the times of an event up to date, once its counters have been read. */
static void update(struct l2c_event *ev, bool deleting)
{
	l2c_event_report(ev);
	l2c_update_times(ev, deleting);
	if (ev->sampler)
		l2c_sampler_update_lost(ev->sampler);
}

/* The counters of a request, and of the members after it. */
static u32 group_counters(struct l2c_request *r)
{
	u32 counters = r->counters;

	while ((r = r->member))
		counters |= r->counters;
	return counters;
}

/* In a group read, one lock and one pass over the registers serve all the members. */
static void read_event(struct l2c_event *ev)
{
	struct l2c_batch *batch = this_cpu_ptr(&batches);
	struct l2c_request *r = &ev->request;
	bool whole = batch->txn_flags == PERF_PMU_TXN_READ && r->leads;
	struct l2c_unit *unit;

	if (__this_cpu_read(l2c_cpus.busy))
		return;
	if (in_nmi() && ev->cluster->pmu.hw->family->foreign_lock)
		return;

	unit = &ev->cluster->unit;
	l2c_lock(unit);
	l2c_counters_read(&unit->ctrs, whole ? group_counters(r) : r->counters);
	update(ev, false);
	while (whole && (r = r->member))
		update(event_of_request(r), false);
	l2c_unlock(unit);
	if (whole)
		batch->read_leader = ev->event->group_leader;
}

static void l2c_pmu_read(struct perf_event *event)
{
	struct l2c_event *ev = to_l2c_event(event);

	if (!ev || ev->state != L2C_ON)
		return;
	/* In a group read on the event's CPU, the first member's read has served the others too. */
	if (ev->request.leads || READ_ONCE(ev->batch->read_leader) != event->group_leader)
		read_event(ev);
}

static void l2c_pmu_start_txn(struct pmu *pmu, unsigned int flags)
{
	struct l2c_batch *batch = this_cpu_ptr(&batches);

	batch->added = NULL;
	batch->read_leader = NULL;
	batch->changed = false;
	barrier();	/* An NMI may read an event here. */
	batch->txn_flags = flags;
}

static void l2c_pmu_cancel_txn(struct pmu *pmu)
{
	__this_cpu_write(batches.txn_flags, 0);
	__this_cpu_write(batches.read_leader, NULL);
}

static void start_samplers(struct l2c_event *ev, struct l2c_cluster_pmu *cl, bool start)
{
	for (; ev; ev = ev->next_added) {
		if (ev->sampler && start)
			l2c_sampler_start(ev->sampler, &cl->queue);
		else if (ev->sampler && ev->state != L2C_ON)
			l2c_sampler_stop(ev->sampler);
	}
}

static struct l2c_cluster_pmu *cluster_here(struct pmu *pmu)
{
	struct l2c_unit *unit;

	if (!l2c_follows_tasks(pmu))
		return to_l2c_cluster(pmu);
	unit = __this_cpu_read(l2c_cpus.unit);
	return unit && unit->ctrs.hw->core_filter ? cluster_of_unit(unit) : NULL;
}

/* Chain the requests of the transaction in order, and copy the group's attributes to each. */
static struct l2c_request *describe_group(struct l2c_batch *batch, struct l2c_cluster_pmu *cl,
					  bool may_wait)
{
	struct perf_event *leader = batch->added->event->group_leader;
	struct l2c_request *group = NULL;

	for (struct l2c_event *ev = batch->added; ev; ev = ev->next_added) {
		struct l2c_request *r = &ev->request;

		ev->cluster = cl;
		ev->batch = batch;
		ev->group_version = l2c_group_version(leader);
		r->cpu = smp_processor_id();
		if (l2c_follows_tasks(ev->event->pmu))
			r->claim.sel.cpu = r->cpu;
		r->leader = leader;
		r->pinned = leader->attr.pinned;
		r->exclusive = leader->attr.exclusive;
		r->cannot_wait = !may_wait;
		r->next = group;
		group = r;
	}
	return group;
}

/* Returns false if the group has to be refused. The lock is held. */
static bool get_counters(struct l2c_batch *batch, struct l2c_cluster_pmu *cl,
			 struct l2c_request *group)
{
	struct l2c_counters *ctrs = &cl->unit.ctrs;

	/*
	 * This CPU cannot access the registers. If the cluster has never been online, accept the
	 * group without counters. If it is online, accept only events that already run. In both
	 * cases the events will be migrated to a CPU of the cluster.
	 */
	if (!ctrs->accessible && ctrs->state != L2C_LOST)
		return ctrs->state != L2C_LIVE || batch->added->state == L2C_ON;

	/* A flexible group that has yet to migrate must leave the free counters to pinned ones. */
	if (!l2c_has_l2core(cl) && smp_processor_id() != READ_ONCE(cl->unit.cpu) &&
	    !group->pinned && !group->counters)
		return false;

	l2c_counters_recall(ctrs, group);
	if (l2c_counters_admit(ctrs, group))
		return true;
	if (l2c_has_l2core(cl))
		return l2c_contend(cl, event_of_request(group), batch_time(batch));

	/* The events that were deleted in this batch still have their counters. */
	if (l2c_counters_preempt(ctrs, group, L2C_EVICT_DELETED, batch_time(batch)))
		return true;
	l2c_counters_defer(ctrs, group, batch_time(batch));
	return false;
}

/* Get counters for the events of the transaction. @whole says that they are a whole group. */
static int commit(struct l2c_batch *batch, struct pmu *pmu, bool whole)
{
	struct l2c_cluster_pmu *cl = cluster_here(pmu);
	bool may_wait, others_wait, fits;

	if (!cl)
		return -ENODEV;
	may_wait = l2c_has_l2core(cl) && (!whole || l2c_may_wait(batch->added->event));
	start_samplers(batch->added, cl, true);

	l2c_lock(&cl->unit);
	others_wait = cl->unit.ctrs.nr_waiting;
	fits = get_counters(batch, cl, describe_group(batch, cl, may_wait));
	for (struct l2c_event *ev = batch->added; ev && fits; ev = ev->next_added)
		ev->state = L2C_ON;
	if (l2c_has_l2core(cl) && (others_wait || batch->now)) {
		l2c_reschedule_preempted(&cl->unit);
		l2c_unlock_contended(&cl->unit, batch_time(batch));
	} else {
		l2c_unlock(&cl->unit);
	}

	if (fits)
		return 0;
	start_samplers(batch->added, cl, false);
	return -EAGAIN;
}

static int l2c_pmu_commit_txn(struct pmu *pmu)
{
	struct l2c_batch *batch = this_cpu_ptr(&batches);

	batch->txn_flags = 0;
	batch->read_leader = NULL;
	return batch->changed ? commit(batch, pmu, true) : 0;
}

/* The event was deleted in this batch, is still running or waiting, and has the same group. */
static bool is_back_as_it_was(struct l2c_event *ev, struct perf_event *leader)
{
	return ev->state == L2C_ON && READ_ONCE(ev->request.state) <= L2C_WAITING &&
	       ev->request.leader == leader && ev->group_version == l2c_group_version(leader);
}

/* The perf core always asks to start the event too. */
static int l2c_pmu_add(struct perf_event *event, int flags)
{
	struct l2c_batch *batch = this_cpu_ptr(&batches);
	struct l2c_event *ev = to_l2c_event(event);

	/* Only the marker, which shim/migrate.c opens during a migration, has no l2c_event. */
	if (!ev)
		return l2c_marker_add();
	/* In the plain build, a migration enables disabled events. Give those no counter. */
	if (l2c_is_wrongly_enabled(event))
		return 0;

	event->hw.state = 0;
	ev->mark = l2c_time_mark(event);
	ev->request.leaving = false;
	/* Some kernels add the members of an inherited group without a transaction. */
	if (batch->txn_flags != PERF_PMU_TXN_ADD) {
		ev->next_added = NULL;
		batch->added = ev;
		return commit(batch, event->pmu, false);
	}
	ev->next_added = batch->added;
	batch->added = ev;
	if (!is_back_as_it_was(ev, event->group_leader))
		batch->changed = true;
	return 0;
}

/* One pass over the registers serves a whole group. */
static void update_at_del(struct l2c_event *ev)
{
	struct l2c_unit *unit = &ev->cluster->unit;
	struct l2c_batch *batch = ev->batch;

	if (batch->read_from != ev->cluster)
		batch->read = 0;
	batch->read_from = ev->cluster;
	l2c_lock(unit);
	/*
	 * A cluster's counter keeps advancing, and another CPU may read the event now. The full
	 * build marks the event as inactive first, so that such a reader waits for the batch.
	 */
	if (!l2c_follows_tasks(ev->event->pmu)) {
		l2c_end_times(ev);
		/* Each group reads afresh, since its readers may have seen newer values. */
		if (ev->request.leads)
			batch->read = 0;
	}
	if (ev->request.counters & ~batch->read) {
		u32 counters = group_counters(&ev->request);

		l2c_counters_read(&unit->ctrs, counters);
		batch->read |= counters;
	}
	update(ev, true);
	l2c_unlock(unit);
}

static void l2c_pmu_del(struct perf_event *event, int flags)
{
	struct l2c_event *ev = to_l2c_event(event);

	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (!ev) {
		l2c_marker_del(event);
		return;
	}
	if (ev->state != L2C_ON)
		return;

	ev->request.leaving = true;
	if (!ev->in_batch) {
		ev->in_batch = true;
		ev->next_deleted = ev->batch->deleted;
		ev->batch->deleted = ev;
	}
	/*
	 * Update the count now if the event has a wait to account for, or if someone could read
	 * it before pmu_enable(). Otherwise the update in pmu_enable() is enough.
	 */
	if (l2c_request_has_missed(&ev->request) || !l2c_readers_are_locked_out(event))
		update_at_del(ev);
}

/* The counters keep running, since stopping them would miss the cache's traffic meanwhile. */
static void l2c_pmu_disable(struct pmu *pmu)
{
	if (l2c_migrating() == pmu) {
		/* From this, retire() can tell whether the batch has added any event. */
		if (!__this_cpu_read(batches.txn_flags))
			__this_cpu_write(batches.added, NULL);
		l2c_migration_step();
	}
}

static void stop_samplers(struct l2c_event *ev)
{
	for (; ev; ev = ev->next_added)
		l2c_sampler_stop(ev->sampler);
}

/* Free the counters of one cluster's deleted events, and take those events out of the batch. */
static void retire(struct l2c_batch *batch)
{
	/* A batch that adds events too is a rotation among those that have yet to migrate. */
	bool migrating = l2c_migrating() && !batch->added;
	struct l2c_event *ev = batch->deleted, *next, *samplers = NULL;
	struct l2c_cluster_pmu *cl = ev->cluster;
	struct l2c_counters *ctrs = &cl->unit.ctrs;
	struct l2c_request *gone = NULL;
	bool others_wait;

	batch->deleted = NULL;
	l2c_lock(&cl->unit);
	for (; ev; ev = next) {
		next = ev->next_deleted;
		if (ev->cluster != cl) {
			ev->next_deleted = batch->deleted;
			batch->deleted = ev;
			continue;
		}
		ev->in_batch = false;
		if (!ev->request.leaving)
			continue;
		if (ev->sampler) {
			ev->next_added = samplers;
			samplers = ev;
		}
		if (migrating && l2c_migration_takes(ev->event)) {
			ev->state = L2C_MIGRATING;
			ev->request.cpu = L2C_NO_CPU;
			continue;
		}
		ev->state = L2C_OFF;
		ev->request.next = gone;
		gone = &ev->request;
	}

	others_wait = ctrs->nr_waiting;
	if (gone)
		l2c_counters_leave(ctrs, gone);
	for (struct l2c_request *r = gone; r; r = r->next)
		l2c_event_report(event_of_request(r));
	if (l2c_has_l2core(cl) && others_wait) {
		l2c_counters_fill(ctrs, batch_time(batch));
		l2c_unlock_contended(&cl->unit, batch->now);
	} else {
		l2c_unlock(&cl->unit);
	}
	stop_samplers(samplers);
}

static void l2c_pmu_enable(struct pmu *pmu)
{
	struct l2c_batch *batch = this_cpu_ptr(&batches);

	/* One CPU can have the events of several clusters, if those clusters are offline. */
	while (batch->deleted)
		retire(batch);
	batch->read_from = NULL;
	batch->now = 0;
}

/*
 * The perf core stops and starts an event around a change of period, which in frequency mode
 * is on every tick, and it counts the time between as running. So this stops only the samples,
 * and the counter runs on.
 */
static void l2c_pmu_stop(struct perf_event *event, int flags)
{
	event->hw.state |= PERF_HES_STOPPED;
	if (flags & PERF_EF_UPDATE)
		l2c_pmu_read(event);
}

static void l2c_pmu_start(struct perf_event *event, int flags)
{
	struct l2c_event *ev = to_l2c_event(event);

	event->hw.state = 0;
	if (ev && ev->sampler)
		l2c_sampler_new_period(ev->sampler);
}

/* The caller sets event_init() and task_ctx_nr. */
void l2c_pmu_init(struct l2c_pmu *ours, struct device *parent, const struct l2c_hw *hw)
{
	struct pmu *pmu = &ours->pmu;

	ours->hw = hw;
	l2c_pmu_set_parent(pmu, parent);
	pmu->module = THIS_MODULE;
	pmu->attr_groups = ours->groups;
	pmu->pmu_disable = l2c_pmu_disable;
	pmu->pmu_enable = l2c_pmu_enable;
	pmu->start_txn = l2c_pmu_start_txn;
	pmu->commit_txn = l2c_pmu_commit_txn;
	pmu->cancel_txn = l2c_pmu_cancel_txn;
	pmu->add = l2c_pmu_add;
	pmu->del = l2c_pmu_del;
	pmu->start = l2c_pmu_start;
	pmu->stop = l2c_pmu_stop;
	pmu->read = l2c_pmu_read;
}
