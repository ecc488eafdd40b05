// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which cache a cluster shares, for the back ends. The kernel does not export
 * its cache information, and has none for a CPU that has never been online.
 */
#include <linux/acpi.h>
#include <linux/of.h>
#ifdef CONFIG_ACPI
#include <acpi/processor.h>
#endif

#include "fw.h"

/* Also ends the walk of a table that has a loop. */
#define MAX_DEPTH	8

/* The *_cache() functions return something that only the cache's sharers have, or 0. */
static unsigned long of_cache(unsigned int cpu, unsigned int level)
{
	struct device_node *node = of_get_cpu_node(cpu, NULL), *next;
	unsigned long found = 0;
	u32 at = 1;

	for (int i = 0; node && !found && i < MAX_DEPTH; i++) {
		next = of_parse_phandle(node, "next-level-cache", 0);
		of_node_put(node);
		node = next;
		if (of_property_read_u32(node, "cache-level", &at))
			at++;
		if (node && at == level)
			found = node->phandle;
	}
	of_node_put(node);
	return found;
}

#ifdef CONFIG_ACPI
static void *pptt_entry(struct acpi_table_header *pptt, u32 offset, u8 type, size_t size)
{
	struct acpi_subtable_header *entry = (void *)pptt + offset;

	if (offset < sizeof(*pptt) || offset + size > pptt->length || entry->type != type ||
	    entry->length < size || offset + entry->length > pptt->length)
		return NULL;
	return entry;
}

#define pptt_node(pptt, offset)	((struct acpi_pptt_processor *) \
	pptt_entry(pptt, offset, ACPI_PPTT_TYPE_PROCESSOR, sizeof(struct acpi_pptt_processor)))
#define pptt_cache(pptt, offset) ((struct acpi_pptt_cache *) \
	pptt_entry(pptt, offset, ACPI_PPTT_TYPE_CACHE, sizeof(struct acpi_pptt_cache)))

/* The first revision has no leaf flag, but there only leaves have a valid id. */
static u32 pptt_leaf(struct acpi_table_header *pptt, u32 acpi_id)
{
	u32 flags = ACPI_PPTT_ACPI_PROCESSOR_ID_VALID, offset = sizeof(*pptt);
	struct acpi_subtable_header *entry;
	struct acpi_pptt_processor *node;

	if (pptt->revision > 1)
		flags |= ACPI_PPTT_ACPI_LEAF_NODE;
	for (; offset + sizeof(*entry) <= pptt->length; offset += entry->length ?: pptt->length) {
		entry = (void *)pptt + offset;
		node = pptt_node(pptt, offset);
		if (node && (node->flags & flags) == flags && node->acpi_processor_id == acpi_id)
			return offset;
	}
	return 0;
}

/* How many levels of cache are private to a node. */
static unsigned int pptt_levels(struct acpi_table_header *pptt, struct acpi_pptt_processor *node)
{
	u32 *resource = (u32 *)(node + 1), room = (node->header.length - sizeof(*node)) / 4;
	unsigned int levels = 0, depth;
	struct acpi_pptt_cache *cache;

	for (u32 i = 0; i < min(node->number_of_priv_resources, room); i++) {
		cache = pptt_cache(pptt, resource[i]);
		for (depth = 0; cache && depth < MAX_DEPTH; depth++)
			cache = pptt_cache(pptt, cache->next_level_of_cache);
		levels = max(levels, depth);
	}
	return levels;
}

static unsigned long acpi_cache(unsigned int cpu, unsigned int level)
{
	struct acpi_processor *pr = per_cpu(processors, cpu);
	struct acpi_pptt_processor *node;
	struct acpi_table_header *pptt;
	unsigned int levels = 0;
	u32 offset;

	if (!pr || ACPI_FAILURE(acpi_get_table(ACPI_SIG_PPTT, 0, &pptt)))
		return 0;

	offset = pptt_leaf(pptt, pr->acpi_id);
	for (int i = 0; (node = pptt_node(pptt, offset)) && i < MAX_DEPTH; i++) {
		levels += pptt_levels(pptt, node);
		if (levels >= level)
			break;
		offset = node->parent;
	}
	acpi_put_table(pptt);
	return levels >= level ? offset : 0;
}
#else
static unsigned long acpi_cache(unsigned int cpu, unsigned int level)
{
	return 0;
}
#endif

static bool shared_by_exactly(const struct cpumask *cpus, unsigned int level)
{
	unsigned long (*cache_of)(unsigned int cpu, unsigned int level);
	unsigned long cache;
	unsigned int cpu;

	cache_of = acpi_disabled ? of_cache : acpi_cache;
	cache = cache_of(cpumask_first(cpus), level);
	if (!cache)
		return false;
	for_each_possible_cpu(cpu)
		if ((cache_of(cpu, level) == cache) != cpumask_test_cpu(cpu, cpus))
			return false;
	return true;
}

/**
 * l2c_shared_cache_level() - the level of a cluster's own cache
 * @cpus: the cluster
 *
 * Return: 3 or 2 if just these CPUs share a cache of that level, else 0. The L2
 * of a lone CPU does not count, since it may be that core's own.
 */
unsigned int l2c_shared_cache_level(const struct cpumask *cpus)
{
	if (cpumask_empty(cpus))
		return 0;
	if (shared_by_exactly(cpus, 3))
		return 3;
	return cpumask_weight(cpus) > 1 && shared_by_exactly(cpus, 2) ? 2 : 0;
}
