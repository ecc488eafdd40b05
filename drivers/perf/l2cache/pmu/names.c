// SPDX-License-Identifier: GPL-2.0-only
/* What a unit's PMU is called: l2cache_N, or what the kernel's own driver would call it. */
#include <linux/device.h>
#include <linux/moduleparam.h>
#include <linux/string.h>

#include "internal.h"

static const char *const choices[] = { "l2cache", "kernel" };
static int kernel_names;

static int set_names(const char *text, const struct kernel_param *param)
{
	int choice = sysfs_match_string(choices, text);

	if (choice < 0) {
		pr_err("names must be l2cache or kernel\n");
		return choice;
	}
	kernel_names = choice;
	return 0;
}

static int get_names(char *buf, const struct kernel_param *param)
{
	return sysfs_emit(buf, "%s\n", choices[kernel_names]);
}

static const struct kernel_param_ops names_ops = { .set = set_names, .get = get_names };
module_param_cb(names, &names_ops, NULL, 0444);
MODULE_PARM_DESC(names, "l2cache (default), or kernel for the names and rules of the kernel's own drivers");

static bool is_taken(const char *name)
{
	struct l2c_unit *unit;
	bool taken = false;

	mutex_lock(&l2c_units_mutex);
	list_for_each_entry(unit, &l2c_units, node)
		taken |= !strcmp(unit->ctrs.hw->kernel_name, name);
	mutex_unlock(&l2c_units_mutex);
	return taken;
}

/* Returns the name, or NULL if there is no memory. Firmware can give two units one kernel name. */
const char *l2c_choose_name(struct device *dev, struct l2c_pmu *pmu)
{
	const struct l2c_hw *hw = pmu->hw;

	pmu->as_kernels = kernel_names && hw->kernel_name[0] && !is_taken(hw->kernel_name);
	pmu->swapped = pmu->as_kernels && l2c_format_bits(hw->family, "config2");
	if (pmu->as_kernels)
		return hw->kernel_name;
	pr_info_once("%s: l2cache_N counts one cluster, not the machine; l2cache/EVENT/ is the sum\n",
		     hw->family->name);
	return devm_kasprintf(dev, GFP_KERNEL, "l2cache_%u", hw->id);
}
