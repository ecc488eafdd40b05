// SPDX-License-Identifier: GPL-2.0-only
/* l2work: workloads that cause known numbers of events, for tests that run perf. */
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/utsname.h>

#include "l2test.h"

#define MAX_LEAD	10000

static int event;
static long *rounds_left;
static bool finished;

static inline __attribute__((always_inline)) void dawdle(int n)
{
	while (n--)
		asm volatile("");
}

/*
 * The host can pause one emulated CPU for many periods while another runs on. The
 * two halves of "split" keep in step, so that such a pause stops them both.
 */
static inline __attribute__((always_inline)) void keep_in_step(int half, long left)
{
	if (!rounds_left)
		return;
	__atomic_store_n(&rounds_left[half], left, __ATOMIC_RELAXED);
	while (__atomic_load_n(&rounds_left[!half], __ATOMIC_RELAXED) > left + MAX_LEAD)
		;
}

/* Both take about as long; the first causes three times as many events. */
static noinline void three_quarters(long n)
{
	while (n--) {
		port_inject(event, 3);
		dawdle(200);
		keep_in_step(0, n);
	}
}

static noinline void one_quarter(long n)
{
	while (n--) {
		port_inject(event, 1);
		dawdle(200);
		keep_in_step(1, n);
	}
}

static noinline void caller(long n)
{
	one_quarter(n);
	asm volatile("");
}

static noinline void major_caller(long n)
{
	three_quarters(n);
	asm volatile("");
}

static noinline void *bystander(void *cpu)
{
	prctl(PR_SET_NAME, "bystander");
	pin((long)cpu);
	while (!__atomic_load_n(&finished, __ATOMIC_RELAXED))
		dawdle(1000);
	return NULL;
}

static void split(int cpu1, int cpu2, long bystander_cpu, long n)
{
	pthread_t thread;
	pid_t child;

	rounds_left = shared_memory(2 * sizeof(*rounds_left));
	rounds_left[0] = n;
	rounds_left[1] = n;
	child = SPAWN({ pin(cpu2); caller(n); });
	pthread_create(&thread, NULL, bystander, (void *)bystander_cpu);
	pin(cpu1);
	major_caller(n);
	join(child);
	__atomic_store_n(&finished, true, __ATOMIC_RELAXED);
	pthread_join(thread, NULL);
}

static void *wander(void *n)
{
	for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++)
		cause(cpu, event, (long)n);
	return NULL;
}

/* A thread, a child and the main thread each cause @n events on every CPU. */
static void family(long n)
{
	pid_t child = SPAWN({ wander((void *)n); });
	pthread_t thread;

	pthread_create(&thread, NULL, wander, (void *)n);
	wander((void *)n);
	pthread_join(thread, NULL);
	join(child);
}

/* All are alive at the end, so that each is a row of the same frame. */
static void crowd(long processes)
{
	long *done = shared_memory(sizeof(*done));

	for (long i = 1; i <= processes; i++) {
		SPAWN({
			burst(event, i);
			__atomic_add_fetch(done, 1, __ATOMIC_RELAXED);
			pause();
		});
	}
	while (__atomic_load_n(done, __ATOMIC_RELAXED) < processes)
		sleep_ms(20);
}

static noinline void sweep(const char *memory, long bytes, long passes)
{
	for (long pass = 0; pass != passes; pass++)
		for (long at = 0; at < bytes; at += 64)
			asm volatile("" : : "r" (memory[at]) : "memory");
}

/* One load from each line in each pass; -1 passes never end. The kernel fills the memory. */
static void sweep_as(const char *name, int cpu, long kib, long passes)
{
	char *memory = mmap(NULL, kib << 10, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	CHECK(memory != MAP_FAILED);
	prctl(PR_SET_NAME, name);
	pin(cpu);
	sweep(memory, kib << 10, passes);
}

/* The perf stat of Linux 5.10 starts its command first, and enables the events only then. */
static void wait_for_old_perf(void)
{
	struct utsname system;

	uname(&system);
	if (!strncmp(system.release, "5.10.", 5) &&
	    !strcmp(slurp("/proc/%d/comm", getppid()), "perf"))
		AWAIT(strstr(slurp("/proc/%d/stat", getppid()), ") S "));
}

int main(int argc, char **argv)
{
	long n[64] = {};

	for (int i = 2; i < argc && i < ARRAY_SIZE(n); i++)
		n[i - 2] = strtol(argv[i], NULL, 0);
	event = n[0];

	wait_for_old_perf();
	if (argc >= 5 && !strcmp(argv[1], "cause")) {		/* CODE (CPU N)... */
		for (int i = 1; i < argc - 3; i += 2)
			cause(n[i], event, n[i + 1]);
	} else if (argc == 5 && !strcmp(argv[1], "loop")) {	/* CODE CPU N */
		pin(n[1]);
		caller(n[2]);
	} else if (argc == 7 && !strcmp(argv[1], "split")) {	/* CODE CPU CPU BYSTANDER N */
		split(n[1], n[2], n[3], n[4]);
	} else if (argc == 4 && !strcmp(argv[1], "family")) {	/* CODE N */
		family(n[1]);
	} else if (argc == 4 && !strcmp(argv[1], "crowd")) {	/* CODE PROCESSES */
		crowd(n[1]);
	} else if (argc == 6 && !strcmp(argv[1], "sweep")) {	/* NAME CPU KIB PASSES */
		sweep_as(argv[2], n[1], n[2], n[3]);
	} else if (argc == 4 && !strcmp(argv[1], "steady")) {	/* CODE CPU */
		for (;; sleep_ms(10))
			cause(n[1], event, 1);
	} else if (argc > 2 && !strcmp(argv[1], "cgroupns")) {	/* COMMAND... */
		CHECK(!unshare(CLONE_NEWCGROUP));
		execvp(argv[2], argv + 2);
	} else if (argc == 4 && !strcmp(argv[1], "clrex")) {	/* CPU N */
		pin(n[0]);
		while (n[1]--)
			asm volatile("clrex");
	} else {
		fprintf(stderr, "l2work: see its source for the arguments\n");
		return 2;
	}
	return 0;
}
