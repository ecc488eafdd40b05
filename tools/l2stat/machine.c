// SPDX-License-Identifier: GPL-2.0-only
/* The PMUs, as sysfs describes them. */
#include <sys/param.h>

#include "l2stat.h"

struct machine machine;

int next_cpu(const cpu_set_t *set, int cpu)
{
	while (++cpu < CPU_SETSIZE)
		if (CPU_ISSET(cpu, set))
			return cpu;
	return -1;
}

/* A CPU that cannot go offline has no such file. */
bool cpu_online(int cpu)
{
	return strcmp(read_line(CPUS "/cpu%d/online", cpu), "0");
}

int serving_cpu(const struct pmu *cluster)
{
	return atoi(read_line(PMUS "/%s/cpumask", cluster->name));
}

/* The kernel does not rotate between cores, so each keeps to its share. */
int share_of_core(const struct pmu *c)
{
	return MAX(c->counters / MAX(CPU_COUNT(&c->cpus), 1), 1);
}

/* For groups that must fit on any core. */
int smallest_share(void)
{
	int counters = MAX_COLUMNS;

	for_each_cluster(c)
		counters = MIN(counters, share_of_core(c));
	return counters;
}

static bool names_code(const struct pmu *pmu, uint64_t code)
{
	glob_t files = find_paths(PMUS "/%s/events/*", pmu->name);
	bool found = false;

	for (size_t i = 0; i < files.gl_pathc && !found; i++) {
		const char *text = read_line("%s", files.gl_pathv[i]);
		uint64_t value;

		found = !strncmp(text, "event=", 6) &&
			!parse_number(text + 6, UINT64_MAX, &value) && value == code;
	}
	globfree(&files);
	return found;
}

/* A cluster that has never been online cannot tell yet. */
bool cluster_has(const struct pmu *cluster, uint64_t code)
{
	if (code >= machine.family->listed_below || code == machine.family->cycles)
		return true;
	/* The kernel names no other code of these, so its silence means nothing. */
	if (!code_is_built_in(code))
		return true;
	return !strcmp(read_line(PMUS "/%s/caps/counters", cluster->name), "unknown") ||
	       names_code(cluster, code);
}

bool pmu_has(const struct pmu *pmu, const struct entry *e)
{
	/* A CPU lists only the architecture's common events. */
	if (e->of_cpu)
		return e->code >= 0x40 || names_code(pmu, e->code);
	return pmu == &machine.l2core || cluster_has(pmu, e->code);
}

bool machine_has(const struct entry *e)
{
	const struct pmu *pmus = e->of_cpu ? machine.cpu_pmus : machine.clusters;

	for (int i = 0; i < (e->of_cpu ? machine.nr_cpu_pmus : machine.nr_clusters); i++)
		if (pmu_has(&pmus[i], e))
			return true;
	return opt.identifier;
}

static void read_pmu(struct pmu *pmu, const char *name, const char *cpus_file)
{
	struct ranges cpus = {};

	pmu->name = must(strdup(name));
	pmu->type = atoi(read_line(PMUS "/%s/type", name));
	pmu->cpu_list = must(strdup(read_line(PMUS "/%s/%s", name, cpus_file)));
	if (!*pmu->cpu_list)
		return;
	if (parse_ranges(pmu->cpu_list, CPU_SETSIZE - 1, &cpus))
		die("the CPUs of %s: %s", name, last_error);
	for (int i = 0; i < cpus.n; i++)
		for (uint64_t cpu = cpus.range[i].first; cpu <= cpus.range[i].last; cpu++)
			CPU_SET(cpu, &pmu->cpus);
}

static void read_cluster(const char *name)
{
	struct pmu *c;

	/* The kernel's own Centriq driver uses the same name. */
	if (!*read_line(PMUS "/%s/identifier", name))
		return;
	c = APPEND(machine.clusters, machine.nr_clusters);
	read_pmu(c, name, "associated_cpus");
	c->identifier = must(strdup(read_line(PMUS "/%s/identifier", name)));
	c->id = atoi(read_line(PMUS "/%s/cluster_id", name));
	c->counters = atoi(read_line(PMUS "/%s/caps/counters", name));
	c->cycle_counter = atoi(read_line(PMUS "/%s/caps/cycle_counter", name));
}

static int by_id(const void *a, const void *b)
{
	return ((const struct pmu *)a)->id - ((const struct pmu *)b)->id;
}

void machine_discover(void)
{
	glob_t pmus = find_paths(PMUS "/*");
	int fewest = 0;

	for (size_t i = 0; i < pmus.gl_pathc; i++) {
		const char *name = basename(pmus.gl_pathv[i]);

		if (!strncmp(name, "l2cache_", 8))
			read_cluster(name);
		else if (!strcmp(name, "l2core"))
			read_pmu(&machine.l2core, name, "cpus");
		else if (!strncmp(name, "armv", 4))
			read_pmu(APPEND(machine.cpu_pmus, machine.nr_cpu_pmus), name, "cpus");
	}
	globfree(&pmus);
	if (!machine.nr_clusters)
		return;

	qsort(machine.clusters, machine.nr_clusters, sizeof(struct pmu), by_id);
	for_each_cluster(c)
		if (c->counters && (!fewest || c->counters < fewest))
			fewest = c->counters;
	/* Until a cluster has been online, plan as for the smallest of the others. */
	for (int i = 0; i < machine.nr_clusters; i++) {
		struct pmu *c = &machine.clusters[i];

		c->counters = c->counters ?: fewest ?: 1;
		if (!machine.family || strstr(machine.identifier, "-unknown")) {
			machine.identifier = c->identifier;
			machine.family = family_of(c->identifier);
		}
		if (machine.family && machine.family->layout == MATRIX)
			c->cycle_counter = true;
	}
}

static void keep_chosen_clusters(void)
{
	int kept = 0;

	for (int i = 0; i < opt.clusters.n; i++) {
		const struct range *r = &opt.clusters.range[i];
		bool any = false;

		for_each_cluster(c)
			any |= (uint64_t)c->id >= r->first && (uint64_t)c->id <= r->last;
		if (!any)
			die("--cluster: no cluster %" PRIu64 "; see 'l2stat topology'", r->first);
	}
	for (int i = 0; i < machine.nr_clusters; i++)
		if (in_ranges(&opt.clusters, machine.clusters[i].id))
			machine.clusters[kept++] = machine.clusters[i];
	machine.nr_clusters = kept;
}

void machine_require(void)
{
	machine_discover();
	if (!machine.nr_clusters)
		die("this machine has no l2cache PMU; 'l2stat doctor' says why");
	if (!machine.family)
		die("the hardware '%s' needs a newer l2stat", machine.identifier);
	if (opt.clusters.n)
		keep_chosen_clusters();
	if ((opt.per_core || opt.pid) && !machine.l2core.name)
		die("--per-core and --pid need the l2core PMU: Falkor or Kryo, Linux 6.2 or later");
}
