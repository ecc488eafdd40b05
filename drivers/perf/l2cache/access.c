// SPDX-License-Identifier: GPL-2.0-only
/* Who may open what, on top of the perf core's rules: caches are a side channel. */
#include <linux/capability.h>

#include "core.h"

/**
 * l2c_may_open() - check the caller's privileges
 * @event: being opened
 * @named: its entry in the back end's table, if it has one
 * @per_core: it is for l2core
 *
 * Return: 0, or an errno.
 */
int l2c_may_open(struct perf_event *event, const struct l2c_named_event *named, bool per_core)
{
	/* An error here would fail a fork. The parent's opener was checked. */
	if (event->parent)
		return 0;

	if (!(per_core && named && named->own_task) && !perfmon_capable())
		return -EACCES;

	/* Excluding the kernel hides its samples, but the count still has it. */
	return event->attr.exclude_kernel ? l2c_allow_kernel(&event->attr) : 0;
}
