// SPDX-License-Identifier: GPL-2.0-only
/*
 * The way of one sample. The overflow interrupts the serving CPU; the core that
 * caused it captures its task and registers; the event's own CPU writes them,
 * since nobody else may write to its ring buffer.
 *
 * A call between CPUs names only the cluster. What is to be done is found under
 * the cluster's lock, so an event can be closed at any point on the way.
 */
#include <linux/math64.h>
#include <linux/pid.h>
#include <linux/sched.h>
#include <asm/irq_regs.h>

#include "sample.h"

/* Without PERF_SAMPLE_PERIOD, a late sample can carry its weight only in copies. */
#define MAX_COPIES	32

static int next_awake(struct l2c_cluster *cl, struct l2c_sampler *s)
{
	int cpu = cpumask_next(s->last_cause, &cl->awake);

	if (cpu >= nr_cpu_ids)
		cpu = cpumask_first(&cl->awake);
	s->last_cause = cpu < nr_cpu_ids ? cpu : L2C_NO_CPU;
	return s->last_cause;
}

/* These sampling counters have overflowed, or their timer has expired. */
void l2c_sample_due(struct l2c_cluster *cl, u32 counters)
{
	l2c_for_each_counter(i, counters & ~cl->due) {
		struct l2c_claim *claim = cl->counter[i].sampling;
		struct l2c_sampler *s = claim->owner->sampler;
		struct l2c_sample *sample = l2c_claim_sample(claim);

		if (s->throttled || s->away)
			continue;
		cl->due |= BIT(i);
		sample->cause = claim->sel.cpu;
		sample->visits = 0;
		if (claim->sel.cpu == L2C_ANY_CPU && s->spread) {
			sample->cause = next_awake(cl, s);
			sample->visits = cpumask_weight(&cl->awake);
		}
	}
}

static u32 task_id(struct perf_event *event, enum pid_type type)
{
	u32 id = __task_pid_nr_ns(current, type, event->ns);

	return id || pid_alive(current) ? id : -1;
}

/* Nothing filters by privilege in the hardware, or in the overflow handler. */
static bool excluded(const struct perf_event_attr *attr, const struct pt_regs *regs)
{
	if (!regs)
		return attr->exclude_user || attr->exclude_kernel || attr->exclude_idle;
	if (attr->exclude_idle && is_idle_task(current))
		return true;
	return user_mode(regs) ? attr->exclude_user : attr->exclude_kernel;
}

static void describe(struct l2c_sample *sample, struct perf_event *event, int writer)
{
	struct pt_regs *regs = sample->cause == L2C_NO_CPU ? NULL : get_irq_regs();

	/* The idle loop can run a call between CPUs with no interrupt. */
	if (sample->cause != L2C_NO_CPU && (!regs || sample->cause != smp_processor_id())) {
		l2c_sample_lost(event->pmu_private, sample->periods);
		sample->periods = 0;
	} else if (excluded(&event->attr, regs)) {
		sample->periods = 0;
	} else if (regs) {
		sample->cpu = sample->cause;
		sample->pid = task_id(event, PIDTYPE_TGID);
		sample->tid = task_id(event, PIDTYPE_PID);
		sample->regs = *regs;
	} else {
		sample->cpu = writer;
		sample->pid = -1;
		sample->tid = -1;
		sample->regs = (struct pt_regs){ .pstate = PSR_MODE_EL1h };
	}
	sample->time = event->clock();
}

static void capture(struct l2c_cluster *cl, struct l2c_claim *claim)
{
	struct l2c_sample *sample = l2c_claim_sample(claim);
	struct l2c_event *ev = claim->owner;
	struct l2c_pace *pace = &ev->sampler->pace;
	u64 start = l2c_now(), rest = 0;

	cl->due &= ~BIT(claim->counter);
	l2c_count_update(cl, BIT(claim->counter));
	l2c_event_update(cl, ev);

	if (pace->interval)
		sample->periods = claim->unsampled > 0;
	else
		sample->periods = div64_u64_rem(claim->unsampled, pace->period, &rest);
	sample->weight = claim->unsampled - rest;
	claim->unsampled = rest;
	if (cl->running & BIT(claim->counter))
		l2c_sampler_arm(cl, claim);

	describe(sample, ev->event, ev->cpu);
	sample->cost = l2c_now() - start;
	cl->captured |= BIT(claim->counter);
}

static void advance_due(struct l2c_cluster *cl, struct l2c_claim *claim, int cpu)
{
	struct l2c_sample *sample = l2c_claim_sample(claim);

	/* A spread sample passes over idle cores, and names no task if all are. */
	while (sample->visits && sample->cause == cpu && is_idle_task(current))
		sample->cause = --sample->visits ? next_awake(cl, claim->owner->sampler) :
						   L2C_NO_CPU;

	if (sample->cause != cpu && sample->cause != L2C_NO_CPU &&
	    cpumask_test_cpu(sample->cause, &cl->attached))
		smp_call_function_single_async(sample->cause,
					       per_cpu_ptr(&l2c_cpus.csd, sample->cause));
	else
		capture(cl, claim);
}

/* KVM, the only user of these notifiers, has a vCPU loaded on this CPU. */
static bool vcpu_loaded(void)
{
#ifdef CONFIG_PREEMPT_NOTIFIERS
	return !hlist_empty(&current->preempt_notifiers);
#else
	return false;
#endif
}

static bool can_write(struct perf_event *event, const struct l2c_sample *sample)
{
	if (event->hw.state & PERF_HES_STOPPED)
		return false;
#ifdef CONFIG_BPF_SYSCALL
	/* Only perf_event_overflow() can run it, or it would see the wrong task. */
	if (READ_ONCE(event->prog))
		return false;
#endif
	/* The perf core would put the guest's address in another CPU's sample. */
	return (sample->cpu == smp_processor_id() && sample->pid != -1) || !vcpu_loaded();
}

/* Without the lock: the handler reads the event for PERF_SAMPLE_READ. */
static void write_sample(struct l2c_event *ev, struct l2c_sample *sample)
{
	struct perf_event *event = ev->event;
	perf_overflow_handler_t handler = READ_ONCE(event->overflow_handler);
	u64 copies = 1, written = sample->periods;
	struct perf_sample_data data;

	if (!(event->attr.sample_type & PERF_SAMPLE_PERIOD)) {
		copies = min_t(u64, sample->periods, MAX_COPIES);
		written = copies;
	}
	if (!can_write(event, sample)) {
		copies = 0;
		written = 0;
	}
	if (written < sample->periods)
		l2c_sample_lost(ev, sample->periods - written);

	while (copies--) {
		perf_sample_data_init(&data, 0, sample->weight);
		data.tid_entry.pid = sample->pid;
		data.tid_entry.tid = sample->tid;
		data.time = sample->time;
		data.cpu_entry.cpu = sample->cpu;
		data.cpu_entry.reserved = 0;
		data.data_src.val = ev->sampler->data_src;
		data.sample_flags |= PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU |
				     PERF_SAMPLE_DATA_SRC;
		handler(event, &data, &sample->regs);
	}
}

/* Write one sample that is this CPU's, and call the others' CPUs for the rest. */
static bool write_one(struct l2c_cluster *cl, int cpu)
	__must_hold(&cl->lock)
{
	l2c_for_each_counter(i, cl->captured) {
		struct l2c_claim *claim = cl->counter[i].sampling;
		u64 start;

		if (claim->owner->cpu != cpu) {
			smp_call_function_single_async(claim->owner->cpu, &cl->csd);
			continue;
		}

		start = l2c_now();
		if (l2c_claim_sample(claim)->periods) {
			/* Only this CPU can delete the event, and interrupts are off. */
			l2c_unlock(cl);
			write_sample(claim->owner, l2c_claim_sample(claim));
			l2c_lock(cl);
		}
		cl->captured &= ~BIT(i);
		l2c_sampler_taken(cl, claim, start);
		return true;
	}
	return false;
}

/**
 * l2c_sample_service() - do this CPU's part for every sample on its way
 * @cl: the cluster, whose lock is dropped and taken again
 *
 * Not from a perf callback: no event of this CPU may be half deleted. Throttling
 * keeps another CPU from feeding this loop for ever.
 */
void l2c_sample_service(struct l2c_cluster *cl)
	__must_hold(&cl->lock)
{
	int cpu = smp_processor_id();

	do {
		if (l2c_reachable(cl))
			l2c_for_each_counter(i, cl->due & ~cl->captured)
				advance_due(cl, cl->counter[i].sampling, cpu);
	} while (write_one(cl, cpu));

	if (l2c_sampler_timers_wait()) {
		l2c_unlock(cl);
		l2c_sampler_set_timers();
		l2c_lock(cl);
	}
}

void l2c_sample_call(void *cluster)
{
	l2c_lock(cluster);
	l2c_sample_service(cluster);
	l2c_unlock(cluster);
}
