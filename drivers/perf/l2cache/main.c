// SPDX-License-Identifier: GPL-2.0-only
/* The module: one platform driver for each hardware family. */
#include <linux/acpi.h>
#include <linux/cpu.h>
#include <linux/module.h>
#include <linux/of_device.h>
#include <linux/platform_device.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "core.h"

/**
 * struct l2c_driver - a family's platform driver
 * @platform: as registered
 * @family: whose it is
 */
struct l2c_driver {
	struct platform_driver platform;
	const struct l2c_family *family;
};

static struct l2c_driver *drivers;
static unsigned int nr_drivers;

static int l2c_probe(struct platform_device *pdev)
{
	struct l2c_driver *driver = container_of(pdev->dev.driver, struct l2c_driver,
						 platform.driver);
	struct l2c_cluster *cl;
	bool any = false;
	int err;

	if (!l2c_device_works(&pdev->dev))
		return -ENODEV;
	err = driver->family->probe(pdev) ?: l2c_core_pmu_register(&pdev->dev);
	if (err)
		return err;

	mutex_lock(&l2c_clusters_mutex);
	list_for_each_entry(cl, &l2c_clusters, node) {
		if (cl->dev == &pdev->dev) {
			l2c_cluster_publish(cl, true);
			any = true;
		}
	}
	mutex_unlock(&l2c_clusters_mutex);
	if (!any)
		return -ENODEV;

	pr_info_once("%s: l2cache_N counts one cluster, not the machine; l2cache/EVENT/ is the sum\n",
		     driver->family->name);
	return 0;
}

static void l2c_shutdown(struct platform_device *pdev)
{
	struct l2c_cluster *cl;

	cpus_read_lock();
	mutex_lock(&l2c_clusters_mutex);
	list_for_each_entry(cl, &l2c_clusters, node)
		if (cl->dev == &pdev->dev)
			l2c_hotplug_shutdown(cl);
	mutex_unlock(&l2c_clusters_mutex);
	cpus_read_unlock();
}

/* A device that another driver holds is never offered to us, so go and look. */
static int report_rival(struct device *dev, void *data)
{
	const struct l2c_driver *driver = data;
	const struct l2c_family *family = driver->family;
	bool taken;

	if (!acpi_match_device(family->acpi_ids, dev) && !of_match_device(family->of_ids, dev))
		return 0;

	device_lock(dev);
	taken = dev->driver && dev->driver != &driver->platform.driver;
	if (taken)
		pr_warn("%s is held by the driver %s; %s\n", dev_name(dev), dev->driver->name,
			family->remedy ?: "unload that, then load this module again");
	device_unlock(dev);
	return taken;
}

static void unregister_drivers(void)
{
	while (nr_drivers)
		platform_driver_unregister(&drivers[--nr_drivers].platform);
	kfree(drivers);
}

static int register_drivers(void)
{
	unsigned int n = 0;
	int err;

	while (l2c_families[n])
		n++;
	drivers = kcalloc(n, sizeof(*drivers), GFP_KERNEL);
	if (!drivers)
		return -ENOMEM;

	for (unsigned int i = 0; i < n; i++) {
		struct l2c_driver *driver = &drivers[nr_drivers];

		*driver = (struct l2c_driver){ .family = l2c_families[i] };
		driver->platform.probe = l2c_probe;
		driver->platform.shutdown = l2c_shutdown;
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
	return 0;
}

static int __init l2c_init(void)
{
	int err;

	l2c_pmu_init_cpus();
	l2c_workqueue = alloc_workqueue(KBUILD_MODNAME, WQ_UNBOUND, 0);
	if (!l2c_workqueue)
		return -ENOMEM;
	err = l2c_hotplug_init();
	if (err)
		goto undo_workqueue;
	err = l2c_power_init();
	if (err)
		goto undo_hotplug;
	err = register_drivers();
	if (err)
		goto undo_power;
	return 0;

undo_power:
	l2c_power_exit();
undo_hotplug:
	l2c_hotplug_exit();
undo_workqueue:
	destroy_workqueue(l2c_workqueue);
	return err;
}
module_init(l2c_init);

static void __exit l2c_exit(void)
{
	l2c_unload_exit();
	unregister_drivers();
	l2c_power_exit();
	l2c_hotplug_exit();
	destroy_workqueue(l2c_workqueue);
}
module_exit(l2c_exit);

MODULE_DESCRIPTION("One perf PMU for each L2 cluster");
MODULE_LICENSE("GPL");
