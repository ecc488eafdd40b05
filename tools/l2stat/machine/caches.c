// SPDX-License-Identifier: GPL-2.0-only
/* Which CPUs share a cache. An offline CPU has no cache or topology files. */
#include "machine/machine.h"

#define MAX_CACHES	16
#define MAX_LEVEL	7

/* A file of the CPU's cache of that level, or "". Valid until the next read_line(). */
const char *cache_file(int cpu, int level, const char *name)
{
	for (int i = 0; level && i < MAX_CACHES; i++) {
		int found = atoi(read_line(CPUS "/cpu%d/cache/index%d/level", cpu, i));

		if (found == level)
			return read_line(CPUS "/cpu%d/cache/index%d/%s", cpu, i, name);
		/* The numbers have no gaps, but some firmware leaves a cache without a level. */
		if (!found && i > level)
			break;
	}
	return "";
}

static cpu_set_t sharers(int cpu, int level)
{
	return parse_cpus(cache_file(cpu, level, "shared_cpu_list"));
}

/* The level of the last cache that just these CPUs share, or 0. */
int shared_cache_level(const cpu_set_t *cpus)
{
	cpu_set_t online = *cpus, shared;

	for_each_cpu(cpu, cpus)
		if (!cpu_online(cpu))
			CPU_CLR(cpu, &online);
	for (int level = MAX_LEVEL; level > 1 && CPU_COUNT(&online); level--) {
		shared = sharers(next_cpu(&online, -1), level);
		if (CPU_EQUAL(&shared, &online))
			return level;
	}
	return 0;
}

/* Firmware that describes no L2 may just be silent, and a shared L2 may be the unit's cache. */
bool lacks_l3(const struct cluster *c)
{
	bool described = false;

	if (c->cache_level > 2 || (c->cache_level && CPU_COUNT(&c->cpus) > 1))
		return false;
	for_each_cpu(cpu, &c->cpus) {
		cpu_set_t l3 = sharers(cpu, 3), inside;

		CPU_AND(&inside, &l3, &c->cpus);
		if (CPU_COUNT(&l3) && CPU_EQUAL(&inside, &l3))
			return false;
		described |= *cache_file(cpu, 2, "level");
	}
	return described;
}

/* The last cache, unless the core has events only for a smaller one that is shared too. */
static cpu_set_t by_cache(const struct machine *m, int cpu)
{
	const struct pmu *pmu = cpu_pmu_of(m, cpu);
	cpu_set_t last = {};

	for (int level = MAX_LEVEL; level > 1; level--) {
		cpu_set_t shared = sharers(cpu, level);

		if (CPU_COUNT(&shared) > 1 && pmu &&
		    *read_line(PMUS "/%s/events/l%dd_cache", pmu->name, level))
			return shared;
		if (!CPU_COUNT(&last))
			last = shared;
	}
	return last;
}

static cpu_set_t by_topology(const struct machine *m, int cpu)
{
	return parse_cpus(read_line(CPUS "/cpu%d/topology/cluster_cpus_list", cpu));
}

/* Fails if that leaves every CPU alone, as the kernel does when firmware tells it nothing. */
static bool divide(struct machine *m, const cpu_set_t *all,
		   cpu_set_t (*neighbours)(const struct machine *m, int cpu))
{
	cpu_set_t left = *all;

	m->nr_clusters = 0;
	for_each_cpu(cpu, &left) {
		struct cluster *c = APPEND(m->clusters, m->nr_clusters);

		c->id = m->nr_clusters - 1;
		c->cpus = neighbours(m, cpu);
		CPU_AND(&c->cpus, &c->cpus, &left);
		CPU_SET(cpu, &c->cpus);
		CPU_XOR(&left, &left, &c->cpus);
	}
	return m->nr_clusters < CPU_COUNT(all) || m->nr_clusters == 1;
}

void clusters_from_caches(struct machine *m)
{
	cpu_set_t all = parse_cpus(read_line(CPUS "/online"));

	for (int i = 0; i < m->nr_cpu_pmus; i++)
		for_each_cpu(cpu, &m->cpu_pmus[i].cpus)
			if (cpu_online(cpu))
				CPU_SET(cpu, &all);
	if (!CPU_COUNT(&all) || divide(m, &all, by_cache))
		return;
	m->guess = "sysfs shows no shared cache, so clusters are taken from cluster_cpus";
	if (divide(m, &all, by_topology))
		return;
	m->guess = "sysfs shows no shared cache and no cluster_cpus, so all CPUs are one cluster";
	m->nr_clusters = 1;
	m->clusters->cpus = all;
}
