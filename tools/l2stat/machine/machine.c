// SPDX-License-Identifier: GPL-2.0-only
/* The PMUs: ours, else the kernel's own for the same hardware, and those of the cores. */
#include <fnmatch.h>

#include "machine/machine.h"

/* Of hardware that no list describes, this many events are shown by default. */
#define UNKNOWN_DEFAULTS	3

/* Where the cluster's events open now, or -1. One PMU may list a CPU for each cluster. */
int serving_cpu(const struct cluster *c)
{
	cpu_set_t listed = parse_cpus(read_line(PMUS "/%s/cpumask", c->pmu.name)), own;

	CPU_AND(&own, &listed, &c->cpus);
	/* Only our driver, which gives an identifier, parks a cluster on another's CPU. */
	return next_cpu(CPU_COUNT(&own) || !c->identifier ? &own : &listed, -1);
}

static uint64_t code_in(const char *file)
{
	const char *text = read_line("%s", file);
	uint64_t code;

	if (strncmp(text, "event=", 6) || parse_number(text + 6, MAX_CODE, &code))
		return NO_CODE;
	return code;
}

static struct pmu read_pmu(const char *name)
{
	struct pmu pmu = { must(strdup(name)), atoi(read_line(PMUS "/%s/type", name)) };
	glob_t files = find_paths(PMUS "/%s/events/*", name);

	pmu.cpus = parse_cpus(read_line(PMUS "/%s/cpus", name));
	pmu.events = must(json_object());
	for (size_t i = 0; i < files.gl_pathc; i++) {
		uint64_t code = code_in(files.gl_pathv[i]);

		if (code != NO_CODE)
			json_object_set_new(pmu.events, basename(files.gl_pathv[i]),
					    json_integer(code));
		pmu.listed |= code < 64 ? 1ULL << code : 0;
		pmu.cycle_counter |= code == MAX_CODE;
	}
	globfree(&files);
	return pmu;
}

static struct cluster *add_cluster(struct machine *m, const char *name)
{
	struct cluster *c = APPEND(m->clusters, m->nr_clusters);

	c->pmu = read_pmu(name);
	c->cpus = parse_cpus(read_line(PMUS "/%s/associated_cpus", name));
	return c;
}

static void add_our_cluster(struct machine *m, const char *name)
{
	const char *counters, *blocked = read_line(PMUS "/%s/blocked", name);
	struct cluster *c;

	if (*blocked) {
		m->blocked = m->blocked ?: must(strdup(blocked));
		return;
	}
	c = add_cluster(m, name);
	/* With names=kernel, the identifier is that of the kernel's driver. */
	c->identifier = must(strdup(read_line(PMUS "/%s/%s", name,
					      *read_line(PMUS "/%s/hardware", name) ?
					      "hardware" : "identifier")));
	c->id = atoi(read_line(PMUS "/%s/cluster_id", name));
	c->cache_level = atoi(read_line(PMUS "/%s/cache_level", name));
	c->pmu.cycle_counter = atoi(read_line(PMUS "/%s/caps/cycle_counter", name));
	counters = read_line(PMUS "/%s/caps/counters", name);
	c->pmu.counters = atoi(counters);
	c->pmu.cannot_tell = !strcmp(counters, "unknown");
}

static int by_id(const void *a, const void *b)
{
	return ((const struct cluster *)a)->id - ((const struct cluster *)b)->id;
}

void sort_clusters(struct machine *m)
{
	qsort(m->clusters, m->nr_clusters, sizeof(*m->clusters), by_id);
}

static void set_family(struct machine *m, const char *identifier)
{
	const struct family *f = family_of(&m->families, identifier);

	m->identifier = identifier;
	m->known_family = f;
	m->family = f ? *f : family_without_rules(format("%.*s", (int)strcspn(identifier, "-"),
							 identifier));
}

static void use_our_driver(struct machine *m)
{
	const char *identifier = NULL;
	int fewest = 0;

	m->driver = OUR_DRIVER;
	sort_clusters(m);
	for_each_cluster(c, m) {
		if (c->pmu.counters && (!fewest || c->pmu.counters < fewest))
			fewest = c->pmu.counters;
		if (!identifier || strstr(identifier, "-unknown"))
			identifier = c->identifier;
	}
	/* Until a cluster has been online, plan as for the smallest of the others. */
	for (int i = 0; i < m->nr_clusters; i++)
		m->clusters[i].pmu.counters = m->clusters[i].pmu.counters ?: fewest ?: 1;
	set_family(m, identifier);
	if (!m->known_family) {
		char *file = format(PMUS "/%s/events/cycles", m->clusters->pmu.name);

		m->family.cycles = code_in(file);
		free(file);
	}
}

/* The kernel numbers its PMUs in probe order. We rank clusters by their first CPU. */
static void rank_clusters(struct machine *m)
{
	for (int i = 0; i < m->nr_clusters; i++)
		m->clusters[i].id = next_cpu(&m->clusters[i].cpus, -1);
	sort_clusters(m);
	for (int i = 0; i < m->nr_clusters; i++)
		m->clusters[i].id = i;
}

static cpu_set_t neighbours(int cpu)
{
	return parse_cpus(read_line(CPUS "/cpu%d/topology/cluster_cpus_list", cpu));
}

/* A lone PMU that lists no CPUs of its own serves every cluster, from a CPU in each. */
static void split_by_cpumask(struct machine *m)
{
	struct pmu pmu = m->clusters->pmu;
	cpu_set_t servers = parse_cpus(read_line(PMUS "/%s/cpumask", pmu.name));

	m->nr_clusters = 0;
	for_each_cpu(cpu, &servers) {
		struct cluster *c = APPEND(m->clusters, m->nr_clusters);

		c->pmu = pmu;
		c->cpus = parse_cpus(cache_file(cpu, 2, "shared_cpu_list"));
		if (!CPU_COUNT(&c->cpus))
			c->cpus = neighbours(cpu);
		CPU_SET(cpu, &c->cpus);
	}
}

static bool is_kernels_pmu(const struct family *f, const char *name)
{
	return f->kernel_pmu && !fnmatch(f->kernel_pmu, name, FNM_EXTMATCH) &&
	       (!f->kernel_identifier ||
		!fnmatch(f->kernel_identifier, read_line(PMUS "/%s/identifier", name),
			 FNM_EXTMATCH));
}

/* The L3 of a Kunpeng v3 has several units for each cluster, and a row adds them up. */
static void join_siblings(struct machine *m)
{
	int kept = 0;

	for (int i = 0; i < m->nr_clusters; i++) {
		struct cluster *first = m->clusters, *c = &m->clusters[i];

		while (first < m->clusters + kept && !CPU_EQUAL(&first->cpus, &c->cpus))
			first++;
		if (first < m->clusters + kept && CPU_COUNT(&c->cpus))
			*APPEND(first->siblings, first->nr_siblings) = *c;
		else
			m->clusters[kept++] = *c;
	}
	m->nr_clusters = kept;
}

static bool use_kernels_driver(struct machine *m, const struct family *f, const glob_t *pmus)
{
	for (size_t i = 0; i < pmus->gl_pathc; i++)
		if (is_kernels_pmu(f, basename(pmus->gl_pathv[i])))
			add_cluster(m, basename(pmus->gl_pathv[i]))->pmu.counters =
				f->kernel_counters;
	if (m->nr_clusters == 1 && !CPU_COUNT(&m->clusters->cpus))
		split_by_cpumask(m);
	for (struct cluster *c = m->clusters; c && c < m->clusters + m->nr_clusters; c++) {
		cpu_set_t listed = parse_cpus(read_line(PMUS "/%s/cpumask", c->pmu.name));
		int cpu = next_cpu(&listed, -1);

		if (cpu >= 0 && !CPU_COUNT(&c->cpus)) {
			c->cpus = neighbours(cpu);
			CPU_SET(cpu, &c->cpus);
		}
	}
	if (!m->nr_clusters)
		return false;
	m->driver = KERNELS_DRIVER;
	join_siblings(m);
	rank_clusters(m);
	set_family(m, format("%s-unknown", f->name));
	return true;
}

static void find_cluster_pmus(struct machine *m, const glob_t *pmus)
{
	if (m->nr_clusters) {
		use_our_driver(m);
		return;
	}
	/* A blocked PMU of ours may have a name that the kernel's drivers use too. */
	for_each_family(f, &m->families)
		if (!m->blocked && use_kernels_driver(m, f, pmus))
			return;
	set_family(m, "cores-unknown");
}

/* The kernel's drivers do not all say which offline CPUs a cluster has. */
static void find_missing(struct machine *m)
{
	m->missing = parse_cpus(read_line(CPUS "/%s",
					  m->driver == OUR_DRIVER ? "present" : "online"));
	for_each_cluster(c, m)
		for_each_cpu(cpu, &c->cpus)
			CPU_CLR(cpu, &m->missing);
}

static void find_unplaced(struct machine *m)
{
	cpu_set_t present = parse_cpus(read_line(CPUS "/present"));

	for_each_cpu(cpu, &present)
		if (!cluster_of(m, cpu) && !CPU_ISSET(cpu, &m->missing) && !cpu_online(cpu))
			CPU_SET(cpu, &m->unplaced);
}

void machine_discover(struct machine *m)
{
	glob_t pmus = find_paths(PMUS "/*");
	cpu_set_t tickless = parse_cpus(read_line(CPUS "/nohz_full"));

	*m = (struct machine){ families_load() };
	m->isolated = parse_cpus(read_line(CPUS "/isolated"));
	CPU_OR(&m->isolated, &m->isolated, &tickless);
	for (size_t i = 0; i < pmus.gl_pathc; i++) {
		const char *name = basename(pmus.gl_pathv[i]);

		/* Our names may be those of the kernel's drivers, but they have no such file. */
		if (*read_line(PMUS "/%s/cluster_id", name))
			add_our_cluster(m, name);
		else if (!strcmp(name, "l2core"))
			m->l2core = read_pmu(name);
		else if (!strncmp(name, "armv", 4))
			*APPEND(m->cpu_pmus, m->nr_cpu_pmus) = read_pmu(name);
	}
	find_cluster_pmus(m, &pmus);
	globfree(&pmus);
	find_kinds(m);
	if (!m->driver)
		clusters_from_caches(m);

	for (int i = 0; i < m->nr_clusters; i++) {
		struct cluster *c = &m->clusters[i];

		c->cpu_list = format_cpus(&c->cpus);
		c->cache_level = c->cache_level ?: shared_cache_level(&c->cpus);
		c->lacks_l3 = (m->family.optional_l3 || !m->driver) && lacks_l3(c);
		c->pmu.cycle_counter |= m->family.cycle_counter;
	}
	if (m->driver) {
		m->family.shared_bits = bits_of_terms(&m->clusters->pmu, m->family.shared_terms);
		find_missing(m);
	}
	find_unplaced(m);
}

/* Our driver measures the counters when the first event is opened. Until then, NULL. */
const char *cluster_generation(const struct machine *m, const struct cluster *c)
{
	int width = atoi(read_line(PMUS "/%s/caps/counter_width", c->pmu.name));

	return generation_of(&m->family, width,
			     atoi(read_line(PMUS "/%s/caps/cycle_counter", c->pmu.name)));
}

void machine_keep_clusters(struct machine *m, const struct ranges *ids)
{
	int kept = 0;

	for (const struct range *r = ids->range; r < ids->range + ids->n; r++) {
		bool any = false;

		for_each_cluster(c, m)
			any |= (uint64_t)c->id >= r->first && (uint64_t)c->id <= r->last;
		if (!any)
			die("--cluster: no cluster %" PRIu64 "; see 'l2stat topology'", r->first);
	}
	for (int i = 0; i < m->nr_clusters; i++)
		if (in_ranges(ids, m->clusters[i].id))
			m->clusters[kept++] = m->clusters[i];
	m->nr_clusters = kept;
	CPU_ZERO(&m->missing);
}

/* The events that the first cluster names in sysfs, as the text of an event list. */
char *machine_event_list(const struct machine *m)
{
	json_t *list = must(json_array()), *code;
	const char *name;
	char *text;

	json_object_foreach(m->clusters->pmu.events, name, code) {
		bool shown = json_array_size(list) < UNKNOWN_DEFAULTS;

		json_array_append_new(list, json_pack("{ss,sO,ss*}", "EventName", name,
						      "EventCode", code,
						      "MetricGroup", shown ? "Default" : NULL));
	}
	text = must(json_dumps(list, 0));
	json_decref(list);
	return text;
}

/* Whether the modalias of some platform device has one of @ids, which end with a NULL. */
bool firmware_describes(const char *const *ids)
{
	glob_t devices = find_paths("/sys/bus/platform/devices/*/modalias");
	bool found = false;

	for (size_t i = 0; i < devices.gl_pathc; i++) {
		const char *alias = read_line("%s", devices.gl_pathv[i]);

		for (const char *const *id = ids; *id; id++)
			found |= !!strcasestr(alias, *id);
	}
	globfree(&devices);
	return found;
}
