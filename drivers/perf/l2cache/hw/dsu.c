// SPDX-License-Identifier: GPL-2.0-only
/*
 * Arm DynamIQ Shared Unit: DSU, DSU-110 and DSU-120. Fields are as documented in
 * the DSU-120AE manual; register encodings, and what earlier generations do, are
 * as seen in shipping drivers.
 *
 * Firmware may trap every write, even fatally, and nothing can probe for that.
 * Only dsu_identify() runs before a user opens an event, and it only reads.
 */
#include <linux/acpi.h>
#include <linux/bitfield.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/platform_device.h>
#include <linux/string.h>
#include <asm/barrier.h>
#include <asm/cputype.h>
#include <asm/sysreg.h>
#include <asm/virt.h>

#include "../fw/fw.h"
#include "l2cache_hw.h"

#define DSU_ACPI_ID	"ARMHD500"
#define DSU_COMPATIBLE	"arm,dsu-pmu"

#define CLUSTERIDR		sys_reg(3, 0, 15, 3, 1)
#define  CLUSTERIDR_VARIANT	GENMASK(7, 4)
#define  CLUSTERIDR_REVISION	GENMASK(3, 0)
#define CLUSTERPMCR		sys_reg(3, 0, 15, 5, 0)
#define  CLUSTERPMCR_E		BIT(0)
#define  CLUSTERPMCR_FZO	BIT(9)
#define  CLUSTERPMCR_N		GENMASK(15, 11)
#define CLUSTERPMCNTENSET	sys_reg(3, 0, 15, 5, 1)
#define CLUSTERPMCNTENCLR	sys_reg(3, 0, 15, 5, 2)
#define CLUSTERPMOVSCLR		sys_reg(3, 0, 15, 5, 4)
#define CLUSTERPMSELR		sys_reg(3, 0, 15, 5, 5)
#define CLUSTERPMINTENSET	sys_reg(3, 0, 15, 5, 6)
#define CLUSTERPMINTENCLR	sys_reg(3, 0, 15, 5, 7)
#define CLUSTERPMCCNTR		sys_reg(3, 0, 15, 6, 0)
#define CLUSTERPMXEVTYPER	sys_reg(3, 0, 15, 6, 1)
#define CLUSTERPMXEVCNTR	sys_reg(3, 0, 15, 6, 2)
#define CLUSTERPMCEID0		sys_reg(3, 0, 15, 6, 4)
#define CLUSTERPMCEID1		sys_reg(3, 0, 15, 6, 5)

#define PFR0_EL2		GENMASK_ULL(11, 8)

#define DSU_CYCLES		0x11
#define DSU_CHAIN		0x1e
#define DSU_COMMON_EVENTS	64

#define dsu_set(reg, value) do { write_sysreg_s(value, reg); isb(); } while (0)

/**
 * struct dsu - one unit
 * @hw: for the rest of the driver
 * @common_events: the discoverable events that it has
 * @type: each counter's event, or -1 if not known
 */
struct dsu {
	struct l2c_hw hw;
	u64 common_events;
	s32 type[L2C_MAX_COUNTERS];
};

#define to_dsu(u)	container_of(u, struct dsu, hw)

static bool allow_dsu_writes;
module_param(allow_dsu_writes, bool, 0644);
MODULE_PARM_DESC(allow_dsu_writes, "use a DSU even where firmware may trap writes to it, which can crash the machine");

#define ON_TEGRA234 \
	"the firmware of a Tegra234 that is fused for production traps writes to the DSU"
#define AT_EL1 \
	"the kernel runs at EL1 under a hypervisor, which may trap writes to the DSU"
#define OVERRIDE	"; allow_dsu_writes=1 overrides this check"

/*
 * NVIDIA's firmware allows the writes only on a chip that is not fused for production
 * (seen in its source). A kernel at EL1 also needs the permission of EL2, and KVM
 * never gives it (seen). Linux cannot recover from either trap, so no trial is safe.
 */
static const char *dsu_blocked(void)
{
	if (READ_ONCE(allow_dsu_writes))
		return NULL;
	if (of_machine_is_compatible("nvidia,tegra234"))
		return ON_TEGRA234 OVERRIDE;
	if (!is_kernel_in_hyp_mode() && FIELD_GET(PFR0_EL2, read_cpuid(ID_AA64PFR0_EL1)))
		return AT_EL1 OVERRIDE;
	return NULL;
}

static int dsu_decode(u64 config, u64 config2, struct l2c_selector *sel)
{
	/* It would count the overflows of whichever counter is its neighbour. */
	if (config == DSU_CHAIN)
		return -EINVAL;

	sel->key = config;
	sel->counters = config == DSU_CYCLES ? U32_MAX : GENMASK(L2C_CYCLE_COUNTER - 1, 0);
	return 0;
}

static bool dsu_has_event(const struct l2c_hw *hw, u64 code)
{
	return code >= DSU_COMMON_EVENTS || to_dsu(hw)->common_events & BIT_ULL(code);
}

static void dsu_identify(struct l2c_hw *hw)
{
	u64 idr = read_sysreg_s(CLUSTERIDR);

	hw->counters = BIT(FIELD_GET(CLUSTERPMCR_N, read_sysreg_s(CLUSTERPMCR))) - 1;
	/* The manual contradicts itself about the upper halves. */
	to_dsu(hw)->common_events = lower_32_bits(read_sysreg_s(CLUSTERPMCEID0)) |
				      read_sysreg_s(CLUSTERPMCEID1) << 32;
	snprintf(hw->revision, sizeof(hw->revision), "r%lup%lu",
		 FIELD_GET(CLUSTERIDR_VARIANT, idr), FIELD_GET(CLUSTERIDR_REVISION, idr));
}

/* The selector may be shared by the cores or banked, so it is always written. */
static u64 dsu_read(struct l2c_hw *hw, int counter)
{
	if (counter == L2C_CYCLE_COUNTER)
		return read_sysreg_s(CLUSTERPMCCNTR);
	dsu_set(CLUSTERPMSELR, counter);
	return read_sysreg_s(CLUSTERPMXEVCNTR);
}

static void dsu_write(struct l2c_hw *hw, int counter, u64 value)
{
	if (counter == L2C_CYCLE_COUNTER) {
		dsu_set(CLUSTERPMCCNTR, value);
	} else {
		dsu_set(CLUSTERPMSELR, counter);
		dsu_set(CLUSTERPMXEVCNTR, value);
	}
}

static void dsu_enable(bool on)
{
	u64 pmcr = read_sysreg_s(CLUSTERPMCR) & ~(CLUSTERPMCR_E | CLUSTERPMCR_FZO);

	dsu_set(CLUSTERPMCR, pmcr | (on ? CLUSTERPMCR_E : 0));
}

/* No register names the generation, so see which bits stick. */
static void dsu_measure(struct l2c_hw *hw)
{
	dsu_write(hw, 0, U64_MAX);
	hw->width = upper_32_bits(dsu_read(hw, 0)) ? 64 : 32;

	dsu_write(hw, L2C_CYCLE_COUNTER, U64_MAX);
	if (dsu_read(hw, L2C_CYCLE_COUNTER))
		hw->counters |= BIT(L2C_CYCLE_COUNTER);
}

static void dsu_quiesce(struct l2c_hw *hw)
{
	dsu_enable(false);
	if (!hw->width)
		dsu_measure(hw);
	dsu_set(CLUSTERPMCNTENCLR, hw->counters);
	dsu_set(CLUSTERPMINTENCLR, hw->counters);
	dsu_set(CLUSTERPMOVSCLR, hw->counters);
}

/* One by one, because the bits of PMCR that do it are reserved on DSU-120. */
static void dsu_reset(struct l2c_hw *hw)
{
	l2c_for_each_counter(i, hw->counters)
		dsu_write(hw, i, 0);
	memset(to_dsu(hw)->type, -1, sizeof(to_dsu(hw)->type));
	if (hw->irq > 0)
		dsu_set(CLUSTERPMINTENSET, hw->counters);
	dsu_enable(true);
}

static void dsu_program(struct l2c_hw *hw, int counter, const struct l2c_selector *sel)
{
	s32 *type = &to_dsu(hw)->type[counter], code = sel->key;

	if (*type == code || counter == L2C_CYCLE_COUNTER)
		return;
	*type = code;
	dsu_set(CLUSTERPMSELR, counter);
	dsu_set(CLUSTERPMXEVTYPER, code);
}

static void dsu_start(struct l2c_hw *hw, u32 counters)
{
	dsu_set(CLUSTERPMCNTENSET, counters);
}

static void dsu_stop(struct l2c_hw *hw, u32 counters)
{
	dsu_set(CLUSTERPMCNTENCLR, counters);
}

static u32 dsu_overflows(struct l2c_hw *hw)
{
	/* The caller needs the flags to be newer than the values that it has just read. */
	isb();
	return read_sysreg_s(CLUSTERPMOVSCLR) & hw->counters;
}

static void dsu_acknowledge(struct l2c_hw *hw, u32 counters)
{
	dsu_set(CLUSTERPMOVSCLR, counters);
}

/*
 * A reset clears PMCR.E (documented), and firmware that restores the PMU leaves out
 * the interrupt enables (seen). The rest would be junk, and must all match.
 */
static bool dsu_survived(struct l2c_hw *hw, u32 counters)
{
	if (!(read_sysreg_s(CLUSTERPMCR) & CLUSTERPMCR_E) ||
	    (read_sysreg_s(CLUSTERPMCNTENSET) & hw->counters) != counters ||
	    (read_sysreg_s(CLUSTERPMINTENSET) & hw->counters) !=
	    (hw->irq > 0 ? hw->counters : 0))
		return false;
	l2c_for_each_counter(i, counters & ~BIT(L2C_CYCLE_COUNTER)) {
		dsu_set(CLUSTERPMSELR, i);
		if (read_sysreg_s(CLUSTERPMXEVTYPER) != to_dsu(hw)->type[i])
			return false;
	}
	return true;
}

static const struct l2c_ops dsu_ops = {
	.identify	= dsu_identify,
	.quiesce	= dsu_quiesce,
	.reset		= dsu_reset,
	.program	= dsu_program,
	.start		= dsu_start,
	.stop		= dsu_stop,
	.read		= dsu_read,
	.write		= dsu_write,
	.overflows	= dsu_overflows,
	.acknowledge	= dsu_acknowledge,
	.survived	= dsu_survived,
};

static const struct acpi_device_id dsu_acpi_ids[] = {
	{ DSU_ACPI_ID },
	{}
};
MODULE_DEVICE_TABLE(acpi, dsu_acpi_ids);

static const struct of_device_id dsu_of_ids[] = {
	{ .compatible = DSU_COMPATIBLE },
	{}
};
MODULE_DEVICE_TABLE(of, dsu_of_ids);

static bool is_dsu(struct device *dev)
{
	return acpi_match_device(dsu_acpi_ids, dev) ||
	       of_device_is_compatible(dev->of_node, DSU_COMPATIBLE);
}

static u64 lowest_mpidr(struct device *dev)
{
	return is_dsu(dev) ? l2c_members(dev, NULL) : U64_MAX;
}

/* arm_dsu_pmu gives no number to a unit with no interrupt, so those come last. */
static u64 lacks_irq(struct device *dev)
{
	return is_dsu(dev) ? platform_get_irq_optional(to_platform_device(dev), 0) < 0 : U64_MAX;
}

static int dsu_probe(struct platform_device *pdev, struct list_head *units)
{
	struct dsu *dsu = devm_kzalloc(&pdev->dev, sizeof(*dsu), GFP_KERNEL);
	int rank;

	if (!dsu)
		return -ENOMEM;
	rank = pdev->dev.of_node ? l2c_of_rank(&pdev->dev, DSU_COMPATIBLE) :
				   l2c_rank(&pdev->dev, lowest_mpidr);
	if (rank < 0)
		return rank;

	dsu->hw.id = rank;
	snprintf(dsu->hw.kernel_name, sizeof(dsu->hw.kernel_name), "arm_dsu_%u",
		 l2c_probe_order(&pdev->dev, lacks_irq));
	l2c_members(&pdev->dev, &dsu->hw.cpus);
	dsu->hw.irq = platform_get_irq_optional(pdev, 0);
	dsu->hw.cache_level = l2c_shared_cache_level(&dsu->hw.cpus);
	dsu->hw.cycle_width = 64;
	/* Until a CPU can look it has them all, so that l2cache/NAME/ works while it is offline. */
	dsu->common_events = U64_MAX;
	list_add_tail(&dsu->hw.node, units);
	return 0;
}

/* The events that a unit can say it has. The level in their names may not be the cache's. */
static const struct l2c_named_event dsu_events[] = {
	{ "cycles",		DSU_CYCLES },
	{ "bus_access",		0x19 },
	{ "memory_error",	0x1a },
	{ "bus_cycles",		0x1d },
	{ "l3d_cache_allocate",	0x29, L2C_SOURCE_STORE },
	{ "l3d_cache_refill",	0x2a },
	{ "l3d_cache",		0x2b },
	{ "l3d_cache_wb",	0x2c },
	{}
};

static const struct l2c_format dsu_formats[] = {
	{ "event", "config", GENMASK_ULL(15, 0), GENMASK_ULL(31, 16) },
	{}
};

const struct l2c_family l2c_dsu = {
	.name		= "arm_dsu",
	.acpi_ids	= dsu_acpi_ids,
	.of_ids		= dsu_of_ids,
	.remedy		= "run rmmod arm_dsu_pmu, then load this module again",
	.events		= dsu_events,
	.formats	= dsu_formats,
	.blocked	= dsu_blocked,
	.probe		= dsu_probe,
	.decode		= dsu_decode,
	.has_event	= dsu_has_event,
	.ops		= &dsu_ops,
};
