// SPDX-License-Identifier: GPL-2.0-only
/* Known work on a chosen CPU, for selftest. */
#include "util.h"
#include "workload.h"

#define LINE	64

static char *buffer;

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
void workload_prepare(void)
{
	buffer = must(aligned_alloc(LINE, WORKLOAD_LINES * LINE));
	memset(buffer, 1, WORKLOAD_LINES * LINE);
}

void workload_move(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		die("cannot run on CPU %d: %m", cpu);
}

double workload_run(int cpu)
{
	double start;

	workload_move(cpu);
	start = now();
	for (int i = 0; i < WORKLOAD_LINES; i++)
		touch((uint64_t *)(buffer + i * LINE));
	return now() - start;
}
