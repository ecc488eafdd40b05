// SPDX-License-Identifier: GPL-2.0-only
/*
 * Cache events in the cores' own PMU. QEMU models that PMU's registers, and leaves
 * a counter alone if it does not know the event. Such counters are advanced here.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "internals.h"
#include "hw/arm/fdt.h"
#include "qemu/main-loop.h"
#include "system/device_tree.h"
#include "model.h"

#define L2D_CACHE		0x16
#define L2D_CACHE_REFILL	0x17
#define BUS_ACCESS		0x19
#define L3D_CACHE_REFILL	0x2a
#define L3D_CACHE		0x2b

/* With several kinds of core, each CPU's PMU has an interrupt of its own. */
#define FIRST_SPI		420

static CPWriteFn *qemu_enable, *qemu_disable;

/* Does a counter that is set to @selected count the cluster's event @code? */
static bool counts(const struct core *core, int selected, int code)
{
	const struct family *f = vm->family;
	bool access = code == f->accesses || f->counts(f->accesses, code);
	bool refill = f->refills && ((code | 1) == (f->refills | 1) || f->counts(code, f->refills));

	if (selected >= 64 || !(core->events & BIT_ULL(selected)))
		return false;
	switch (selected) {
	case L2D_CACHE_REFILL:
		/* A private L2 holds nothing here. */
		return core->cluster->cache_level == 2 ? refill : access;
	case L3D_CACHE_REFILL:
		return refill;
	default:
		/* BUS_ACCESS too: a core's bus leads to the cluster, not to memory. */
		return access;
	}
}

static uint32_t enabled_counters(CPUARMState *env)
{
	return env->cp15.c9_pmcnten & (BIT(pmu_num_counters(env)) - 1);
}

/* On the CPU's own thread, which is the only one to touch these counters. */
void core_pmu_event(CPUARMState *env, int code, uint64_t n)
{
	uint64_t excluded = arm_current_el(env) ? PMXEVTYPER_P : PMXEVTYPER_U;
	struct core *core = core_of(env);
	uint32_t overflowed = 0;

	if (!core->events || !(env->cp15.c9_pmcr & PMCRE))
		return;
	for_each_bit(i, enabled_counters(env)) {
		uint64_t type = env->cp15.c14_pmevtyper[i], *value = &env->cp15.c14_pmevcntr[i];

		if (type & excluded || !counts(core, type & PMXEVTYPER_EVTCOUNT, code))
			continue;
		if (n > UINT32_MAX - (uint32_t)*value)
			overflowed |= BIT(i);
		*value = (uint32_t)(*value + n);
	}
	if (overflowed) {
		BQL_LOCK_GUARD();
		env->cp15.c9_pmovsr |= overflowed;
		qemu_set_irq(env_archcpu(env)->pmu_interrupt,
			     !!(env->cp15.c9_pminten & env->cp15.c9_pmovsr));
	}
}

/* Linux sets a counter's event first, and then enables it. */
static void update_listening(CPUARMState *env)
{
	const struct family *f = vm->family;
	struct core *core = core_of(env);
	bool wanted = false;

	for_each_bit(i, enabled_counters(env)) {
		int selected = env->cp15.c14_pmevtyper[i] & PMXEVTYPER_EVTCOUNT;

		wanted |= counts(core, selected, f->accesses) ||
			  (vm->cache_sets && counts(core, selected, f->refills));
	}
	qatomic_set(&core->listening, wanted ? insn_memory_kinds() : 0);
	insn_trace(core->listening);
}

static void enable(CPUARMState *env, const ARMCPRegInfo *ri, uint64_t value)
{
	qemu_enable(env, ri, value);
	update_listening(env);
}

static void disable(CPUARMState *env, const ARMCPRegInfo *ri, uint64_t value)
{
	qemu_disable(env, ri, value);
	update_listening(env);
}

static ARMCPRegInfo *pmu_register(ARMCPU *cpu, int op2)
{
	return system_register(cpu, 3, 9, 12, op2);
}

static uint64_t read_own_value(CPUARMState *env, const ARMCPRegInfo *info)
{
	return info->resetvalue;
}

/* QEMU would compile a constant into code that all CPUs share. */
static void add_events(ARMCPRegInfo *pmceid, uint32_t events)
{
	pmceid->resetvalue |= events;
	pmceid->type = (pmceid->type & ~ARM_CP_CONST) | ARM_CP_NO_RAW;
	pmceid->readfn = read_own_value;
}

void core_pmu_init(ARMCPU *cpu, DeviceState *gic)
{
	ARMCPRegInfo *set = pmu_register(cpu, 1), *clear = pmu_register(cpu, 2);
	int index = CPU(cpu)->cpu_index, level = nth_option(vm->core_events, index, 0);
	struct core *core = &vm->core[index];

	if (vm->core_kinds)
		cpu->pmu_interrupt = qdev_get_gpio_in(gic, FIRST_SPI + index);
	if (!vm->family->accesses)
		return;

	if (level >= 2)
		core->events = BIT_ULL(L2D_CACHE) | BIT_ULL(L2D_CACHE_REFILL) | BIT_ULL(BUS_ACCESS);
	if (level >= 3)
		core->events |= BIT_ULL(L3D_CACHE) | BIT_ULL(L3D_CACHE_REFILL);
	add_events(pmu_register(cpu, 6), core->events);
	add_events(pmu_register(cpu, 7), core->events >> 32);
	qemu_enable = set->writefn;
	qemu_disable = clear->writefn;
	set->writefn = enable;
	clear->writefn = disable;
}

/* A node for the CPUs that "core-kinds" calls Cortex-A<kind>. */
static void describe_kind(void *fdt, int kind)
{
	g_autofree char *compatible = g_strdup_printf("arm,cortex-a%d-pmu", kind);
	g_autofree char *path = g_strdup_printf("/pmu-a%d", kind);
	uint32_t interrupts[MAX_CPUS][3], cpus[MAX_CPUS];
	int n = 0;

	for (int cpu = 0; cpu < vm->nr_cpus; cpu++) {
		if (nth_option(vm->core_kinds, cpu, 0) != kind)
			continue;
		interrupts[n][0] = cpu_to_be32(GIC_FDT_IRQ_TYPE_SPI);
		interrupts[n][1] = cpu_to_be32(FIRST_SPI + cpu);
		interrupts[n][2] = cpu_to_be32(GIC_FDT_IRQ_FLAGS_LEVEL_HI);
		cpus[n++] = cpu_to_be32(fdt_cpu_phandle(fdt, cpu));
	}
	qemu_fdt_add_path(fdt, path);
	qemu_fdt_setprop_string(fdt, path, "compatible", compatible);
	qemu_fdt_setprop(fdt, path, "interrupts", interrupts, n * sizeof(*interrupts));
	qemu_fdt_setprop(fdt, path, "interrupt-affinity", cpus, n * sizeof(*cpus));
}

void core_pmu_fdt(void *fdt)
{
	if (!vm->core_kinds)
		return;
	qemu_fdt_nop_node(fdt, "/pmu");
	for (int cpu = 0; cpu < vm->nr_cpus; cpu++)
		describe_kind(fdt, nth_option(vm->core_kinds, cpu, 0));
}
