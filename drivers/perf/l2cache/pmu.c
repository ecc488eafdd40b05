// SPDX-License-Identifier: GPL-2.0-only
/* The perf callbacks that l2cache_N and l2core have in common. */
#include <linux/device.h>
#include <linux/module.h>

#include "core.h"
#include "sample.h"

/* The unit keeps running, because other CPUs' events are on it too. */
static void l2c_pmu_disable(struct pmu *pmu)
{
}

/* For pmu_enable(). What this CPU has made dirty, it sees without the lock. */
void l2c_pmu_flush(struct l2c_cluster *cl)
{
	if (!cl || !data_race(cl->dirty))
		return;
	l2c_lock(cl);
	l2c_sched_flush(cl, smp_processor_id());
	l2c_unlock(cl);
}

static void l2c_pmu_start_txn(struct pmu *pmu, unsigned int flags)
{
	struct l2c_cpu *me = this_cpu_ptr(&l2c_cpus);

	INIT_LIST_HEAD(&me->txn);
	me->txn_flags = flags;
	me->group_read = false;
}

static void l2c_pmu_cancel_txn(struct pmu *pmu)
{
	__this_cpu_write(l2c_cpus.txn_flags, 0);
}

/* The commit does the work. */
static int l2c_pmu_add(struct perf_event *event, int flags)
{
	struct l2c_cpu *me = this_cpu_ptr(&l2c_cpus);
	struct l2c_event *ev = event->pmu_private;
	/* Some kernels leave an inherited group in its software leader's context. */
	bool alone = me->txn_flags != PERF_PMU_TXN_ADD;

	event->hw.state = flags & PERF_EF_START ? 0 : PERF_HES_STOPPED;
	if (READ_ONCE(ev->muted))
		return 0;
	if (alone)
		INIT_LIST_HEAD(&me->txn);
	list_add_tail(&ev->txn_node, &me->txn);
	return alone ? event->pmu->commit_txn(event->pmu) : 0;
}

/**
 * l2c_pmu_commit() - the body of commit_txn()
 * @cl: the cluster to count in, or NULL if this CPU has none
 *
 * Return: 0, or an errno if the group has to stay off.
 */
int l2c_pmu_commit(struct l2c_cluster *cl)
{
	struct l2c_cpu *me = this_cpu_ptr(&l2c_cpus);
	int err = 0;

	me->txn_flags = 0;
	if (list_empty(&me->txn))
		return 0;
	if (!cl)
		return -ENODEV;

	l2c_lock(cl);
	if (unlikely(!cl->touched) && l2c_reachable(cl))
		l2c_count_prepare(cl);
	/* A cluster that has never been up has nothing to count, or to count with. */
	if (cl->touched)
		err = l2c_sched_group(cl, &me->txn);
	l2c_unlock(cl);
	return err;
}

static void l2c_pmu_del(struct perf_event *event, int flags)
{
	struct l2c_event *ev = event->pmu_private;

	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (!ev->placed)
		return;
	l2c_lock(ev->cluster);
	l2c_sched_out(ev);
	l2c_unlock(ev->cluster);
}

static u32 held_counters(struct l2c_event *ev)
{
	u32 counters = 0;

	l2c_for_each_claim(claim, ev)
		if (claim->state == L2C_HELD)
			counters |= BIT(claim->counter);
	return counters;
}

/* In a transaction, the first read fetches the totals of the whole group. */
static u32 group_counters(struct perf_event *event)
{
	struct perf_event *leader = event->group_leader, *member;
	u32 counters = leader->pmu == event->pmu ? held_counters(leader->pmu_private) : 0;

	list_for_each_entry(member, &leader->sibling_list, sibling_list)
		if (member->pmu == event->pmu)
			counters |= held_counters(member->pmu_private);
	return counters;
}

static void l2c_pmu_read(struct perf_event *event)
{
	struct l2c_cpu *me = this_cpu_ptr(&l2c_cpus);
	struct l2c_event *ev = event->pmu_private;
	struct l2c_cluster *cl = ev->cluster;
	u32 counters = 0;

	if (me->busy || !ev->placed)
		return;

	l2c_lock(cl);
	if (me->txn_flags != PERF_PMU_TXN_READ)
		counters = held_counters(ev);
	else if (!me->group_read)
		counters = group_counters(event);
	me->group_read = true;
	if (counters && l2c_reachable(cl))
		l2c_count_update(cl, counters & cl->running);
	l2c_for_each_claim(claim, ev)
		if (claim->state == L2C_HELD)
			l2c_claim_update(cl, claim);
	l2c_unlock(cl);
}

/*
 * The perf core stops and starts an event around a change of period, on every
 * tick in frequency mode, and counts the time between as running. So only the
 * samples stop.
 */
static void l2c_pmu_stop(struct perf_event *event, int flags)
{
	event->hw.state |= PERF_HES_STOPPED;
	if (flags & PERF_EF_UPDATE)
		l2c_pmu_read(event);
}

static void l2c_pmu_start(struct perf_event *event, int flags)
{
	struct l2c_event *ev = event->pmu_private;

	event->hw.state = 0;
	if (!ev->sampler || !ev->placed)
		return;
	l2c_lock(ev->cluster);
	l2c_sample_new_period(ev);
	l2c_unlock(ev->cluster);
}

/* The caller adds event_init(), pmu_enable(), commit_txn() and its attributes. */
void l2c_pmu_init(struct pmu *pmu, struct device *parent)
{
	l2c_pmu_set_parent(pmu, parent);
	pmu->module = THIS_MODULE;
	pmu->pmu_disable = l2c_pmu_disable;
	pmu->start_txn = l2c_pmu_start_txn;
	pmu->cancel_txn = l2c_pmu_cancel_txn;
	pmu->add = l2c_pmu_add;
	pmu->del = l2c_pmu_del;
	pmu->start = l2c_pmu_start;
	pmu->stop = l2c_pmu_stop;
	pmu->read = l2c_pmu_read;
}

static void l2c_pmu_unregister(void *pmu)
{
	perf_pmu_unregister(pmu);
}

int l2c_pmu_register(struct device *dev, struct pmu *pmu, const char *name)
{
	return perf_pmu_register(pmu, name, -1) ?:
	       devm_add_action_or_reset(dev, l2c_pmu_unregister, pmu);
}
