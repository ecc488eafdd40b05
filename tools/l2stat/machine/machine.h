/* SPDX-License-Identifier: GPL-2.0-only */
/* The machine's clusters and PMUs, as sysfs describes them. */
#ifndef L2STAT_MACHINE_H
#define L2STAT_MACHINE_H

#include "catalog/coretype.h"

#define PMUS	"/sys/bus/event_source/devices"

struct pmu {
	char *name;		/* NULL if there is no such PMU */
	int type;
	cpu_set_t cpus;		/* of the cores' own PMU */
	/* For the cores' PMU, these are what other users leave free, once they are measured. */
	int counters;
	bool cycle_counter;
	int all_counters;	/* of the cores' PMU, or 0 until they are measured */
	json_t *events;		/* the code of each event that it names in sysfs */
	uint64_t listed;	/* the codes below 64 among those */
	bool cannot_tell;	/* which codes it has, since it has never been online */
};

struct cluster {
	int id;
	cpu_set_t cpus;
	char *cpu_list, *identifier;
	int cache_level;	/* of the cache that its cores share, or 0 */
	bool lacks_l3;		/* for certain */
	struct pmu pmu;
	/* Further units that watch other parts of the same CPUs' traffic. */
	struct cluster *siblings;
	int nr_siblings;
};

/* The CPUs that have one model of core and one PMU. */
struct kind {
	const char *name;	/* NULL if sysfs gives nothing to call it by */
	uint32_t part;
	struct core_type type;
	cpu_set_t cpus;
	const struct pmu *pmu;	/* NULL if these cores have none */
	uint64_t misleading;	/* listed codes below 64 that were seen to count wrongly */
	int silent_stalls;	/* how many of its stall events, the best first, stayed at 0 */
	char *finding;		/* what was seen, as a sentence */
};

enum driver { NO_DRIVER, KERNELS_DRIVER, OUR_DRIVER };

struct machine {
	struct families families;
	struct family family;
	bool known_family;
	const char *identifier;
	enum driver driver;
	struct cluster *clusters;
	struct pmu *cpu_pmus, l2core;
	struct kind *kinds;
	int nr_clusters, nr_cpu_pmus, nr_kinds;
	json_t *core_types;	/* the kinds' strings are in it */
	const char *blocked;	/* why our driver refuses events, and so is not used; or NULL */
	cpu_set_t isolated;
	cpu_set_t missing;	/* the CPUs that firmware gives no cluster PMU */
	cpu_set_t unplaced;	/* those that were offline, and so are in no known cluster */
	const char *guess;	/* how the clusters were found, if not from PMUs or caches */
};

#define for_each_cluster(c, m) \
	for (const struct cluster *(c) = (m)->clusters; \
	     (c) && (c) < (m)->clusters + (m)->nr_clusters; (c)++)

#define for_each_kind(k, m) \
	for (const struct kind *(k) = (m)->kinds; (k) && (k) < (m)->kinds + (m)->nr_kinds; (k)++)

/* machine.c */
void machine_discover(struct machine *m);
void machine_keep_clusters(struct machine *m, const struct ranges *ids);
void sort_clusters(struct machine *m);
bool firmware_describes(const char *const *ids);
int serving_cpu(const struct cluster *c);
char *machine_event_list(const struct machine *m);
const char *cluster_generation(const struct machine *m, const struct cluster *c);

/* system.c: the first returns false if there is no such PMU. */
bool machine_discover_system(struct machine *m, const struct families *families);
uint64_t system_event_code(const struct machine *m, const char *event);

/* spe.c */
char *spe_pmu(void);
const char *why_no_spe(const struct machine *m, const char **remedy);

/* kinds.c */
void find_kinds(struct machine *m);
const struct pmu *cpu_pmu_of(const struct machine *m, int cpu);
const struct cluster *cluster_of(const struct machine *m, int cpu);
const struct kind *kind_of(const struct machine *m, int cpu);
bool kind_has(const struct kind *k, uint64_t code);
const char *kind_event_name(const struct kind *k, uint64_t code);
uint64_t stall_code_of(const struct kind *k);
const struct llc_choice *llc_choice_of(const struct machine *m, int cpu);

/* terms.c: the files in a PMU's format folder */
bool term_exists(const struct pmu *pmu, const char *name);
int term_set(const struct pmu *pmu, struct event *e, const char *name, const char *value);
uint64_t code_of_terms(const struct pmu *pmu, const char *event);
struct event bits_of_terms(const struct pmu *pmu, json_t *names);

/* caches.c */
void clusters_from_caches(struct machine *m);
void join_clusters_by_cache(struct machine *m);
int shared_cache_level(const cpu_set_t *cpus);
bool lacks_l3(const struct cluster *c);
const char *cache_file(int cpu, int level, const char *name);

/* interrupts.c: the first gives -1 if /proc/interrupts cannot be read. */
long long interrupts_named(const char *name);
/* Adds to sums[cpu], for each possible CPU. */
void add_softirqs(uint64_t *sums);

#endif /* L2STAT_MACHINE_H */
