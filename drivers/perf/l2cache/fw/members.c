// SPDX-License-Identifier: GPL-2.0-only
/*
 * Units that firmware describes by a list of CPUs, with no id. Such a unit gets
 * the rank of its lowest MPIDR among all the units described. Failed units and
 * CPUs beyond nr_cpus= count too, which keeps the names stable.
 */
#include <linux/acpi.h>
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

/**
 * struct ranking - the units that come before ours
 * @ours: our lowest MPIDR
 * @rank: how many different ones are lower
 * @lower: those; a unit that is described twice counts once
 */
struct ranking {
	u64 ours;
	unsigned int rank;
	u64 *lower;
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

static int rank_against(struct ranking *ranking, u64 theirs)
{
	u64 *lower;

	if (theirs >= ranking->ours)
		return 0;
	for (unsigned int i = 0; i < ranking->rank; i++)
		if (ranking->lower[i] == theirs)
			return 0;

	lower = krealloc_array(ranking->lower, ranking->rank + 1, sizeof(*lower), GFP_KERNEL);
	if (!lower)
		return -ENOMEM;
	ranking->lower = lower;
	lower[ranking->rank++] = theirs;
	return 0;
}

static u64 of_members(struct device_node *unit, struct cpumask *cpus)
{
	struct members members = { INVALID_HWID, cpus };
	int n = of_count_phandle_with_args(unit, "cpus", NULL);

	for (int i = 0; i < n; i++) {
		struct device_node *cpu = of_parse_phandle(unit, "cpus", i);

		add_member(&members, l2c_of_mpidr(cpu));
		of_node_put(cpu);
	}
	return members.lowest;
}

static int of_locate(struct device *dev, const char *compatible, struct cpumask *cpus,
		     struct ranking *ranking)
{
	struct device_node *other;
	int err = 0;

	ranking->ours = of_members(dev->of_node, cpus);
	for_each_compatible_node(other, NULL, compatible)
		err = err ?: rank_against(ranking, of_members(other, NULL));
	return err;
}

#ifdef CONFIG_ACPI
static int add_processor(struct acpi_device *adev, void *members)
{
	const int declared_as_device = 1;
	u64 uid;

	if (!strcmp(acpi_device_hid(adev), "ACPI0007") && !acpi_dev_uid_to_integer(adev, &uid))
		add_member(members, acpi_get_phys_id(adev->handle, declared_as_device, uid));
	return 0;
}

/* They are the processors that have the same parent. */
static u64 acpi_members(struct acpi_device *unit, struct cpumask *cpus)
{
	struct members members = { INVALID_HWID, cpus };

	acpi_dev_for_each_child(acpi_dev_parent(unit), add_processor, &members);
	return members.lowest;
}

static int acpi_locate(struct device *dev, const char *hid, struct cpumask *cpus,
		       struct ranking *ranking)
{
	struct acpi_device *other;
	int err = 0;

	ranking->ours = acpi_members(ACPI_COMPANION(dev), cpus);
	for_each_acpi_dev_match(other, hid, NULL, -1)
		err = err ?: rank_against(ranking, acpi_members(other, NULL));
	return err;
}
#else
static int acpi_locate(struct device *dev, const char *hid, struct cpumask *cpus,
		       struct ranking *ranking)
{
	return -ENODEV;
}
#endif

/**
 * l2c_find_members() - the CPUs and the rank of a unit
 * @dev: its device
 * @compatible: what all such devices have in a device tree
 * @hid: the same for ACPI
 * @cpus: receives its CPUs
 *
 * Return: its rank, or an errno.
 */
int l2c_find_members(struct device *dev, const char *compatible, const char *hid,
		     struct cpumask *cpus)
{
	struct ranking ranking = {};
	int err;

	if (dev->of_node)
		err = of_locate(dev, compatible, cpus, &ranking);
	else
		err = acpi_locate(dev, hid, cpus, &ranking);
	kfree(ranking.lower);
	return err ?: ranking.rank;
}
