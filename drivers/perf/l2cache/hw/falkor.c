// SPDX-License-Identifier: GPL-2.0-only
/* Qualcomm Centriq 2400 (Falkor). */
#include <linux/acpi.h>
#include <linux/module.h>
#include <linux/platform_device.h>

#include "../fw/fw.h"
#include "qcom_sysreg.h"

#define L2_LOAD		(L2C_SOURCE_L2 | L2C_SOURCE_LOAD)
#define L2_STORE	(L2C_SOURCE_L2 | L2C_SOURCE_STORE)

/*
 * Only the names are published. Those marked as a task's own stand for
 * instructions; the traffic totals also depend on what other cores evict, and
 * maintenance operations are broadcast between cores.
 */
static const struct l2c_named_event falkor_events[] = {
	{ "cycles",		QCOM_L2_CYCLES },
	{ "dcache-ops",		0x400 },
	{ "icache-ops",		0x401 },
	{ "tlbi",		0x402 },
	{ "barriers",		0x403, .own_task = true },
	{ "total-reads",	0x405, L2_LOAD },
	{ "total-writes",	0x406, L2_STORE },
	{ "total-requests",	0x407, L2C_SOURCE_L2 },
	{ "ldrex",		0x420, L2_LOAD, .own_task = true },
	{ "strex",		0x421, L2_STORE, .own_task = true },
	{ "clrex",		0x422, .own_task = true },
	{}
};

/* A cluster is a platform device whose _UID is the cluster's id in MPIDR. */
static int falkor_probe_child(struct device *child, void *units)
{
	struct qcom_l2 *l2;
	u64 id;

	if (!dev_is_platform(child) || !l2c_device_works(child) ||
	    acpi_dev_uid_to_integer(ACPI_COMPANION(child), &id))
		return 0;

	l2 = devm_kzalloc(child->parent, sizeof(*l2), GFP_KERNEL);
	if (!l2)
		return -ENOMEM;
	l2->hw.id = id;
	/* The kernel's driver has one PMU for all clusters. We take its rules, but not that. */
	snprintf(l2->hw.kernel_name, sizeof(l2->hw.kernel_name), "l2cache_%u", l2->hw.id);
	l2->hw.irq = platform_get_irq_optional(to_platform_device(child), 0);
	l2c_cluster_cpus(id, &l2->hw.cpus);
	qcom_l2_add(l2, units);
	return 0;
}

static int falkor_probe(struct platform_device *pdev, struct list_head *units)
{
	return device_for_each_child(&pdev->dev, units, falkor_probe_child);
}

static const struct acpi_device_id falkor_acpi_ids[] = {
	{ "QCOM8130" },
	{}
};
MODULE_DEVICE_TABLE(acpi, falkor_acpi_ids);

const struct l2c_family l2c_falkor = {
	.name		= "qcom_falkor_l2",
	.acpi_ids	= falkor_acpi_ids,
	.remedy		= "boot with initcall_blacklist=register_l2_cache_pmu_driver",
	.events		= falkor_events,
	.probe		= falkor_probe,
	.formats	= qcom_l2_formats,
	.nr_columns	= QCOM_L2_COLUMNS,
	.decode		= qcom_l2_decode,
	.ops		= &qcom_l2_ops,
};
