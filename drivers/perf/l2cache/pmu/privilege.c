// SPDX-License-Identifier: GPL-2.0-only
/* Who may open what, on top of the perf core's rules: caches are a side channel. */
#include <linux/capability.h>

#include "internal.h"

/**
 * l2c_may_open() - check the caller's privileges
 * @event: being opened
 * @named: its entry in the back end's table, if it has one
 *
 * Return: 0, or an errno.
 */
int l2c_may_open(struct perf_event *event, const struct l2c_named_event *named)
{
	/* The kernel's own drivers leave counting to perf_event_paranoid, and cannot sample. */
	bool kernels_rule = to_l2c_pmu(event->pmu)->as_kernels && !is_sampling_event(event);
	int err;

	/* An error here would fail a fork. The parent's opener was checked. */
	if (event->parent)
		return 0;

	if (!(l2c_follows_tasks(event->pmu) && named && named->own_task) &&
	    !kernels_rule && !perfmon_capable())
		return refuse(-EACCES, "the event shows other tasks' work, and needs CAP_PERFMON");

	/* Excluding the kernel hides its samples, but the count still has it. */
	err = event->attr.exclude_kernel ? l2c_allow_kernel(&event->attr) : 0;
	return err ? refuse(err, "the count has the kernel's work, which you may not see") : 0;
}
