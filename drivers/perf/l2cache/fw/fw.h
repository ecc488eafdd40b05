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
int l2c_find_members(struct device *dev, const char *compatible, const char *hid,
		     struct cpumask *cpus);

#endif /* L2CACHE_FW_H */
