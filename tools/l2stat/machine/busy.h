/* SPDX-License-Identifier: GPL-2.0-only */
/* How busy the CPUs are with work that is not ours. */
#ifndef L2STAT_BUSY_H
#define L2STAT_BUSY_H

#include "machine/machine.h"

/* On the clusters' CPUs. Only the difference between two calls has a meaning. */
double seconds_of_other_work(const struct machine *m);

#endif /* L2STAT_BUSY_H */
