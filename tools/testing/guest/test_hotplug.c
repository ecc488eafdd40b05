// SPDX-License-Identifier: GPL-2.0-only
/* CPUs going offline and coming back. */
#include <signal.h>

#include "l2test.h"

TEST(hotplug, sibling_takes_over, ANY, BOTH)
{
	int first = server(B), fd = OPEN(B, code(0)), second;
	struct reading r;

	cause(first, code(0), 1);
	pin(A->cpus[0]);
	set_online(first, false);
	second = server(B);
	CHECK(second != first);
	EQUAL(irq_cpu(B), second);
	/* Wraps are counted only if the interrupt arrives. */
	cause(second, code(0), 3 * WRAP);
	set_online(first, true);
	cause(first, code(0), 20);
	r = reading(fd);
	EQUAL(r.count, 3 * WRAP + 21);
	EQUAL(r.running, r.enabled);
}

/* The perf core has the event off for a grace period, and the counter runs on. */
TEST(hotplug, no_blind_window, SHIM, BOTH)
{
	uint64_t *caused = shared_memory(2 * sizeof(*caused));
	int fd = OPEN(B, code(0), .attr.disabled = 1), first = server(B);
	uint64_t start = now_ns();
	pid_t child;

	enable(fd);
	child = SPAWN({
		pin(sibling(B));
		for (; !__atomic_load_n(&caused[1], __ATOMIC_RELAXED); caused[0]++)
			burst(code(0), 1);
	});
	pin(A->cpus[0]);
	while (!count(fd))
		;
	set_online(first, false);
	caused[1] = true;
	join(child);
	disable(fd);
	printf("# perf had the event off for %llu ms\n",
	       (now_ns() - start - reading(fd).enabled) / MS);
	EQUAL(count(fd), caused[0]);
}

TEST(hotplug, whole_cluster_and_back, ANY, BOTH)
{
	int leader = OPEN(B, code(0), .attr.pinned = 1), member = OPEN(B, code(1), IN(leader));
	int late;

	for (int round = 1; round <= 2; round++) {
		cause(B->cpus[1], code(0), WRAP - 5);
		burst(code(1), 20);
		pin(A->cpus[0]);
		set_cluster_online(B, false);
		EQUAL(count(leader), round * (WRAP - 5) + (round - 1) * WRAP);
		late = OPEN(B, code(2));
		EQUAL(count(late), 0);

		set_online(B->cpus[round % 2], true);
		EQUAL(server(B), B->cpus[round % 2]);
		cause(server(B), code(0), WRAP);
		burst(code(2), 300);
		EQUAL(count(leader), round * (2 * WRAP - 5));
		EQUAL(count(member), round * 20);
		EQUAL(count(late), 300);
		close(late);
		set_cluster_online(B, true);
	}

	/* Still a group, and still whole. */
	disable(leader);
	burst(code(1), 1);
	EQUAL(count(member), 40);
}

TEST(hotplug, parking_cpu_leaves_too, ANY, BOTH)
{
	int fd = OPEN(B, code(0)), host = OPEN(A, code(0)), parked;

	cause(B->cpus[0], code(0), 1);
	pin(-1);
	set_cluster_online(B, false);
	parked = server(B);
	set_online(parked, false);
	CHECK(server(B) != parked);
	cause(server(A), code(0), 20);
	set_cluster_online(B, true);
	cause(B->cpus[0], code(0), 300);
	EQUAL(count(fd), 301);
	EQUAL(count(host), 20);
}

TEST(hotplug, disabled_stays_disabled, ANY, BOTH)
{
	int alone = OPEN(B, code(0), .attr.disabled = 1), running = OPEN(B, code(0));
	int leader = OPEN(NULL, PERF_COUNT_SW_CPU_CLOCK, ON(server(B)), .attr.disabled = 1);
	int member = OPEN(B, code(0), IN(leader));
	int off_member = OPEN(B, code(0), IN(running), .attr.disabled = 1);
	pid_t child = SPAWN({
		pin(sibling(B));
		for (;;)
			burst(code(0), 1);
	});

	pin(A->cpus[0]);
	while (!count(running))
		;
	set_online(server(B), false);
	kill(child, SIGKILL);
	sleep_ms(50);
	cause(server(B), code(0), 20);
	EQUAL(count(alone), 0);
	/* The plain build has no way to disable a software leader again. */
	if (abilities & SHIM)
		EQUAL(count(member), 0);
	EQUAL(count(off_member), 0);

	enable(alone);
	enable(leader);
	burst(code(0), 300);
	EQUAL(count(alone), 300);
	if (abilities & SHIM)
		EQUAL(count(member), 300);
}

TEST(hotplug, perf_stat_with_a_cluster_offline, ANY, BOTH)
{
	set_cluster_online(B, false);
	EQUAL(stat_count(sh("perf stat -x, -a -e l2cache/event=%d/ -- l2work cause %d %d 123",
			    code(0), code(0), A->cpus[1]), "l2cache"), 123);
}

TEST(hotplug, task_events_follow, L2CORE, BOTH)
{
	int fd = OPEN(&l2core, code(0)), core = OPEN(&l2core, code(0), ON(B->cpus[1]));

	cause(B->cpus[1], code(0), 1);
	pin(A->cpus[0]);
	set_cluster_online(B, false);
	burst(code(0), 20);
	set_cluster_online(B, true);
	cause(B->cpus[1], code(0), 2 * WRAP);
	EQUAL(count(fd), 2 * WRAP + 21);
	/* Like the CPU's own events, one that is bound to a CPU ends with it. */
	EQUAL(count(core), 1);
}

/* Booted with maxcpus=1. */
TEST(maxcpus, parked_until_a_cpu_comes, ANY, BOTH)
{
	int fd = OPEN(B, code(0)), member = OPEN(B, code(1), IN(fd));
	int pinned = OPEN(B, code(0), .attr.pinned = 1);

	EQUAL(nr_pmus, 2);
	EQUAL(server(B), 0);
	cause(0, code(0), 1);
	EQUAL(count(fd), 0);
	set_online(B->cpus[1], true);
	EQUAL(server(B), B->cpus[1]);
	cause(B->cpus[1], code(0), 2 * WRAP + 20);
	burst(code(1), 300);
	EQUAL(count(fd), 2 * WRAP + 20);
	EQUAL(count(pinned), 2 * WRAP + 20);
	EQUAL(count(member), 300);
	discover();
	EQUAL(B->counters, A->counters);
}

/* The first CPU of A is in isolcpus, that of B in nohz_full, and CPU 0 in neither cluster. */
TEST(isolation, housekeeping_cpus_serve, ANY, KERNEL)
{
	int fd = OPEN(B, code(0));

	EQUAL(server(A), A->cpus[1]);
	EQUAL(server(B), B->cpus[1]);
	EQUAL(irq_cpu(B), B->cpus[1]);

	set_online(B->cpus[1], false);
	EQUAL(server(B), B->cpus[0]);
	cause(B->cpus[0], code(0), WRAP + 1);
	pin(A->cpus[1]);
	set_online(B->cpus[0], false);
	EQUAL(server(B), 0);
	set_cluster_online(B, true);
	EQUAL(server(B), B->cpus[1]);
	EQUAL(count(fd), WRAP + 1);
}
