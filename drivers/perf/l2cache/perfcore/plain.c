// SPDX-License-Identifier: GPL-2.0-only
/* Writing samples and registering a PMU in the plain build. */
#include <linux/device.h>
#include <linux/module.h>

#include "perfcore.h"

#define NO_UNLOADING	"the plain build can be unloaded only from Linux 6.16"

static atomic_t nr_registered;

/*
 * A ring buffer is safe only while all of its events write from one CPU. The event's buffer
 * may have other events, which have stayed on the CPU that this one was opened on.
 */
bool l2c_emit_shares_foreign_buffer(struct perf_event *event, int first_cpu)
{
	return event->cpu != first_cpu;
}

/* Write one sample of an event that is active on this CPU. Returns false if it is dropped. */
bool l2c_emit(struct perf_event *event, struct l2c_record *record)
{
	struct perf_sample_data data;

	if (!l2c_may_emit(event, record))
		return false;
	/* Only perf_event_overflow() serves these, and modules cannot call it. */
	if (l2c_has_program(event) || event->fasync)
		pr_warn_once("the plain build sends no signals and runs no BPF programs at an overflow; %s\n",
			     L2C_ASK_FOR_SHIM);

	l2c_fill_sample(&data, record);
	event->overflow_handler(event, &data, &record->regs);
	return true;
}

static void unregister_pmu(void *pmu)
{
	perf_pmu_unregister(pmu);
	if (!L2C_UNREGISTER_DETACHES) {
		atomic_dec(&nr_registered);
		module_put(THIS_MODULE);
	}
}

/*
 * Register @pmu until @dev is removed. A software event that was in one of our groups goes on
 * using the PMU, but holds no reference to the module. Older kernels leave such an event
 * attached when the PMU is unregistered, so on those the module must stay loaded.
 */
int l2c_pmu_register(struct device *dev, struct pmu *pmu, const char *name)
{
	int err = perf_pmu_register(pmu, name, -1);

	if (err)
		return err;
	pr_info_once("this is the plain build, without l2core, and without signals and BPF programs at an overflow; %s\n",
		     L2C_ASK_FOR_SHIM);
	if (!L2C_UNREGISTER_DETACHES) {
		__module_get(THIS_MODULE);
		atomic_inc(&nr_registered);
	}
	return devm_add_action_or_reset(dev, unregister_pmu, pmu);
}

static int pinned_set(const char *text, const struct kernel_param *param)
{
	return -EPERM;
}

static int pinned_get(char *buf, const struct kernel_param *param)
{
	return sysfs_emit(buf, "%s\n", atomic_read(&nr_registered) ? NO_UNLOADING : "");
}

static const struct kernel_param_ops pinned_ops = { .set = pinned_set, .get = pinned_get };
module_param_cb(pinned, &pinned_ops, NULL, 0444);
MODULE_PARM_DESC(pinned, "read-only: why rmmod is refused although no event of ours is open");
