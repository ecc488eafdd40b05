// SPDX-License-Identifier: GPL-2.0-only
/*
 * Events from the instructions that the guest runs. A kind of instruction is
 * instrumented only while a counter wants it: loads and stores would otherwise
 * slow every guest down.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/helper-proto.h"
#include "exec/tb-flush.h"
#include "model.h"

#define CALL_REGISTER_SHIFT	16	/* with CALL_EVICT: the register that has the address */
#define CALL_DIVIDE	BIT(26)
#define CALL_EVICT	BIT(27)
#define CALL_LEAF	BIT(28)
#define CALL_ISB	BIT(29)
#define CALL_PROFILE	BIT(30)
#define CALL_KERNEL	BIT(31)

/* These are rare enough to instrument always, which saves retranslation. */
#define ALWAYS_TRACED	(BIT(INSN_CLREX) | BIT(INSN_IC) | BIT(INSN_TLBI))
#define MEMORY		(BIT(INSN_LOAD) | BIT(INSN_STORE))
#define UNTRACE_MS	2000

static uint32_t traced = ALWAYS_TRACED;
static QEMUTimer *untrace_timer;

static struct {
	uint64_t start, length;
	uint32_t call;
} ranges[64];
static int nr_ranges;

static bool matches(uint32_t insn, uint32_t mask, uint32_t value)
{
	return (insn & mask) == value;
}

/* Encodings: Arm ARM, chapter C4. The CPU is ARMv8.0, with no LSE atomics. */
static uint32_t classify_memory(uint32_t insn)
{
	bool vector = insn & BIT(26);
	bool load = insn & BIT(22);
	uint32_t kinds;

	if (matches(insn, 0x3b000000, 0x18000000))		/* literal */
		return !vector && insn >> 30 == 3 ? 0 : BIT(INSN_LOAD);
	if (matches(insn, 0x38000000, 0x38000000) && !vector) {	/* one register */
		if (matches(insn, 0xc0c00000, 0xc0800000))	/* PRFM */
			return 0;
		load = insn & (BIT(22) | BIT(23));
	}
	kinds = BIT(load ? INSN_LOAD : INSN_STORE);
	if (matches(insn, 0x3f800000, 0x08000000))
		kinds |= BIT(load ? INSN_LDREX : INSN_STREX);
	return kinds;
}

static uint32_t classify(uint32_t insn)
{
	int crn = extract32(insn, 12, 4);
	int crm = extract32(insn, 8, 4);

	if (matches(insn, 0x0a000000, 0x08000000))
		return classify_memory(insn);
	if (matches(insn, 0xfffff0ff, 0xd503305f))
		return BIT(INSN_CLREX);
	if (matches(insn, 0xfffff0df, 0xd503309f))		/* DSB, DMB */
		return BIT(INSN_BARRIER);
	if (!matches(insn, 0xfff80000, 0xd5080000))		/* SYS */
		return 0;
	if (crn == 8)
		return BIT(INSN_TLBI);
	if (crn != 7 || crm == 8 || crm == 9)			/* 8, 9: AT */
		return 0;
	return BIT(crm == 1 || crm == 5 ? INSN_IC : INSN_DC);
}

static uint32_t profiled(uint64_t pc)
{
	for (int i = 0; i < qatomic_read(&nr_ranges); i++)
		if (pc - ranges[i].start < ranges[i].length)
			return ranges[i].call;
	return 0;
}

uint32_t l2vm_before_insn(uint64_t pc, uint32_t insn)
{
	uint32_t any = qatomic_read(&traced) & BIT(INSN_ANY);

	return profiled(pc) | any |
	       (any && matches(insn, 0x7fe0f800, 0x1ac00800) ? CALL_DIVIDE : 0) |
	       (matches(insn, 0xfffff0ff, 0xd50330df) ? CALL_ISB : 0);
}

uint32_t l2vm_after_insn(uint32_t insn, int el)
{
	uint32_t kinds = classify(insn);

	if (vm->cache_sets && matches(insn, 0xffffffe0, 0xd50b7e20))	/* DC CIVAC */
		kinds |= CALL_EVICT | extract32(insn, 0, 5) << CALL_REGISTER_SHIFT;
	else if (!(kinds & qatomic_read(&traced)))
		return 0;
	return el ? kinds | CALL_KERNEL : kinds;
}

static void cause(CPUARMState *env, int code)
{
	struct core *core = core_of(env);

	if (qatomic_read(&core->cluster->listening))
		cluster_event(core->cluster, core->index, code, 1);
	if (core->listening)
		core_pmu_event(env, code, 1);
}

void helper_l2vm_insn(CPUARMState *env, uint32_t call)
{
	struct core *core = core_of(env);
	struct cluster *c = core->cluster;
	bool store = call & BIT(INSN_STORE);
	enum answer answer = FROM_SHARED;
	uint32_t listening;

	if (call & CALL_PROFILE || (call & CALL_LEAF && profiled(env->xregs[30]) == CALL_PROFILE))
		core->instructions++;
	if (call & CALL_ISB) {
		core->synchronized = true;
		/* Every path out of reset has an ISB within a few instructions. */
		if (!core->powered)
			power_on(core);
	}
	if (call & core->listening & BIT(INSN_ANY))
		core_pmu_instruction(env, call & CALL_DIVIDE);
	if (call & CALL_EVICT)
		cache_evict(env, env->xregs[extract32(call, CALL_REGISTER_SHIFT, 5)]);
	listening = qatomic_read(&c->listening) | qatomic_read(&vm->listening) | core->listening;
	listening &= ~BIT(INSN_ANY);
	if (!(call & listening) || (call & CALL_KERNEL && vm->user_only))
		return;

	if (call & MEMORY) {
		answer = cache_access(env, store);
		if (core->counting)
			core_pmu_access(env, call, answer);
		if (core->sampling)
			spe_access(env, call, answer);
		if (answer < FROM_SHARED)
			call &= ~MEMORY;
	}
	for (const struct insn_event *e = vm->family->events; e->kinds; e++)
		if (e->kinds & call & listening)
			cause(env, e->code);
	if (call & BIT(INSN_CLREX) && vm->live.hidden_code != NO_CODE)
		cause(env, vm->live.hidden_code);
	if (answer > FROM_SHARED)
		cause(env, vm->family->refills + store);
}

bool l2vm_wants_address(void)
{
	return vm->cache_sets || vm->private_l2;
}

/* What causes accesses to the shared cache, and refills if it is modelled. */
uint32_t insn_memory_kinds(void)
{
	return vm->injected_only ? 0 : MEMORY;
}

static bool selects(int selected, int code)
{
	return selected == code || (vm->family->counts && vm->family->counts(selected, code));
}

uint32_t insn_kinds_for(int selected)
{
	uint32_t kinds = 0;

	if (vm->injected_only)
		return 0;
	for (const struct insn_event *e = vm->family->events; e->kinds; e++)
		if (selects(selected, e->code))
			kinds |= e->kinds;
	if (vm->cache_sets && vm->family->refills &&
	    (selects(selected, vm->family->refills) || selects(selected, vm->family->refills + 1)))
		kinds |= MEMORY;
	if (selected != NO_CODE && selected == vm->live.hidden_code)
		kinds |= BIT(INSN_CLREX);
	return kinds;
}

/* With the big lock held. No CPU runs an old translation after this access. */
void insn_trace(uint32_t kinds)
{
	if (!(kinds & ~ALWAYS_TRACED))
		return;
	timer_mod(untrace_timer, qemu_clock_get_ms(QEMU_CLOCK_VIRTUAL) + UNTRACE_MS);
	if (kinds & ~traced) {
		qatomic_or(&traced, kinds);
		tb_flush(current_cpu);
	}
}

void insn_trace_core(struct core *core)
{
	qatomic_set(&core->listening, core->counting | (core->sampling ? MEMORY : 0));
	insn_trace(core->listening);
}

static void untrace(void *unused)
{
	uint32_t wanted = ALWAYS_TRACED | vm->listening;

	for_each_cluster(c)
		wanted |= c->listening;
	for (int cpu = 0; cpu < vm->nr_cpus; cpu++)
		wanted |= vm->core[cpu].listening;
	if (traced & ~wanted) {
		qatomic_and(&traced, wanted);
		tb_flush(first_cpu);
	}
}

void insn_profile(uint64_t start, uint64_t length, bool leaf)
{
	if (!length) {
		qatomic_set(&nr_ranges, 0);
	} else {
		assert(nr_ranges < ARRAY_SIZE(ranges));
		ranges[nr_ranges].start = start;
		ranges[nr_ranges].length = length;
		ranges[nr_ranges].call = leaf ? CALL_LEAF : CALL_PROFILE;
		qatomic_store_release(&nr_ranges, nr_ranges + 1);
	}
	tb_flush(current_cpu);
}

void insn_init(void)
{
	untrace_timer = timer_new_ms(QEMU_CLOCK_VIRTUAL, untrace, NULL);
}
