// SPDX-License-Identifier: GPL-2.0-only
/* The ways in which such drivers have really failed: CPUs, groups, unloading and samples. */
#include <signal.h>
#include <sys/mman.h>

#include "l2test.h"

/* Booted with nosmp or nr_cpus=. A cluster that has no CPU counts nothing, if it is there. */
TEST(few_cpus, those_that_are_there_count, ANY, FAMILY)
{
	int fd[128], online = sysconf(_SC_NPROCESSORS_ONLN), seen = 0;

	EQUAL(online, atoi(expected("online")));
	for (int i = 0; i < nr_pmus; i++)
		fd[i] = OPEN(&pmus[i], code(0));
	for (int cpu = 0; cpu < online; cpu++)
		cause(cpu, code(0), WRAP + 1);
	for (int i = 0; i < nr_pmus; i++) {
		int cpus = 0;

		for (int k = 0; k < pmus[i].nr_cpus; k++)
			cpus += pmus[i].cpus[k] < online;
		EQUAL(count(fd[i]), cpus * (WRAP + 1));
		seen += cpus;
		close(fd[i]);
	}
	EQUAL(seen, online);
	sh(RMMOD " && " INSMOD);
}

/* Each time the CPU that serves A goes, until only one is left. */
TEST(hazard, never_moves_to_the_leaving_cpu, ANY, BOTH)
{
	int counting = OPEN(A, code(0)), leaving;

	OPEN(A, code(1), EVERY(1000));
	cause(A->cpus[0], code(0), 1);
	pin(-1);
	for (int left = nr_cpus; left > 1; left--) {
		leaving = server(A);
		set_online(leaving, false);
		for (struct pmu *p = pmus; p < pmus + nr_pmus; p++)
			SAME(slurp("/sys/devices/system/cpu/cpu%d/online", server(p)), "1");
		EQUAL(count(counting), 1);
	}
	set_online(A->cpus[1], true);
	cause(A->cpus[1], code(0), 2 * WRAP);
	EQUAL(count(counting), 2 * WRAP + 1);
}

/* Every other one samples, and so can share nothing, unless a timer takes its samples. */
TEST(hazard, sixty_four_offered_to_one_group, ANY, BOTH)
{
	int fd[64], taken = 0;

	for (int i = 0; i < 64; i++) {
		fd[i] = TRY(A, code(i / 2 % nr_codes), EVERY(i % 2 * WRAP), IN(i ? fd[0] : -1));
		CHECK(fd[i] >= 0 || (i && fd[i] == -EINVAL));
		taken += fd[i] >= 0;
	}
	if (abilities & TIMER)
		EQUAL(taken, 64);
	else
		WITHIN(taken, 2, 32 + A->counters);
	WITHIN(port(PORT_RUNNING, A->id), 2, A->counters);
	for (int i = 0; i < nr_codes; i++)
		cause(server(A), code(i), 10 + i);
	for (int i = 0; i < 64; i++)
		if (fd[i] >= 0)
			EQUAL(count(fd[i]), 10 + i / 2 % nr_codes);
}

/* Only with B parked do both open on one CPU, where perf's own check of the CPU passes. */
TEST(hazard, group_of_two_clusters_on_one_cpu, ANY, BOTH)
{
	int leader, ours;

	pin(A->cpus[0]);
	for (int cpu = 0; cpu < nr_cpus; cpu++)
		set_online(cpu, cpu == A->cpus[0]);
	EQUAL(server(B), server(A));
	leader = OPEN(NULL, PERF_COUNT_SW_CPU_CLOCK, ON(server(A)));
	ours = OPEN(A, code(0), IN(leader));
	EQUAL(TRY(B, code(0), IN(leader)), -EINVAL);
	EQUAL(TRY(A, code(0), IN(OPEN(B, code(0)))), -EINVAL);
	burst(code(0), 7);
	EQUAL(count(ours), 7);
}

/* A move that began while an event was open holds the module, but only until it is over. */
static void unload_beside_hotplug(long *rounds)
{
	int status;
	char *said = sh_status(&status, RMMOD);
	long before = __atomic_load_n(rounds, __ATOMIC_RELAXED);

	if (!status)
		return;
	HAS(said, "temporarily unavailable");
	AWAIT(__atomic_load_n(rounds, __ATOMIC_RELAXED) != before);
	sh(RMMOD);
}

TEST(reload, during_hotplug, ANY, BOTH)
{
	int loads = atoi(expected("loads")), fd;
	long *plugs = shared_memory(2 * sizeof(*plugs));
	pid_t child;

	pin(A->cpus[0]);
	child = SPAWN({
		for (; !__atomic_load_n(&plugs[1], __ATOMIC_RELAXED); plugs[0]++) {
			set_cluster_online(B, false);
			set_cluster_online(B, true);
		}
	});
	for (int i = 0; i < loads; i++) {
		unload_beside_hotplug(&plugs[0]);
		sh(INSMOD);
		discover();
		close(TRY(B, code(0), EVERY(1000)));
		fd = OPEN(A, code(0));
		burst(code(0), 7);
		EQUAL(count(fd), 7);
		close(fd);
	}
	plugs[1] = true;
	join(child);
	printf("# the cluster went offline %ld times\n", plugs[0]);
	CHECK(plugs[0] > 1);

	fd = OPEN(B, code(0));
	for (int i = 0; i < B->nr_cpus; i++)
		cause(B->cpus[i], code(0), WRAP + 1);
	EQUAL(count(fd), B->nr_cpus * (WRAP + 1));
}

static void cause_for_ever(int cpu)
{
	pin(cpu);
	for (;;)
		port_inject(code(0), 1);
}

/* The sibling causes the overflows, so every sample goes there and back. */
TEST(hazard, close_with_a_sample_in_flight, ANY, BOTH)
{
	int cpu = sibling(A), fd;

	SPAWN({ cause_for_ever(cpu); });
	pin(server(A));
	for (int i = 0; i < 100; i++) {
		struct perf_event_mmap_page *ring;
		uint64_t give_up = now_ns() + 20000 * MS;

		fd = OPEN(A, code(0), EVERY(1 + i),
			  .attr.config1 = abilities & RECORDS ? L2C_CONFIG1_SPREAD : 0);
		ring = ring_map(fd, 8);
		while (!__atomic_load_n(&ring->data_head, __ATOMIC_RELAXED))
			CHECK(now_ns() < give_up);
		munmap(ring, 9L * getpagesize());
		close(fd);
	}
	EQUAL(port(PORT_RUNNING, A->id), 0);
}

TEST(hazard, full_ring, RECORDS, BOTH)
{
	int fd = OPEN(A, code(0), EVERY(1000));
	struct perf_event_mmap_page *ring = ring_map(fd, 1);
	uint64_t caused = 0, weight;

	pin(server(A));
	/* Throttling loses samples too, so go on until the ring has no room. */
	for (int more = 20; more; caused += 1000) {
		if (caused > 2000 * 1000)
			fail_at(__FILE__, __LINE__, "the ring does not fill");
		burst(code(0), 1000);
		sleep_ms(2);
		more -= ring->data_head + sizeof(struct sample) >= ring->data_size;
	}
	sleep_ms(150);
	CHECK(reading(fd).lost > 0);
	EQUAL(count(fd), caused);
	WITHIN(ring_weight(ring), 1000, caused - 1000);

	AWAIT((burst(code(0), 1000), sleep_ms(10), weight = ring_weight(ring)));
	EQUAL(weight % 1000, 0);
}

/* The handlers' own register accesses cause the event too. */
TEST(hazard, period_one_on_every_core, ANY, BOTH)
{
	struct perf_event_mmap_page *ring[128];
	int counting[128], sampling[128];
	pid_t child[64];

	for (int i = 0; i < nr_pmus; i++) {
		counting[i] = OPEN(&pmus[i], code(1));
		sampling[i] = OPEN(&pmus[i], code(0), EVERY(1));
		ring[i] = ring_map(sampling[i], 64);
	}
	for (int cpu = 0; cpu < nr_cpus && abilities & L2CORE; cpu++)
		ring_map(OPEN(&l2core, code(0), EVERY(1), ON(cpu)), 64);
	port(PORT_ACCESS_EVENT, code(0));

	for (int cpu = 0; cpu < nr_cpus; cpu++)
		child[cpu] = SPAWN({
			pin(cpu);
			for (int k = 0; k < 200000; k++) {
				port_inject(code(0), 1);
				port_inject(code(1), 1);
			}
		});
	for (int cpu = 0; cpu < nr_cpus; cpu++)
		join(child[cpu]);
	sleep_ms(50);
	for (int i = 0; i < nr_pmus; i++) {
		disable(sampling[i]);
		EQUAL(count(counting[i]), 200000 * pmus[i].nr_cpus);
		WITHIN(ring_weight(ring[i]), 1, count(sampling[i]));
	}
}

/* In groups, because perf takes every event off and on again for each that is enabled. */
TEST(scale, ten_thousand_users, ANY, KERNEL)
{
	static int fd[100][100];
	int first = server(B);

	pin(first);
	for (int i = 0; i < 100; i++)
		for (int k = 0; k < 100; k++)
			fd[i][k] = OPEN(B, code(k % 2), IN(k ? fd[i][0] : -1), .attr.disabled = !k);
	for (int i = 0; i < 100; i++)
		enable(fd[i][0]);
	EQUAL(port(PORT_RUNNING, B->id), 2);
	burst(code(0), 3 * WRAP);
	burst(code(1), 7);
	for (int i = 0; i < 100; i++)
		for (int k = 0; k < 100; k++)
			EQUAL(count(fd[i][k]), k % 2 ? 7 : 3 * WRAP);

	/* The counters are held until their last users go. */
	for (int i = 1; i < 100; i++)
		disable(fd[i][0]);
	burst(code(1), 7);
	EQUAL(count(fd[0][1]), 14);
	disable(fd[0][0]);
	EQUAL(port(PORT_RUNNING, B->id), 0);
}
