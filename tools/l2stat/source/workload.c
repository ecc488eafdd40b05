// SPDX-License-Identifier: GPL-2.0-only
/* Known work on a chosen CPU, for the checks of the hardware. */
#include "base/util.h"
#include "source/workload.h"

#ifdef __aarch64__
static void touch(uint64_t *word)
{
	uint64_t value;
	uint32_t failed;

	asm volatile("ldxr %0, %2\n\tstxr %w1, %0, %2"
		     : "=&r" (value), "=&r" (failed), "+Q" (*word));
}

static void load(uint64_t *word)
{
	asm volatile("ldxr xzr, %0" : : "Q" (*word));
}

/* Linux lets a program clean and invalidate its own lines. */
void workload_evict(char *lines, int n)
{
	for (int i = 0; i < n; i++)
		asm volatile("dc civac, %0" : : "r" (lines + i * WORKLOAD_LINE) : "memory");
	asm volatile("dsb sy" : : : "memory");
}
#else
/* Only the tests, with their fake kernel, find a cluster PMU on another architecture. */
static void touch(uint64_t *word)
{
}

static void load(uint64_t *word)
{
}

void workload_evict(char *lines, int n)
{
}
#endif

/* Page faults would add the kernel's events to ours. */
char *workload_prepare(int n)
{
	size_t size = (size_t)n * WORKLOAD_LINE;

	return memset(must(aligned_alloc(WORKLOAD_LINE, size)), 1, size);
}

bool workload_move(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	return !sched_setaffinity(0, sizeof(set), &set);
}

double workload_run(char *lines)
{
	double start = now();

	for (int i = 0; i < WORKLOAD_LINES; i++)
		touch((uint64_t *)(lines + i * WORKLOAD_LINE));
	return now() - start;
}

void workload_read(char *lines)
{
	for (int i = 0; i < WORKLOAD_LINES; i++)
		load((uint64_t *)(lines + i * WORKLOAD_LINE));
}

/* This generator visits every number below a power of two before it repeats one. */
void workload_walk(const char *lines, int n, int passes)
{
	for (int i = 0, line = 0; i < n * passes; i++) {
		line = (5 * line + 1) & (n - 1);
		asm volatile("" : : "r" (lines[line * WORKLOAD_LINE]) : "memory");
	}
}
