/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef L2CACHE_DSU_H
#define L2CACHE_DSU_H

#include "l2cache_hw.h"

#define DSU_ACPI_ID	"ARMHD500"
#define DSU_COMPATIBLE	"arm,dsu-pmu"

int dsu_locate(struct device *dev, struct l2c_unit *unit);

#endif /* L2CACHE_DSU_H */
