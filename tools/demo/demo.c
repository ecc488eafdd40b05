// SPDX-License-Identifier: GPL-2.0-only
/*
 * A small server with a flaw to find: its workers share one statistics lock.
 *
 * l2demo serve CPU...	a worker on each CPU
 * l2demo batch CPU	a well-behaved job that shares nothing
 */
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define noinline	__attribute__((noinline, noclone))
#define REQUESTS	300000

static int stats_lock;
static uint64_t histogram[64];

static noinline uint64_t parse_request(uint64_t state)
{
	for (int i = 0; i < 400; i++)
		state = state * 6364136223846793005ULL + 1442695040888963407ULL;
	return state;
}

static noinline void update_statistics(uint64_t key)
{
	while (__atomic_exchange_n(&stats_lock, 1, __ATOMIC_ACQUIRE))
		;
	for (int i = 0; i < 64; i++)
		__atomic_fetch_add(&histogram[i], key >> i & 1, __ATOMIC_RELAXED);
	__atomic_store_n(&stats_lock, 0, __ATOMIC_RELEASE);
}

static void pin(const char *cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(atoi(cpu), &set);
	if (sched_setaffinity(0, sizeof(set), &set)) {
		perror("l2demo: sched_setaffinity");
		exit(1);
	}
}

static void *serve(void *cpu)
{
	uint64_t state = 1;

	pin(cpu);
	for (int i = 0; i < REQUESTS; i++) {
		state = parse_request(state);
		update_statistics(state);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t workers[argc];
	uint64_t state = 1;

	if (argc == 3 && !strcmp(argv[1], "batch")) {
		pin(argv[2]);
		for (int i = 0; i < REQUESTS; i++)
			state = parse_request(state);
		return !state;
	}
	if (argc < 3 || strcmp(argv[1], "serve")) {
		fprintf(stderr, "usage: l2demo serve CPU... | l2demo batch CPU\n");
		return 2;
	}

	for (int i = 2; i < argc; i++)
		pthread_create(&workers[i], NULL, serve, argv[i]);
	for (int i = 2; i < argc; i++)
		pthread_join(workers[i], NULL);
	return 0;
}
