// SPDX-License-Identifier: GPL-2.0-only
/*
 * Where each CPU is, for the back ends. The kernel does not export its own map,
 * and an offline CPU cannot be asked, so this reads the firmware's tables.
 */
#include <linux/acpi.h>
#include <linux/of.h>
#ifdef CONFIG_ACPI
#include <acpi/processor.h>
#endif
#include <asm/cputype.h>

#include "fw.h"

/* Linux makes a device even of one that ACPI marks as disabled or failed. */
bool l2c_device_works(struct device *dev)
{
#ifdef CONFIG_ACPI
	struct acpi_device *adev = ACPI_COMPANION(dev);

	if (adev)
		return adev->status.enabled && adev->status.functional;
#endif
	return true;
}

static u64 acpi_mpidr(unsigned int cpu)
{
#ifdef CONFIG_ACPI
	struct acpi_processor *pr = per_cpu(processors, cpu);

	if (pr)
		return pr->phys_id;
#endif
	return INVALID_HWID;
}

/* The affinity fields in a CPU's node, which may be NULL, or INVALID_HWID. */
u64 l2c_of_mpidr(struct device_node *cpu)
{
	int length, cells = cpu ? of_n_addr_cells(cpu) : 0;
	const __be32 *reg = of_get_property(cpu, "reg", &length);

	return reg && length >= cells * 4 ? of_read_number(reg, cells) : INVALID_HWID;
}

/**
 * l2c_cpu_mpidr() - a CPU's affinity fields
 * @cpu: online or not
 *
 * Return: the fields, or INVALID_HWID.
 */
u64 l2c_cpu_mpidr(unsigned int cpu)
{
	struct device_node *node;
	u64 mpidr;

	if (!acpi_disabled)
		return acpi_mpidr(cpu);

	node = of_get_cpu_node(cpu, NULL);
	mpidr = l2c_of_mpidr(node);
	of_node_put(node);
	return mpidr;
}

/* With MPIDR.MT set, the lowest level numbers threads rather than cores. */
static unsigned int affinity(u64 mpidr, int level)
{
	if (read_cpuid_mpidr() & MPIDR_MT_BITMASK)
		level++;
	return MPIDR_AFFINITY_LEVEL(mpidr, level);
}

/* A CPU's number within its cluster. */
unsigned int l2c_cpu_core(unsigned int cpu)
{
	return affinity(l2c_cpu_mpidr(cpu), 0);
}

unsigned int l2c_cpu_cluster(unsigned int cpu)
{
	return affinity(l2c_cpu_mpidr(cpu), 1);
}

/* Add to @cpus the possible CPUs whose MPIDR has this cluster id. */
void l2c_cluster_cpus(u64 cluster_id, struct cpumask *cpus)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		u64 mpidr = l2c_cpu_mpidr(cpu);

		if (mpidr != INVALID_HWID && affinity(mpidr, 1) == cluster_id)
			cpumask_set_cpu(cpu, cpus);
	}
}
