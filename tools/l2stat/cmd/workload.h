/* SPDX-License-Identifier: GPL-2.0-only */
/* Known work on a chosen CPU, for selftest. */
#ifndef L2STAT_WORKLOAD_H
#define L2STAT_WORKLOAD_H

/* Of 64 bytes; more than the caches in front of any of these PMUs hold. */
#define WORKLOAD_LINES	(256 * 1024)

char *workload_prepare(void);
/* An exclusive load and store on each line. Returns the seconds taken. */
double workload_run(char *lines);
/* False if the CPU is offline, or outside our cpuset. */
bool workload_move(int cpu);

#endif /* L2STAT_WORKLOAD_H */
