// SPDX-License-Identifier: GPL-2.0-only
/*
 * Caches whose PMU follows Arm's CoreSight PMU architecture, such as the SCF of
 * NVIDIA Grace and the UCF of Vera. The registers are as seen in the kernel's driver.
 * ACPI's APMT describes such PMUs of all kinds, and only the caches' are ours.
 */
#include <linux/acpi.h>
#include <linux/bitfield.h>
#include <linux/io.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/topology.h>

#include "../fw/fw.h"
#include "l2cache_hw.h"

/* With two pages, the counters and their flags are in the second. */
#define PMEVTYPER(n)		(0x400 + 4 * (n))
#define PMCCFILTR		0x47c
#define PMEVFILT2R(n)		(0x800 + 4 * (n))
#define PMEVFILTR(n)		(0xa00 + 4 * (n))
#define PMCNTENSET		0xc00
#define PMCNTEN			0xc10
#define PMCNTENCLR		0xc20
#define PMINTENSET		0xc40
#define PMINTENCLR		0xc60
#define PMOVSCLR		0xc80
#define PMCFGR			0xe00
#define  PMCFGR_LAST		GENMASK(7, 0)
#define  PMCFGR_TOP_BIT		GENMASK(13, 8)
#define  PMCFGR_CYCLES		BIT(14)
#define PMCR			0xe04
#define  PMCR_E			BIT(0)
#define  PMCR_ZERO		(BIT(1) | BIT(2))
#define PMIIDR			0xe08
#define  PMIIDR_PRODUCT		GENMASK(31, 20)
#define  PMIIDR_VARIANT		GENMASK(19, 16)
#define  PMIIDR_REVISION	GENMASK(15, 12)
#define  PMIIDR_MAKER		GENMASK(11, 0)
#define PMDEVARCH		0xfbc
#define  PMDEVARCH_PRESENT	BIT(20)
#define  PMDEVARCH_PART		GENMASK(11, 0)
#define PMPIDR(n)		((n) < 4 ? 0xfe0 + 4 * (n) : 0xfd0)

#define DEVICE_NAME		"arm-cs-arch-pmu"
#define NVIDIA			0x36b
#define NVIDIA_SCF		0x2cf0036b
#define NVIDIA_UCF		0x2cf2036b

/* The cycle counter has no code, so the kernel's driver gives it one beyond the others. */
#define CYCLES			BIT_ULL(32)
#define CONFIG_EVENT		GENMASK_ULL(32, 0)
#define UCF_SOURCES		GENMASK_ULL(2, 0)
#define UCF_DESTINATIONS	GENMASK_ULL(11, 8)

/**
 * struct cspmu - one unit
 * @hw: for the rest of the driver
 * @page: of the controls, and of the counters
 * @nr_words: of each mask register; we use the first word's counters only
 * @in_halves: a counter takes two accesses
 * @unknown_maker: it may have a second filter
 * @programmed: the counters whose @key is known
 * @key: each counter's code, and in the upper half its filter
 */
struct cspmu {
	struct l2c_hw hw;
	void __iomem *page[2];
	unsigned int nr_words;
	bool in_halves;
	bool unknown_maker;
	u32 programmed;
	u64 key[L2C_MAX_COUNTERS];
};

#define to_cspmu(u)	container_of(u, struct cspmu, hw)

static int cspmu_decode(u64 config, u64 filter, struct l2c_selector *sel)
{
	sel->key = lower_32_bits(config) | filter << 32;
	sel->counters = config == CYCLES ? BIT(L2C_CYCLE_COUNTER) : BIT(L2C_CYCLE_COUNTER) - 1;
	return config <= CYCLES ? 0 : -EINVAL;
}

/* A field with no bit set would count nothing, so it stands for all of them. */
static int ucf_decode(u64 config, u64 filter, struct l2c_selector *sel)
{
	return cspmu_decode(config, (filter & UCF_SOURCES ?: UCF_SOURCES) |
				    (filter & UCF_DESTINATIONS ?: UCF_DESTINATIONS), sel);
}

static bool cspmu_has_event(const struct l2c_hw *hw, u64 code)
{
	return code != CYCLES || hw->counters & BIT(L2C_CYCLE_COUNTER);
}

static void __iomem *counter_at(struct l2c_hw *hw, int counter)
{
	return to_cspmu(hw)->page[1] + counter * (hw->width > 32 ? 8 : 4);
}

static u64 cspmu_read(struct l2c_hw *hw, int counter)
{
	void __iomem *at = counter_at(hw, counter);
	u32 high, low, again;

	if (!to_cspmu(hw)->in_halves)
		return hw->width > 32 ? readq_relaxed(at) : readl_relaxed(at);

	high = readl_relaxed(at + 4);
	low = readl_relaxed(at);
	again = readl_relaxed(at + 4);
	/* The lower half may be from before the carry. The next carry is 2^32 events away. */
	if (again != high)
		low = readl_relaxed(at);
	return (u64)again << 32 | low;
}

static void cspmu_write(struct l2c_hw *hw, int counter, u64 value)
{
	void __iomem *at = counter_at(hw, counter);

	if (to_cspmu(hw)->in_halves) {
		/* So that a running counter cannot carry into the new upper half. */
		writel_relaxed(0, at);
		writel_relaxed(upper_32_bits(value), at + 4);
	} else if (hw->width > 32) {
		writeq_relaxed(value, at);
		return;
	}
	writel_relaxed(lower_32_bits(value), at);
}

/* Also the counters that we never use, since they share the interrupt. */
static void cspmu_quiesce(struct l2c_hw *hw)
{
	struct cspmu *c = to_cspmu(hw);

	writel_relaxed(0, c->page[0] + PMCR);
	for (unsigned int i = 0; i < c->nr_words; i++) {
		writel_relaxed(U32_MAX, c->page[0] + PMCNTENCLR + 4 * i);
		writel_relaxed(U32_MAX, c->page[0] + PMINTENCLR + 4 * i);
		writel_relaxed(U32_MAX, c->page[1] + PMOVSCLR + 4 * i);
	}
}

/* In this layout PMCR and the selectors are elsewhere, so the driver would count nothing. */
#define OTHER_LAYOUT	"it has the 64-bit register layout; use the kernel's arm_cspmu"

/* PMDEVARCH is optional, but only the 64-bit layout has PMCNTEN. All counters are stopped. */
static bool has_pmcnten(struct cspmu *c)
{
	u32 enabled;

	writel_relaxed(BIT(0), c->page[0] + PMCNTEN);
	enabled = readl_relaxed(c->page[0] + PMCNTENSET);
	writel_relaxed(BIT(0), c->page[0] + PMCNTENCLR);
	return enabled & BIT(0);
}

static void cspmu_reset(struct l2c_hw *hw)
{
	struct cspmu *c = to_cspmu(hw);

	if (c->unknown_maker && has_pmcnten(c)) {
		WRITE_ONCE(hw->unusable, OTHER_LAYOUT);
		pr_warn_once("refusing all events of cluster %u: " OTHER_LAYOUT "\n", hw->id);
		return;
	}
	c->programmed = 0;
	writel_relaxed(PMCR_ZERO, c->page[0] + PMCR);
	if (hw->irq > 0)
		writel_relaxed(hw->counters, c->page[0] + PMINTENSET);
	writel_relaxed(PMCR_E, c->page[0] + PMCR);
}

static void cspmu_program(struct l2c_hw *hw, int counter, const struct l2c_selector *sel)
{
	struct cspmu *c = to_cspmu(hw);
	bool first = !(c->programmed & BIT(counter)), cycles = counter == L2C_CYCLE_COUNTER;
	u64 changed = first ? U64_MAX : c->key[counter] ^ sel->key;

	c->programmed |= BIT(counter);
	c->key[counter] = sel->key;
	if (lower_32_bits(changed) && !cycles)
		writel_relaxed(lower_32_bits(sel->key), c->page[0] + PMEVTYPER(counter));
	if (upper_32_bits(changed))
		writel_relaxed(upper_32_bits(sel->key),
			       c->page[0] + (cycles ? PMCCFILTR : PMEVFILTR(counter)));
	if (first && c->unknown_maker && !cycles)
		writel_relaxed(0, c->page[0] + PMEVFILT2R(counter));
}

static void cspmu_start(struct l2c_hw *hw, u32 counters)
{
	writel_relaxed(counters, to_cspmu(hw)->page[0] + PMCNTENSET);
}

static void cspmu_stop(struct l2c_hw *hw, u32 counters)
{
	writel_relaxed(counters, to_cspmu(hw)->page[0] + PMCNTENCLR);
}

static u32 cspmu_overflows(struct l2c_hw *hw)
{
	return readl_relaxed(to_cspmu(hw)->page[1] + PMOVSCLR) & hw->counters;
}

static void cspmu_acknowledge(struct l2c_hw *hw, u32 counters)
{
	writel_relaxed(counters, to_cspmu(hw)->page[1] + PMOVSCLR);
}

static const struct l2c_ops cspmu_ops = {
	.quiesce	= cspmu_quiesce,
	.reset		= cspmu_reset,
	.program	= cspmu_program,
	.start		= cspmu_start,
	.stop		= cspmu_stop,
	.read		= cspmu_read,
	.write		= cspmu_write,
	.overflows	= cspmu_overflows,
	.acknowledge	= cspmu_acknowledge,
};

#define RAM_LOAD	(L2C_SOURCE_RAM | L2C_SOURCE_LOAD)
#define RAM_STORE	(L2C_SOURCE_RAM | L2C_SOURCE_STORE)

static const struct l2c_named_event scf_events[] = {
	{ "cycles",				CYCLES },
	{ "bus_cycles",				0x01d },
	{ "scf_cache_allocate",			0x0f0 },
	{ "scf_cache_refill",			0x0f1, L2C_SOURCE_L3 | L2C_SOURCE_MISS },
	{ "scf_cache",				0x0f2, L2C_SOURCE_L3 },
	{ "scf_cache_wb",			0x0f3 },
	{ "socket_0_rd_data",			0x101 },
	{ "socket_1_rd_data",			0x102 },
	{ "socket_2_rd_data",			0x103 },
	{ "socket_3_rd_data",			0x104 },
	{ "socket_0_wb_data",			0x109 },
	{ "socket_1_wb_data",			0x10a },
	{ "socket_2_wb_data",			0x10b },
	{ "socket_3_wb_data",			0x10c },
	{ "socket_0_rd_outstanding",		0x115 },
	{ "socket_1_rd_outstanding",		0x116 },
	{ "socket_2_rd_outstanding",		0x117 },
	{ "socket_3_rd_outstanding",		0x118 },
	{ "socket_0_rd_access",			0x12d },
	{ "socket_1_rd_access",			0x12e },
	{ "socket_2_rd_access",			0x12f },
	{ "socket_3_rd_access",			0x130 },
	{ "socket_0_wb_access",			0x135 },
	{ "socket_1_wb_access",			0x136 },
	{ "socket_2_wb_access",			0x137 },
	{ "socket_3_wb_access",			0x138 },
	{ "socket_0_wr_access",			0x139 },
	{ "socket_1_wr_access",			0x13a },
	{ "socket_2_wr_access",			0x13b },
	{ "socket_3_wr_access",			0x13c },
	{ "socket_0_wr_data",			0x17c },
	{ "socket_1_wr_data",			0x17d },
	{ "socket_2_wr_data",			0x17e },
	{ "socket_3_wr_data",			0x17f },
	{ "gmem_rd_data",			0x16d },
	{ "gmem_rd_access",			0x16e },
	{ "gmem_rd_outstanding",		0x16f },
	{ "gmem_wb_data",			0x173 },
	{ "gmem_wb_access",			0x174 },
	{ "gmem_wr_data",			0x179 },
	{ "gmem_wr_access",			0x17b },
	{ "gmem_wr_total_bytes",		0x1a0 },
	{ "remote_socket_wr_total_bytes",	0x1a1 },
	{ "remote_socket_rd_data",		0x1a2 },
	{ "remote_socket_rd_outstanding",	0x1a3 },
	{ "remote_socket_rd_access",		0x1a4 },
	{ "cmem_rd_data",			0x1a5, RAM_LOAD },
	{ "cmem_rd_access",			0x1a6, RAM_LOAD },
	{ "cmem_rd_outstanding",		0x1a7 },
	{ "cmem_wb_data",			0x1ab },
	{ "cmem_wb_access",			0x1ac },
	{ "cmem_wr_data",			0x1b1, RAM_STORE },
	{ "cmem_wr_access",			0x1ca, RAM_STORE },
	{ "cmem_wr_total_bytes",		0x1db },
	{}
};

static const struct l2c_named_event ucf_events[] = {
	{ "cycles",			CYCLES },
	{ "bus_cycles",			0x01d },
	{ "slc_allocate",		0x0f0 },
	{ "slc_wb",			0x0f3 },
	{ "slc_refill_rd",		0x109, L2C_SOURCE_LOAD | L2C_SOURCE_MISS },
	{ "slc_refill_wr",		0x10a, L2C_SOURCE_STORE | L2C_SOURCE_MISS },
	{ "slc_access_rd",		0x111, L2C_SOURCE_LOAD },
	{ "slc_access_wr",		0x112, L2C_SOURCE_STORE },
	{ "slc_bytes_rd",		0x113 },
	{ "slc_bytes_wr",		0x114 },
	{ "slc_hit_rd",			0x119, L2C_SOURCE_LOAD | L2C_SOURCE_HIT },
	{ "mem_access_rd",		0x121, RAM_LOAD },
	{ "mem_access_wr",		0x122, RAM_STORE },
	{ "mem_bytes_rd",		0x123 },
	{ "mem_bytes_wr",		0x124 },
	{ "local_snoop",		0x180 },
	{ "ext_snp_access",		0x181 },
	{ "ext_snp_evict",		0x182 },
	{ "slc_access_dataless",	0x183 },
	{ "slc_access_atomic",		0x184 },
	{}
};

static const struct l2c_named_event other_events[] = {
	{ "cycles", CYCLES },
	{}
};

static const struct l2c_format scf_formats[] = {
	{ "event",		"config", CONFIG_EVENT },
	{}
};

static const struct l2c_format ucf_formats[] = {
	{ "event",		"config", CONFIG_EVENT },
	{ "src_loc_noncpu",	"config2", BIT(0) },
	{ "src_loc_cpu",	"config2", BIT(1) },
	{ "src_rem",		"config2", BIT(2) },
	{ "dst_loc_cmem",	"config2", BIT(8) },
	{ "dst_loc_gmem",	"config2", BIT(9) },
	{ "dst_loc_other",	"config2", BIT(10) },
	{ "dst_rem",		"config2", BIT(11) },
	{}
};

static const struct l2c_format other_formats[] = {
	{ "event",		"config", CONFIG_EVENT },
	{ "filter",		"config2", GENMASK_ULL(31, 0) },
	{}
};

#define VARIANT(_name, kind, _decode) { \
	.name = _name, .events = kind##_events, .formats = kind##_formats, .any_cpu = true, \
	.decode = _decode, .has_event = cspmu_has_event, .ops = &cspmu_ops, \
}

static const struct l2c_family scf = VARIANT("nvidia_scf", scf, cspmu_decode);
static const struct l2c_family ucf = VARIANT("nvidia_ucf", ucf, ucf_decode);
static const struct l2c_family other = VARIANT("arm_cspmu", other, cspmu_decode);

/* Returns NULL unless the device is the PMU of a cache. */
static const struct acpi_apmt_node *cache_node(struct device *dev)
{
	const struct acpi_apmt_node **node = dev_get_platdata(dev);

	if (!node || strcmp(to_platform_device(dev)->name, DEVICE_NAME))
		return NULL;
	return (*node)->type == ACPI_APMT_NODE_TYPE_CACHE ? *node : NULL;
}

static const char *cspmu_declines(struct device *dev)
{
	return cache_node(dev) ? NULL : "";
}

static u64 affinity_of(struct device *dev)
{
	return cache_node(dev) ? cache_node(dev)->proc_affinity : U64_MAX;
}

static u64 any_cache(struct device *dev)
{
	return cache_node(dev) ? 0 : U64_MAX;
}

/* Older units have their identity only in the peripheral id registers. */
static u32 read_identity(struct cspmu *c)
{
	u32 id = readl_relaxed(c->page[0] + PMIIDR), p[5];

	if (id)
		return id;
	for (int i = 0; i < ARRAY_SIZE(p); i++)
		p[i] = readl_relaxed(c->page[0] + PMPIDR(i)) & 0xff;
	return FIELD_PREP(PMIIDR_PRODUCT, (p[1] & 0xf) << 8 | p[0]) |
	       FIELD_PREP(PMIIDR_VARIANT, p[2] >> 4) | FIELD_PREP(PMIIDR_REVISION, p[3] >> 4) |
	       FIELD_PREP(PMIIDR_MAKER, (p[4] & 0xf) << 8 | (p[2] & 7) << 4 | p[1] >> 4);
}

/* The SCF and the UCF have one product number, so the whole identity has to match. */
static void identify(struct cspmu *c, struct device *dev, u32 id)
{
	struct l2c_hw *hw = &c->hw;
	int socket = cpumask_empty(&hw->cpus) ? 0 : cpu_to_node(cpumask_first(&hw->cpus));

	hw->family = id == NVIDIA_SCF ? &scf : id == NVIDIA_UCF ? &ucf : &other;
	c->unknown_maker = hw->family == &other;
	snprintf(hw->revision, sizeof(hw->revision), "%x", id);
	snprintf(hw->kernel_identifier, sizeof(hw->kernel_identifier), "%x", id);
	if (c->unknown_maker)
		snprintf(hw->kernel_name, sizeof(hw->kernel_name), "arm_cspmu_cache_%u",
			 L2C_CSPMU_NAMED_BY_INSTANCE ? cache_node(dev)->inst_secondary :
						       l2c_probe_order(dev, any_cache));
	else
		snprintf(hw->kernel_name, sizeof(hw->kernel_name), "%s_pmu_%d",
			 hw->family->name, socket);
}

/* The cycle counter is in the total, and has index 31 however few the others are. */
static void measure(struct cspmu *c, bool atomic)
{
	u32 config = readl_relaxed(c->page[0] + PMCFGR), cycles = !!(config & PMCFGR_CYCLES);
	unsigned int total = FIELD_GET(PMCFGR_LAST, config) + 1;
	struct l2c_hw *hw = &c->hw;

	hw->counters = (BIT(min_t(u32, total - cycles, L2C_CYCLE_COUNTER)) - 1) |
			 cycles << L2C_CYCLE_COUNTER;
	hw->width = FIELD_GET(PMCFGR_TOP_BIT, config) + 1;
	hw->cycle_width = hw->width;
	c->nr_words = DIV_ROUND_UP(total, 32);
	c->in_halves = hw->width > 32 && !atomic;
}

static bool declares_64_bit_layout(struct cspmu *c)
{
	u32 arch = readl_relaxed(c->page[0] + PMDEVARCH), part = FIELD_GET(PMDEVARCH_PART, arch);

	return arch & PMDEVARCH_PRESENT && (part == 0xaf4 || part == 0xaf5);
}

static int cspmu_probe(struct platform_device *pdev, struct list_head *units)
{
	struct device *dev = &pdev->dev;
	struct cspmu *c = devm_kzalloc(dev, sizeof(*c), GFP_KERNEL);
	const struct acpi_apmt_node *node = cache_node(dev);
	int rank = l2c_rank(dev, affinity_of);
	u32 id;

	if (rank < 0 || !c)
		return -ENOMEM;
	for (int i = 0; i < ARRAY_SIZE(c->page); i++) {
		if (i && !(node->flags & ACPI_APMT_FLAGS_DUAL_PAGE))
			c->page[i] = c->page[0];
		else
			c->page[i] = devm_platform_ioremap_resource(pdev, i);
		if (IS_ERR(c->page[i]))
			return PTR_ERR(c->page[i]);
	}

	c->hw.id = rank;
	c->hw.irq = platform_get_irq_optional(pdev, 0);
	l2c_acpi_cpus(node->proc_affinity, node->flags & ACPI_APMT_FLAGS_AFFINITY, &c->hw.cpus);
	c->hw.cache_level = l2c_shared_cache_level(&c->hw.cpus);
	id = node->impl_id ?: read_identity(c);
	identify(c, dev, id);
	/* NVIDIA's firmware may call a link's PMU a cache, and those need other filters. */
	if (c->unknown_maker && FIELD_GET(PMIIDR_MAKER, id) == NVIDIA) {
		dev_info(dev, "it is neither NVIDIA's SCF nor its UCF; use the kernel's arm_cspmu\n");
		return -ENODEV;
	}
	if (c->unknown_maker && declares_64_bit_layout(c)) {
		dev_info(dev, OTHER_LAYOUT "\n");
		return -ENODEV;
	}
	measure(c, node->flags & ACPI_APMT_FLAGS_ATOMIC);
	list_add_tail(&c->hw.node, units);
	return 0;
}

static const struct platform_device_id cspmu_ids[] = {
	{ DEVICE_NAME },
	{}
};
MODULE_DEVICE_TABLE(platform, cspmu_ids);

const struct l2c_family l2c_cspmu = {
	.name		= "arm_cspmu_cache",
	.platform_ids	= cspmu_ids,
	.remedy		= "load this module before arm_cspmu_module, which keeps the other PMUs",
	.declines	= cspmu_declines,
	.probe		= cspmu_probe,
};
