/* SPDX-License-Identifier: GPL-2.0-only */
/* Known work on a chosen CPU, for the checks of the hardware. */
#ifndef L2STAT_WORKLOAD_H
#define L2STAT_WORKLOAD_H

#define WORKLOAD_LINE	64
/* More than the caches in front of any of these PMUs hold. */
#define WORKLOAD_LINES	(256 * 1024)

/* Returns @n lines of memory, for the caller to free. */
char *workload_prepare(int n);
/* An exclusive load and store on each of WORKLOAD_LINES lines. Returns the seconds taken. */
double workload_run(char *lines);
/* Write every line back to memory and drop it from the caches. */
void workload_evict(char *lines, int n);
/* An exclusive load of each line, and no store. */
void workload_read(char *lines);
/* Loads from each line @passes times, in an order that is hard to predict. @n is a power of two. */
void workload_walk(const char *lines, int n, int passes);
/* False if the CPU is offline, or outside our cpuset. */
bool workload_move(int cpu);

#endif /* L2STAT_WORKLOAD_H */
