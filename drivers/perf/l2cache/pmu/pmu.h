/* SPDX-License-Identifier: GPL-2.0-only */
/* The PMUs: l2cache_N for each unit, and l2core for tasks and cores. */
#ifndef L2CACHE_PMU_H
#define L2CACHE_PMU_H

#include "l2cache_hw.h"

struct device;

/* Everything that these two make is undone when the device is removed. */
int l2c_cluster_register(struct device *dev, struct l2c_hw *hw, const char **flaw);
int l2c_task_pmu_register(struct device *dev);
bool l2c_clusters_publish(struct device *dev);

#endif /* L2CACHE_PMU_H */
