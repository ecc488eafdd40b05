/* SPDX-License-Identifier: GPL-2.0-only */
/* Known work on a chosen CPU, for selftest. */
#ifndef L2STAT_WORKLOAD_H
#define L2STAT_WORKLOAD_H

#define WORKLOAD_LINE	64
/* More than the caches in front of any of these PMUs hold. */
#define WORKLOAD_LINES	(256 * 1024)

char *workload_prepare(void);
/* An exclusive load and store on each line. Returns the seconds taken. */
double workload_run(char *lines);
/* Write every line back to memory and drop it from the caches. */
void workload_evict(char *lines);
/* An exclusive load of each line, and no store. */
void workload_read(char *lines);
/* False if the CPU is offline, or outside our cpuset. */
bool workload_move(int cpu);

#endif /* L2STAT_WORKLOAD_H */
