// SPDX-License-Identifier: GPL-2.0-only
#include "families.h"

const struct l2c_family *const l2c_families[] = {
#ifdef CONFIG_L2CACHE_PMU_FALKOR
	&l2c_falkor,
#endif
	NULL
};
