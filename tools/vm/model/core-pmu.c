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

#define L1D_CACHE_REFILL	0x03
#define INST_RETIRED		0x08
#define CPU_CYCLES		0x11
#define L2D_CACHE		0x16
#define L2D_CACHE_REFILL	0x17
#define BUS_ACCESS		0x19
#define STALL_BACKEND		0x24
#define L3D_CACHE_REFILL	0x2a
#define L3D_CACHE		0x2b
#define LL_CACHE_RD		0x36
#define LL_CACHE_MISS_RD	0x37
#define L2D_CACHE_INVAL		0x58
#define STREX_FAIL_SPEC		0x6e
#define STALL_BACKEND_MEM	0x4005

/* These costs, in cycles, are made up. Only their order is like that of real cores. */
#define DIVIDE_STALL		12
static const int stall_for[] = {
	[FROM_L2] = 4, [FROM_SHARED] = 20, [FROM_PEER] = 80, [FROM_MEMORY] = 150,
};

/* With several kinds of core, each CPU's PMU has an interrupt of its own. */
#define FIRST_SPI		420

static CPWriteFn *qemu_enable, *qemu_disable;

static bool has_own_event(const struct core *core, int code)
{
	if (code == L2D_CACHE_INVAL || code == STREX_FAIL_SPEC)
		return vm->coherent;
	if (code >= 64)
		return code == core->memory_stall;
	return (code == L1D_CACHE_REFILL || code == STALL_BACKEND) &&
	       core->events & ~core->dead_events & BIT_ULL(code);
}

/* Does a counter that is set to @selected count the event @code? */
static bool counts(const struct core *core, int selected, int code)
{
	const struct family *f = vm->family;
	bool access, refill;

	if (code >= OWN_EVENT)
		return selected == code - OWN_EVENT && has_own_event(core, selected);
	if (selected >= 64 || !(core->events & ~core->dead_events & BIT_ULL(selected)))
		return false;
	if (code == PRIVATE_L2_ACCESS || code == PRIVATE_L2_READ)
		return selected == L2D_CACHE || (selected == LL_CACHE_RD &&
			code == PRIVATE_L2_READ && vm->extllc == EXTLLC_CLEAR_L2);

	access = code == f->accesses || f->counts(f->accesses, code);
	refill = f->refills && ((code | 1) == (f->refills | 1) || f->counts(code, f->refills));
	switch (selected) {
	case INST_RETIRED:
	case L1D_CACHE_REFILL:
	case STALL_BACKEND:
		return false;
	case L2D_CACHE:
		/* Where the private L2 is not modelled, every access misses it. */
		return access && !core->lines;
	case L2D_CACHE_REFILL:
		return core->cluster->cache_level == 2 ? refill : access;
	case L3D_CACHE_REFILL:
		/* It counts each answer from outside the cluster, so also the mesh's hits. */
		return f->cache_on_mesh ? access : refill;
	case LL_CACHE_RD:
		return access && vm->extllc == EXTLLC_SET;
	case LL_CACHE_MISS_RD:
		return vm->extllc == EXTLLC_SET ? refill : access;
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
static void advance(CPUARMState *env, uint32_t counters, uint64_t n)
{
	uint64_t excluded = arm_current_el(env) ? PMXEVTYPER_P : PMXEVTYPER_U;
	uint32_t overflowed = 0;

	if (!(env->cp15.c9_pmcr & PMCRE))
		return;
	for_each_bit(i, counters) {
		uint64_t *value = &env->cp15.c14_pmevcntr[i];

		if (env->cp15.c14_pmevtyper[i] & excluded)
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

static int event_of(CPUARMState *env, int counter)
{
	return env->cp15.c14_pmevtyper[counter] & PMXEVTYPER_EVTCOUNT;
}

void core_pmu_event(CPUARMState *env, int code, uint64_t n)
{
	uint32_t counters = 0;

	for_each_bit(i, enabled_counters(env))
		if (counts(core_of(env), event_of(env, i), code))
			counters |= BIT(i);
	if (counters)
		advance(env, counters, n);
}

bool l2vm_has_cycles(void)
{
	return vm->instructions;
}

uint64_t l2vm_cycles(CPUARMState *env)
{
	return qatomic_read(&core_of(env)->cycles);
}

static void stall(CPUARMState *env, int cycles)
{
	core_of(env)->cycles += cycles;
	core_pmu_event(env, OWN_EVENT | STALL_BACKEND, cycles);
}

void core_pmu_instruction(CPUARMState *env, bool divides)
{
	core_of(env)->cycles++;
	advance(env, core_of(env)->instruction_counters, 1);
	if (divides)
		stall(env, DIVIDE_STALL);
}

/* The events of a load or a store that no cluster PMU has. */
void core_pmu_access(CPUARMState *env, uint32_t kinds, enum answer answer)
{
	struct core *core = core_of(env);

	if (core->lines)
		core_pmu_event(env, kinds & BIT(INSN_LOAD) ? PRIVATE_L2_READ : PRIVATE_L2_ACCESS,
			       1);
	if (qatomic_read(&core->lost_lines))
		core_pmu_event(env, OWN_EVENT | L2D_CACHE_INVAL,
			       qatomic_xchg(&core->lost_lines, 0));
	if (answer == FROM_PEER && kinds & BIT(INSN_STREX))
		core_pmu_event(env, OWN_EVENT | STREX_FAIL_SPEC, 1);
	/* Where the private caches are not modelled, a hit in the shared one stands for theirs. */
	if (!vm->instructions || answer == (core->lines ? FROM_L1 : FROM_SHARED))
		return;
	core_pmu_event(env, OWN_EVENT | L1D_CACHE_REFILL, 1);
	stall(env, stall_for[answer]);
	if (answer > FROM_L2)
		core_pmu_event(env, OWN_EVENT | core->memory_stall, stall_for[answer]);
}

/* Linux sets a counter's event first, and then enables it. */
static void update_listening(CPUARMState *env)
{
	const struct family *f = vm->family;
	struct core *core = core_of(env);
	bool cycles = env->cp15.c9_pmcnten & BIT(CYCLE_COUNTER), wanted = false;

	core->instruction_counters = 0;
	for_each_bit(i, enabled_counters(env)) {
		int selected = event_of(env, i);

		if (selected == INST_RETIRED && vm->instructions)
			core->instruction_counters |= BIT(i);
		cycles |= selected == CPU_CYCLES || selected == STALL_BACKEND;
		wanted |= counts(core, selected, f->accesses) || has_own_event(core, selected) ||
			  (core->lines && counts(core, selected, PRIVATE_L2_READ)) ||
			  (vm->cache_sets && counts(core, selected, f->refills));
	}
	cycles &= vm->instructions;
	if (!core->counting)
		qatomic_set(&core->lost_lines, 0);
	core->counting = (wanted || cycles ? insn_memory_kinds() : 0) |
			 (core->instruction_counters || cycles ? BIT(INSN_ANY) : 0);
	insn_trace_core(core);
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
static void add_events(ARMCPRegInfo *pmceid, uint64_t events)
{
	pmceid->resetvalue |= events;
	pmceid->type = (pmceid->type & ~ARM_CP_CONST) | ARM_CP_NO_RAW;
	pmceid->readfn = read_own_value;
}

/* QEMU has defined these registers by now, but has yet to reset them. */
static void set_identity(ARMCPU *cpu)
{
	uint64_t *pmcr = &cpu->isar.reset_pmcr_el0;

	cpu->midr = (uint32_t)nth_option(vm->midr, CPU(cpu)->cpu_index, cpu->midr);
	system_register(cpu, 0, 0, 0, 0)->resetvalue = cpu->midr;
	*pmcr = (*pmcr & ~PMCRN_MASK) | MIN(vm->core_counters, 6) << PMCRN_SHIFT;
	pmu_register(cpu, 0)->resetvalue = *pmcr;
	/* A reset would otherwise go through the counters that no longer exist. */
	for (int i = pmu_num_counters(&cpu->env); i < 6; i++)
		system_register(cpu, 3, 14, 8, i)->type |= ARM_CP_CONST;
}

static uint64_t dead_events(void)
{
	g_auto(GStrv) words = g_strsplit(vm->dead_events ?: "", ":", -1);
	uint64_t events = 0;

	for (int i = 0; words[i]; i++)
		events |= BIT_ULL(nth_option(words[i], 0, 0) % 64);
	return events;
}

/* Each core has the stall events that Arm's lists give it. */
static void add_stall_events(struct core *core, int part)
{
	switch (part) {
	case 0xd03:	/* Cortex-A53 */
		core->memory_stall = 0xe7;
		return;
	case 0xd07:	/* Cortex-A57 */
	case 0xd08:	/* Cortex-A72 */
		return;
	case 0xd05:	/* Cortex-A55 */
		core->memory_stall = 0xe9;
		break;
	case 0xd0b:	/* Cortex-A76 */
	case 0xd0c:	/* Neoverse N1 */
		break;
	default:
		core->memory_stall = STALL_BACKEND_MEM;
	}
	core->events |= BIT_ULL(STALL_BACKEND);
}

void core_pmu_init(ARMCPU *cpu, DeviceState *gic)
{
	ARMCPRegInfo *set = pmu_register(cpu, 1), *clear = pmu_register(cpu, 2);
	int index = CPU(cpu)->cpu_index, level = nth_option(vm->core_events, index, 0);
	struct core *core = &vm->core[index];

	set_identity(cpu);
	private_cache_init(core);
	if (vm->core_kinds)
		cpu->pmu_interrupt = qdev_get_gpio_in(gic, FIRST_SPI + index);
	if (!vm->family->accesses)
		return;

	if (level >= 2)
		core->events = BIT_ULL(L2D_CACHE) | BIT_ULL(L2D_CACHE_REFILL) | BIT_ULL(BUS_ACCESS);
	if (level >= 3)
		core->events |= BIT_ULL(L3D_CACHE) | BIT_ULL(L3D_CACHE_REFILL);
	if (vm->ll_events)
		core->events |= BIT_ULL(LL_CACHE_RD) | BIT_ULL(LL_CACHE_MISS_RD);
	if (vm->instructions) {
		core->events |= BIT_ULL(INST_RETIRED) | BIT_ULL(L1D_CACHE_REFILL);
		add_stall_events(core, FIELD_EX64(cpu->midr, MIDR_EL1, PARTNUM));
	}
	core->dead_events = dead_events();
	add_events(pmu_register(cpu, 6), (uint32_t)core->events);
	if (core->memory_stall == STALL_BACKEND_MEM)
		add_events(pmu_register(cpu, 6), BIT_ULL(32 + STALL_BACKEND_MEM % 32));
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
