// SPDX-License-Identifier: GPL-2.0-only
/*
 * The Statistical Profiling Extension, version 1. Its registers and packets are as the kernel's
 * driver and perf's decoder have them. Only loads and stores count towards the interval, and the
 * latencies are made up.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "internals.h"
#include "exec/cpu-common.h"
#include "qemu/main-loop.h"
#include "model.h"

#define SPE_PPI		21
#define RECORD_SIZE	64

/* The registers, as 8 * (CRm - 9) + op2. */
enum {
	PMSCR, PMSICR = 2, PMSIRR, PMSFCR, PMSEVFR, PMSLATFR, PMSIDR, PMBLIMITR, PMBPTR, PMBSR = 11,
	PMBIDR = 15, NR_REGISTERS
};

#define PMSCR_CONTEXT	BIT(3)
#define PMSCR_PHYSICAL	BIT(4)
#define PMSCR_TIME	BIT(5)
#define PMSFCR_EVENTS	BIT(0)
#define PMSFCR_TYPE	BIT(1)
#define PMSFCR_LATENCY	BIT(2)
#define PMSFCR_LOADS	BIT(17)
#define PMSFCR_STORES	BIT(18)
#define PMBSR_SERVICE	BIT(17)
#define PMBSR_FULL	1
#define NON_SECURE	BIT_ULL(63)

#define RETIRED_L1_TLB	0x16
#define L1_REFILL	BIT(3)
#define LLC_ACCESS	BIT(8)
#define LLC_MISS	BIT(9)
/* The events that version 1 can filter by. */
#define FILTERED_EVENTS	0xffff0000ff00f0aaULL

struct outcome {
	int events, latency, source;
};

/* The sources have the codes of a Neoverse core. */
static const struct outcome loads[] = {
	[FROM_L1]	= { RETIRED_L1_TLB, 7, 0x0 },
	[FROM_L2]	= { RETIRED_L1_TLB | L1_REFILL, 15, 0x8 },
	[FROM_SHARED]	= { RETIRED_L1_TLB | L1_REFILL | LLC_ACCESS, 60, 0xb },
	[FROM_PEER]	= { RETIRED_L1_TLB | L1_REFILL | LLC_ACCESS | LLC_MISS, 120, 0x9 },
	[FROM_MEMORY]	= { RETIRED_L1_TLB | L1_REFILL | LLC_ACCESS | LLC_MISS, 250, 0xe },
};

/* A store retires into a buffer, so it looks quick wherever its line is. */
static const struct outcome any_store = { RETIRED_L1_TLB, 5 };

static struct spe {
	uint64_t reg[NR_REGISTERS];
	qemu_irq irq;
} units[MAX_CPUS];

int l2vm_spe_interrupt(void)
{
	return vm->spe ? SPE_PPI : 0;
}

static struct spe *spe_of(CPUARMState *env)
{
	return &units[env_cpu(env)->cpu_index];
}

/* With the big lock held. */
static void update(CPUARMState *env)
{
	struct spe *s = spe_of(env);
	bool stopped = s->reg[PMBSR] & PMBSR_SERVICE;

	qemu_set_irq(s->irq, stopped);
	core_of(env)->sampling = s->reg[PMSCR] & 3 && s->reg[PMBLIMITR] & 1 && !stopped;
	insn_trace_core(core_of(env));
}

static uint64_t read_register(CPUARMState *env, const ARMCPRegInfo *ri)
{
	return spe_of(env)->reg[8 * (ri->crm - 9) + ri->opc2];
}

static void write_register(CPUARMState *env, const ARMCPRegInfo *ri, uint64_t value)
{
	int n = 8 * (ri->crm - 9) + ri->opc2;

	spe_of(env)->reg[n] = n == PMSEVFR ? value & FILTERED_EVENTS : value;
	update(env);
}

static bool passes_filters(const struct spe *s, bool store, const struct outcome *o)
{
	uint64_t filter = s->reg[PMSFCR];

	return (!(filter & PMSFCR_EVENTS) || !(s->reg[PMSEVFR] & ~o->events)) &&
	       (!(filter & PMSFCR_TYPE) || filter & (store ? PMSFCR_STORES : PMSFCR_LOADS)) &&
	       (!(filter & PMSFCR_LATENCY) || o->latency >= s->reg[PMSLATFR]);
}

/* The header says how many bytes the payload has. */
static uint8_t *packet(uint8_t *at, int header, uint64_t payload)
{
	int size = 1 << extract32(header, 4, 2);

	*at = header;
	stn_le_p(at + 1, size, payload);
	return at + 1 + size;
}

static uint64_t physical(CPUARMState *env, uint64_t address, MMUAccessType type)
{
	GetPhysAddrResult result = {};
	ARMMMUFaultInfo fault = {};

	return get_phys_addr(env, address, type, 0, ARMMMUIdx_E10_1, &result, &fault) ?
	       0 : result.f.phys_addr;
}

static void write_record(CPUARMState *env, uint32_t kinds, const struct outcome *o)
{
	bool store = kinds & BIT(INSN_STORE),
	     exclusive = kinds & (BIT(INSN_LDREX) | BIT(INSN_STREX));
	uint8_t record[RECORD_SIZE] = {}, *at = record;
	struct spe *s = spe_of(env);
	uint64_t to = physical(env, s->reg[PMBPTR], MMU_DATA_STORE);

	at = packet(at, 0xb0, extract64(env->l2vm_pc, 0, 56) | (uint64_t)arm_current_el(env) << 61 |
			      NON_SECURE);
	if (s->reg[PMSCR] & PMSCR_CONTEXT)
		at = packet(at, 0x64, env->cp15.contextidr_el[1]);
	at = packet(at, 0x49, store | (exclusive ? 0xa : 0));
	at = packet(at, 0x52, o->events);
	at = packet(at, 0x99, 2);
	at = packet(at, 0x98, o->latency);
	at = packet(at, 0xb2, env->l2vm_address);
	at = packet(at, 0x9a, 1);
	if (s->reg[PMSCR] & PMSCR_PHYSICAL)
		at = packet(at, 0xb3, physical(env, env->l2vm_address, MMU_DATA_LOAD) | NON_SECURE);
	if (!store)
		at = packet(at, 0x43, o->source);
	if (s->reg[PMSCR] & PMSCR_TIME)
		packet(at, 0x71, gt_get_countervalue(env));
	else
		*at = 0x01;

	if (to)
		cpu_physical_memory_write(to, record, sizeof(record));
	else
		violation(core_of(env)->cluster, "the SPE buffer is not mapped");
	s->reg[PMBPTR] += sizeof(record);
}

void spe_access(CPUARMState *env, uint32_t kinds, enum answer answer)
{
	const struct outcome *o = kinds & BIT(INSN_STORE) ? &any_store : &loads[answer];
	struct spe *s = spe_of(env);

	if (!(s->reg[PMSCR] & BIT(arm_current_el(env))))
		return;
	if (!s->reg[PMSICR])
		s->reg[PMSICR] = ((uint32_t)s->reg[PMSIRR] & ~0xff) +
				 (s->reg[PMSIRR] & 1 ? g_random_int() & 0xff : 0);
	if (--s->reg[PMSICR] || !passes_filters(s, kinds & BIT(INSN_STORE), o))
		return;
	write_record(env, kinds, o);
	if (s->reg[PMBPTR] + RECORD_SIZE > (s->reg[PMBLIMITR] & ~0xfffULL)) {
		BQL_LOCK_GUARD();
		s->reg[PMBSR] = PMBSR_SERVICE | PMBSR_FULL;
		update(env);
	}
}

void spe_add_cpu(ARMCPU *cpu, DeviceState *gic)
{
	static const int present[] = {
		PMSCR, PMSICR, PMSIRR, PMSFCR, PMSEVFR, PMSLATFR, PMSIDR, PMBLIMITR, PMBPTR, PMBSR,
		PMBIDR,
	};
	int spis = object_property_get_uint(OBJECT(gic), "num-irq", NULL) - GIC_FIRST_SPI;
	struct spe *s = spe_of(&cpu->env);

	s->irq = qdev_get_gpio_in(gic, spis + GIC_FIRST_SPI * CPU(cpu)->cpu_index + SPE_PPI);
	/* All three filters, data sources, an interval of at least 1024, and 64-byte records. */
	s->reg[PMSIDR] = 0x26417;
	s->reg[PMBIDR] = 6;
	system_register(cpu, 0, 0, 5, 0)->resetvalue |= 1ULL << R_ID_AA64DFR0_PMSVER_SHIFT;
	for (const int *n = present; n < present + ARRAY_SIZE(present); n++) {
		ARMCPRegInfo ri = SYSREG("SPE", 0, 9 + *n / 8, *n % 8,
					 *n == PMSIDR || *n == PMBIDR ? PL1_R : PL1_RW, ARM_CP_IO,
					 read_register, write_register);

		ri.crn = 9;
		define_one_arm_cp_reg(cpu, &ri);
	}
}
