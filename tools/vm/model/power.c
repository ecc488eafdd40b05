// SPDX-License-Identifier: GPL-2.0-only
/* PSCI power-down states. A cluster loses power with its last core. */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/cputlb.h"
#include "exec/helper-proto.h"
#include "qemu/main-loop.h"
#include "kvm-consts.h"
#include "model.h"

#define PSCI_SYSTEM_SUSPEND	0xc400000e

void power_on(struct core *core)
{
	struct cluster *c = core->cluster;

	BQL_LOCK_GUARD();
	core->powered = true;
	cluster_lock(c);
	if (!c->powered_cpus++ && c->down_since) {
		c->wake_ups++;
		if (vm->live.stays_powered) {
			/* It has gone on counting. */
		} else if (vm->family->power_up) {
			vm->family->power_up(c);
		} else if (!vm->live.keep_state) {
			c->power_losses++;
			cluster_junk(c);
		}
	}
	cluster_unlock(c);
}

static void power_off(struct core *core)
{
	struct cluster *c = core->cluster;

	core->powered = false;
	cluster_lock(c);
	if (!--c->powered_cpus)
		c->down_since = c->clock;
	cluster_unlock(c);
}

static void system_power_off(void)
{
	if (!vm->family->outside_cluster || vm->live.keep_state)
		return;
	for_each_cluster(c) {
		cluster_lock(c);
		c->power_losses++;
		cluster_junk(c);
		cluster_unlock(c);
	}
}

/* The core will wake up at @entry, with its MMU off and interrupts masked. */
static void resume_at(CPUARMState *env, uint64_t entry, uint64_t context)
{
	power_off(core_of(env));
	env->cp15.sctlr_el[1] &= ~(SCTLR_M | SCTLR_C | SCTLR_I);
	env->daif = PSTATE_DAIF;
	env->xregs[0] = context;
	env->pc = entry;
	tlb_flush(env_cpu(env));
	arm_rebuild_hflags(env);
}

/*
 * Linux turns the GIC's CPU interface off, and relies on a wake request from the
 * redistributor, which QEMU lacks. The interface loses its state here anyway.
 */
static void allow_wake_up(ARMCPU *cpu)
{
	const ARMCPRegInfo *igrpen1 = system_register(cpu, 0, 12, 12, 7);

	igrpen1->writefn(&cpu->env, igrpen1, 1);
}

/* Returns true if the call needs nothing more from QEMU. */
bool l2vm_psci_call(ARMCPU *cpu)
{
	CPUARMState *env = &cpu->env;
	uint64_t *x = env->xregs;

	switch (x[0]) {
	case QEMU_PSCI_0_2_FN_CPU_OFF:
		power_off(core_of(env));
		return false;
	case QEMU_PSCI_0_2_FN64_CPU_SUSPEND:
		if (!(x[1] & PSCI_POWER_DOWN))
			return false;
		resume_at(env, x[2], x[3]);
		allow_wake_up(cpu);
		helper_wfi(env, 4);
		return true;
	case PSCI_SYSTEM_SUSPEND:
		system_power_off();
		/* The wake-up comes at once. */
		resume_at(env, x[1], x[2]);
		return true;
	case QEMU_PSCI_1_0_FN_PSCI_FEATURES:
		if (x[1] != PSCI_SYSTEM_SUSPEND)
			return false;
		x[0] = 0;
		return true;
	}
	return false;
}
