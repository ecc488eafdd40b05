// SPDX-License-Identifier: GPL-2.0-only
/*
 * A service and a noisy neighbour. The program goes by the name that it is given.
 *
 * shop CPU [REQUESTS]		looks prices up in a table that fits the cache
 * indexer CPU [ROUNDS]		keeps sweeping over far more than that
 * indexer-fixed CPU [ROUNDS]	the same, but it touches only what has changed
 */
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define noinline	__attribute__((noinline, noclone))
#define LINE_WORDS	8
#define PRICE_LINES	(1 << 14)
#define INDEX_LINES	(1 << 16)
#define CHANGED_LINES	64

static uint64_t prices[PRICE_LINES][LINE_WORDS];
static uint64_t postings[INDEX_LINES][LINE_WORDS];

static uint64_t think(uint64_t state, int steps)
{
	while (steps--)
		state = state * 6364136223846793005ULL + 1442695040888963407ULL;
	return state;
}

static noinline uint64_t look_up_price(uint64_t key)
{
	return think(key + prices[(key >> 32) % PRICE_LINES][0], 60);
}

static noinline void rebuild_postings(int lines)
{
	for (int i = 0; i < lines; i++)
		__atomic_store_n(&postings[i][0], i, __ATOMIC_RELAXED);
}

/* This runs more instructions, but stays in the registers. */
static noinline uint64_t hash_titles(uint64_t state)
{
	return think(state, 4 * INDEX_LINES);
}

int main(int argc, char **argv)
{
	long rounds = argc > 2 ? atol(argv[2]) : -1;
	uint64_t state = 1;
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(argc > 1 ? atoi(argv[1]) : 0, &set);
	if (argc < 2 || sched_setaffinity(0, sizeof(set), &set)) {
		fprintf(stderr, "usage: %s CPU [ROUNDS], with a CPU that is online\n", argv[0]);
		return 2;
	}
	/* Pages that were never written would all be the same page of zeroes. */
	memset(prices, 1, sizeof(prices));
	if (strstr(argv[0], "indexer")) {
		int lines = strstr(argv[0], "fixed") ? CHANGED_LINES : INDEX_LINES;

		while (rounds--) {
			rebuild_postings(lines);
			state = hash_titles(state);
		}
	} else {
		while (rounds--)
			state = look_up_price(state);
	}
	return !state;
}
