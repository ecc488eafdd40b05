// SPDX-License-Identifier: GPL-2.0-only
/* l2stat beside short threads, hotplug, other users and isolated CPUs. */
#include <pthread.h>

#include "observe.h"

static void *one_event(void *unused)
{
	burst(code(1), 1);
	return NULL;
}

/* The kernel refuses to read a whole group while a thread's copy is being taken apart. */
TEST(l2stat, pid_of_short_threads, L2CORE, KERNEL)
{
	pid_t server = SPAWN({
		pthread_t thread;

		while (!pthread_create(&thread, NULL, one_event, NULL))
			pthread_join(thread, NULL);
	});
	char *out = sh("l2stat --pid %d -e %d,%d --csv -i 0.005 -n 200", server, code(1), code(2));

	EQUAL(count_text(out, str(",0x%x,", code(1))) - count_text(out, "l2stat: 0x"), 200 - 1);
	EQUAL(count_text(out, str(",0x%x,,", code(1))), 0);
}

TEST(l2stat, starts_during_hotplug, L2CORE, KERNEL)
{
	pin(0);
	SPAWN({
		for (bool online = false;; online = !online)
			set_online(B->cpus[1], online);
	});
	for (int i = 0; i < 8; i++)
		sh("l2stat --per-core -e %d,%d --csv -i 0.001 -n 2", code(1), code(2));
}

/* A group as large as the unit can never run beside it. */
TEST(l2stat, beside_a_pinned_event, PRELOAD, FAMILY)
{
	char *events = str("%d", code(0));

	OPEN(A, cycles_code == 0x11 ? code(A->counters) : code(1), EVERY(WRAP), .attr.pinned = 1);
	for (int i = 1; i < A->counters; i++)
		events = str("%s,%d", events, code(i));
	observe("-c %d -e %s", A->id, events);
	pin(A->cpus[0]);
	cause_steadily(A->counters, 300);
	observed();
	for (int i = 0; i < A->counters; i++)
		CHECK(value_of("total", "", ANY_CLUSTER, str("0x%x", code(i))) > 0);
}

/* Seven codes for six counters. The ratio is exact only if its sides share their turns. */
TEST(l2stat, a_ratio_takes_its_turn_together, DSU, FAMILY)
{
	observe("-c %d -e l3_miss,l3_read_hit,prefetch_hit,bus_access", A->id);
	pin(server(A));
	for (int i = 0; i < 100; i++) {
		for (int k = 0; k < 200 * (i % 7); k++) {
			port_inject(0x500, 2);
			port_inject(0x502, 1);
		}
		sleep_ms(1);
	}
	observed();
	HAS(csv, "%,1\n");
	WITHIN(value_of("total", "", ANY_CLUSTER, "prefetch_hit"), 49, 50);
}

static long calls_to(int cpu)
{
	return atol(sh("awk '/Function call/ { print $%d }' /proc/interrupts", cpu + 2));
}

/* Booted with isolcpus=1. */
TEST(l2stat_isolated, left_in_peace_unless_asked, ANY, NEITHER)
{
	long before = calls_to(1);
	char *out;

	port(PORT_INJECTED_ONLY, 1);
	out = sh("l2stat --csv -i 0.005 -n 50");
	WITHIN(calls_to(1) - before, 0, 5);
	HAS(out, "not counted on isolated CPUs");
	HAS(out, ",cluster,0,l2d_cache,0,,1\n");
	HAS(sh("l2stat --csv -e l2d_cache -- l2work cause %d 1 9", ACCESS), ",l2d_cache,9,,0\n");
}

/* --in-tree --no-load. Centriq's own driver has one PMU for all clusters. */
TEST(intree_falkor, l2stat, ANY, KERNEL)
{
	observe("-e 0x107");
	cause(1, 0x107, 20);
	cause(3, 0x107, 300);
	HAS(observed(), "the kernel's driver");
	EQUAL(value_of("cluster", "0", ANY_CLUSTER, "0x107"), 20);
	EQUAL(value_of("cluster", "1", ANY_CLUSTER, "0x107"), 300);
}

/* The model's cache, of 64 KiB here. */
TEST(cache_model, refills_follow_the_working_set, ANY, NEITHER)
{
	static char lines[4096][64] __attribute__((aligned(4096)));
	struct pmu cores = { .type = PERF_TYPE_RAW };
	int fd = OPEN(&cores, 0x2a, ON(-1), .pid = getpid(), .attr.exclude_kernel = 1);

	port(PORT_USER_ONLY, 1);
	pin(1);
	memset(lines, 1, sizeof(lines));
	for (int n = 256; n <= 4096; n *= 16) {
		uint64_t before = count(fd);

		for (int round = 0; round < 100; round++)
			for (int i = 0; i < n; i++)
				asm volatile("ldr xzr, %0" : : "Q"(lines[i][0]));
		if (n == 256)
			WITHIN(count(fd) - before, 0, 2000);
		else
			WITHIN(count(fd) - before, 99 * n, 101 * n);
	}
}
