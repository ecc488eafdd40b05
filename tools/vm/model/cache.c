// SPDX-License-Identifier: GPL-2.0-only
/*
 * A cluster's shared cache and, as an option, each core's L1 and L2, so that refills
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
#define L1_SETS		64

/*
 * With "coherent", a directory knows which cores hold each line. An entry is one word, so that
 * cores need no lock. A line that another one displaces from its entry is simply forgotten.
 */
#define HOLDERS		0xffff
#define DIRTY		BIT_ULL(16)
#define TAG_SHIFT	17

static uint64_t directory[1 << 14];

void shared_cache_init(struct cluster *c)
{
	if (vm->cache_sets && vm->cache_ways && vm->family->refills)
		c->lines = g_new0(uintptr_t, (size_t)vm->cache_sets * vm->cache_ways);
}

void private_cache_init(struct core *core)
{
	if (!vm->private_l2)
		return;
	core->lines = g_new0(uintptr_t, PRIVATE_SETS * PRIVATE_WAYS);
	core->l1_lines = g_new0(uintptr_t, L1_SETS * PRIVATE_WAYS);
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

static void drop_private(struct core *core, uintptr_t line)
{
	drop(core->l1_lines, L1_SETS, PRIVATE_WAYS, line);
	drop(core->lines, PRIVATE_SETS, PRIVATE_WAYS, line);
}

/* Returns whether another core had written the line, and so has to send it. */
static bool claim(struct core *core, uintptr_t line, bool store)
{
	uint64_t *entry = &directory[line % ARRAY_SIZE(directory)], self = BIT(core - vm->core);
	uint64_t seen, old, new;

	do {
		seen = qatomic_read(entry);
		old = seen >> TAG_SHIFT == line ? seen & (DIRTY | HOLDERS) : 0;
		new = store ? self | DIRTY : old & self ? old : (old & HOLDERS) | self;
	} while (new != old && qatomic_cmpxchg(entry, seen, line << TAG_SHIFT | new) != seen);

	for_each_bit(cpu, old & ~new & HOLDERS)
		qatomic_inc(&vm->core[cpu].lost_lines);
	if (!old || old & self)
		return false;
	drop_private(core, line);
	return old & DIRTY;
}

static enum answer ask_shared_cache(struct cluster *c, uintptr_t line)
{
	if (!c->lines)
		return FROM_SHARED;
	QEMU_LOCK_GUARD(&c->lock);
	return fetch(c->lines, vm->cache_sets, vm->cache_ways, line) ? FROM_MEMORY : FROM_SHARED;
}

/* This is about the access that has just completed. */
enum answer cache_access(CPUARMState *env, bool store)
{
	struct core *core = core_of(env);
	uintptr_t line = l2vm_wants_address() ? line_at(env, env->l2vm_address, store) : 0;
	enum answer answer;
	bool peer;

	if (!line)
		return core->lines ? FROM_L1 : FROM_SHARED;
	peer = vm->coherent && claim(core, line, store);
	if (core->lines && !fetch(core->l1_lines, L1_SETS, PRIVATE_WAYS, line))
		return FROM_L1;
	if (core->lines && !fetch(core->lines, PRIVATE_SETS, PRIVATE_WAYS, line))
		return FROM_L2;
	answer = peer ? FROM_PEER : ask_shared_cache(core->cluster, line);
	if (qatomic_read(&vm->listening))
		cmn_request(line, answer);
	return answer;
}

/* DC CIVAC. Other cores keep their copies. */
void cache_evict(CPUARMState *env, uint64_t address)
{
	uintptr_t line = line_at(env, address, false);
	struct core *core = core_of(env);

	drop_private(core, line);
	QEMU_LOCK_GUARD(&core->cluster->lock);
	drop(core->cluster->lines, vm->cache_sets, vm->cache_ways, line);
}
