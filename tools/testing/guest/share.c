// SPDX-License-Identifier: GPL-2.0-only
/*
 * l2share KIND PLACE ROUNDS: two threads, on CPUs 0 and 1, each use one word.
 *
 * KIND is false (both write, in one line), true (both write one word), read (both read one word),
 * padded (both write, in two lines) or mixed (one writes and one reads, in one line). PLACE is
 * global, heap, library, or mapped, which has two processes in place of the threads.
 * The program prints the address of the first word, and the source line of the accesses.
 */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "share.h"

static uint64_t counters[2 * LINE_WORDS] __aligned(64);

struct job {
	uint64_t *word;
	long rounds;
	bool writes, in_library;
	int cpu, line;
};

static void *work(void *job)
{
	struct job j = *(struct job *)job;
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(j.cpu, &set);
	sched_setaffinity(0, sizeof(set), &set);
	if (j.in_library)
		j.line = library_use(j.word, j.rounds, j.writes);
	else
		j.line = USE(j.word, j.rounds, j.writes);
	((struct job *)job)->line = j.line;
	return NULL;
}

static uint64_t *data_in(const char *place)
{
	if (!strcmp(place, "heap"))
		return aligned_alloc(64, sizeof(counters));
	if (!strcmp(place, "mapped"))
		return mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	return strcmp(place, "library") ? counters : library_data();
}

int main(int argc, char **argv)
{
	struct job first = {}, second;
	pthread_t thread;

	if (argc != 4)
		return 2;
	first = (struct job){
		data_in(argv[2]),
		atol(argv[3]),
		strcmp(argv[1], "read"),
		!strcmp(argv[2], "library"),
	};
	*first.word = 1;
	second = first;
	second.cpu = 1;
	second.writes &= !!strcmp(argv[1], "mixed");
	if (strcmp(argv[1], "true") && strcmp(argv[1], "read"))
		second.word += strcmp(argv[1], "padded") ? 1 : LINE_WORDS;
	if (strcmp(argv[2], "mapped")) {
		pthread_create(&thread, NULL, work, &second);
		work(&first);
		pthread_join(thread, NULL);
	} else if (fork()) {
		work(&first);
		wait(NULL);
	} else {
		return !!work(&second);
	}
	printf("data at %p, used at %s:%d\n", first.word,
	       first.in_library ? "share-library.c" : "share.c", first.line);
	return 0;
}
