// SPDX-License-Identifier: GPL-2.0-only
/*
 * The L3 tag block of a HiSilicon Kunpeng cluster, v1 and v2. There is no public
 * manual: every register is as seen in the kernel's driver. The control registers
 * have further bits that may steer the cache itself, so those are always kept.
 *
 * Nobody has published whether the block keeps its state while its cluster is down.
 * So it is treated like a unit inside the cluster, and asked afterwards.
 */
#include <linux/acpi.h>
#include <linux/bitfield.h>
#include <linux/io.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/property.h>
#include <asm/cputype.h>

#include "../fw/fw.h"
#include "l2cache_hw.h"

#define PERF_CTRL		0x0408
#define  PERF_CTRL_RUN		BIT(16)
#define  PERF_CTRL_BY_CORE	BIT(20)
#define  PERF_CTRL_BY_REQUEST	BIT(31)
#define INT_MASK		0x0800
#define INT_STATUS		0x0808
#define INT_CLEAR		0x080c
#define CORE_CTRL		0x1b04
#define TRACETAG_CTRL		0x1b20
#define  TRACETAG_ON		BIT(0)
#define  TRACETAG_BY_REQUEST	BIT(2)
#define  TRACETAG_BY_CORE	BIT(3)
#define  TRACETAG_REQUEST	GENMASK(9, 7)
#define DATSRC_TYPE		0x1b48
#define DATSRC_CTRL		0x1bf0
#define  DATSRC_CTRL_SOCKETS	BIT(23)
#define EVENT_CTRL		0x1c00
#define VERSION			0x1cf0
#define  VERSION_V2		0x30
#define  VERSION_V3		0x40
#define EVENT_TYPE		0x1d00
#define COUNTER(n)		(0x1e00 + 8 * (n))

#define ALL_COUNTERS		GENMASK(7, 0)
#define V1_LAST_CODE		0x59
#define PART_TSV110		0xd01

/* The settings of v2, in config2. The first two belong to the whole unit. */
#define CONFIG_EVENT		GENMASK_ULL(7, 0)
#define SETTING_CORES		(SETTING_CORES_LOW | SETTING_CORES_HIGH)
#define  SETTING_CORES_LOW	GENMASK_ULL(7, 0)
/* v2 documents 8 bits, but the driver of Linux 7 takes and writes 16 (seen). */
#define  SETTING_CORES_HIGH	GENMASK_ULL(39, 32)
#define SETTING_REQUEST		GENMASK_ULL(10, 8)
#define  REQUEST_READ		4
#define  REQUEST_WRITE		5
#define SETTING_SOURCE		GENMASK_ULL(15, 11)
#define SETTING_SOCKETS		BIT_ULL(16)

/**
 * struct bytes - a pair of registers with a byte for each counter
 * @wanted: what they are to hold when the next counter starts
 * @written: what they hold
 */
struct bytes {
	u64 wanted;
	u64 written;
};

/**
 * struct kunpeng - one unit
 * @hw: for the rest of the driver
 * @base: its registers
 * @has_filters: it is a v2
 * @running: the counters that are started
 * @filter: SETTING_CORES and SETTING_REQUEST, as written
 * @wanted_filter: what they are to be while any counter runs
 * @types: each counter's event
 * @sources: each counter's data source
 */
struct kunpeng {
	struct l2c_hw hw;
	void __iomem *base;
	bool has_filters;
	u32 running;
	u64 filter;
	u64 wanted_filter;
	struct bytes types;
	struct bytes sources;
};

#define to_kunpeng(u)	container_of(u, struct kunpeng, hw)

static void change_bits(struct kunpeng *k, unsigned int reg, u32 mask, u32 value)
{
	writel_relaxed((readl_relaxed(k->base + reg) & ~mask) | value, k->base + reg);
}

static int v1_decode(u64 config, u64 config2, struct l2c_selector *sel)
{
	sel->key = config;
	sel->counters = ALL_COUNTERS;
	return config <= V1_LAST_CODE ? 0 : -EINVAL;
}

/* All counters obey the unit's filter, so it is a column, and having none is a code of it. */
static int v2_decode(u64 config, u64 config2, struct l2c_selector *sel)
{
	u64 request = FIELD_GET(SETTING_REQUEST, config2);

	sel->key = config | (config2 & SETTING_SOURCE);
	sel->counters = ALL_COUNTERS;
	sel->column = 0;
	sel->column_code = config2 & (SETTING_CORES | SETTING_REQUEST);
	return request && request < REQUEST_READ ? -EINVAL : 0;
}

static u16 v2_source(u64 config2)
{
	u64 request = FIELD_GET(SETTING_REQUEST, config2);
	u16 op = request == REQUEST_READ ? L2C_SOURCE_LOAD :
		 request == REQUEST_WRITE ? L2C_SOURCE_STORE : 0;

	switch (FIELD_GET(SETTING_SOURCE, config2)) {
	case 0x01:
		return op | L2C_SOURCE_L3 | L2C_SOURCE_HIT;
	case 0x08:
	case 0x09:
		return op | L2C_SOURCE_L3 | L2C_SOURCE_HIT | L2C_SOURCE_PEER;
	case 0x0e ... 0x10:
		return op | L2C_SOURCE_RAM | L2C_SOURCE_HIT;
	}
	return 0;
}

/* The marks travel on to other PMUs, so a filter is on only while a counter wants it. */
static void set_filter(struct kunpeng *k, u64 filter)
{
	u32 cores = FIELD_GET(SETTING_CORES_HIGH, filter) << 8 |
		    FIELD_GET(SETTING_CORES_LOW, filter);
	u32 request = FIELD_GET(SETTING_REQUEST, filter);

	k->filter = filter;
	writel_relaxed(cores, k->base + CORE_CTRL);
	change_bits(k, TRACETAG_CTRL,
		    TRACETAG_ON | TRACETAG_BY_CORE | TRACETAG_BY_REQUEST | TRACETAG_REQUEST,
		    (filter ? TRACETAG_ON : 0) | (cores ? TRACETAG_BY_CORE : 0) |
		    (request ? TRACETAG_BY_REQUEST : 0) | FIELD_PREP(TRACETAG_REQUEST, request));
	change_bits(k, PERF_CTRL, PERF_CTRL_BY_CORE | PERF_CTRL_BY_REQUEST,
		    (cores ? PERF_CTRL_BY_CORE : 0) | (request ? PERF_CTRL_BY_REQUEST : 0));
}

static void write_bytes(struct kunpeng *k, unsigned int reg, struct bytes *bytes)
{
	if (lower_32_bits(bytes->wanted ^ bytes->written))
		writel_relaxed(lower_32_bits(bytes->wanted), k->base + reg);
	if (upper_32_bits(bytes->wanted ^ bytes->written))
		writel_relaxed(upper_32_bits(bytes->wanted), k->base + reg + 4);
	bytes->written = bytes->wanted;
}

static void set_byte(struct bytes *bytes, int counter, u64 value)
{
	bytes->wanted = (bytes->wanted & ~(0xffULL << 8 * counter)) | value << 8 * counter;
}

static void kunpeng_quiesce(struct l2c_hw *hw)
{
	struct kunpeng *k = to_kunpeng(hw);

	change_bits(k, PERF_CTRL, PERF_CTRL_RUN, 0);
	change_bits(k, EVENT_CTRL, ALL_COUNTERS, 0);
	change_bits(k, INT_MASK, ALL_COUNTERS, ALL_COUNTERS);
	writel_relaxed(ALL_COUNTERS, k->base + INT_CLEAR);
	k->running = 0;
	if (k->has_filters) {
		set_filter(k, 0);
		change_bits(k, DATSRC_CTRL, DATSRC_CTRL_SOCKETS, 0);
	}
}

static void kunpeng_reset(struct l2c_hw *hw)
{
	struct kunpeng *k = to_kunpeng(hw);

	/* A sister block ignores writes to its counters while this bit is clear. */
	change_bits(k, PERF_CTRL, 0, PERF_CTRL_RUN);
	l2c_for_each_counter(i, ALL_COUNTERS)
		writeq_relaxed(0, k->base + COUNTER(i));
	/* Even with no interrupt, since a masked counter may show no flag. */
	change_bits(k, INT_MASK, ALL_COUNTERS, 0);
	k->types = (struct bytes){ 0, U64_MAX };
	write_bytes(k, EVENT_TYPE, &k->types);
	if (k->has_filters) {
		k->sources = (struct bytes){ 0, U64_MAX };
		write_bytes(k, DATSRC_TYPE, &k->sources);
		/* The sources have their documented meaning only with this, so it is always on. */
		change_bits(k, DATSRC_CTRL, 0, DATSRC_CTRL_SOCKETS);
	}
}

static void kunpeng_program(struct l2c_hw *hw, int counter, const struct l2c_selector *sel)
{
	struct kunpeng *k = to_kunpeng(hw);

	set_byte(&k->types, counter, FIELD_GET(CONFIG_EVENT, sel->key));
	set_byte(&k->sources, counter, FIELD_GET(SETTING_SOURCE, sel->key));
	k->wanted_filter = sel->column_code;
}

static void kunpeng_start(struct l2c_hw *hw, u32 counters)
{
	struct kunpeng *k = to_kunpeng(hw);

	write_bytes(k, EVENT_TYPE, &k->types);
	write_bytes(k, DATSRC_TYPE, &k->sources);
	if (k->filter != k->wanted_filter)
		set_filter(k, k->wanted_filter);
	change_bits(k, EVENT_CTRL, 0, counters);
	k->running |= counters;
}

static void kunpeng_stop(struct l2c_hw *hw, u32 counters)
{
	struct kunpeng *k = to_kunpeng(hw);

	change_bits(k, EVENT_CTRL, counters, 0);
	k->running &= ~counters;
	if (!k->running && k->filter)
		set_filter(k, 0);
}

static u64 kunpeng_read(struct l2c_hw *hw, int counter)
{
	return readq_relaxed(to_kunpeng(hw)->base + COUNTER(counter));
}

static void kunpeng_write(struct l2c_hw *hw, int counter, u64 value)
{
	writeq_relaxed(value, to_kunpeng(hw)->base + COUNTER(counter));
}

static u32 kunpeng_overflows(struct l2c_hw *hw)
{
	return readl_relaxed(to_kunpeng(hw)->base + INT_STATUS) & ALL_COUNTERS;
}

static void kunpeng_acknowledge(struct l2c_hw *hw, u32 counters)
{
	writel_relaxed(counters, to_kunpeng(hw)->base + INT_CLEAR);
}

static bool kunpeng_survived(struct l2c_hw *hw, u32 counters)
{
	struct kunpeng *k = to_kunpeng(hw);

	return readl_relaxed(k->base + PERF_CTRL) & PERF_CTRL_RUN &&
	       (readl_relaxed(k->base + EVENT_CTRL) & ALL_COUNTERS) == counters &&
	       !(readl_relaxed(k->base + INT_MASK) & ALL_COUNTERS) &&
	       readl_relaxed(k->base + EVENT_TYPE) == lower_32_bits(k->types.written) &&
	       readl_relaxed(k->base + EVENT_TYPE + 4) == upper_32_bits(k->types.written);
}

static const struct l2c_ops kunpeng_ops = {
	.quiesce	= kunpeng_quiesce,
	.reset		= kunpeng_reset,
	.program	= kunpeng_program,
	.start		= kunpeng_start,
	.stop		= kunpeng_stop,
	.read		= kunpeng_read,
	.write		= kunpeng_write,
	.overflows	= kunpeng_overflows,
	.acknowledge	= kunpeng_acknowledge,
	.survived	= kunpeng_survived,
};

#define L3_LOAD		(L2C_SOURCE_L3 | L2C_SOURCE_LOAD)
#define L3_STORE	(L2C_SOURCE_L3 | L2C_SOURCE_STORE)

static const struct l2c_named_event v1_events[] = {
	{ "rd_cpipe",		0x00, L3_LOAD },
	{ "wr_cpipe",		0x01, L3_STORE },
	{ "rd_hit_cpipe",	0x02, L3_LOAD | L2C_SOURCE_HIT },
	{ "wr_hit_cpipe",	0x03, L3_STORE | L2C_SOURCE_HIT },
	{ "victim_num",		0x04 },
	{ "rd_spipe",		0x20, L3_LOAD },
	{ "wr_spipe",		0x21, L3_STORE },
	{ "rd_hit_spipe",	0x22, L3_LOAD | L2C_SOURCE_HIT },
	{ "wr_hit_spipe",	0x23, L3_STORE | L2C_SOURCE_HIT },
	{ "back_invalid",	0x29 },
	{ "retry_cpu",		0x40 },
	{ "retry_ring",		0x41 },
	{ "prefetch_drop",	0x42 },
	{}
};

static const struct l2c_named_event v2_events[] = {
	{ "l3c_hit",		0x48, L2C_SOURCE_L3 | L2C_SOURCE_HIT },
	{ "cycles",		0x7f },
	{ "l3c_ref",		0xb8, L2C_SOURCE_L3 },
	{ "dat_access",		0xb9 },
	{}
};

static const struct l2c_format v1_formats[] = {
	{ "event",		"config", CONFIG_EVENT },
	{}
};

static const struct l2c_format v2_formats[] = {
	{ "event",		"config", CONFIG_EVENT },
	{ "tt_core",		"config2", SETTING_CORES },
	{ "tt_req",		"config2", SETTING_REQUEST },
	{ "datasrc_cfg",	"config2", SETTING_SOURCE },
	{ "datasrc_skt",	"config2", SETTING_SOCKETS },
	{}
};

static const struct l2c_family v1 = {
	.name		= "hisi_l3c_v1",
	.events		= v1_events,
	.formats	= v1_formats,
	.decode		= v1_decode,
	.ops		= &kunpeng_ops,
	.kernel_opens_anywhere = true,
};

static const struct l2c_family v2 = {
	.name		= "hisi_l3c_v2",
	.events		= v2_events,
	.formats	= v2_formats,
	.nr_columns	= 1,
	.decode		= v2_decode,
	.source		= v2_source,
	.ops		= &kunpeng_ops,
	.kernel_opens_anywhere = true,
};

/* Each has the least version that the unit can be. */
static const struct acpi_device_id kunpeng_acpi_ids[] = {
	{ "HISI0213", 0 },
	{ "HISI0214", VERSION_V2 },
	{ "HISI0215", VERSION_V3 },
	{}
};
MODULE_DEVICE_TABLE(acpi, kunpeng_acpi_ids);

#define V3_IS_NOT_OURS	"this L3C PMU is a v3, which is left to the kernel's driver"

static const char *kunpeng_declines(struct device *dev)
{
	const struct acpi_device_id *id = acpi_match_device(kunpeng_acpi_ids, dev);

	/* With driver_override the bus offers any device. */
	if (!id)
		return "";
	return id->driver_data >= VERSION_V3 ? V3_IS_NOT_OURS : NULL;
}

/* A place is a die, in the upper half, and a cluster of that die. */
static u64 place_of_cpu(unsigned int cpu)
{
	u64 mpidr = l2c_cpu_mpidr(cpu), aff2 = MPIDR_AFFINITY_LEVEL(mpidr, 2);

	if (mpidr == INVALID_HWID)
		return U64_MAX;
	if (!(read_cpuid_mpidr() & MPIDR_MT_BITMASK))
		return aff2 << 32 | MPIDR_AFFINITY_LEVEL(mpidr, 1);
	if (read_cpuid_part_number() == PART_TSV110)
		return aff2 >> 3 << 32 | (aff2 & 7);
	return (u64)MPIDR_AFFINITY_LEVEL(mpidr, 3) << 32 | aff2;
}

static u64 place_of_unit(struct device *dev)
{
	u32 die, cluster;

	if (!acpi_match_device(kunpeng_acpi_ids, dev) ||
	    device_property_read_u32(dev, "hisilicon,scl-id", &die) ||
	    device_property_read_u32(dev, "hisilicon,ccl-id", &cluster))
		return U64_MAX;
	return (u64)die << 32 | cluster;
}

static int kunpeng_probe(struct platform_device *pdev, struct list_head *units)
{
	struct device *dev = &pdev->dev;
	u64 place = place_of_unit(dev);
	struct l2c_hw *hw;
	struct kunpeng *k;
	unsigned int cpu;
	u32 version;
	int rank;

	if (place == U64_MAX)
		return dev_err_probe(dev, -EINVAL, "firmware gives no die or no cluster\n");
	rank = l2c_rank(dev, place_of_unit);
	k = devm_kzalloc(dev, sizeof(*k), GFP_KERNEL);
	if (rank < 0 || !k)
		return -ENOMEM;
	k->base = devm_platform_ioremap_resource(pdev, 0);
	if (IS_ERR(k->base))
		return PTR_ERR(k->base);

	/* The kernel's driver has gone by the register, and later by the name. */
	version = readl_relaxed(k->base + VERSION);
	if (version >= VERSION_V3)
		return dev_err_probe(dev, -ENODEV, V3_IS_NOT_OURS "\n");
	if (version < acpi_match_device(kunpeng_acpi_ids, dev)->driver_data)
		return dev_err_probe(dev, -ENODEV, "firmware calls a v1 unit a v2\n");
	k->has_filters = version >= VERSION_V2;

	hw = &k->hw;
	hw->family = k->has_filters ? &v2 : &v1;
	hw->id = rank;
	hw->irq = platform_get_irq_optional(pdev, 0);
	/* The tables hang the L3 on the die, but each cluster has its own tags. */
	hw->cache_level = 3;
	hw->counters = ALL_COUNTERS;
	hw->width = k->has_filters ? 64 : 48;
	snprintf(hw->revision, sizeof(hw->revision), "%x", version);
	snprintf(hw->kernel_identifier, sizeof(hw->kernel_identifier), "0x%08x", version);
	snprintf(hw->kernel_name, sizeof(hw->kernel_name), "hisi_sccl%u_l3c%u",
		 (u16)upper_32_bits(place), (u16)place);
	for_each_possible_cpu(cpu)
		if (place_of_cpu(cpu) == place)
			cpumask_set_cpu(cpu, &hw->cpus);
	list_add_tail(&hw->node, units);
	return 0;
}

const struct l2c_family l2c_kunpeng = {
	.name		= "hisi_l3c",
	.acpi_ids	= kunpeng_acpi_ids,
	.remedy		=
		"run rmmod hisi_uncore_l3c_pmu and load this module again or, if that driver is built in, boot with initcall_blacklist=hisi_l3c_pmu_module_init",
	.declines	= kunpeng_declines,
	.probe		= kunpeng_probe,
};
