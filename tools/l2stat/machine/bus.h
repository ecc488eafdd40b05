/* SPDX-License-Identifier: GPL-2.0-only */
/* The width of the clusters' bus, which no register tells. A beat is one transfer on it. */
#ifndef L2STAT_BUS_H
#define L2STAT_BUS_H

#include "base/util.h"

#define SETTINGS_DIR	"/etc/l2stat"
#define BUS_FILE	SETTINGS_DIR "/bytes-per-beat"
#define MAX_BEAT	1024

/* 0 if there is no such file. Both die with the cause. */
uint64_t bus_width_load(void);
void bus_width_save(uint64_t bytes);

#endif /* L2STAT_BUS_H */
