// SPDX-License-Identifier: GPL-2.0-only
/* Qualcomm MSM8996 (Snapdragon 820 and 821, Kryo). */
#include <linux/module.h>
#include <linux/of.h>
#include <linux/platform_device.h>

#include "../fw/fw.h"
#include "qcom_sysreg.h"

/* No other code is published, nor whether Falkor's apply. */
static const struct l2c_named_event kryo_events[] = {
	{ "cycles", QCOM_L2_CYCLES },
	{}
};

/* Each cluster has an interrupt, and one of its CPUs, at the same position. */
static int kryo_probe(struct platform_device *pdev, struct list_head *units)
{
	struct device *dev = &pdev->dev;
	struct qcom_l2 *l2;
	u32 cpu;
	int i;

	qcom_l2_use_accessors();
	for (i = 0; !of_property_read_u32_index(dev->of_node, "qcom,cpu-affinity", i, &cpu); i++) {
		l2 = devm_kzalloc(dev, sizeof(*l2), GFP_KERNEL);
		if (!l2)
			return -ENOMEM;
		l2->hw.irq = platform_get_irq_optional(pdev, i);
		l2->hw.id = i;
		if (cpu < nr_cpu_ids && cpu_possible(cpu)) {
			l2->hw.id = l2c_cpu_cluster(cpu);
			l2c_cluster_cpus(l2->hw.id, &l2->hw.cpus);
		}
		qcom_l2_add(l2, units);
	}
	return i ? 0 : dev_err_probe(dev, -EINVAL, "no qcom,cpu-affinity\n");
}

static const struct of_device_id kryo_of_ids[] = {
	{ .compatible = "qcom,qcom-l2cache-pmu" },
	{}
};
MODULE_DEVICE_TABLE(of, kryo_of_ids);

const struct l2c_family l2c_kryo = {
	.name		= "qcom_kryo_l2",
	.of_ids		= kryo_of_ids,
	.events		= kryo_events,
	.probe		= kryo_probe,
	.foreign_lock	= true,
	.formats	= qcom_l2_formats,
	.nr_columns	= QCOM_L2_COLUMNS,
	.decode		= qcom_l2_decode,
	.ops		= &qcom_l2_ops,
};
