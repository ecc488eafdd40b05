// SPDX-License-Identifier: GPL-2.0-only
/*
 * Qualcomm's system-register L2 PMU. Whatever no shipping driver does is a
 * forbidden access, because nobody knows what the hardware would make of it.
 */
#include "qemu/osdep.h"
#include "system/device_tree.h"
#include "model.h"

#define PMCR		0x400
#define CNTENCLR	0x403
#define CNTENSET	0x404
#define INTENCLR	0x405
#define INTENSET	0x406
#define OVSCLR		0x407
#define OVSSET		0x408
#define CCNTCR		0x409
#define CCNTR		0x40a
#define CCNTR_HIGH	0x40b	/* Kryo */
#define RESR		0x410
#define RESR_HIGH	0x411	/* Kryo */
/* For each event counter, at 0x420 + 0x10 n */
#define EVENT_BASE	0x420
#define EVCNTCR		0
#define EVCNTR		1
#define EVFILTER	3
#define EVTYPER		4

#define FILTER_SUBUNITS	0xe0000
#define FILTER_ORIGINS	0x7

struct regs {
	uint64_t select;
	struct core *selected_by;
	bool enabled;
	uint32_t cnten;
	uint64_t resr;
	struct {
		uint32_t control, filter, type;
	} counter[MAX_COUNTERS];
};

static uint32_t implemented(const struct cluster *c)
{
	return (BIT(c->nr_counters) - 1) | BIT(CYCLE_COUNTER);
}

static void decode(struct cluster *c)
{
	struct regs *r = c->regs;
	uint32_t groups_taken = 0;

	c->counter[CYCLE_COUNTER].flag_at_32 = vm->live.early_cycle_flag;
	c->running = r->enabled && (c->powered_cpus || vm->live.keep_state) ? r->cnten : 0;
	for_each_bit(i, c->running) {
		uint32_t filter = r->counter[i].filter, group = r->counter[i].type & 7;
		struct counter *k = &c->counter[i];

		/* With a field that no driver sets, a counter counts nothing here. */
		k->code = NO_CODE;
		if (r->counter[i].control)
			continue;
		if (i == CYCLE_COUNTER) {
			k->code = CYCLES_CODE;
			k->origins = UINT32_MAX;
			continue;
		}
		if (!(r->resr >> 63) || (filter & ~FILTER_ORIGINS) != FILTER_SUBUNITS)
			continue;
		if (vm->live.one_per_group && groups_taken & BIT(group))
			continue;
		groups_taken |= BIT(group);
		k->code = extract64(r->resr, 8 * group, group == 7 ? 7 : 8) << 4 | group;
		k->origins = extract32(filter, vm->live.swap_filter, 1) |
			     extract32(filter, !vm->live.swap_filter, 1) << 1 |
			     extract32(filter, 2, 1) << NO_CORE;
	}
}

/* Returns the counter that @index belongs to, or -1. */
static int event_counter(struct cluster *c, uint64_t index)
{
	uint64_t n = (index - EVENT_BASE) >> 4;

	return n < c->nr_counters ? n : -1;
}

static bool read_register(struct cluster *c, uint64_t index, uint64_t *value)
{
	int n = event_counter(c, index);
	struct regs *r = c->regs;

	if (n >= 0 && (index & 0xf) == EVCNTR)
		*value = c->counter[n].value;
	else if (index == PMCR)
		*value = c->nr_counters << 11 | r->enabled;
	else if (index == CNTENSET)
		*value = r->cnten;
	else if (index == INTENSET)
		*value = c->unmasked;
	else if (index == OVSSET)
		*value = c->overflowed;
	else if (index == CCNTR)
		*value = c->counter[CYCLE_COUNTER].value;
	else if (index == RESR)
		*value = r->resr;
	else
		return false;
	return true;
}

static bool write_event_register(struct cluster *c, int n, int offset, uint64_t value)
{
	struct regs *r = c->regs;

	switch (offset) {
	case EVCNTCR:
		r->counter[n].control = value;
		return !value;
	case EVCNTR:
		c->counter[n].value = (uint32_t)value;
		return value <= UINT32_MAX;
	case EVFILTER:
		r->counter[n].filter = value;
		return (value & ~FILTER_ORIGINS) == FILTER_SUBUNITS;
	case EVTYPER:
		r->counter[n].type = value;
		return value <= 7;
	}
	return false;
}

static bool write_register(struct cluster *c, uint64_t index, uint64_t value)
{
	uint32_t mask = value & implemented(c);
	int n = event_counter(c, index);
	struct regs *r = c->regs;

	if (n >= 0)
		return write_event_register(c, n, index & 0xf, value);

	switch (index) {
	case PMCR:
		r->enabled = value & 1;
		if (value == 6)
			for_each_bit(i, implemented(c))
				c->counter[i].value = 0;
		return value <= 1 || value == 6;
	case CNTENCLR:
		r->cnten &= ~mask;
		return value == mask;
	case CNTENSET:
		r->cnten |= mask;
		return value == mask;
	case INTENCLR:
		c->unmasked &= ~mask;
		return value == mask;
	case INTENSET:
		c->unmasked |= mask;
		return value == mask;
	case OVSCLR:
		c->overflowed &= ~mask;
		return value == mask;
	case CCNTCR:
		r->counter[CYCLE_COUNTER].control = value;
		return !value;
	case CCNTR:
		c->counter[CYCLE_COUNTER].value = value;
		return true;
	case RESR:
		r->resr = value;
		return true;
	}
	return false;
}

/* Kryo has the two 64-bit registers in halves. */
static bool read_half(struct cluster *c, uint64_t index, uint64_t *value)
{
	bool high = index == CCNTR_HIGH || index == RESR_HIGH;

	if (!read_register(c, index - high, value))
		return false;
	*value = extract64(*value, 32 * high, 32);
	return true;
}

static bool write_half(struct cluster *c, uint64_t index, uint64_t value)
{
	bool high = index == CCNTR_HIGH || index == RESR_HIGH;
	uint64_t whole = 0;

	if (index - high == CCNTR || index - high == RESR)
		read_register(c, index - high, &whole);
	return write_register(c, index - high, deposit64(whole, 32 * high, 32, value)) &&
	       value <= UINT32_MAX;
}

static void write_select(CPUARMState *env, const ARMCPRegInfo *ri, uint64_t value)
{
	struct core *core = core_of(env);
	struct regs *r = core->cluster->regs;

	r->select = value;
	r->selected_by = core;
	core->synchronized = false;
}

static uint64_t access_data(CPUARMState *env, bool write, uint64_t value)
{
	struct core *core = core_of(env);
	struct cluster *c = core->cluster;
	struct regs *r = c->regs;
	bool kryo = vm->family == &kryo_family;

	check_selected(core, r->selected_by);
	access_begin(c, write);
	if (write && !(kryo ? write_half : write_register)(c, r->select, value))
		violation(c, "write of %#" PRIx64 " to %#" PRIx64, value, r->select);
	if (!write && !(kryo ? read_half : read_register)(c, r->select, &value))
		violation(c, "read of %#" PRIx64, r->select);
	access_end(c, core->index);
	return value;
}

static uint64_t read_data(CPUARMState *env, const ARMCPRegInfo *ri)
{
	return access_data(env, false, 0);
}

static void write_data(CPUARMState *env, const ARMCPRegInfo *ri, uint64_t value)
{
	access_data(env, true, value);
}

static const ARMCPRegInfo registers[] = {
	SYSREG("L2CPUSRSELR_EL1", 3, 0, 6, PL1_W, ARM_CP_IO, NULL, write_select),
	SYSREG("L2CPUSRDR_EL1", 3, 0, 7, PL1_RW, ARM_CP_IO, read_data, write_data),
};

static void add_cpu(ARMCPU *cpu)
{
	define_arm_cp_regs(cpu, registers);
}

static void fill_with_junk(struct cluster *c)
{
	struct regs *r = c->regs;

	r->select = junk();
	r->selected_by = NULL;
	r->enabled = true;
	r->cnten = implemented(c);
	r->resr = junk();
	c->unmasked = implemented(c);
	for_each_bit(i, implemented(c)) {
		r->counter[i].control = junk() & 1;
		r->counter[i].filter = junk() & 1 ? junk() : FILTER_SUBUNITS | FILTER_ORIGINS;
		r->counter[i].type = junk() & 7;
	}
}

static void falkor_create(struct cluster *c)
{
	c->regs = g_new0(struct regs, 1);
	c->nr_counters = MIN(list_option(vm->counters, c, 8), 16);
	c->spi = 176 + c->rank;
	for_each_bit(i, implemented(c))
		c->counter[i].max = i == CYCLE_COUNTER ? UINT64_MAX : UINT32_MAX;
}

/* Centriq's _HID for the children is not known; this one is made up. */
static void falkor_acpi(Aml *scope)
{
	Aml *parent = aml_device("L2PM");

	aml_append(parent, aml_name_decl("_HID", aml_string("QCOM8130")));
	for_each_cluster(c) {
		g_autofree char *name = g_strdup_printf("PM%02X", c->id);

		aml_append(parent, acpi_pmu_device(name, "LVMM0001", c->id, c));
		if (c->id == vm->duplicate)
			aml_append(parent, acpi_pmu_device("DUPL", "LVMM0001", c->id, c));
	}
	if (vm->ghost >= 0)
		aml_append(parent, acpi_pmu_device("GHST", "LVMM0001", vm->ghost, ghost_cluster()));
	aml_append(scope, parent);
}

static void kryo_create(struct cluster *c)
{
	falkor_create(c);
	if (c->rank < 2)
		c->spi = 8 * c->rank;
}

/* Entries go by position, so only the last cluster can lack its interrupt. */
static void kryo_fdt(void *fdt)
{
	uint32_t interrupts[MAX_CPUS + 1][3], first_cpus[MAX_CPUS + 1];
	const char *path = "/l2-pmu";
	int n = 0;

	if (vm->ghost >= 0) {
		fdt_interrupt(interrupts[n], ghost_cluster());
		first_cpus[n++] = cpu_to_be32(vm->nr_cpus);
	}
	for_each_cluster(c) {
		for (int copy = 0; copy <= (c->id == vm->duplicate); copy++) {
			fdt_interrupt(interrupts[n], c);
			first_cpus[n++] = cpu_to_be32(next_cpu_of(c, -1));
		}
	}
	qemu_fdt_add_subnode(fdt, path);
	qemu_fdt_setprop_string(fdt, path, "compatible", "qcom,qcom-l2cache-pmu");
	qemu_fdt_setprop(fdt, path, "qcom,cpu-affinity", first_cpus, n * sizeof(*first_cpus));
	qemu_fdt_setprop(fdt, path, "interrupts", interrupts,
			 (n - (vm->no_irq >= 0)) * sizeof(*interrupts));
}

static const struct insn_event events[] = {
	{ BIT(INSN_DC),				0x400 },
	{ BIT(INSN_IC),				0x401 },
	{ BIT(INSN_TLBI),			0x402 },
	{ BIT(INSN_BARRIER),			0x403 },
	{ BIT(INSN_LOAD),			0x405 },
	{ BIT(INSN_STORE),			0x406 },
	{ BIT(INSN_LOAD) | BIT(INSN_STORE),	0x407 },
	{ BIT(INSN_LDREX),			0x420 },
	{ BIT(INSN_STREX),			0x421 },
	{ BIT(INSN_CLREX),			0x422 },
	{}
};

const struct family falkor_family = {
	.name		= "falkor",
	.events		= events,
	.create		= falkor_create,
	.add_cpu	= add_cpu,
	.decode		= decode,
	.junk		= fill_with_junk,
	.acpi		= falkor_acpi,
};

/* No code of Kryo's is published, so this borrows Falkor's. */
const struct family kryo_family = {
	.name		= "kryo",
	.events		= events,
	.create		= kryo_create,
	.add_cpu	= add_cpu,
	.decode		= decode,
	.junk		= fill_with_junk,
	.fdt		= kryo_fdt,
};
