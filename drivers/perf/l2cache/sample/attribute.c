// SPDX-License-Identifier: GPL-2.0-only
/* Which CPU a sample is charged to, and what was running there. Under the unit's lock. */
#include <linux/hash.h>
#include <asm/irq_regs.h>

#include "internal.h"

static int next_awake(struct l2c_sampler *s)
{
	const struct cpumask *awake = &s->queue->unit->awake;
	int cpu = cpumask_next(s->last_cause, awake);

	if (cpu >= nr_cpu_ids)
		cpu = cpumask_first(awake);
	s->last_cause = cpu < nr_cpu_ids ? cpu : L2C_NO_CPU;
	return s->last_cause;
}

/*
 * The origin filter knows which core caused a sample, and spread=1 guesses by round robin. A
 * @late sample was delayed by the last core, and covers several periods. Round robin would
 * always charge that weight to the same neighbour, so choose its core at random.
 */
void l2c_choose_cause(struct l2c_sample *sample, bool late)
{
	struct l2c_sampler *s = sample->sampler;
	unsigned int steps = 1;

	sample->cause = sample->claim->sel.cpu == L2C_ANY_CPU ? L2C_NO_CPU : sample->claim->sel.cpu;
	sample->visits = 0;
	if (sample->cause != L2C_NO_CPU || !s->spread)
		return;

	sample->visits = cpumask_weight(&s->queue->unit->awake);
	if (late)
		steps += reciprocal_scale(hash_64(l2c_now(), 32), sample->visits);
	while (steps--)
		sample->cause = next_awake(s);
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

/* Drop a sample. In frequency mode its events go to the next one, since a loss has no weight. */
static void pass_over(struct l2c_sample *sample)
{
	if (sample->sampler->rate.interval) {
		sample->accounted -= sample->record.weight;
		sample->record.weight = 0;
	} else {
		l2c_emit_lost(sample->sampler->event, sample->periods);
	}
	sample->periods = 0;
}

static void describe(struct l2c_sample *sample)
{
	struct pt_regs *regs = sample->cause == L2C_NO_CPU ? NULL : get_irq_regs();
	struct perf_event *event = sample->sampler->event;
	struct l2c_record *record = &sample->record;

	/*
	 * The idle loop can run an IPI's function without an interrupt, and so without
	 * registers.
	 */
	if (sample->cause != L2C_NO_CPU && (!regs || sample->cause != smp_processor_id())) {
		pass_over(sample);
	} else if (excluded(&event->attr, regs)) {
		sample->periods = 0;
	} else if (regs) {
		record->cpu = sample->cause;
		record->regs = *regs;
		l2c_emit_describe_current(event, record);
	} else {
		record->cpu = sample->sampler->cpu;
		record->pid = -1;
		record->tid = -1;
		record->regs = (struct pt_regs){ .pstate = PSR_MODE_EL1h };
	}
	record->time = l2c_event_clock(event);
}

/* Complete the sample's record, or send an IPI to the CPU that has to and return false. */
bool l2c_try_capture(struct l2c_sample *sample)
{
	struct l2c_unit *unit = sample->sampler->queue->unit;
	int me = smp_processor_id();

	/* With spread=1, skip idle cores. If all of them are idle, the sample names no task. */
	while (sample->visits && sample->cause == me && is_idle_task(current))
		sample->cause = --sample->visits ? next_awake(sample->sampler) : L2C_NO_CPU;

	if (sample->cause != me && sample->cause != L2C_NO_CPU &&
	    cpumask_test_cpu(sample->cause, &unit->attached)) {
		l2c_unit_call(unit, sample->cause);
		return false;
	}
	describe(sample);
	sample->captured = true;
	return true;
}
