// SPDX-License-Identifier: GPL-2.0-only
/* The system's rows, from the kernel's arm-cmn driver. "meshes" says how many there are. */
#include "observe.h"

#define LINES		3000000
#define BYTES		(64LL * LINES)
/* No line is still in a cache when its turn comes again. */
#define STREAM		" -- l2miss sweep 1 8192 3000000 0"
#define CSV		"l2stat --csv --command-output null "

/* The sum of the system's rows. With @times_seconds, a rate in millions becomes an amount. */
static int64_t sum(const char *file, const char *name, bool times_seconds)
{
	return atoll(sh("awk -F, '$3 == \"system\" && $5 == \"%s\" { n += $6 * %s } END { printf "
			"\"%%.0f\", n }' %s", name, times_seconds ? "$2 * 1e6" : "1", file));
}

static void set_retries(int for_each_100)
{
	char *option = str("cmn-retries=%d", for_each_100);

	EQUAL(port_at(PORT_OPTION, strlen(option), (uintptr_t)option), 0);
}

/* A retried request moves no data, so it must not add to the bandwidth. */
TEST(mesh, bandwidth_is_what_was_streamed, ANY, BOTH)
{
	for (int retries = 100; retries >= 0; retries -= 100) {
		set_retries(retries);
		sh(CSV "-e memory_bandwidth,memory_retry_rate -o /tmp/csv" STREAM);
		WITHIN(sum("/tmp/csv", "memory_bandwidth", true), BYTES * 0.95, BYTES * 1.05);
		EQUAL(sum("/tmp/csv", "memory_retry_rate", false),
		      retries / 2 * atoi(expected("meshes")));
	}
}

/* The model also counts the moments before and after the command. */
TEST(mesh, misses_are_the_models, ANY, FAMILY)
{
	uint64_t misses = port(PORT_MESH_MISSES, 0);

	sh(CSV "-e system_llc_miss -o /tmp/csv" STREAM);
	misses = port(PORT_MESH_MISSES, 0) - misses;
	WITHIN(sum("/tmp/csv", "llc_miss", false), misses * 0.99, misses);
}

/* Five events take turns on room for two, so they are estimates. */
TEST(mesh, default_view, ANY, BOTH)
{
	char *csv;

	sh(CSV "-o /tmp/csv" STREAM);
	csv = slurp("/tmp/csv");
	EQUAL(count_text(csv, ",system,"), 6 * atoi(expected("meshes")));
	EQUAL(count_text(sh("grep ,system, /tmp/csv"), ",0\n"), 0);
	WITHIN(sum("/tmp/csv", "memory_bandwidth", true), BYTES * 0.85, BYTES * 1.15);
	/* With the mesh added in, the total would be twice this. */
	WITHIN(atoll(sh("awk -F, '$3 == \"total\" && $5 == \"llc_miss\" { print $6 }' /tmp/csv")),
	       LINES * 0.8, LINES * 1.2);
}

TEST(mesh, traffic_between_caches, ANY, FAMILY)
{
	int64_t shared, padded;

	sh(CSV "-e peer_bandwidth -o /tmp/csv -- l2share false global 5000000");
	shared = sum("/tmp/csv", "peer_bandwidth", true);
	sh(CSV "-e peer_bandwidth -o /tmp/csv -- l2share padded global 5000000");
	padded = sum("/tmp/csv", "peer_bandwidth", true);
	WITHIN(shared, 10 * padded + 1, 64 * 4 * 5000000LL);
}

TEST(mesh, why_says_when_memory_is_saturated, ANY, FAMILY)
{
	hide_kernel_symbols();
	CHECK(!strstr(sh("l2stat why --json" STREAM), "saturated"));
	set_retries(100);
	HAS(sh("l2stat why --json" STREAM), "Memory is saturated");
	set_retries(0);
}

/* --model cmn-homes=3: the driver accepts a pair, which needs six counters out of four. */
TEST(crowded_mesh, a_pair_that_never_runs, ANY, FAMILY)
{
	HAS(sh(CSV "-e memory_bandwidth -o /tmp/csv" STREAM), "cannot run two events at once");
	WITHIN(sum("/tmp/csv", "memory_bandwidth", true), BYTES * 0.85, BYTES * 1.15);
	HAS(slurp("/tmp/csv"), "MB/s,1");
}
