// SPDX-License-Identifier: GPL-2.0-only
/*
 * A cluster's shared cache and, as an option, each core's private L2, so that refills
 * follow from the working set. The caches keep tags only, replace the least recently
 * used way, and see the loads and stores that a counter is watching.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/exec-all.h"
#include "qemu/lockable.h"
#include "model.h"

#define PRIVATE_WAYS	8
#define PRIVATE_SETS	(PRIVATE_L2_SIZE / CACHE_LINE / PRIVATE_WAYS)

void shared_cache_init(struct cluster *c)
{
	if (vm->cache_sets && vm->cache_ways && vm->family->refills)
		c->lines = g_new0(uintptr_t, (size_t)vm->cache_sets * vm->cache_ways);
}

void private_cache_init(struct core *core)
{
	if (vm->private_l2)
		core->lines = g_new0(uintptr_t, PRIVATE_SETS * PRIVATE_WAYS);
}

/* The host's address stands for the physical one. A device's registers give 0. */
static uintptr_t line_at(CPUARMState *env, uint64_t address, bool store)
{
	void *host = NULL;

	probe_access_flags(env, address, 0, store ? MMU_DATA_STORE : MMU_DATA_LOAD,
			   cpu_mmu_index(env_cpu(env), false), true, &host, 0);
	return (uintptr_t)host / CACHE_LINE;
}

/* Makes @line the most recently used of its set, and returns whether it was absent. */
static bool fetch(uintptr_t *lines, uint32_t sets, uint32_t ways, uintptr_t line)
{
	uintptr_t *set = lines + line % sets * ways;
	uint32_t way = 0;
	bool miss;

	while (way < ways - 1 && set[way] != line)
		way++;
	miss = set[way] != line;
	memmove(set + 1, set, way * sizeof(*set));
	set[0] = line;
	return miss;
}

static void drop(uintptr_t *lines, uint32_t sets, uint32_t ways, uintptr_t line)
{
	for (uint32_t way = 0; lines && way < ways; way++)
		if (lines[line % sets * ways + way] == line)
			lines[line % sets * ways + way] = 0;
}

/* This function and the next are about the access that has just completed. */
bool private_cache_misses(CPUARMState *env, bool store)
{
	uintptr_t line = line_at(env, env->l2vm_address, store);

	return line && fetch(core_of(env)->lines, PRIVATE_SETS, PRIVATE_WAYS, line);
}

bool shared_cache_misses(CPUARMState *env, bool store)
{
	uintptr_t line = line_at(env, env->l2vm_address, store);
	struct cluster *c = core_of(env)->cluster;

	QEMU_LOCK_GUARD(&c->lock);
	return line && fetch(c->lines, vm->cache_sets, vm->cache_ways, line);
}

/* DC CIVAC. The caches are not coherent, so other cores keep their copies. */
void cache_evict(CPUARMState *env, uint64_t address)
{
	uintptr_t line = line_at(env, address, false);
	struct core *core = core_of(env);

	drop(core->lines, PRIVATE_SETS, PRIVATE_WAYS, line);
	QEMU_LOCK_GUARD(&core->cluster->lock);
	drop(core->cluster->lines, vm->cache_sets, vm->cache_ways, line);
}
