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

/* A cache that only the threads of one core share is that core's private cache. */
static cpu_set_t other_cores_sharing(int cpu, int level)
{
	cpu_set_t shared = sharers(cpu, level), threads;

	threads = parse_cpus(read_line(CPUS "/cpu%d/topology/thread_siblings_list", cpu));
	CPU_SET(cpu, &threads);
	CPU_AND(&threads, &threads, &shared);
	return CPU_EQUAL(&threads, &shared) ? (cpu_set_t){} : shared;
}

/* The last shared cache, unless the core has events only for a smaller one that is shared too. */
static cpu_set_t by_cache(const struct machine *m, int cpu)
{
	const struct kind *k = kind_of(m, cpu);
	cpu_set_t last = {};

	for (int level = MAX_LEVEL; level > 1; level--) {
		cpu_set_t shared = other_cores_sharing(cpu, level);

		if (CPU_COUNT(&shared) && k && k->pmu && !k->type.private_l2 &&
		    *read_line(PMUS "/%s/events/l%dd_cache", k->pmu->name, level))
			return shared;
		if (!CPU_COUNT(&last))
			last = shared;
	}
	return last;
}

static int socket_of(int cpu)
{
	return atoi(read_line(CPUS "/cpu%d/topology/physical_package_id", cpu));
}

static cpu_set_t by_socket(const struct machine *m, int cpu)
{
	int socket = socket_of(cpu);
	cpu_set_t same = {};

	for_each_kind(k, m)
		for_each_cpu(other, &k->cpus)
			if (cpu_online(other) && socket_of(other) == socket)
				CPU_SET(other, &same);
	return same;
}

/*
 * The firmware of Altra and AmpereOne describes each core's own caches, but not the
 * mesh's cache, which serves the whole socket. A hypervisor may describe no cache at all.
 */
static bool shares_its_socket(const struct machine *m, int cpu)
{
	const struct kind *k = kind_of(m, cpu);

	return *cache_file(cpu, 2, "level") || (k && k->type.shares_socket);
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
	cpu_set_t all = {};

	for_each_kind(k, m)
		for_each_cpu(cpu, &k->cpus)
			if (cpu_online(cpu))
				CPU_SET(cpu, &all);
	if (!CPU_COUNT(&all) || divide(m, &all, by_cache))
		return;
	if (shares_its_socket(m, next_cpu(&all, -1))) {
		m->guess = "sysfs shows no shared cache, so each socket is one cluster";
		if (divide(m, &all, by_socket))
			return;
	} else {
		m->guess = "sysfs shows no shared cache, so clusters are taken from cluster_cpus";
		if (divide(m, &all, by_topology))
			return;
	}
	m->guess = "sysfs shows no shared cache and no larger group, so all CPUs are one cluster";
	m->nr_clusters = 1;
	m->clusters->cpus = all;
}

/* The CPUs that compete for a cache with those of @c. */
static cpu_set_t competitors(const struct machine *m, const struct cluster *c)
{
	for_each_cpu(cpu, &c->cpus) {
		cpu_set_t shared = by_cache(m, cpu);

		if (cpu_online(cpu))
			return CPU_COUNT(&shared) || !c->lacks_l3 ? shared : by_socket(m, cpu);
	}
	return c->cpus;
}

/*
 * On Altra and Kunpeng, many clusters with a PMU each share one cache. This makes one
 * cluster of them, with the id of the first. Its PMU must not be used afterwards.
 */
void join_clusters_by_cache(struct machine *m)
{
	for (struct cluster *c = m->clusters; c < m->clusters + m->nr_clusters; c++) {
		struct cluster *end = m->clusters + m->nr_clusters, *kept = c + 1;
		cpu_set_t wider = competitors(m, c), common;

		for (struct cluster *other = c + 1; other < end; other++) {
			CPU_AND(&common, &other->cpus, &wider);
			if (CPU_COUNT(&common))
				CPU_OR(&c->cpus, &c->cpus, &other->cpus);
			else
				*kept++ = *other;
		}
		m->nr_clusters = kept - m->clusters;
		free(c->cpu_list);
		c->cpu_list = format_cpus(&c->cpus);
		if (kept < end)
			c->cache_level = shared_cache_level(&c->cpus);
	}
}
