/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The register operations of Falkor and Kryo. Each family defines l2_set() and
 * l2_get(), for 64-bit values, and then includes this: an access is only three
 * or four instructions, and a call through a pointer would treble that.
 */
#ifndef L2CACHE_QCOM_SYSREG_OPS_H
#define L2CACHE_QCOM_SYSREG_OPS_H

#include <linux/bitfield.h>
#include <linux/string.h>
#include <asm/cputype.h>

#include "qcom_sysreg.h"

/* Neither a group nor a filter. */
#define UNKNOWN	0x7f

static void qcom_l2_identify(struct l2c_unit *unit)
{
	unsigned int n = FIELD_GET(L2PMCR_COUNTERS, l2_get(L2PMCR));
	u32 midr = read_cpuid_id();

	n = min_t(unsigned int, n, QCOM_L2_MAX_COUNTERS);
	unit->counters = (BIT(n) - 1) | BIT(L2C_CYCLE_COUNTER);
	/* The PMU has no revision of its own, but it is part of the core's design. */
	snprintf(unit->revision, sizeof(unit->revision), "r%up%u",
		 (unsigned int)MIDR_VARIANT(midr), (unsigned int)MIDR_REVISION(midr));
}

static void qcom_l2_quiesce(struct l2c_unit *unit)
{
	l2_set(L2PMCR, L2PMCR_ZERO_COUNTERS);
	l2_set(L2PMCNTENCLR, unit->counters);
	l2_set(L2PMINTENCLR, unit->counters);
	l2_set(L2PMOVSCLR, unit->counters);
}

static void qcom_l2_reset(struct l2c_unit *unit)
{
	struct qcom_l2 *l2 = to_qcom_l2(unit);

	memset(l2->counter, UNKNOWN, sizeof(l2->counter));
	l2->resr = L2PMRESR_ENABLE;
	l2->resr_written = 0;
	l2_set(L2PMINTENSET, unit->counters);
	l2_set(L2PMCR, L2PMCR_ENABLE);
}

static void qcom_l2_program(struct l2c_unit *unit, int counter, const struct l2c_selector *sel)
{
	struct qcom_l2 *l2 = to_qcom_l2(unit);
	u8 origins = L2PMXEVFILTER_ALL;
	int shift = 8 * sel->group;

	if (counter == L2C_CYCLE_COUNTER) {
		l2_set(L2PMCCNTCR, 0);
		return;
	}

	if (l2->counter[counter].group != sel->group) {
		if (l2->counter[counter].group == UNKNOWN)
			l2_set(L2PMXEVCNTCR(counter), 0);
		l2_set(L2PMXEVTYPER(counter), sel->group);
		l2->counter[counter].group = sel->group;
	}
	if (sel->cpu != L2C_ANY_CPU)
		origins = L2PMXEVFILTER_CORE(sel->cpu == l2->cpu[1]);
	if (l2->counter[counter].origins != origins) {
		l2_set(L2PMXEVFILTER(counter), L2PMXEVFILTER_SUBUNITS | origins);
		l2->counter[counter].origins = origins;
	}

	/* One write when they start serves all the counters being programmed. */
	l2->resr = (l2->resr & ~(0xffULL << shift)) | sel->group_code << shift | L2PMRESR_ENABLE;
}

static void qcom_l2_start(struct l2c_unit *unit, u32 counters)
{
	struct qcom_l2 *l2 = to_qcom_l2(unit);

	if (l2->resr != l2->resr_written) {
		l2_set(L2PMRESR, l2->resr);
		l2->resr_written = l2->resr;
	}
	l2_set(L2PMCNTENSET, counters);
}

static void qcom_l2_stop(struct l2c_unit *unit, u32 counters)
{
	l2_set(L2PMCNTENCLR, counters);
}

static unsigned int count_register(int counter)
{
	return counter == L2C_CYCLE_COUNTER ? L2PMCCNTR : L2PMXEVCNTR(counter);
}

static u64 qcom_l2_read(struct l2c_unit *unit, int counter)
{
	return l2_get(count_register(counter));
}

static void qcom_l2_write(struct l2c_unit *unit, int counter, u64 value)
{
	l2_set(count_register(counter), value);
}

static u32 qcom_l2_overflows(struct l2c_unit *unit)
{
	return l2_get(L2PMOVSSET) & unit->counters;
}

static void qcom_l2_acknowledge(struct l2c_unit *unit, u32 counters)
{
	l2_set(L2PMOVSCLR, counters);
}

#define QCOM_L2_OPERATIONS				\
	.formats	= qcom_l2_formats,		\
	.nr_groups	= QCOM_L2_GROUPS,		\
	.decode		= qcom_l2_decode,		\
	.identify	= qcom_l2_identify,		\
	.quiesce	= qcom_l2_quiesce,		\
	.reset		= qcom_l2_reset,		\
	.program	= qcom_l2_program,		\
	.start		= qcom_l2_start,		\
	.stop		= qcom_l2_stop,			\
	.read		= qcom_l2_read,			\
	.write		= qcom_l2_write,		\
	.overflows	= qcom_l2_overflows,		\
	.acknowledge	= qcom_l2_acknowledge

#endif /* L2CACHE_QCOM_SYSREG_OPS_H */
