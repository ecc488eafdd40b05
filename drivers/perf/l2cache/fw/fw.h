/* SPDX-License-Identifier: GPL-2.0-only */
/* What ACPI and device trees say of CPUs, clusters and caches. */
#ifndef L2CACHE_FW_H
#define L2CACHE_FW_H

#include <linux/cpumask.h>
#include <linux/types.h>

struct device;
struct device_node;

/* topology.c */
bool l2c_device_works(struct device *dev);
u64 l2c_of_mpidr(struct device_node *cpu);
u64 l2c_cpu_mpidr(unsigned int cpu);
unsigned int l2c_cpu_core(unsigned int cpu);
unsigned int l2c_cpu_cluster(unsigned int cpu);
void l2c_cluster_cpus(u64 cluster_id, struct cpumask *cpus);

/* cache.c */
unsigned int l2c_shared_cache_level(const struct cpumask *cpus);

/* members.c */
u64 l2c_members(struct device *dev, struct cpumask *cpus);
void l2c_acpi_cpus(u32 uid, bool is_container, struct cpumask *cpus);
int l2c_of_rank(struct device *dev, const char *compatible);

/* rank.c */

/**
 * struct l2c_ranking - the units that come before ours
 * @ours: our key
 * @rank: how many different keys are lower
 * @lower: those; the caller frees them
 */
struct l2c_ranking {
	u64 ours;
	unsigned int rank;
	u64 *lower;
};

int l2c_rank_against(struct l2c_ranking *ranking, u64 theirs);
int l2c_rank(struct device *dev, u64 (*key)(struct device *dev));
unsigned int l2c_probe_order(struct device *dev, u64 (*key)(struct device *dev));

#endif /* L2CACHE_FW_H */
