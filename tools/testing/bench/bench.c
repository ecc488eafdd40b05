// SPDX-License-Identifier: GPL-2.0-only
/*
 * l2bench: what the loaded driver costs, in register accesses and in guest
 * instructions. Prints "name accesses instructions" for each kind of work.
 *
 * l2bench PMU FIRST-CODE COUNTERS PART-OF-A-SYMBOL...
 */
#include <sys/resource.h>

#include "l2test.h"

#define ROUNDS	9

static struct pmu pmu;
static int first_code;
static struct cost {
	uint64_t accesses, instructions;
} mark;

/* The next eight need the columns of the first eight, where there are columns. */
static int nth(int n)
{
	return first_code + n % 8 + n / 8 * 0x10;
}

static struct cost spent(void)
{
	struct cost now = { port(PORT_ACCESSES, PORT_ALL_CLUSTERS), port(PORT_INSTRUCTIONS, 0) };
	struct cost cost = { now.accesses - mark.accesses, now.instructions - mark.instructions };

	mark = now;
	return cost;
}

static int by_accesses(const void *a, const void *b)
{
	return ((struct cost *)a)->accesses - ((struct cost *)b)->accesses;
}

static int by_instructions(const void *a, const void *b)
{
	return ((struct cost *)a)->instructions - ((struct cost *)b)->instructions;
}

/*
 * Medians, since the driver's slow timer can fall into any one round. Each figure needs
 * its own: shared out among 1,000 events, the timer's instructions do not mark that round.
 */
static void print(const char *name, struct cost *costs, int n)
{
	qsort(costs, n, sizeof(*costs), by_accesses);
	printf("%s %lu", name, costs[n / 2].accesses);
	qsort(costs, n, sizeof(*costs), by_instructions);
	printf(" %lu\n", costs[n / 2].instructions);
}

static struct cost use(int leader)
{
	uint64_t values[16];

	spent();
	enable(leader);
	CHECK(read(leader, values, sizeof(values)) > 0);
	disable(leader);
	return spent();
}

static void bench_group(const char *name, int size)
{
	struct cost first[ROUNDS], again[ROUNDS];
	int fd[8];

	for (int round = 0; round < ROUNDS; round++) {
		for (int i = 0; i < size; i++)
			fd[i] = OPEN(&pmu, nth(i), IN(i ? fd[0] : -1), .attr.disabled = !i,
				     .attr.read_format = size > 1 ? PERF_FORMAT_GROUP : 0);
		first[round] = use(fd[0]);
		again[round] = use(fd[0]);
		for (int i = 0; i < size; i++)
			close(fd[i]);
	}
	print(str("%s-first", name), first, ROUNDS);
	print(str("%s-again", name), again, ROUNDS);
}

/* Slowed down, each rotation is a burst of accesses with silence around it. */
static void bench_rotation(void)
{
	struct cost costs[ROUNDS];
	int fd[16];

	EQUAL(spill("60", PMUS "/%s/perf_event_mux_interval_ms", pmu.name), 0);
	for (int i = 0; i < 16; i++)
		fd[i] = OPEN(&pmu, nth(i));
	for (int round = -2; round < ROUNDS; round++) {
		spent();
		while (port(PORT_ACCESSES, PORT_ALL_CLUSTERS) == mark.accesses)
			;
		costs[round < 0 ? 0 : round] = spent();
	}
	print("rotation", costs, ROUNDS);
	for (int i = 0; i < 16; i++)
		close(fd[i]);
}

/* Cause events until there has been one interrupt, and let it be served. */
static struct cost one_interrupt(int cpu, uint64_t step)
{
	uint64_t interrupts = port(PORT_INTERRUPTS, PORT_ALL_CLUSTERS);

	pin(cpu);
	spent();
	/* The steps grow for wide counters. */
	for (int i = 1; port(PORT_INTERRUPTS, PORT_ALL_CLUSTERS) == interrupts; i++)
		port_inject(nth(0), i > 32 ? 1ULL << 43 : step);
	sleep_ms(20);
	return spent();
}

static void bench_overflow(const char *name, int sharers)
{
	static int fd[1000];
	struct cost costs[ROUNDS];

	for (int i = 0; i < sharers; i++)
		fd[i] = OPEN(&pmu, nth(0));
	for (int round = 0; round < ROUNDS; round++)
		costs[round] = one_interrupt(server(&pmu), WRAP / 16);
	print(str("overflow%s", name), costs, ROUNDS);

	for (int round = 0; round < ROUNDS; round++) {
		spent();
		count(fd[0]);
		costs[round] = spent();
	}
	print(str("read%s", name), costs, ROUNDS);

	/* The perf core deletes and adds every sharer: this is the cost of each. */
	for (int round = 0; round < ROUNDS && sharers > 1; round++) {
		disable(fd[0]);
		spent();
		enable(fd[0]);
		costs[round] = spent();
		costs[round].instructions /= sharers;
	}
	if (sharers > 1)
		print(str("readd%s", name), costs, ROUNDS);
	for (int i = 0; i < sharers; i++)
		close(fd[i]);
}

static void bench_sample(const char *name, int cpu)
{
	int fd = OPEN(&pmu, nth(0), EVERY(1000));
	struct cost costs[ROUNDS];

	ring_map(fd, 8);
	for (int round = 0; round < ROUNDS; round++)
		costs[round] = one_interrupt(cpu, 1000);
	print(name, costs, ROUNDS);
	disable(fd);
}

/* A sleep is one switch out and one switch in. */
static void bench_switch(void)
{
	int fd = OPEN(&l2core, nth(0));
	struct cost costs[ROUNDS];

	for (int round = 0; round < ROUNDS; round++) {
		spent();
		sleep_ms(2);
		costs[round] = spent();
	}
	print("switch", costs, ROUNDS);
	close(fd);
}

int main(int argc, char **argv)
{
	CHECK(argc >= 5);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 4096, 4096 });
	discover();
	pmu = (struct pmu){ .name = argv[1], .type = atoi(slurp(PMUS "/%s/type", argv[1])) };
	first_code = strtol(argv[2], NULL, 0);
	profile((const char *const *)argv + 4);
	pin(server(&pmu));

	bench_group("one", 1);
	bench_group("group", atoi(argv[3]));
	bench_rotation();
	bench_overflow("", 1);
	if (!nr_pmus || !A->nr_cpus || !(abilities & FALKOR))
		return 0;

	bench_overflow("-100", 100);
	bench_overflow("-1000", 1000);
	if (abilities & L2CORE)
		bench_switch();
	bench_sample("sample", server(A));
	bench_sample("sample-sibling", sibling(A));
	return 0;
}
