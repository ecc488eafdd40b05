// SPDX-License-Identifier: GPL-2.0-only
/* Qualcomm MSM8996 (Snapdragon 820 and 821, Kryo). */
#include <linux/module.h>
#include <linux/of.h>
#include <linux/platform_device.h>
#include <soc/qcom/kryo-l2-accessors.h>

#include "families.h"
#include "qcom_sysreg.h"

/*
 * The CPU clock driver uses the same select register, so every access must go
 * through the kernel's accessors and their lock. The two 64-bit registers come
 * in halves, with the upper one at the next index.
 */
static void l2_set(u64 reg, u64 value)
{
	/* So that a running counter cannot carry into the new upper half. */
	if (reg == L2PMCCNTR)
		kryo_l2_set_indirect_reg(reg, 0);
	if (reg == L2PMCCNTR || reg == L2PMRESR)
		kryo_l2_set_indirect_reg(reg + 1, upper_32_bits(value));
	kryo_l2_set_indirect_reg(reg, lower_32_bits(value));
}

static u64 l2_get(u64 reg)
{
	u32 high, low, again;

	if (reg != L2PMCCNTR)
		return lower_32_bits(kryo_l2_get_indirect_reg(reg));

	again = kryo_l2_get_indirect_reg(reg + 1);
	do {
		high = again;
		low = kryo_l2_get_indirect_reg(reg);
		again = kryo_l2_get_indirect_reg(reg + 1);
	} while (again != high);
	return (u64)high << 32 | low;
}

#include "qcom_sysreg_ops.h"

/* No other code is published, nor whether Falkor's apply. */
static const struct l2c_named_event kryo_events[] = {
	{ "cycles", QCOM_L2_CYCLES },
	{}
};

/* Each cluster has an interrupt, and one of its CPUs, at the same position. */
static int kryo_probe(struct platform_device *pdev)
{
	struct device *dev = &pdev->dev;
	struct qcom_l2 *l2;
	int i, err;
	u32 cpu;

	for (i = 0; !of_property_read_u32_index(dev->of_node, "qcom,cpu-affinity", i, &cpu); i++) {
		l2 = devm_kzalloc(dev, sizeof(*l2), GFP_KERNEL);
		if (!l2)
			return -ENOMEM;
		l2->unit.family = &l2c_kryo;
		l2->unit.irq = platform_get_irq_optional(pdev, i);
		l2->unit.id = i;
		if (cpu < nr_cpu_ids && cpu_possible(cpu)) {
			l2->unit.id = l2c_cpu_cluster(cpu);
			l2c_cluster_cpus(l2->unit.id, &l2->unit.cpus);
		}
		err = qcom_l2_register(dev, l2);
		if (err)
			return err;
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
	QCOM_L2_OPERATIONS,
};
