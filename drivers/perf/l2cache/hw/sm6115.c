// SPDX-License-Identifier: GPL-2.0-only
/*
 * The fixed, memory-mapped L2 counters of Qualcomm's SM6115 family. There is no
 * public manual: every register and field here is as seen in the vendor's driver.
 */
#include <linux/bitfield.h>
#include <linux/io.h>
#include <linux/module.h>
#include <linux/of_address.h>
#include <linux/of_irq.h>
#include <linux/platform_device.h>

#include "../fw/fw.h"
#include "l2cache_hw.h"

#define TENURE_CONFIG		0x52c
#define LOW_THRESHOLD		0x534
#define MID_THRESHOLD		0x538
#define OCCURRENCES(n)		(0x53c + 4 * ((n) - LOW_RANGE))
#define TRAFFIC_CONFIG		0x54c
#define OVERFLOW_STATUS		0x560
#define TRAFFIC(n)		(0x634 + 4 * (n))
#define REGISTERS_END		TRAFFIC(TENURE)

/* The hardware's numbers. The other layers know CYCLES as L2C_CYCLE_COUNTER. */
enum {
	CYCLES, DDR_WRITE, DDR_READ, SNOOP_READ, ACP_WRITE,
	TENURE, LOW_RANGE, MID_RANGE, HIGH_RANGE, NR_COUNTERS
};

#define ALL_COUNTERS		GENMASK(HIGH_RANGE, CYCLES)
#define RANGE_COUNTERS		GENMASK(HIGH_RANGE, LOW_RANGE)

/* In ticks of 19.2 MHz. The defaults, 1 ms and 10 ms, are our choice. */
#define CONFIG2_LOW		GENMASK_ULL(30, 0)
#define CONFIG2_MID		GENMASK_ULL(62, 32)
#define DEFAULT_LOW		19200
#define DEFAULT_MID		192000

enum control { ENABLE, ZERO, CLEAR_OVERFLOW, NR_CONTROLS };

/* Bits of TRAFFIC_CONFIG, and from TENURE on of TENURE_CONFIG. */
static const u8 control_bit[NR_COUNTERS][NR_CONTROLS] = {
	[CYCLES]	= { 0, 5, 18 },
	[DDR_WRITE]	= { 1, 6, 19 },
	[DDR_READ]	= { 2, 7, 20 },
	[SNOOP_READ]	= { 3, 8, 21 },
	[ACP_WRITE]	= { 4, 9, 22 },
	[TENURE]	= { 19, 12, 13 },
	[LOW_RANGE]	= { 2, 0, 3 },
	[MID_RANGE]	= { 6, 4, 7 },
	[HIGH_RANGE]	= { 10, 8, 11 },
};

/**
 * struct sm6115 - one cluster
 * @hw: for the rest of the driver
 * @base: its page
 * @ranges: the range counters that are enabled
 * @thresholds: as written, in the layout of config2; 0 if not known
 */
struct sm6115 {
	struct l2c_hw hw;
	void __iomem *base;
	u32 ranges;
	u64 thresholds;
};

#define to_sm6115(u)	container_of(u, struct sm6115, hw)

static u32 to_hardware(u32 counters)
{
	return (counters & ALL_COUNTERS) | counters >> L2C_CYCLE_COUNTER;
}

static u32 from_hardware(u32 counters)
{
	return (counters & ALL_COUNTERS & ~BIT(CYCLES)) | counters << L2C_CYCLE_COUNTER;
}

/* Nobody has published what the other bits mean, so they are kept. */
static void set_control(struct sm6115 *sm, u32 counters, enum control control, bool on)
{
	static const u16 reg[] = { TRAFFIC_CONFIG, TENURE_CONFIG };
	u32 bits[ARRAY_SIZE(reg)] = {}, value;

	l2c_for_each_counter(i, counters)
		bits[i >= TENURE] |= BIT(control_bit[i][control]);
	for (int i = 0; i < ARRAY_SIZE(reg); i++) {
		if (!bits[i])
			continue;
		value = readl_relaxed(sm->base + reg[i]);
		writel_relaxed(on ? value | bits[i] : value & ~bits[i], sm->base + reg[i]);
	}
}

static void pulse(struct sm6115 *sm, u32 counters, enum control control)
{
	set_control(sm, counters, control, true);
	set_control(sm, counters, control, false);
}

static int sm6115_decode(u64 config, u64 config2, struct l2c_selector *sel)
{
	u64 low = FIELD_GET(CONFIG2_LOW, config2) ?: DEFAULT_LOW;
	u64 mid = FIELD_GET(CONFIG2_MID, config2) ?: DEFAULT_MID;

	/* Nobody has published when the tenure count restarts. */
	if (config >= NR_COUNTERS || config == TENURE)
		return -EINVAL;
	sel->key = config;
	sel->counters = from_hardware(BIT(config));
	if (config < TENURE)
		return config2 ? -EINVAL : 0;

	/* A cluster has one pair of thresholds, so that is a column. */
	sel->column = 0;
	sel->column_code = FIELD_PREP(CONFIG2_LOW, low) | FIELD_PREP(CONFIG2_MID, mid);
	return low < mid ? 0 : -EINVAL;
}

/* The block cannot mask its interrupt, but a stopped counter raises none. */
static void sm6115_quiesce(struct l2c_hw *hw)
{
	struct sm6115 *sm = to_sm6115(hw);

	set_control(sm, ALL_COUNTERS, ENABLE, false);
	/* It may be the edge that acts, and firmware may have left a pulse bit set. */
	set_control(sm, ALL_COUNTERS, CLEAR_OVERFLOW, false);
	pulse(sm, ALL_COUNTERS, CLEAR_OVERFLOW);
	sm->ranges = 0;
}

static void sm6115_reset(struct l2c_hw *hw)
{
	struct sm6115 *sm = to_sm6115(hw);

	set_control(sm, ALL_COUNTERS, ZERO, false);
	pulse(sm, ALL_COUNTERS, ZERO);
	sm->thresholds = 0;
}

static void sm6115_program(struct l2c_hw *hw, int counter, const struct l2c_selector *sel)
{
	struct sm6115 *sm = to_sm6115(hw);

	/* Nobody has published whether enabling a counter keeps its value. Zero is safe. */
	pulse(sm, to_hardware(BIT(counter)), ZERO);
	if (sel->column == L2C_NO_COLUMN || sm->thresholds == sel->column_code)
		return;
	sm->thresholds = sel->column_code;
	writel_relaxed(FIELD_GET(CONFIG2_LOW, sm->thresholds), sm->base + LOW_THRESHOLD);
	writel_relaxed(FIELD_GET(CONFIG2_MID, sm->thresholds), sm->base + MID_THRESHOLD);
}

/* The range counters advance only while the tenure counter runs. */
static void sm6115_start(struct l2c_hw *hw, u32 counters)
{
	struct sm6115 *sm = to_sm6115(hw);

	counters = to_hardware(counters);
	if (counters & RANGE_COUNTERS && !sm->ranges) {
		pulse(sm, BIT(TENURE), ZERO);
		counters |= BIT(TENURE);
	}
	sm->ranges |= counters & RANGE_COUNTERS;
	set_control(sm, counters, ENABLE, true);
}

static void sm6115_stop(struct l2c_hw *hw, u32 counters)
{
	struct sm6115 *sm = to_sm6115(hw);

	counters = to_hardware(counters);
	sm->ranges &= ~counters;
	if (counters & RANGE_COUNTERS && !sm->ranges)
		counters |= BIT(TENURE);
	set_control(sm, counters, ENABLE, false);
}

static u64 sm6115_read(struct l2c_hw *hw, int counter)
{
	int n = counter == L2C_CYCLE_COUNTER ? CYCLES : counter;

	return readl_relaxed(to_sm6115(hw)->base + (n < TENURE ? TRAFFIC(n) : OCCURRENCES(n)));
}

/* With the tenure counter's flag, which holds the line like any other. */
static u32 sm6115_overflows(struct l2c_hw *hw)
{
	return from_hardware(readl_relaxed(to_sm6115(hw)->base + OVERFLOW_STATUS));
}

static void sm6115_acknowledge(struct l2c_hw *hw, u32 counters)
{
	pulse(to_sm6115(hw), to_hardware(counters), CLEAR_OVERFLOW);
}

static const struct l2c_ops sm6115_ops = {
	.quiesce	= sm6115_quiesce,
	.reset		= sm6115_reset,
	.program	= sm6115_program,
	.start		= sm6115_start,
	.stop		= sm6115_stop,
	.read		= sm6115_read,
	.overflows	= sm6115_overflows,
	.acknowledge	= sm6115_acknowledge,
};

static int sm6115_probe_child(struct device *dev, struct device_node *node,
			      struct list_head *units)
{
	struct resource page;
	struct sm6115 *sm;
	u32 id;

	if (of_property_read_u32(node, "cluster-id", &id) ||
	    of_address_to_resource(node, 0, &page) || resource_size(&page) < REGISTERS_END) {
		pr_warn("%s: skipping cluster %pOFn: bad cluster-id or reg\n", dev_name(dev), node);
		return 0;
	}

	sm = devm_kzalloc(dev, sizeof(*sm), GFP_KERNEL);
	if (!sm)
		return -ENOMEM;
	/* Not reserved: the mailbox driver claims the whole of cluster 0's page. */
	sm->base = devm_ioremap(dev, page.start, REGISTERS_END);
	if (!sm->base)
		return -ENOMEM;

	sm->hw.id = id;
	sm->hw.irq = of_irq_get(node, 0);
	sm->hw.cache_level = 2;
	sm->hw.width = 32;
	sm->hw.cycle_width = 32;
	sm->hw.counters = from_hardware(ALL_COUNTERS & ~BIT(TENURE));
	l2c_cluster_cpus(id, &sm->hw.cpus);
	list_add_tail(&sm->hw.node, units);
	return 0;
}

static int sm6115_probe(struct platform_device *pdev, struct list_head *units)
{
	struct device_node *node;
	int err = 0;

	for_each_available_child_of_node(pdev->dev.of_node, node)
		err = err ?: sm6115_probe_child(&pdev->dev, node, units);
	return err;
}

/* A snoop is a read by somebody else that asks this cluster for the line. */
static const struct l2c_named_event sm6115_events[] = {
	{ "cycles",		CYCLES },
	{ "ddr_write",		DDR_WRITE, L2C_SOURCE_STORE },
	{ "ddr_read",		DDR_READ, L2C_SOURCE_LOAD },
	{ "snoop_read",		SNOOP_READ, L2C_SOURCE_LOAD | L2C_SOURCE_PEER },
	{ "acp_write",		ACP_WRITE, L2C_SOURCE_STORE },
	{ "low_range_occur",	LOW_RANGE },
	{ "mid_range_occur",	MID_RANGE },
	{ "high_range_occur",	HIGH_RANGE },
	{}
};

static const struct l2c_format sm6115_formats[] = {
	{ "event",		"config", GENMASK_ULL(3, 0) },
	{ "low_threshold",	"config2", CONFIG2_LOW },
	{ "mid_threshold",	"config2", CONFIG2_MID },
	{}
};

static const struct of_device_id sm6115_of_ids[] = {
	{ .compatible = "qcom,l2cache-pmu" },
	{}
};
MODULE_DEVICE_TABLE(of, sm6115_of_ids);

const struct l2c_family l2c_sm6115 = {
	.name		= "qcom_sm6115_l2",
	.of_ids		= sm6115_of_ids,
	.events		= sm6115_events,
	.formats	= sm6115_formats,
	.nr_columns	= 1,
	.any_cpu	= true,
	.program_zeroes	= true,
	.probe		= sm6115_probe,
	.decode		= sm6115_decode,
	.ops		= &sm6115_ops,
};
