// SPDX-License-Identifier: GPL-2.0-only
/*
 * Units that firmware describes by a list of CPUs, with no id. Such a unit gets
 * the rank of its lowest MPIDR among all the units described. Failed units and
 * CPUs beyond nr_cpus= count too, which keeps the names stable.
 */
#include <linux/acpi.h>
#include <linux/cpu.h>
#include <linux/of.h>
#include <linux/slab.h>
#ifdef CONFIG_ACPI
#include <acpi/processor.h>
#endif
#include <asm/cputype.h>

#include "fw.h"

/**
 * struct members - the CPUs that firmware lists for one unit
 * @lowest: their lowest MPIDR
 * @cpus: if not NULL, receives those that the kernel has
 */
struct members {
	u64 lowest;
	struct cpumask *cpus;
};

static void add_member(struct members *members, u64 mpidr)
{
	unsigned int cpu;

	if (mpidr == INVALID_HWID)
		return;
	members->lowest = min(members->lowest, mpidr);
	if (!members->cpus)
		return;
	for_each_possible_cpu(cpu)
		if (l2c_cpu_mpidr(cpu) == mpidr)
			cpumask_set_cpu(cpu, members->cpus);
}

static u64 of_members(struct device_node *hw, struct cpumask *cpus)
{
	struct members members = { INVALID_HWID, cpus };
	int n = of_count_phandle_with_args(hw, "cpus", NULL);

	for (int i = 0; i < n; i++) {
		struct device_node *cpu = of_parse_phandle(hw, "cpus", i);

		add_member(&members, l2c_of_mpidr(cpu));
		of_node_put(cpu);
	}
	return members.lowest;
}

/* Nodes that are marked as failed have no device, so this goes by the tree. */
int l2c_of_rank(struct device *dev, const char *compatible)
{
	struct l2c_ranking ranking = { of_members(dev->of_node, NULL) };
	struct device_node *other;
	int err = 0;

	for_each_compatible_node(other, NULL, compatible)
		err = err ?: l2c_rank_against(&ranking, of_members(other, NULL));
	kfree(ranking.lower);
	return err ?: ranking.rank;
}

#ifdef CONFIG_ACPI
static int add_processor(struct device *dev, void *members)
{
	const int declared_as_device = 1;
	struct acpi_device *adev;
	u64 uid;

	if (!dev->bus || strcmp(dev->bus->name, "acpi"))
		return 0;
	adev = to_acpi_device(dev);
	if (!strcmp(acpi_device_hid(adev), "ACPI0007") && !acpi_dev_uid_to_integer(adev, &uid))
		add_member(members, acpi_get_phys_id(adev->handle, declared_as_device, uid));
	return 0;
}

/* They are the processors that have the same parent. */
static u64 acpi_members(struct device *dev, struct cpumask *cpus)
{
	struct members members = { INVALID_HWID, cpus };

	device_for_each_child(ACPI_COMPANION(dev)->dev.parent, &members, add_processor);
	return members.lowest;
}

/* Add the processor with this _UID to @cpus, or all those in a container, at any depth. */
void l2c_acpi_cpus(u32 uid, bool is_container, struct cpumask *cpus)
{
	const char *hid = is_container ? "ACPI0010" : "ACPI0007";
	struct fwnode_handle *node;
	unsigned int cpu;
	u64 theirs;

	for_each_possible_cpu(cpu) {
		node = get_cpu_device(cpu) ? dev_fwnode(get_cpu_device(cpu)) : NULL;
		/* ACPI's nodes are not counted, so there is no reference to drop. */
		for (; is_acpi_device_node(node); node = fwnode_get_parent(node)) {
			struct acpi_device *adev = to_acpi_device_node(node);

			if (!strcmp(acpi_device_hid(adev), hid) &&
			    !acpi_dev_uid_to_integer(adev, &theirs) && theirs == uid)
				cpumask_set_cpu(cpu, cpus);
		}
	}
}
#else
static u64 acpi_members(struct device *dev, struct cpumask *cpus)
{
	return INVALID_HWID;
}
#endif

/* Add a unit's CPUs to @cpus, unless that is NULL, and return their lowest MPIDR. */
u64 l2c_members(struct device *dev, struct cpumask *cpus)
{
	return dev->of_node ? of_members(dev->of_node, cpus) : acpi_members(dev, cpus);
}
