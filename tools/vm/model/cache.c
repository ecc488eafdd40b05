// SPDX-License-Identifier: GPL-2.0-only
/*
 * A cluster's shared cache, so that refills follow from the working set. It keeps
 * tags only, replaces the least recently used way, and sees every load and store
 * that a counter is watching: the cores have no caches of their own here.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/exec-all.h"
#include "model.h"

void shared_cache_init(struct cluster *c)
{
	if (vm->cache_sets && vm->cache_ways && vm->family->refills)
		c->lines = g_new0(uintptr_t, (size_t)vm->cache_sets * vm->cache_ways);
}

/* For the access that has just completed. The host's address stands for the physical one. */
bool shared_cache_misses(CPUARMState *env, bool store)
{
	struct cluster *c = core_of(env)->cluster;
	uintptr_t line, *set;
	void *host = NULL;
	uint32_t way = 0;
	bool miss;

	probe_access_flags(env, env->l2vm_address, 0, store ? MMU_DATA_STORE : MMU_DATA_LOAD,
			   cpu_mmu_index(env_cpu(env), false), true, &host, 0);
	/* A device's registers are not cached. */
	if (!host)
		return false;
	line = (uintptr_t)host / CACHE_LINE;
	set = c->lines + line % vm->cache_sets * vm->cache_ways;

	qemu_mutex_lock(&c->lock);
	while (way < vm->cache_ways - 1 && set[way] != line)
		way++;
	miss = set[way] != line;
	memmove(set + 1, set, way * sizeof(*set));
	set[0] = line;
	qemu_mutex_unlock(&c->lock);
	return miss;
}
