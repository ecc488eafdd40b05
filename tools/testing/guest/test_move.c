// SPDX-License-Identifier: GPL-2.0-only
/* What users do to events while, or after, those move to another CPU. */
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "l2test.h"

static void cause_in(const struct pmu *pmu, uint64_t n)
{
	port(PORT_TARGET, pmu->id);
	burst(code(0) | PORT_INJECT_TARGET | PORT_INJECT_NO_CORE, n);
}

/* Each ioctl comes a little later after the change of cpumask. */
TEST(move, enable_and_disable_hold, SHIM, KERNEL)
{
	pin(A->cpus[0]);
	for (int i = 0; i < 10; i++) {
		int first = server(B), wanted = i % 2;
		int fd = OPEN(B, code(0), .attr.disabled = wanted);
		pid_t child = SPAWN({ pin(A->cpus[1]); set_online(first, false); });
		uint64_t before;

		while (server(B) == first)
			usleep(200);
		usleep(i / 2 * 700);
		(wanted ? enable : disable)(fd);
		join(child);
		before = count(fd);
		cause_in(B, 1000);
		EQUAL(count(fd) - before, wanted * 1000);
		close(fd);
		set_online(first, true);
	}
}

TEST(move, never_enabled_never_runs, CYCLES | SHIM, KERNEL)
{
	int leader = OPEN(NULL, PERF_COUNT_SW_CPU_CLOCK, ON(server(B)), EVERY(100000),
			  .attr.disabled = 1);
	int fd[] = {
		leader, OPEN(B, code(0), IN(leader)), OPEN(B, cycles_code, .attr.disabled = 1),
	};
	struct perf_event_mmap_page *ring = ring_map(leader, 8);

	pin(A->cpus[0]);
	for (int i = 0; i < 2; i++) {
		int cpu = server(B);

		set_online(cpu, false);
		set_online(cpu, true);
	}
	for (int i = 0; i < ARRAY_SIZE(fd); i++) {
		EQUAL(count(fd[i]), 0);
		EQUAL(reading(fd[i]).running, 0);
	}
	EQUAL(ring->data_head, 0);
}

/* Some kernels migrate the oldest pinned group and one flexible group in each call. */
TEST(move, disabled_events_stay_off_beside_pinned_ones, CYCLES, KERNEL)
{
	int home = server(B), on[4], off[6];

	for (int i = 0; i < ARRAY_SIZE(off); i++)
		off[i] = OPEN(B, cycles_code, .attr.pinned = i % 2, .attr.disabled = 1);
	for (int i = 0; i < ARRAY_SIZE(on); i++)
		on[i] = OPEN(B, code(0), .attr.pinned = i % 2);

	pin(A->cpus[0]);
	set_online(home, false);
	cause_in(B, 1000);
	for (int i = 0; i < ARRAY_SIZE(on); i++)
		EQUAL(count(on[i]), 1000);
	for (int i = 0; i < ARRAY_SIZE(off); i++) {
		uint64_t running = reading(off[i]).running;

		/* In the plain build the perf core has the event enabled for a moment. */
		sleep_ms(5);
		EQUAL(count(off[i]), 0);
		EQUAL(reading(off[i]).running, abilities & SHIM ? 0 : running);
	}
}

/* The groups that have yet to migrate must not take the counter that the pinned one needs. */
TEST(move, a_pinned_event_survives_a_crowd, PRELOAD, KERNEL)
{
	int home = server(B), pinned = OPEN(B, code(0), .attr.pinned = 1);

	EQUAL(spill("1", PMUS "/%s/perf_event_mux_interval_ms", B->name), 0);
	for (int i = 1; i < 16; i++)
		if (i != 8)
			OPEN(B, code(i));
	pin(A->cpus[0]);
	set_online(home, false);
	cause_in(B, 1000);
	EQUAL(spill("4", PMUS "/%s/perf_event_mux_interval_ms", B->name), 0);
	EQUAL(count(pinned), 1000);
}

/* The perf core would take the migrated group for one of software events, and reset it. */
TEST(move, a_new_member_leaves_the_group_running, SHIM, KERNEL)
{
	int home = server(B), leader, member;

	pin(A->cpus[0]);
	leader = OPEN(NULL, PERF_COUNT_SW_DUMMY, ON(home), .attr.disabled = 1);
	member = OPEN(B, code(0), IN(leader));
	enable(leader);
	set_online(home, false);
	OPEN(B, code(1), IN(leader));
	cause_in(B, 1000);
	EQUAL(count(member), 1000);
}

/* Some kernels never migrate such a group, and the others turn it on if it is off. */
TEST(move, a_cgroups_event_cannot_lead, ANY, KERNEL)
{
	int leader = OPEN(NULL, PERF_COUNT_SW_CPU_CLOCK, ON(server(B)),
			  .pid = open("/sys/fs/cgroup", O_RDONLY), .flags = PERF_FLAG_PID_CGROUP);

	EQUAL(TRY(B, code(0), IN(leader)), -EINVAL);
}

/* The events of groups that have lost their hardware members must not use up the migration. */
TEST(move, software_events_hold_nothing_up, ANY, KERNEL)
{
	int home = server(B), fd;

	for (int i = 0; i < 3; i++)
		close(OPEN(B, code(0), IN(OPEN(NULL, PERF_COUNT_SW_DUMMY, ON(home)))));
	fd = OPEN(B, code(0));
	pin(A->cpus[0]);
	set_online(home, false);
	cause_in(B, 1000);
	EQUAL(count(fd), 1000);
}

static int holder, late, parking_cpu;
static void *missing_page;

/* The perf core holds the mutex of the CPU's context while it copies the result. */
static void *read_into_a_missing_page(void *unused)
{
	CHECK(read(holder, missing_page, 64) > 0);
	return NULL;
}

static void *open_late(void *unused)
{
	late = OPEN(B, code(0), ON(parking_cpu));
	return NULL;
}

/* The open is accepted for one CPU, and ends long after the cluster has left that. */
TEST(move, a_stalled_open_follows, LOCAL | NEW_PERF, KERNEL)
{
	int faults = syscall(SYS_userfaultfd, O_CLOEXEC);
	pthread_t reader, opener;
	struct uffd_msg message;

	pin(A->cpus[1]);
	set_cluster_online(B, false);
	parking_cpu = server(B);
	holder = OPEN(NULL, PERF_COUNT_SW_CPU_CLOCK, ON(parking_cpu));
	missing_page = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	EQUAL(ioctl(faults, UFFDIO_API, &(struct uffdio_api){ UFFD_API }), 0);
	EQUAL(ioctl(faults, UFFDIO_REGISTER, &(struct uffdio_register){
		{ (uintptr_t)missing_page, getpagesize() }, UFFDIO_REGISTER_MODE_MISSING }), 0);

	pthread_create(&reader, NULL, read_into_a_missing_page, NULL);
	EQUAL(read(faults, &message, sizeof(message)), sizeof(message));
	pthread_create(&opener, NULL, open_late, NULL);
	AWAIT(atoi(slurp("/sys/module/l2cache_pmu/refcnt")));
	sleep_ms(100);
	set_online(B->cpus[0], true);
	EQUAL(late, 0);
	close(faults);
	pthread_join(reader, NULL);
	pthread_join(opener, NULL);

	pin(B->cpus[0]);
	AWAIT((burst(code(0), 1), count(late)));
}

/*
 * Ten periods, from a CPU of the cluster. Returns how many of them are in the ring.
 * Wait for each, or the next could fall into the counter's reload. Do not sleep
 * meanwhile: a core that has gone idle may have no task to name, and loses the sample.
 */
static int ten_periods(int fd, struct perf_event_mmap_page *ring, int cpu)
{
	uint64_t weight = 0, lost = reading(fd).lost, end = now_ns() + 10000 * MS;
	long interrupts = abilities & TIMER ? 0 : irq_count(B);

	pin(cpu);
	for (int i = 1; i <= 10; i++) {
		burst(code(0), 1000);
		do {
			spin_ns(5 * MS);
			weight += ring_weight(ring);
		} while (weight / 1000 + reading(fd).lost - lost < i && now_ns() < end);
	}
	sleep_ms(50);
	weight += ring_weight(ring);
	/* The driver's slow timer would find the overflows too. */
	CHECK(abilities & TIMER || irq_count(B) > interrupts);
	EQUAL(weight % 1000, 0);
	return weight / 1000;
}

TEST(move, samples_go_on, SHIM, BOTH)
{
	int home = server(B), other = sibling(B), fd = OPEN(B, code(0), EVERY(1000));
	struct perf_event_mmap_page *ring = ring_map(fd, 8);

	set_online(home, false);
	EQUAL(ten_periods(fd, ring, other), 10);
	EQUAL(reading(fd).lost, 0);
}

TEST(move, opened_while_offline_samples_later, SHIM, BOTH)
{
	struct perf_event_mmap_page *ring;
	int fd;

	pin(A->cpus[0]);
	set_cluster_online(B, false);
	fd = OPEN(B, code(0), EVERY(1000));
	ring = ring_map(fd, 8);
	set_cluster_online(B, true);
	EQUAL(ten_periods(fd, ring, B->cpus[1]), 10);
}

/* Two CPUs must never write to one buffer, as they would after perf record's set-up. */
TEST(move, a_shared_buffer_waits_for_its_cpu, RECORDS, BOTH)
{
	int home = server(B), other = sibling(B), fd = OPEN(B, code(0), EVERY(1000));
	struct perf_event_mmap_page *ring = ring_map(fd, 8);

	EQUAL(ioctl(OPEN(NULL, PERF_COUNT_SW_DUMMY, ON(home)), PERF_EVENT_IOC_SET_OUTPUT, fd), 0);
	EQUAL(ten_periods(fd, ring, other), 10);
	set_online(home, false);
	EQUAL(ten_periods(fd, ring, other), 0);
	EQUAL(reading(fd).lost, 10);
	set_online(home, true);
	EQUAL(server(B), home);
	EQUAL(ten_periods(fd, ring, other), 10);

	pin(A->cpus[0]);
	set_cluster_online(B, false);
	set_cluster_online(B, true);
	EQUAL(ten_periods(fd, ring, other), 10);
	EQUAL(count(fd), 40000);
	EQUAL(reading(fd).lost, 10);
}

TEST(move, a_buffer_joined_on_the_way_stays_safe, RECORDS | SHIM, KERNEL)
{
	int home = server(B), other = sibling(B), fd = OPEN(B, code(0), EVERY(1000));
	int owner = OPEN(NULL, PERF_COUNT_SW_DUMMY, ON(other));
	struct perf_event_mmap_page *ring = ring_map(owner, 8);

	set_online(home, false);
	EQUAL(ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, owner), 0);
	EQUAL(ten_periods(fd, ring, other), 10);
	set_online(home, true);
	EQUAL(ten_periods(fd, ring, other), 0);
	EQUAL(reading(fd).lost, 10);
}

/* The module's instructions for moving, and then for closing, @n events or groups. */
static void cost_of(int n, bool grouped, uint64_t cost[2])
{
	int first = server(B), *fd = calloc(2 * n, sizeof(*fd));
	uint64_t start;

	pin(first);
	for (int i = 0; i < n; i++) {
		fd[i] = OPEN(B, code(0), .attr.disabled = grouped);
		fd[n + i] = -1;
		if (grouped)
			fd[n + i] = OPEN(NULL, PERF_COUNT_SW_CPU_CLOCK, ON(first), IN(fd[i]));
	}
	pin(sibling(B));
	profile_module();
	start = port(PORT_INSTRUCTIONS, 0);
	set_online(first, false);
	cost[0] = port(PORT_INSTRUCTIONS, 0) - start;
	for (int i = 0; i < 2 * n; i++)
		close(fd[i]);
	cost[1] = port(PORT_INSTRUCTIONS, 0) - start - cost[0];
	port(PORT_PROFILE, 0);
	set_online(first, true);
	printf("# %d: %lu instructions to move, %lu to close\n", n, cost[0], cost[1]);
}

TEST(move, costs_grow_with_the_events, MIGRATES_ALL | SHIM, KERNEL)
{
	for (int grouped = 0; grouped < 2; grouped++) {
		uint64_t few[2], many[2];

		cost_of(30, grouped, few);
		cost_of(300, grouped, many);
		WITHIN(many[0], few[0], 15 * few[0]);
		WITHIN(many[1], few[1], 15 * few[1]);
	}
}
