// SPDX-License-Identifier: GPL-2.0-only
/* What Falkor and Kryo have in common: event codes and the origin filter. */
#include <linux/bitfield.h>
#include <linux/kernel.h>
#include <linux/moduleparam.h>
#include <linux/string.h>
#include <linux/sysfs.h>

#include "qcom_sysreg.h"

#define CONFIG_EVENT	GENMASK_ULL(11, 0)
#define CONFIG_CODE	GENMASK_ULL(11, 4)
#define CONFIG_GROUP	GENMASK_ULL(3, 0)

const struct l2c_format qcom_l2_formats[] = {
	{ "event",	"config", CONFIG_EVENT },
	{ "l2_code",	"config", CONFIG_CODE },
	{ "l2_group",	"config", CONFIG_GROUP },
	{}
};

enum { FILTER_ON, FILTER_SWAPPED, FILTER_OFF };

static const char *const filter_names[] = { "on", "swapped", "off" };
static int core_filter = FILTER_ON;

static int set_core_filter(const char *text, const struct kernel_param *param)
{
	int choice = sysfs_match_string(filter_names, text);

	if (choice < 0) {
		pr_err("core_filter must be on, swapped or off\n");
		return choice;
	}
	core_filter = choice;
	return 0;
}

static int get_core_filter(char *buf, const struct kernel_param *param)
{
	return sysfs_emit(buf, "%s\n", filter_names[core_filter]);
}

static const struct kernel_param_ops core_filter_ops = {
	.set = set_core_filter,
	.get = get_core_filter,
};
module_param_cb(core_filter, &core_filter_ops, NULL, 0444);
MODULE_PARM_DESC(core_filter, "Falkor and Kryo origin filter: on (default), swapped or off");

int qcom_l2_decode(u64 config, u64 config2, struct l2c_selector *sel)
{
	unsigned int group = FIELD_GET(CONFIG_GROUP, config);
	u64 code = FIELD_GET(CONFIG_CODE, config);

	sel->code = config;
	if (config == QCOM_L2_CYCLES) {
		sel->counters = BIT(L2C_CYCLE_COUNTER);
		return 0;
	}

	/* The top bit of the last group's code is the enable bit. */
	if (group >= QCOM_L2_GROUPS || (code << 8 * group) & L2PMRESR_ENABLE)
		return -EINVAL;
	sel->counters = GENMASK(QCOM_L2_MAX_COUNTERS - 1, 0);
	sel->group = group;
	sel->group_code = code;
	sel->filterable = true;
	return 0;
}

/* The caller has set the unit's family, id, CPUs and interrupt. */
int qcom_l2_register(struct device *dev, struct qcom_l2 *l2)
{
	struct l2c_unit *unit = &l2->unit;
	unsigned int cpu, core;

	unit->cache_level = 2;
	unit->wide = BIT(L2C_CYCLE_COUNTER);
	unit->core_filter = core_filter != FILTER_OFF;

	/* Seen on Kryo, assumed on Falkor: filter bit N is the core with number N. */
	memset(l2->cpu, -1, sizeof(l2->cpu));
	for_each_cpu(cpu, &unit->cpus) {
		core = l2c_cpu_core(cpu) ^ (core_filter == FILTER_SWAPPED);
		if (core < QCOM_L2_CORES && l2->cpu[core] < 0)
			l2->cpu[core] = cpu;
		else
			unit->core_filter = false;
	}
	return l2c_register(dev, unit);
}
