// SPDX-License-Identifier: GPL-2.0-only
/* The module: one platform driver for each hardware family. */
#include <linux/cpu.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <xen/xen.h>

#include "fw/fw.h"
#include "perfcore/perfcore.h"
#include "pmu/pmu.h"
#include "unit/unit.h"

static const struct l2c_family *const families[] = { L2C_FAMILIES NULL };

/**
 * struct l2c_driver - a family's platform driver
 * @platform: as registered
 * @family: whose it is
 */
struct l2c_driver {
	struct platform_driver platform;
	const struct l2c_family *family;
};

static struct l2c_driver drivers[ARRAY_SIZE(families)];
static unsigned int nr_drivers;

/* A unit that firmware describes badly is logged and skipped. Any other error fails the probe. */
static int add_unit(struct device *dev, struct l2c_hw *hw)
{
	const char *flaw = NULL;
	void *group;
	int err;

	if (hw->irq == -EPROBE_DEFER)
		return hw->irq;
	group = devres_open_group(dev, NULL, GFP_KERNEL);
	if (!group)
		return -ENOMEM;

	err = l2c_cluster_register(dev, hw, &flaw);
	if (err)
		devres_release_group(dev, group);
	else
		devres_remove_group(dev, group);
	if (!flaw)
		return err;
	pr_warn("%s: skipping cluster %u: %s\n", dev_name(dev), hw->id, flaw);
	return 0;
}

static const char *declined(const struct l2c_family *family, struct device *dev)
{
	return family->declines ? family->declines(dev) : NULL;
}

static int l2c_probe(struct platform_device *pdev)
{
	struct l2c_driver *driver = container_of(pdev->dev.driver, struct l2c_driver,
						 platform.driver);
	struct l2c_hw *hw;
	LIST_HEAD(units);
	int err;

	/* Xen passes the host's ACPI devices on to dom0, but faults even a read of a register. */
	if (xen_domain()) {
		pr_warn_once("not binding under Xen, which keeps these PMUs from its domains; boot without Xen to use them\n");
		return -ENODEV;
	}
	if (!l2c_device_works(&pdev->dev) || declined(driver->family, &pdev->dev))
		return -ENODEV;
	err = driver->family->probe(pdev, &units);
	list_for_each_entry(hw, &units, node) {
		hw->family = hw->family ?: driver->family;
		err = err ?: add_unit(&pdev->dev, hw);
	}
	if (L2C_SHIM && !err)
		err = l2c_task_pmu_register(&pdev->dev);
	if (err)
		return err;
	return l2c_clusters_publish(&pdev->dev) ? 0 : -ENODEV;
}

static void l2c_shutdown(struct platform_device *pdev)
{
	struct l2c_unit *unit;

	cpus_read_lock();
	mutex_lock(&l2c_units_mutex);
	list_for_each_entry(unit, &l2c_units, node)
		if (unit->dev == &pdev->dev)
			l2c_unit_shutdown(unit);
	mutex_unlock(&l2c_units_mutex);
	cpus_read_unlock();
}

/* A device that another driver holds is never offered to us, so go and look. */
static int report_rival(struct device *dev, void *data)
{
	struct l2c_driver *driver = data;
	const struct l2c_family *family = driver->family;
	const char *why;
	bool taken;

	if (!platform_bus_type.match(dev, &driver->platform.driver))
		return 0;
	why = declined(family, dev);
	if (why && *why)
		pr_info_once("%s: %s\n", dev_name(dev), why);
	if (why)
		return 0;

	device_lock(dev);
	taken = dev->driver && dev->driver != &driver->platform.driver;
	if (taken)
		pr_warn("%s is held by the driver %s; %s\n", dev_name(dev), dev->driver->name,
			family->remedy ?: "unload that, then load this module again");
	device_unlock(dev);
	return taken;
}

static int __init l2c_init(void)
{
	int err = l2c_units_init();

	if (err)
		return err;

	for (unsigned int i = 0; families[i]; i++) {
		struct l2c_driver *driver = &drivers[nr_drivers];

		*driver = (struct l2c_driver){ .family = families[i] };
		driver->platform.probe = l2c_probe;
		driver->platform.shutdown = l2c_shutdown;
		driver->platform.id_table = driver->family->platform_ids;
		driver->platform.driver.name = driver->family->name;
		driver->platform.driver.acpi_match_table = driver->family->acpi_ids;
		driver->platform.driver.of_match_table = driver->family->of_ids;
		/* An open event pins the module, but nothing would stop an unbind. */
		driver->platform.driver.suppress_bind_attrs = true;

		/* An earlier family may have open events by now, so there is no way back. */
		err = platform_driver_register(&driver->platform);
		if (err) {
			pr_err("cannot register %s: %pe\n", driver->family->name, ERR_PTR(err));
			continue;
		}
		nr_drivers++;
		bus_for_each_dev(&platform_bus_type, NULL, driver, report_rival);
	}
	l2c_units_report_gaps();
	return 0;
}
module_init(l2c_init);

static void __exit l2c_exit(void)
{
	l2c_prepare_unload();
	while (nr_drivers)
		platform_driver_unregister(&drivers[--nr_drivers].platform);
	l2c_units_exit();
}
module_exit(l2c_exit);

MODULE_DESCRIPTION("One perf PMU for each cache cluster");
MODULE_LICENSE("GPL");
