// SPDX-License-Identifier: GPL-2.0-only
/* Known work on a chosen CPU, for selftest. */
#include "base/util.h"
#include "cmd/workload.h"

#define LINE	64

#ifdef __aarch64__
static void touch(uint64_t *word)
{
	uint64_t value;
	uint32_t failed;

	asm volatile("ldxr %0, %2\n\tstxr %w1, %0, %2"
		     : "=&r" (value), "=&r" (failed), "+Q" (*word));
}
#else
static void touch(uint64_t *word)
{
	die("selftest runs only on arm64");
}
#endif

/* Page faults would add the kernel's events to ours. */
char *workload_prepare(void)
{
	return memset(must(aligned_alloc(LINE, WORKLOAD_LINES * LINE)), 1, WORKLOAD_LINES * LINE);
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
		touch((uint64_t *)(lines + i * LINE));
	return now() - start;
}
