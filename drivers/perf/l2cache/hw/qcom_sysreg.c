// SPDX-License-Identifier: GPL-2.0-only
/* What Falkor and Kryo have in common: event codes, the origin filter and the registers. */
#include <linux/bitfield.h>
#include <linux/jump_label.h>
#include <linux/kernel.h>
#include <linux/moduleparam.h>
#include <linux/string.h>
#include <linux/sysfs.h>
#include <asm/barrier.h>
#include <asm/cputype.h>
#include <asm/sysreg.h>
#include <soc/qcom/kryo-l2-accessors.h>

#include "../fw/fw.h"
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
	unsigned int column = FIELD_GET(CONFIG_GROUP, config);
	u64 code = FIELD_GET(CONFIG_CODE, config);

	sel->key = config;
	if (config == QCOM_L2_CYCLES) {
		sel->counters = BIT(L2C_CYCLE_COUNTER);
		return 0;
	}

	/* The top bit of the last column's code is the enable bit. */
	if (column >= QCOM_L2_COLUMNS || (code << 8 * column) & L2PMRESR_ENABLE)
		return -EINVAL;
	sel->counters = GENMASK(QCOM_L2_MAX_COUNTERS - 1, 0);
	sel->column = column;
	sel->column_code = code;
	sel->filterable = true;
	return 0;
}

/* The caller has set the unit's id, CPUs and interrupt. */
void qcom_l2_add(struct qcom_l2 *l2, struct list_head *units)
{
	struct l2c_hw *hw = &l2->hw;
	unsigned int cpu, core;

	hw->cache_level = 2;
	hw->width = 32;
	hw->cycle_width = 64;
	hw->core_filter = core_filter != FILTER_OFF;

	/* Seen on Kryo, assumed on Falkor: filter bit N is the core with number N. */
	memset(l2->cpu, -1, sizeof(l2->cpu));
	for_each_cpu(cpu, &hw->cpus) {
		core = l2c_cpu_core(cpu) ^ (core_filter == FILTER_SWAPPED);
		if (core < QCOM_L2_CORES && l2->cpu[core] < 0)
			l2->cpu[core] = cpu;
		else
			hw->core_filter = false;
	}
	list_add_tail(&hw->node, units);
}

/*
 * Where the CPU clock driver uses the same select register, every access must go
 * through the kernel's accessors and their lock. There the two 64-bit registers
 * come in halves, with the upper one at the next index.
 */
static DEFINE_STATIC_KEY_FALSE(select_is_shared);

void qcom_l2_use_accessors(void)
{
	static_branch_enable(&select_is_shared);
}

static noinline void accessors_set(u64 reg, u64 value)
{
	/* So that a running counter cannot carry into the new upper half. */
	if (reg == L2PMCCNTR)
		kryo_l2_set_indirect_reg(reg, 0);
	if (reg == L2PMCCNTR || reg == L2PMRESR)
		kryo_l2_set_indirect_reg(reg + 1, upper_32_bits(value));
	kryo_l2_set_indirect_reg(reg, lower_32_bits(value));
}

static noinline u64 accessors_get(u64 reg)
{
	u32 high, low, again;

	if (reg != L2PMCCNTR)
		return lower_32_bits(kryo_l2_get_indirect_reg(reg));

	high = kryo_l2_get_indirect_reg(reg + 1);
	low = kryo_l2_get_indirect_reg(reg);
	again = kryo_l2_get_indirect_reg(reg + 1);
	/* The lower half may be from before the carry. The next carry is 2^32 cycles away. */
	if (again != high)
		low = kryo_l2_get_indirect_reg(reg);
	return (u64)again << 32 | low;
}

/* Elsewhere the unit's lock is enough. The accessors would take one lock for all 24 clusters. */
static __always_inline void l2_set(u64 reg, u64 value)
{
	if (IS_ENABLED(CONFIG_L2CACHE_PMU_KRYO) && static_branch_unlikely(&select_is_shared)) {
		accessors_set(reg, value);
		return;
	}
	write_sysreg_s(reg, L2CPUSRSELR_EL1);
	isb();
	write_sysreg_s(value, L2CPUSRDR_EL1);
	isb();
}

static __always_inline u64 l2_get(u64 reg)
{
	if (IS_ENABLED(CONFIG_L2CACHE_PMU_KRYO) && static_branch_unlikely(&select_is_shared))
		return accessors_get(reg);
	write_sysreg_s(reg, L2CPUSRSELR_EL1);
	isb();
	return read_sysreg_s(L2CPUSRDR_EL1);
}

/* This is neither a column nor a filter. */
#define UNKNOWN	0x7f

static void qcom_l2_identify(struct l2c_hw *hw)
{
	unsigned int n = FIELD_GET(L2PMCR_COUNTERS, l2_get(L2PMCR));
	u32 midr = read_cpuid_id();

	n = min_t(unsigned int, n, QCOM_L2_MAX_COUNTERS);
	hw->counters = (BIT(n) - 1) | BIT(L2C_CYCLE_COUNTER);
	/* The PMU has no revision of its own, but it is part of the core's design. */
	snprintf(hw->revision, sizeof(hw->revision), "r%up%u",
		 (unsigned int)MIDR_VARIANT(midr), (unsigned int)MIDR_REVISION(midr));
}

static void qcom_l2_quiesce(struct l2c_hw *hw)
{
	l2_set(L2PMCR, L2PMCR_ZERO_COUNTERS);
	l2_set(L2PMCNTENCLR, hw->counters);
	l2_set(L2PMINTENCLR, hw->counters);
	l2_set(L2PMOVSCLR, hw->counters);
}

static void qcom_l2_reset(struct l2c_hw *hw)
{
	struct qcom_l2 *l2 = to_qcom_l2(hw);

	memset(l2->counter, UNKNOWN, sizeof(l2->counter));
	l2->resr = L2PMRESR_ENABLE;
	l2->resr_written = 0;
	if (hw->irq > 0)
		l2_set(L2PMINTENSET, hw->counters);
	l2_set(L2PMCR, L2PMCR_ENABLE);
}

static void qcom_l2_program(struct l2c_hw *hw, int counter, const struct l2c_selector *sel)
{
	struct qcom_l2 *l2 = to_qcom_l2(hw);
	u8 origins = L2PMXEVFILTER_ALL;
	int shift = 8 * sel->column;

	if (counter == L2C_CYCLE_COUNTER) {
		l2_set(L2PMCCNTCR, 0);
		return;
	}

	if (l2->counter[counter].column != sel->column) {
		if (l2->counter[counter].column == UNKNOWN)
			l2_set(L2PMXEVCNTCR(counter), 0);
		l2_set(L2PMXEVTYPER(counter), sel->column);
		l2->counter[counter].column = sel->column;
	}
	if (sel->cpu != L2C_ANY_CPU)
		origins = L2PMXEVFILTER_CORE(sel->cpu == l2->cpu[1]);
	if (l2->counter[counter].origins != origins) {
		l2_set(L2PMXEVFILTER(counter), L2PMXEVFILTER_SUBUNITS | origins);
		l2->counter[counter].origins = origins;
	}

	/* One write when they start serves all the counters being programmed. */
	l2->resr = (l2->resr & ~(0xffULL << shift)) | sel->column_code << shift | L2PMRESR_ENABLE;
}

static void qcom_l2_start(struct l2c_hw *hw, u32 counters)
{
	struct qcom_l2 *l2 = to_qcom_l2(hw);

	if (l2->resr != l2->resr_written) {
		l2_set(L2PMRESR, l2->resr);
		l2->resr_written = l2->resr;
	}
	l2_set(L2PMCNTENSET, counters);
}

static void qcom_l2_stop(struct l2c_hw *hw, u32 counters)
{
	l2_set(L2PMCNTENCLR, counters);
}

static unsigned int count_register(int counter)
{
	return counter == L2C_CYCLE_COUNTER ? L2PMCCNTR : L2PMXEVCNTR(counter);
}

static u64 qcom_l2_read(struct l2c_hw *hw, int counter)
{
	return l2_get(count_register(counter));
}

static void qcom_l2_write(struct l2c_hw *hw, int counter, u64 value)
{
	l2_set(count_register(counter), value);
}

static u32 qcom_l2_overflows(struct l2c_hw *hw)
{
	return l2_get(L2PMOVSSET) & hw->counters;
}

static void qcom_l2_acknowledge(struct l2c_hw *hw, u32 counters)
{
	l2_set(L2PMOVSCLR, counters);
}

const struct l2c_ops qcom_l2_ops = {
	.identify	= qcom_l2_identify,
	.quiesce	= qcom_l2_quiesce,
	.reset		= qcom_l2_reset,
	.program	= qcom_l2_program,
	.start		= qcom_l2_start,
	.stop		= qcom_l2_stop,
	.read		= qcom_l2_read,
	.write		= qcom_l2_write,
	.overflows	= qcom_l2_overflows,
	.acknowledge	= qcom_l2_acknowledge,
};
