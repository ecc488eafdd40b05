// SPDX-License-Identifier: GPL-2.0-only
/*
 * l2stat-bench PROCESSES...: what l2stat itself costs on a DSU, in the guest's user-mode
 * instructions. Prints "name instructions KiB" for each kind of work.
 */
#include <sys/resource.h>

#include "l2test.h"

#define FEW		5
#define MANY		25
#define TWO_EVENTS	"l3d_cache,l3d_cache_refill"
#define USER_SPACE	(1ULL << 48)
/* l2stat is the one program here that runs at a fixed, low address. */
#define LOW_PROGRAMS	(1ULL << 24)

static uint64_t instructions(const char *command)
{
	uint64_t before = port(PORT_INSTRUCTIONS, 0);

	sh("exec %s >/dev/null 2>&1", command);
	return port(PORT_INSTRUCTIONS, 0) - before;
}

/* The difference between two runs leaves out starting and ending. */
static void bench_interval(const char *name, const char *command)
{
	uint64_t few = instructions(str("%s %d", command, FEW));

	printf("%s %lu 0\n", name,
	       (instructions(str("%s %d", command, MANY)) - few) / (MANY - FEW));
}

static void bench_top(int processes)
{
	char *crowd = str("-e " TWO_EVENTS " -o /tmp/top -- l2work crowd 0xa0 %d", processes);
	uint64_t n = instructions(str("l2stat top --csv %s", crowd));
	struct rusage usage;

	EQUAL(count_text(slurp("/tmp/top"), ",l2work\n") >= 2 * processes, true);
	CHECK(!strstr(slurp("/tmp/top"), ",1,0,l2work"));
	getrusage(RUSAGE_CHILDREN, &usage);
	printf("top-%d %lu %ld\n", processes, n, usage.ru_maxrss);
	printf("record-%d %lu 0\n", processes,
	       instructions(str("l2stat record --by process -i 1000 %s", crowd)));
}

/* Two processes on one CPU pass a byte back and forth, so each round has two context switches. */
static int switch_often(int rounds)
{
	int there[2], back[2];
	char byte = 0;

	pin(0);
	CHECK(!pipe(there) && !pipe(back));
	SPAWN({
		while (read(there[0], &byte, 1) == 1)
			EQUAL(write(back[1], &byte, 1), 1);
	});
	while (rounds--)
		CHECK(write(there[1], &byte, 1) == 1 && read(back[0], &byte, 1) == 1);
	return 0;
}

/* The kernel's timers and threads only ever add to a run, so the cheapest run is the truest. */
static int64_t cheapest(const char *prefix, int rounds)
{
	uint64_t least = UINT64_MAX;

	for (int i = 0; i < 3; i++) {
		uint64_t n = instructions(str("%s l2stat-bench switch %d", prefix, rounds));

		least = n < least ? n : least;
	}
	return least;
}

static int64_t cost_of_switch(const char *prefix)
{
	return (cheapest(prefix, 5100) - cheapest(prefix, 100)) / 10000;
}

static void bench_switch(const char *name, uint64_t start)
{
	port(PORT_PROFILE, 0);
	port_at(PORT_PROFILE, USER_SPACE, start);
	printf("%s %ld 0\n", name,
	       cost_of_switch("l2stat top --csv -e " TWO_EVENTS " -o /dev/null --") -
	       cost_of_switch(""));
}

int main(int argc, char **argv)
{
	const char *l2stat = "l2stat -e l3d_cache,l3d_cache_refill,bus_access -i 0.02";
	const char *perf = "perf stat -a -A -I 20 -e l2cache/l3d_cache/,l2cache/l3d_cache_refill/,"
			   "l2cache/bus_access/";

	if (argc == 3 && !strcmp(argv[1], "switch"))
		return switch_often(atoi(argv[2]));
	port(PORT_INJECTED_ONLY, 1);
	/* First, while l2stat is the largest child that there has been. */
	port_at(PORT_PROFILE, LOW_PROGRAMS, 0);
	for (int i = 1; i < argc; i++)
		bench_top(atoi(argv[i]));

	/* The kernel has as many addresses as user space has, at the top. */
	bench_switch("switch-kernel", -USER_SPACE);
	bench_switch("switch-user", 0);
	bench_interval("l2stat-table", str("%s -n", l2stat));
	bench_interval("l2stat-csv", str("%s --csv -n", l2stat));
	bench_interval("perf-table", str("%s --interval-count", perf));
	bench_interval("perf-csv", str("%s -x, --interval-count", perf));
	return 0;
}
