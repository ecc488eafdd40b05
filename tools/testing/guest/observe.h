/* SPDX-License-Identifier: GPL-2.0-only */
/* Running l2stat around a test's own workload, on a machine whose cores have cache events. */
#ifndef OBSERVE_H
#define OBSERVE_H

#include "l2test.h"

/* What the model counts both in the cluster and in the core that causes it. */
#define ACCESS		0xa0
#define REFILL		0xa2

#define NO_VALUE	INT64_MIN
#define ANY_CLUSTER	-1
#define ANY_ID		NULL	/* of those that are numbers */

/* The names of those two events on this machine. */
const char *access_name(void);
const char *refill_name(void);

/* From now on, perf does not read the kernel's symbols, which takes it seconds here. */
void hide_kernel_symbols(void);

/* Returns once l2stat is counting. Only injected events count from here on. */
pid_t __printf(1, 2) observe(const char *options, ...);
/* Ends l2stat. Its CSV is then in csv, and its standard error is returned. */
char *observed(void);
extern char *csv;

/* The sum over all frames of that row's values; NO_VALUE if it has none. */
int64_t value_of(const char *scope, const char *id, int cluster, const char *name);
#define ID(n)	str("%d", n)

#endif
