// SPDX-License-Identifier: GPL-2.0-only
/* What real firmware and vendors' kernels do. Each suite names its option of the model. */
#include "l2test.h"

static void check_exact_without_the_interrupt(const struct pmu *pmu)
{
	int fd = OPEN(pmu, code(0));
	struct perf_event_mmap_page *ring = ring_map(OPEN(pmu, code(1), EVERY(1000)), 1);
	long before = irq_count(pmu);
	struct sample s;

	new_log();
	cause(pmu->cpus[0], code(0), 4 * WRAP + 5);
	EQUAL(count(fd), 4 * WRAP + 5);
	EQUAL(irq_count(pmu), before);
	EQUAL(count_text(new_log(), "does not come"), 1);
	burst(code(1), 1000);
	AWAIT(ring_next(ring, &s));
	EQUAL(s.period, 1000);
}

/* dead-irq=0 */
TEST(dead_irq, counts_stay_exact, ANY, FAMILY)
{
	check_exact_without_the_interrupt(A);
}

/* With the interrupt so late, a task stops for good while its periods wait for a sample. */
TEST(dead_irq, a_tasks_last_periods_are_accounted_for, L2CORE, KERNEL)
{
	int cpu = sibling(A);
	int fd = OPEN(&l2core, code(0), EVERY(1000), ON(cpu), .pid = getpid(), .attr.inherit = 1);
	struct perf_event_mmap_page *ring = ring_map(fd, 8);
	uint64_t sampled = 0;

	/* With an event that is not inherited, perf never swaps ours for the child's. */
	OPEN(NULL, PERF_COUNT_SW_DUMMY, ON(-1), .pid = getpid());
	for (int round = 1; round <= 6; round++) {
		if (round <= 3) {
			join(SPAWN({ cause(cpu, code(0), 5000); }));
		} else {
			enable(fd);
			cause(cpu, code(0), 5000);
			sleep_ms(1);
			disable(fd);
		}
		sampled += ring_weight(ring);
		EQUAL(sampled + 1000 * reading(fd).lost, 5000 * round);
	}
}

/* The same, when the task runs on and its event is disabled from another CPU. */
TEST(dead_irq, so_are_those_of_a_running_task, L2CORE, KERNEL)
{
	int *asked = shared_memory(sizeof(*asked)), *caused = shared_memory(sizeof(*caused));
	struct perf_event_mmap_page *ring;
	uint64_t sampled = 0;
	int cpu = sibling(A), fd;
	pid_t child = SPAWN({
		for (int round = 1;; round++) {
			while (__atomic_load_n(asked, __ATOMIC_ACQUIRE) < round)
				;
			cause(cpu, code(0), 5000);
			__atomic_store_n(caused, round, __ATOMIC_RELEASE);
		}
	});

	pin(B->cpus[0]);
	fd = OPEN(&l2core, code(0), EVERY(1000), ON(cpu), .pid = child);
	ring = ring_map(fd, 8);
	for (int round = 1; round <= 3; round++) {
		enable(fd);
		__atomic_store_n(asked, round, __ATOMIC_RELEASE);
		AWAIT(__atomic_load_n(caused, __ATOMIC_ACQUIRE) == round);
		disable(fd);
		sampled += ring_weight(ring);
		EQUAL(sampled + 1000 * reading(fd).lost, 5000 * round);
	}
}

/* misplaced=0: CPU 0 has no unit, and that of CPUs 1 and 2 gets the wrong interrupt. */
TEST(misplaced, the_missing_cluster_is_named, ANY, FAMILY)
{
	char *out;

	HAS(new_log(), "a cluster is missing: firmware gives CPUs 0 no");
	HAS(sh("l2stat doctor"), "warning: a cluster is missing: CPUs 0 ");
	out = sh("l2stat -e l3d_cache -- true");
	HAS(out, "the total leaves out CPUs 0");
	HAS(out, "~ estimated");
	SAME(sh("l2stat --csv -e l3d_cache -- true 2>/dev/null | "
		"cut -d, -f3,8 | tail -n 2 | xargs"), "cluster,0 total,1");
}

TEST(misplaced, counts_stay_exact, ANY, FAMILY)
{
	check_exact_without_the_interrupt(A);
}

/* The kernel's driver gives a number to the device that we skip. */
TEST(misplaced, kernels_numbers, ANY, FAMILY)
{
	sh(RMMOD " && " INSMOD " names=kernel");
	SAME(sh("ls " PMUS " | grep dsu | xargs"), "arm_dsu_0 arm_dsu_2");
	sh(RMMOD " && " INSMOD);
}

/* cache-level=0 and lists-cache-events=on */
TEST(no_l3, no_metric_of_it, ANY, FAMILY)
{
	char *out = sh("l2stat -- true");
	int status;

	CHECK(exists(PMUS "/%s/events/l3d_cache", A->name));
	HAS(out, "bus_access");
	EQUAL(count_text(out, "l3_miss"), 0);
	HAS(sh_status(&status, "l2stat -e l3_miss -- true"), "no cache");
}

/* idle-states=on and stays-powered=on. A device's traffic comes while all cores sleep. */
TEST(stays_powered, events_in_idle_are_kept, ANY, BOTH)
{
	uint64_t wake_ups = port(PORT_WAKE_UPS, B->id), writes;
	int fd = OPEN(B, code(0));

	pin(A->cpus[0]);
	port(PORT_TARGET, B->id);
	writes = port(PORT_WRITES, B->id);
	/* On a busy host the guest chooses the deep state less often. */
	for (int i = 1; i <= 20 || port(PORT_WAKE_UPS, B->id) - wake_ups < 10; i++) {
		CHECK(i <= 500);
		sleep_ms(15);
		burst(code(0) | PORT_INJECT_TARGET, i % 5 ? 7 : WRAP + 7);
		EQUAL(count(fd), i / 5 * WRAP + 7 * i);
	}
	wake_ups = port(PORT_WAKE_UPS, B->id) - wake_ups;
	/* A DSU's wake and sleep each select the counter; a reset takes some twenty writes. */
	WITHIN(port(PORT_WRITES, B->id) - writes, 0, 4 * wake_ups + 100);
}

TEST(old_kernel, a_sample_with_a_task_is_refused, OLD_KERNEL, FAMILY)
{
	int status;

	EQUAL(TRY(A, code(0), .attr.sample_period = 1000,
		  .attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD), -EOPNOTSUPP);
	EQUAL(TRY(A, code(0), EVERY(1000), .attr.config1 = L2C_CONFIG1_SPREAD), -EOPNOTSUPP);
	sh_status(&status, RECORD "-a -e %s/event=%d/ true", A->name, code(0));
	CHECK(status);
	HAS(sh("l2stat doctor"), "perf record");
}

TEST(old_kernel, other_samples_are_right, OLD_KERNEL, FAMILY)
{
	struct perf_event_mmap_page *ring = ring_map(OPEN(A, code(0), EVERY(1000)), 1);
	uint64_t weight = 0;

	for (int i = 1; i <= 5; i++) {
		cause(sibling(A), code(0), 1000);
		AWAIT(({
			for_each_sample(s, ring) {
				EQUAL(s.cpu, server(A));
				weight += s.period;
			}
			weight == 1000U * i;
		}));
	}
}
