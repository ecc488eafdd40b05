// SPDX-License-Identifier: GPL-2.0-only
/* The PMU of Arm's DynamIQ Shared Unit: the first, DSU-110 and DSU-120. */
#include "qemu/osdep.h"
#include "system/device_tree.h"
#include "model.h"

/* CRm << 4 | op2 */
#define IDR		0x31
#define PMCR		0x50
#define CNTENSET	0x51
#define CNTENCLR	0x52
#define OVSSET		0x53
#define OVSCLR		0x54
#define SELR		0x55
#define INTENSET	0x56
#define INTENCLR	0x57
#define CCNTR		0x60
#define XEVTYPER	0x61
#define XEVCNTR		0x62
#define CEID0		0x64
#define CEID1		0x65

#define PMCR_E		BIT(0)
#define PMCR_P		BIT(1)
#define PMCR_C		BIT(2)
#define PMCR_RES1	BIT(6)	/* before DSU-120 */

struct regs {
	int generation;
	bool enabled;
	uint32_t cnten, inten, select;
	struct core *selected_by;
	uint32_t type[MAX_COUNTERS];
};

static const struct {
	int first, last;
} events[] = {
	{ 0x19, 0x1a }, { 0x1d, 0x1d }, { 0x29, 0x2c }, { 0x60, 0x65 }, { 0xa0, 0xa3 },
	{ 0xc0, 0xc2 }, { 0xd0, 0xd0 }, { 0x119, 0x119 }, { 0x11d, 0x11d }, { 0x160, 0x161 },
	{ 0x219, 0x219 }, { 0x21d, 0x21d }, { 0x260, 0x261 }, { 0x500, 0x502 }, { 0x510, 0x512 },
};

/* What a unit with no cache says in CEID1 is not known; either way it counts none of those. */
static int event_code(const struct cluster *c, int type)
{
	if (type == 0x11)
		return CYCLES_CODE;
	if (!c->cache_level && type >= 0x29 && type <= 0x2c)
		return NO_CODE;
	for (int i = 0; i < ARRAY_SIZE(events); i++)
		if (type >= events[i].first && type <= events[i].last)
			return type;
	return type == vm->live.hidden_code ? type : NO_CODE;
}

static bool is_sum_of(int selected, int code)
{
	return (selected == 0x19 && (code | 1) == 0x61) ||
	       (selected == 0x2a && (code | 1) == 0xa3) ||
	       (selected == 0x2b && (code | 1) == 0xa1);
}

static uint32_t implemented(const struct cluster *c)
{
	return (BIT(c->nr_counters) - 1) | (c->counter[CYCLE_COUNTER].max ? BIT(CYCLE_COUNTER) : 0);
}

static void decode(struct cluster *c)
{
	struct regs *r = c->regs;

	c->running = r->enabled && has_power(c) ? r->cnten : 0;
	c->unmasked = r->enabled || !vm->live.enable_masks_line ? r->inten : 0;
	for_each_bit(i, c->running)
		c->counter[i].code = i == CYCLE_COUNTER ? CYCLES_CODE : event_code(c, r->type[i]);
}

static uint32_t pmcr(const struct cluster *c)
{
	struct regs *r = c->regs;

	return (r->generation < 120 ? 0x41410000 | PMCR_RES1 : 0) |
	       c->nr_counters << 11 | r->enabled;
}

static uint64_t read_register(struct cluster *c, int reg)
{
	struct regs *r = c->regs;

	switch (reg) {
	case IDR:
		return 0x01;
	case PMCR:
		return pmcr(c);
	case CNTENSET:
	case CNTENCLR:
		return r->cnten;
	case OVSSET:
	case OVSCLR:
		return c->overflowed;
	case INTENSET:
	case INTENCLR:
		return r->inten;
	case SELR:
		return r->select;
	case CCNTR:
		return c->counter[CYCLE_COUNTER].value;
	case XEVTYPER:
		return r->select < c->nr_counters ? r->type[r->select] : 0;
	case XEVCNTR:
		return r->select < c->nr_counters ? c->counter[r->select].value : 0;
	case CEID0:
		/* The upper half is as the DSU-120AE's manual shows it. */
		return r->generation == 120 ? 0x00001e0026020000ULL : 0x66020000;
	default:
		return c->cache_level || vm->lists_cache_events ? 0x1e00 : 0;
	}
}

static bool write_pmcr(struct cluster *c, uint64_t value)
{
	struct regs *r = c->regs;
	uint64_t writable = PMCR_E | (r->generation < 120 ? PMCR_P | PMCR_C : 0);

	r->enabled = value & PMCR_E;
	for_each_bit(i, implemented(c))
		if (value & writable & (i == CYCLE_COUNTER ? PMCR_C : PMCR_P))
			c->counter[i].value = 0;
	/* Reserved bits must be written back as they read. */
	return !((value ^ pmcr(c)) & 0x7ff & ~writable);
}

static bool write_register(struct cluster *c, int reg, uint64_t value)
{
	uint32_t mask = value & implemented(c);
	struct regs *r = c->regs;

	switch (reg) {
	case PMCR:
		return write_pmcr(c, value);
	case CNTENSET:
		r->cnten |= mask;
		break;
	case CNTENCLR:
		r->cnten &= ~mask;
		break;
	case OVSSET:
		c->overflowed |= mask;
		break;
	case OVSCLR:
		c->overflowed &= ~mask;
		break;
	case INTENSET:
		r->inten |= mask;
		break;
	case INTENCLR:
		r->inten &= ~mask;
		break;
	case SELR:
		r->select = value & 0x1f;
		return value == r->select;
	case CCNTR:
		c->counter[CYCLE_COUNTER].value = value & c->counter[CYCLE_COUNTER].max;
		return true;
	case XEVTYPER:
		if (r->select < c->nr_counters)
			r->type[r->select] = value;
		return value <= UINT16_MAX;
	case XEVCNTR:
		if (r->select < c->nr_counters)
			c->counter[r->select].value = value & c->counter[r->select].max;
		return true;
	}
	return value == mask;
}

static uint64_t access_register(CPUARMState *env, const ARMCPRegInfo *ri, bool write,
				uint64_t value)
{
	int reg = ri->crm << 4 | ri->opc2;
	struct core *core = core_of(env);
	struct cluster *c = core->cluster;
	struct regs *r = c->regs;

	if (write && vm->live.gate_shut) {
		violation(c, "firmware traps writes to %s, which can hang the machine", ri->name);
		return 0;
	}
	if (reg == XEVTYPER || reg == XEVCNTR)
		check_selected(core, r->selected_by);
	if (reg == SELR && write) {
		r->selected_by = core;
		core->synchronized = false;
	}

	access_begin(c, write);
	if (!write)
		value = read_register(c, reg);
	else if (!write_register(c, reg, value))
		violation(c, "write of %#" PRIx64 " to %s", value, ri->name);
	access_end(c, core->index);
	return value;
}

static uint64_t dsu_read(CPUARMState *env, const ARMCPRegInfo *ri)
{
	return access_register(env, ri, false, 0);
}

static void dsu_write(CPUARMState *env, const ARMCPRegInfo *ri, uint64_t value)
{
	access_register(env, ri, true, value);
}

#define REG(name, access) \
	SYSREG("CLUSTER_" #name, 0, (name) >> 4, (name) & 7, access, ARM_CP_IO, dsu_read, dsu_write)

static const ARMCPRegInfo registers[] = {
	REG(IDR, PL1_R), REG(PMCR, PL1_RW), REG(CNTENSET, PL1_RW), REG(CNTENCLR, PL1_RW),
	REG(OVSSET, PL1_RW), REG(OVSCLR, PL1_RW), REG(SELR, PL1_RW), REG(INTENSET, PL1_RW),
	REG(INTENCLR, PL1_RW), REG(CCNTR, PL1_RW), REG(XEVTYPER, PL1_RW), REG(XEVCNTR, PL1_RW),
	REG(CEID0, PL1_R), REG(CEID1, PL1_R),
};

static void add_cpu(ARMCPU *cpu)
{
	define_arm_cp_regs(cpu, registers);
}

static void fill_with_junk(struct cluster *c)
{
	struct regs *r = c->regs;

	r->enabled = true;
	r->cnten = implemented(c);
	r->inten = implemented(c);
	r->select = junk() & 0x1f;
	r->selected_by = NULL;
	for_each_bit(i, implemented(c))
		r->type[i] = junk() & 1 ? 0x11 : junk();
}

/* Firmware that preserves the PMU leaves out the interrupt enables. */
static void power_up(struct cluster *c)
{
	c->power_losses++;
	if (vm->live.keep_state)
		((struct regs *)c->regs)->inten = 0;
	else
		cluster_junk(c);
}

static void create(struct cluster *c)
{
	struct regs *r = g_new0(struct regs, 1);

	c->regs = r;
	r->generation = list_option(vm->generation, c, 100);
	c->cache_level = list_option(vm->cache_level, c, 3);
	c->nr_counters = MIN(list_option(vm->counters, c, 6), 31);
	/* The first three are Orin's. */
	c->spi = c->rank < 3 ? 547 + c->rank : 176 + c->rank;
	for (int i = 0; i < c->nr_counters; i++) {
		c->counter[i].max = r->generation == 100 ? UINT32_MAX : UINT64_MAX;
		c->counter[i].origins = UINT32_MAX;
	}
	c->counter[CYCLE_COUNTER].max = r->generation < 120 ? UINT64_MAX : 0;
	c->counter[CYCLE_COUNTER].origins = UINT32_MAX;
}

/* The _UIDs run backwards: they are no cluster ids, and nothing may rely on them. */
static void describe_acpi(Aml *container, struct cluster *c)
{
	/* As in one table of the Altra Max: in the next cluster, before that one's own. */
	if (c->rank && c[-1].id == vm->misplaced)
		aml_append(container, acpi_pmu_device("LOST", "ARMHD500", 3000, c - 1));
	if (c->id != vm->misplaced)
		aml_append(container, acpi_pmu_device("DSU0", "ARMHD500", 1000 - c->id, c));
	if (c->id == vm->duplicate)
		aml_append(container, acpi_pmu_device("DUPL", "ARMHD500", 2000, c));
}

static void add_node(void *fdt, const char *name, struct cluster *c)
{
	g_autofree char *path = g_strdup_printf("/%s%d", name, c->id);
	static const char dsu110[] = "arm,dsu-110-pmu\0arm,dsu-pmu";
	struct regs *r = c->regs;
	uint32_t cpus[MAX_CPUS];
	int n = 0;

	for_each_cpu_of(cpu, c)
		cpus[n++] = cpu_to_be32(fdt_cpu_phandle(fdt, cpu));
	fdt_pmu_node(fdt, path, c);
	if (r && r->generation == 110)
		qemu_fdt_setprop(fdt, path, "compatible", dsu110, sizeof(dsu110));
	else
		qemu_fdt_setprop_string(fdt, path, "compatible", "arm,dsu-pmu");
	if (!n)
		cpus[n++] = cpu_to_be32(0xdead);
	qemu_fdt_setprop(fdt, path, "cpus", cpus, n * sizeof(*cpus));
}

/* Nodes come out in reverse, so probe order is not cluster order. */
static void describe_fdt(void *fdt)
{
	for_each_cluster(c) {
		add_node(fdt, "dsu-pmu", c);
		if (c->id == vm->duplicate)
			add_node(fdt, "duplicate-pmu", c);
	}
	if (vm->ghost >= 0)
		add_node(fdt, "ghost-pmu", ghost_cluster());
}

static const struct insn_event insn_events[] = {
	{ BIT(INSN_LOAD),	0xa0 },
	{ BIT(INSN_STORE),	0xa1 },
	{ BIT(INSN_LDREX),	0x60 },
	{ BIT(INSN_STREX),	0x61 },
	{ BIT(INSN_CLREX),	0xc0 },
	{}
};

const struct family dsu_family = {
	.name		= "dsu",
	.core_shift	= 8,
	.events		= insn_events,
	.create		= create,
	.add_cpu	= add_cpu,
	.decode		= decode,
	.junk		= fill_with_junk,
	.power_up	= power_up,
	.counts		= is_sum_of,
	.accesses	= 0x2b,
	.refills	= 0xa2,
	.acpi_cluster	= describe_acpi,
	.fdt		= describe_fdt,
};
