// SPDX-License-Identifier: GPL-2.0-only
/*
 * Programs whose trouble is known. Each prints the source line on which it loads.
 *
 * l2miss sweep CPU KIB LINES THINK	loads that many lines, and computes THINK steps after each
 * l2miss compute CPU STEPS		multiplies, and stays in its registers
 * l2miss divide CPU STEPS		the same with divisions, which stall the core
 */
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define noinline	__attribute__((noinline, noclone))
#define LINE_WORDS	8
#define PAGE_WORDS	512

#define SWEEP(state, words, size, loads, think) ({				\
	for (long at = 0; (loads)--; at = (at + LINE_WORDS) & ((size) - 1)) {	\
		(state) += (words)[at];						\
		for (int i = 0; i < (think); i++)				\
			(state) = (state) * (state) + 3;			\
	}									\
})

static int line_of_load;

static noinline uint64_t sweep(const uint64_t *words, long size, long loads, int think)
{
	uint64_t state = 1;

	/* An interrupt comes some instructions late, so all of the work is on one line. */
	SWEEP(state, words, size, loads, think);
	line_of_load = __LINE__ - 1;
	return state;
}

static noinline uint64_t compute(long steps, int divide)
{
	uint64_t state = 1;

	while (steps--)
		state = divide ? UINT64_MAX / (state % 1000 + 1) : state * state + 3;
	return state;
}

int main(int argc, char **argv)
{
	uint64_t *words;
	cpu_set_t set;
	long size;

	CPU_ZERO(&set);
	CPU_SET(argc > 2 ? atoi(argv[2]) : 0, &set);
	if ((argc != 4 && argc != 6) || sched_setaffinity(0, sizeof(set), &set))
		return 2;
	if (argc == 4)
		return !compute(atol(argv[3]), !strcmp(argv[1], "divide"));
	size = atol(argv[3]) * 1024 / sizeof(*words);
	words = calloc(size, sizeof(*words));
	/* Pages that were never written would all be the same page of zeroes. */
	for (long at = 0; at < size; at += PAGE_WORDS)
		words[at] = 1;
	size = sweep(words, size, atol(argv[4]), atoi(argv[5]));
	printf("loads at miss.c:%d\n", line_of_load);
	return !size;
}
