// SPDX-License-Identifier: GPL-2.0-only
/* What Falkor and Kryo have in common. */
#include <linux/bitfield.h>
#include <linux/kernel.h>
#include <linux/moduleparam.h>
#include <linux/string.h>
#include <linux/sysfs.h>
#include <asm/cputype.h>

#include "qcom_sysreg.h"

#define CONFIG_EVENT	GENMASK_ULL(11, 0)
#define CONFIG_CODE	GENMASK_ULL(11, 4)
#define CONFIG_GROUP	GENMASK_ULL(3, 0)

const struct l2c_format qcom_l2_formats[] = {
	{ "event",	"config", CONFIG_EVENT },
	{ "l2_code",	"config", CONFIG_CODE },
	{ "l2_group",	"config", CONFIG_GROUP },
	{}
};

enum { FILTER_ON, FILTER_SWAPPED, FILTER_OFF };

static const char *const filter_names[] = { "on", "swapped", "off" };
static int core_filter = FILTER_ON;

static int set_core_filter(const char *text, const struct kernel_param *param)
{
	int choice = sysfs_match_string(filter_names, text);

	if (choice < 0) {
		pr_err("core_filter must be on, swapped or off\n");
		return choice;
	}
	core_filter = choice;
	return 0;
}

static int get_core_filter(char *buf, const struct kernel_param *param)
{
	return sysfs_emit(buf, "%s\n", filter_names[core_filter]);
}

static const struct kernel_param_ops core_filter_ops = {
	.set = set_core_filter,
	.get = get_core_filter,
};
module_param_cb(core_filter, &core_filter_ops, NULL, 0444);
MODULE_PARM_DESC(core_filter, "Falkor and Kryo origin filter: on (default), swapped or off");

int qcom_l2_decode(u64 config, u64 config2, struct l2c_selector *sel)
{
	unsigned int group = FIELD_GET(CONFIG_GROUP, config);
	u64 code = FIELD_GET(CONFIG_CODE, config);

	sel->code = config;
	if (config == QCOM_L2_CYCLES) {
		sel->counters = BIT(L2C_CYCLE_COUNTER);
		return 0;
	}

	/* The top bit of the last group's code is the enable bit. */
	if (group >= QCOM_L2_GROUPS || (code << 8 * group) & L2PMRESR_ENABLE)
		return -EINVAL;
	sel->counters = GENMASK(QCOM_L2_MAX_COUNTERS - 1, 0);
	sel->group = group;
	sel->group_code = code;
	sel->filterable = true;
	return 0;
}

void qcom_l2_identify(struct l2c_unit *unit)
{
	unsigned int n = FIELD_GET(L2PMCR_COUNTERS, to_qcom_l2(unit)->get(L2PMCR));
	u32 midr = read_cpuid_id();

	unit->counters = (BIT(min(n, QCOM_L2_MAX_COUNTERS + 0U)) - 1) | BIT(L2C_CYCLE_COUNTER);
	/* The PMU has no revision of its own, but it is part of the core's design. */
	snprintf(unit->revision, sizeof(unit->revision), "r%up%u",
		 (unsigned int)MIDR_VARIANT(midr), (unsigned int)MIDR_REVISION(midr));
}

void qcom_l2_quiesce(struct l2c_unit *unit)
{
	struct qcom_l2 *l2 = to_qcom_l2(unit);

	l2->set(L2PMCR, L2PMCR_ZERO_COUNTERS);
	l2->set(L2PMCNTENCLR, unit->counters);
	l2->set(L2PMINTENCLR, unit->counters);
	l2->set(L2PMOVSCLR, unit->counters);
}

void qcom_l2_reset(struct l2c_unit *unit)
{
	struct qcom_l2 *l2 = to_qcom_l2(unit);

	l2->programmed = 0;
	l2->resr = L2PMRESR_ENABLE;
	l2->resr_written = 0;
	l2->set(L2PMINTENSET, unit->counters);
	l2->set(L2PMCR, L2PMCR_ENABLE);
}

void qcom_l2_program(struct l2c_unit *unit, int counter, const struct l2c_selector *sel)
{
	struct qcom_l2 *l2 = to_qcom_l2(unit);
	bool first = !(l2->programmed & BIT(counter));
	u8 origins = L2PMXEVFILTER_ALL;
	int shift = 8 * sel->group;

	l2->programmed |= BIT(counter);
	if (first)
		l2->set(counter == L2C_CYCLE_COUNTER ? L2PMCCNTCR : L2PMXEVCNTCR(counter), 0);
	if (counter == L2C_CYCLE_COUNTER)
		return;

	if (sel->cpu != L2C_ANY_CPU)
		origins = L2PMXEVFILTER_CORE(sel->cpu == l2->cpu[1]);
	if (first || l2->counter[counter].group != sel->group)
		l2->set(L2PMXEVTYPER(counter), sel->group);
	if (first || l2->counter[counter].origins != origins)
		l2->set(L2PMXEVFILTER(counter), L2PMXEVFILTER_SUBUNITS | origins);
	l2->counter[counter].group = sel->group;
	l2->counter[counter].origins = origins;

	/* One write when they start serves all the counters being programmed. */
	l2->resr = (l2->resr & ~(0xffULL << shift)) | sel->group_code << shift | L2PMRESR_ENABLE;
}

void qcom_l2_start(struct l2c_unit *unit, u32 counters)
{
	struct qcom_l2 *l2 = to_qcom_l2(unit);

	if (l2->resr != l2->resr_written) {
		l2->set(L2PMRESR, l2->resr);
		l2->resr_written = l2->resr;
	}
	l2->set(L2PMCNTENSET, counters);
}

void qcom_l2_stop(struct l2c_unit *unit, u32 counters)
{
	to_qcom_l2(unit)->set(L2PMCNTENCLR, counters);
}

static unsigned int count_register(int counter)
{
	return counter == L2C_CYCLE_COUNTER ? L2PMCCNTR : L2PMXEVCNTR(counter);
}

u64 qcom_l2_read(struct l2c_unit *unit, int counter)
{
	return to_qcom_l2(unit)->get(count_register(counter));
}

void qcom_l2_write(struct l2c_unit *unit, int counter, u64 value)
{
	to_qcom_l2(unit)->set(count_register(counter), value);
}

u32 qcom_l2_overflows(struct l2c_unit *unit)
{
	return to_qcom_l2(unit)->get(L2PMOVSSET) & unit->counters;
}

void qcom_l2_acknowledge(struct l2c_unit *unit, u32 counters)
{
	to_qcom_l2(unit)->set(L2PMOVSCLR, counters);
}

/* The caller has set the accessors, and the unit's family, id, CPUs and interrupt. */
int qcom_l2_register(struct device *dev, struct qcom_l2 *l2)
{
	struct l2c_unit *unit = &l2->unit;
	unsigned int cpu, core;

	unit->cache_level = 2;
	unit->wide = BIT(L2C_CYCLE_COUNTER);
	unit->core_filter = core_filter != FILTER_OFF;

	/* Seen on Kryo, assumed on Falkor: filter bit N is the core with number N. */
	memset(l2->cpu, -1, sizeof(l2->cpu));
	for_each_cpu(cpu, &unit->cpus) {
		core = l2c_cpu_core(cpu) ^ (core_filter == FILTER_SWAPPED);
		if (core < QCOM_L2_CORES && l2->cpu[core] < 0)
			l2->cpu[core] = cpu;
		else
			unit->core_filter = false;
	}
	return l2c_register(dev, unit);
}
