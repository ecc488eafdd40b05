/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef L2CACHE_FAMILIES_H
#define L2CACHE_FAMILIES_H

#include "l2cache_hw.h"

extern const struct l2c_family l2c_dsu;
extern const struct l2c_family l2c_falkor;
extern const struct l2c_family l2c_kryo;
extern const struct l2c_family l2c_sm6115;

#endif /* L2CACHE_FAMILIES_H */
