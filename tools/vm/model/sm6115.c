// SPDX-License-Identifier: GPL-2.0-only
/* The memory-mapped L2 counters of Qualcomm's SM6115. Counters have their own numbers. */
#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "system/device_tree.h"
#include "model.h"

#define TENURE_CONFIG	0x52c
#define LOW_THRESHOLD	0x534
#define MID_THRESHOLD	0x538
#define OCCURRENCES	0x53c	/* of counters 6 to 8 */
#define TENURE_COUNT	0x548
#define CONFIG		0x54c
#define STATUS		0x560
#define COUNTS		0x634	/* of counters 0 to 4 */

#define TENURE		5
#define NR_COUNTERS	9

/* Where each counter's enable, zero and clear-overflow bits are. */
static const struct {
	int reg, enable, zero, clear;
} bits[NR_COUNTERS] = {
	{ 0, 0, 5, 18 }, { 0, 1, 6, 19 }, { 0, 2, 7, 20 }, { 0, 3, 8, 21 }, { 0, 4, 9, 22 },
	{ 1, 19, 12, 13 }, { 1, 2, 0, 3 }, { 1, 6, 4, 7 }, { 1, 10, 8, 11 },
};

static const uint32_t known_bits[2] = { 0x007c03ff, 0x00083ddd };

struct regs {
	MemoryRegion page;
	uint32_t config[2];
	uint32_t low, mid;
};

static uint64_t page_address(const struct cluster *c)
{
	return c->rank == 0 ? 0x0f111000 : c->rank == 1 ? 0x0f011000 : 0x0f200000 + (c->rank << 12);
}

/* A pulse bit holds its counter or flag at zero, so one that is left set shows. */
static void decode(struct cluster *c)
{
	uint32_t were_running = c->running;
	struct regs *r = c->regs;

	c->running = 0;
	c->answering = false;
	for (int i = 0; i < NR_COUNTERS; i++) {
		uint32_t config = r->config[bits[i].reg];

		if (config & BIT(bits[i].zero))
			c->counter[i].value = 0;
		else if (config & BIT(bits[i].enable))
			c->running |= BIT(i);
		if (config & BIT(bits[i].clear)) {
			c->overflowed &= ~BIT(i);
			c->answering = true;
		}
	}
	if (!(c->running & BIT(TENURE)))
		c->running &= BIT(TENURE) - 1;
	for_each_bit(i, vm->live.enable_zeroes ? c->running & ~were_running : 0)
		c->counter[i].value = 0;
}

/* The block is outside the cluster's power domain, and times its stays. */
static void power_up(struct cluster *c)
{
	uint64_t ticks = muldiv64(c->clock - c->down_since, 19200000, NANOSECONDS_PER_SECOND);
	struct regs *r = c->regs;
	int range = ticks <= r->low ? 6 : ticks <= r->mid ? 7 : 8;

	if (c->running & BIT(TENURE))
		cluster_add(c, TENURE, ticks);
	if (c->running & BIT(range))
		cluster_add(c, range, 1);
}

static uint64_t page_read(void *cluster, hwaddr offset, unsigned int size)
{
	struct cluster *c = cluster;
	struct regs *r = c->regs;
	uint64_t value = 0;

	access_begin(c, false);
	if (size != 4)
		violation(c, "read of %u bytes", size);
	else if (offset == CONFIG || offset == TENURE_CONFIG)
		value = r->config[offset == TENURE_CONFIG];
	else if (offset == LOW_THRESHOLD || offset == MID_THRESHOLD)
		value = offset == LOW_THRESHOLD ? r->low : r->mid;
	else if (offset == STATUS)
		value = c->overflowed;
	else if (offset >= COUNTS && offset < COUNTS + 4 * TENURE)
		value = c->counter[(offset - COUNTS) / 4].value;
	else if (offset >= OCCURRENCES && offset < TENURE_COUNT)
		value = c->counter[6 + (offset - OCCURRENCES) / 4].value;
	else
		violation(c, "read of offset %#" HWADDR_PRIx, offset);
	access_end(c, NO_CORE);
	return value;
}

static void page_write(void *cluster, hwaddr offset, uint64_t value, unsigned int size)
{
	struct cluster *c = cluster;
	struct regs *r = c->regs;
	int n = offset == TENURE_CONFIG;
	bool ok = size == 4;

	access_begin(c, true);
	if (offset == CONFIG || offset == TENURE_CONFIG) {
		ok &= !((value ^ r->config[n]) & ~known_bits[n]);
		r->config[n] = value;
	} else if (offset == LOW_THRESHOLD || offset == MID_THRESHOLD) {
		ok &= value >= 1 && value <= INT32_MAX && !(c->running >> (TENURE + 1));
		*(offset == LOW_THRESHOLD ? &r->low : &r->mid) = value;
	} else {
		ok = false;
	}
	if (!ok)
		violation(c, "write of %#" PRIx64 " to offset %#" HWADDR_PRIx, value, offset);
	access_end(c, NO_CORE);
}

/* Everything is enabled, with random bits where no driver says what they mean. */
static void fill_with_junk(struct cluster *c)
{
	struct regs *r = c->regs;

	r->config[0] = (junk() & ~known_bits[0]) | 0x1f | (junk() & BIT(7));
	r->config[1] = (junk() & ~known_bits[1]) | 0x80444;
	r->low = junk();
	r->mid = junk();
}

static void create(struct cluster *c)
{
	struct regs *r = g_new0(struct regs, 1);

	c->regs = r;
	c->nr_counters = NR_COUNTERS;
	c->spi = c->rank < 2 ? 57 + c->rank : 176 + c->rank;
	c->unmasked = BIT(NR_COUNTERS) - 1;
	for (int i = 0; i < NR_COUNTERS; i++)
		c->counter[i] = (struct counter){
			.max = UINT32_MAX, .code = i ?: CYCLES_CODE, .origins = UINT32_MAX,
		};
	map_registers(&r->page, page_address(c), 0x1000, page_read, page_write, c);
}

static void add_child(void *fdt, const char *name, struct cluster *c)
{
	g_autofree char *path = g_strdup_printf("/l2cache_pmu/%s%d@%" PRIx64, name, c->id,
						page_address(c));

	fdt_pmu_node(fdt, path, c);
	qemu_fdt_setprop_sized_cells(fdt, path, "reg", 2, page_address(c), 2, 0x1000);
	qemu_fdt_setprop_cell(fdt, path, "cluster-id", c->id);
}

static void describe_fdt(void *fdt)
{
	static const char apcs[] = "qcom,sm6115-apcs-hmss-global\0qcom,msm8994-apcs-kpss-global";
	const char *mailbox = "/mailbox@f111000", *pmu = "/l2cache_pmu";

	qemu_fdt_add_subnode(fdt, mailbox);
	qemu_fdt_setprop(fdt, mailbox, "compatible", apcs, sizeof(apcs));
	qemu_fdt_setprop_sized_cells(fdt, mailbox, "reg", 2, 0x0f111000, 2, 0x1000);
	qemu_fdt_setprop_cell(fdt, mailbox, "#mbox-cells", 1);

	qemu_fdt_add_subnode(fdt, pmu);
	qemu_fdt_setprop_string(fdt, pmu, "compatible", "qcom,l2cache-pmu");
	qemu_fdt_setprop_cell(fdt, pmu, "#address-cells", 2);
	qemu_fdt_setprop_cell(fdt, pmu, "#size-cells", 2);
	qemu_fdt_setprop(fdt, pmu, "ranges", NULL, 0);
	for_each_cluster(c) {
		add_child(fdt, "cluster", c);
		if (c->id == vm->duplicate)
			add_child(fdt, "duplicate", c);
	}
	if (vm->ghost >= 0)
		add_child(fdt, "ghost", ghost_cluster());
}

static const struct insn_event events[] = {
	{ BIT(INSN_STORE),	1 },
	{ BIT(INSN_LOAD),	2 },
	{ BIT(INSN_CLREX),	3 },
	{}
};

const struct family sm6115_family = {
	.name		= "sm6115",
	.events		= events,
	.create		= create,
	.decode		= decode,
	.junk		= fill_with_junk,
	.power_up	= power_up,
	.outside_cluster = true,
	.fdt		= describe_fdt,
};
