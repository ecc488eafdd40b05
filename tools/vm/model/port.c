// SPDX-License-Identifier: GPL-2.0-only
/* The test port; port.h describes it. */
#include "qemu/osdep.h"
#include "model.h"

static void inject(CPUARMState *env, const ARMCPRegInfo *ri, uint64_t value)
{
	struct core *core = core_of(env);
	bool elsewhere = value & PORT_INJECT_TARGET && vm->target;
	bool own = !elsewhere && !(value & PORT_INJECT_NO_CORE);
	uint64_t n = value >> PORT_INJECT_COUNT_SHIFT;

	cluster_event(elsewhere ? vm->target : core->cluster, own ? core->index : NO_CORE,
		      value & PORT_INJECT_CODE, n);
	if (own)
		core_pmu_event(env, value & PORT_INJECT_CODE, n);
}

static uint64_t cluster_command(struct cluster *c, int command)
{
	switch (command) {
	case PORT_ACCESSES:
		return c->accesses;
	case PORT_WRITES:
		return c->writes;
	case PORT_INTERRUPTS:
		return c->interrupts;
	case PORT_POWER_LOSSES:
		return c->power_losses;
	case PORT_RUNNING:
		return ctpop32(c->running);
	case PORT_UNANSWERED:
		return c->junk ? 0 : ctpop32(c->overflowed & (c->unmasked | c->running)) +
				     c->answering;
	case PORT_WAKE_UPS:
		return c->wake_ups;
	case PORT_UNMASKED:
		return ctpop32(c->unmasked);
	case PORT_JUNK:
		cluster_junk(c);
		break;
	case PORT_STICK_LINE:
	case PORT_FREE_LINE:
		c->stuck = command == PORT_STICK_LINE;
		break;
	case PORT_TARGET:
		vm->target = c;
		break;
	}
	return 0;
}

/* These events follow the clock, so they go on evenly while the host holds up a CPU. */
static int64_t set_steady(const struct core *core, int code)
{
	struct cluster *c = core->cluster;

	if (code == PORT_OFF) {
		for_each_cluster(each) {
			cluster_lock(each);
			each->nr_steady = 0;
			cluster_unlock(each);
		}
		return 0;
	}
	if (c->nr_steady == ARRAY_SIZE(c->steady))
		return -1;
	cluster_lock(c);
	c->steady[c->nr_steady].origin = core->index;
	c->steady[c->nr_steady++].code = code;
	cluster_unlock(c);
	return 0;
}

static int64_t send_to_host(CPUARMState *env, int channel, size_t length)
{
	char buffer[4096];

	if (channel < PORT_STDOUT || channel > PORT_COVERAGE || length > sizeof(buffer) ||
	    cpu_memory_rw_debug(env_cpu(env), env->xregs[0], buffer, length, false))
		return -1;
	return qemu_write_full(channel, buffer, length) == length ? 0 : -1;
}

static int64_t set_option(CPUARMState *env, size_t length)
{
	char text[64] = "", *value;

	if (length >= sizeof(text) ||
	    cpu_memory_rw_debug(env_cpu(env), env->xregs[0], text, length, false))
		return -1;
	value = strchr(text, '=');
	if (!value)
		return -1;
	*value++ = '\0';
	return set_live_option(text, value) ? 0 : -1;
}

static uint64_t set_access_event(uint64_t arg)
{
	uint64_t eventful = 0;

	vm->access_events = arg >> PORT_INJECT_COUNT_SHIFT ?: 1;
	qatomic_set(&vm->access_event, arg & PORT_INJECT_CODE);
	if (arg != PORT_OFF)
		return 0;
	for_each_cluster(c) {
		cluster_lock(c);
		eventful += c->eventful;
		c->eventful = 0;
		cluster_unlock(c);
	}
	return eventful;
}

static void command(CPUARMState *env, const ARMCPRegInfo *ri, uint64_t value)
{
	uint64_t arg = value >> 8, result = 0;

	switch (value & 0xff) {
	case PORT_ACCESS_EVENT:
		result = set_access_event(arg);
		break;
	case PORT_STEADY:
		result = set_steady(core_of(env), arg);
		break;
	case PORT_MESH_MISSES:
		result = cmn_misses();
		break;
	case PORT_USER_ONLY:
		vm->user_only = arg;
		break;
	case PORT_INJECTED_ONLY:
		vm->injected_only = arg;
		break;
	case PORT_PROFILE:
	case PORT_PROFILE_LEAF:
		insn_profile(env->xregs[0], arg, (value & 0xff) == PORT_PROFILE_LEAF);
		break;
	case PORT_INSTRUCTIONS:
		for (int cpu = 0; cpu < vm->nr_cpus; cpu++)
			result += vm->core[cpu].instructions;
		break;
	case PORT_SEND:
		result = send_to_host(env, arg & 0xff, arg >> 8);
		break;
	case PORT_OPTION:
		result = set_option(env, arg);
		break;
	case PORT_RESET_OPTIONS:
		vm->live = vm->at_start;
		break;
	default:
		for_each_cluster(c) {
			if (arg != c->id && arg != PORT_ALL_CLUSTERS)
				continue;
			cluster_lock(c);
			result += cluster_command(c, value & 0xff);
			cluster_unlock(c);
		}
	}
	env->xregs[0] = result;
}

static const ARMCPRegInfo registers[] = {
	SYSREG("L2VM_INJECT", 3, 8, PORT_INJECT, PL0_W, 0, NULL, inject),
	SYSREG("L2VM_COMMAND", 3, 8, PORT_COMMAND, PL0_W, ARM_CP_IO, NULL, command),
};

void port_add_cpu(ARMCPU *cpu)
{
	define_arm_cp_regs(cpu, registers);
}
