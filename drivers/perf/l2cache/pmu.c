// SPDX-License-Identifier: GPL-2.0-only
/* The perf callbacks that l2cache_N and l2core have in common. */
#include <linux/device.h>
#include <linux/module.h>

#include "core.h"
#include "sample.h"

/* In place of PERF_PMU_TXN_READ, once its first read has served the whole group. */
#define GROUP_WAS_READ	U32_MAX

/* The unit keeps running, because other CPUs' events are on it too. */
static void l2c_pmu_disable(struct pmu *pmu)
{
}

/* Several clusters can have events on one CPU, if they are parked there. */
static void l2c_pmu_enable(struct pmu *pmu)
{
	struct list_head *leaving = this_cpu_ptr(&l2c_cpus.leaving);
	struct l2c_cluster *cl;

	while (!list_empty(leaving)) {
		cl = list_first_entry(leaving, struct l2c_event, sched_node)->cluster;
		l2c_lock(cl);
		l2c_sched_retire(cl, leaving);
		l2c_unlock(cl);
	}
	if (unlikely(l2c_sampler_timers_wait()))
		l2c_sampler_set_timers();
}

static void l2c_pmu_start_txn(struct pmu *pmu, unsigned int flags)
{
	struct l2c_cpu *me = this_cpu_ptr(&l2c_cpus);

	INIT_LIST_HEAD(&me->txn);
	me->txn_flags = flags;
}

static void l2c_pmu_cancel_txn(struct pmu *pmu)
{
	__this_cpu_write(l2c_cpus.txn_flags, 0);
}

/* Some kernels leave an inherited group in its software leader's context. */
static noinline int add_alone(struct perf_event *event, struct l2c_cpu *me)
{
	INIT_LIST_HEAD(&me->txn);
	list_add(&to_l2c_event(event)->sched_node, &me->txn);
	return event->pmu->commit_txn(event->pmu);
}

/* An event that was only leaving is simply back. For others, the commit does the work. */
static int l2c_pmu_add(struct perf_event *event, int flags)
{
	struct l2c_cpu *me = this_cpu_ptr(&l2c_cpus);
	struct l2c_event *ev = to_l2c_event(event);

	event->hw.state = flags & PERF_EF_START ? 0 : PERF_HES_STOPPED;
	if (ev->state == L2C_LEAVING) {
		list_del(&ev->sched_node);
		ev->state = L2C_ON;
		return 0;
	}
	if (READ_ONCE(ev->muted))
		return 0;
	if (unlikely(me->txn_flags != PERF_PMU_TXN_ADD))
		return add_alone(event, me);
	list_add_tail(&ev->sched_node, &me->txn);
	return 0;
}

static void update_member(struct l2c_cluster *cl, struct perf_event *member, struct pmu *pmu)
{
	if (member->pmu == pmu && to_l2c_event(member)->state == L2C_ON)
		l2c_event_update(cl, to_l2c_event(member));
}

/* One pass over the registers serves every member. */
static noinline void read_group(struct l2c_cluster *cl, struct perf_event *event)
{
	struct perf_event *leader = event->group_leader, *member;

	l2c_count_update(cl, l2c_group_counters(event));
	update_member(cl, leader, event->pmu);
	list_for_each_entry(member, &leader->sibling_list, sibling_list)
		update_member(cl, member, event->pmu);
}

static void l2c_pmu_read(struct perf_event *event)
{
	struct l2c_cpu *me = this_cpu_ptr(&l2c_cpus);
	struct l2c_event *ev = to_l2c_event(event);
	struct l2c_cluster *cl = ev->cluster;

	if (me->busy || me->txn_flags == GROUP_WAS_READ || ev->state != L2C_ON)
		return;

	l2c_lock(cl);
	if (me->txn_flags == PERF_PMU_TXN_READ) {
		read_group(cl, event);
		me->txn_flags = GROUP_WAS_READ;
	} else if (ev->counters) {
		/* Not if BPF reads from another CPU, and the event has just been retired. */
		l2c_count_update(cl, ev->counters);
		l2c_event_update(cl, ev);
	}
	l2c_unlock(cl);
}

/*
 * A reader on another CPU that finds the event just deleted takes its count as it
 * is. Readers are locked out of a system call that deletes it on its own CPU, but
 * not of a rotation or a context switch.
 */
static void l2c_pmu_del(struct perf_event *event, int flags)
{
	struct l2c_event *ev = to_l2c_event(event);

	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (ev->state != L2C_ON)
		return;
	if (in_hardirq() || l2c_is_core_pmu(event->pmu))
		l2c_pmu_read(event);
	ev->state = L2C_LEAVING;
	list_add_tail(&ev->sched_node, this_cpu_ptr(&l2c_cpus.leaving));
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
	struct l2c_event *ev = to_l2c_event(event);

	event->hw.state = 0;
	if (!ev->sampler || ev->state != L2C_ON)
		return;
	l2c_lock(ev->cluster);
	l2c_sampler_new_period(ev);
	l2c_unlock(ev->cluster);
}

void l2c_pmu_init_cpus(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		INIT_LIST_HEAD(per_cpu_ptr(&l2c_cpus.leaving, cpu));
		INIT_LIST_HEAD(per_cpu_ptr(&l2c_cpus.timers, cpu));
	}
}

/* The caller adds event_init(), commit_txn() and its attributes. */
void l2c_pmu_init(struct pmu *pmu, struct device *parent)
{
	l2c_pmu_set_parent(pmu, parent);
	pmu->module = THIS_MODULE;
	pmu->pmu_disable = l2c_pmu_disable;
	pmu->pmu_enable = l2c_pmu_enable;
	pmu->start_txn = l2c_pmu_start_txn;
	pmu->cancel_txn = l2c_pmu_cancel_txn;
	pmu->add = l2c_pmu_add;
	pmu->del = l2c_pmu_del;
	pmu->start = l2c_pmu_start;
	pmu->stop = l2c_pmu_stop;
	pmu->read = l2c_pmu_read;
}
