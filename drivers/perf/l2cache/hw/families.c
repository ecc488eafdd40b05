// SPDX-License-Identifier: GPL-2.0-only
#include "families.h"

const struct l2c_family *const l2c_families[] = {
#ifdef CONFIG_L2CACHE_PMU_DSU
	&l2c_dsu,
#endif
#ifdef CONFIG_L2CACHE_PMU_FALKOR
	&l2c_falkor,
#endif
#ifdef CONFIG_L2CACHE_PMU_KRYO
	&l2c_kryo,
#endif
#ifdef CONFIG_L2CACHE_PMU_SM6115
	&l2c_sm6115,
#endif
	NULL
};
