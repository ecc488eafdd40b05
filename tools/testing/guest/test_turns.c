// SPDX-License-Identifier: GPL-2.0-only
/* What does not fit takes turns, whichever core or PMU has asked, and its times stay true. */
#include <sched.h>
#include <sys/wait.h>

#include "l2test.h"

#define RUN_MS		2000
#define PAUSE_STEP_NS	2000

/* Of each event, around the last run_steadily(). */
static struct reading start[16], end[16];

/* One or two busy @cpus of a cluster cause each of @codes codes once a microsecond. */
static void run_steadily(const int *fd, int n, const int *cpus, int nr, int codes)
{
	bool *done = shared_memory(sizeof(*done));
	pid_t child = 0;

	if (nr > 1)
		child = SPAWN({
			pin(cpus[1]);
			while (!__atomic_load_n(done, __ATOMIC_RELAXED))
				;
		});
	while (nr--) {
		pin(cpus[nr]);
		for (int i = 0; i < codes; i++)
			EQUAL(port(PORT_STEADY, code(i)), 0);
	}
	for (int i = 0; i < n; i++)
		enable(fd[i]);
	for (int i = 0; i < n; i++)
		start[i] = reading(fd[i]);
	spin_ns(RUN_MS * MS);
	for (int i = 0; i < n; i++)
		end[i] = reading(fd[i]);
	port(PORT_STEADY, PORT_OFF);
	*done = true;
	if (child)
		join(child);
}

/* It has had four fifths of its fair share, and scales to what @cpus CPUs caused. */
static void check_share_within(int i, int fair_percent, int cpus, int percent)
{
	uint64_t running = end[i].running - start[i].running;
	uint64_t enabled = end[i].enabled - start[i].enabled;

	WITHIN(125 * running / enabled, fair_percent, 125);
	WITHIN((end[i].count - start[i].count) * (RUN_MS * MS) / running,
	       cpus * RUN_MS * 10 * (100 - percent), cpus * RUN_MS * 10 * (100 + percent));
}

static void check_share(int i, int fair_percent, int cpus)
{
	check_share_within(i, fair_percent, cpus, 5);
}

TEST(turns, the_same_events_on_each_core, L2CORE, BOTH)
{
	int fd[16] = {}, n = 2 * B->counters;

	for (int i = 0; i < n; i++)
		fd[i] = OPEN(&l2core, code(i / 2), ON(B->cpus[i % 2]), .attr.disabled = 1);
	run_steadily(fd, n, B->cpus, 2, n / 2);
	for (int i = 0; i < n; i++)
		check_share(i, 50, 1);
}

TEST(turns, one_column_for_both_pmus, L2CORE | COLUMNS, BOTH)
{
	int fd[] = { OPEN(&l2core, code(0), ON(sibling(B))), OPEN(B, rival(0)) };

	run_steadily(fd, 2, &(int){ sibling(B) }, 1, 9);
	check_share(0, 50, 1);
	check_share(1, 50, 1);
}

/* The perf core's own rotation stops at the first event that does not fit. */
TEST(turns, an_event_behind_rivals_runs_throughout, COLUMNS | L2CORE, KERNEL)
{
	int fd[] = { OPEN(B, code(0)), OPEN(B, rival(0)), OPEN(B, code(1)) };

	run_steadily(fd, 3, B->cpus, 1, 9);
	check_share(0, 50, 1);
	check_share(1, 50, 1);
	CHECK(ran_between(&start[2], &end[2]));
}

/* Without l2core, an event that would always fit loses time to those rivals, and says so. */
TEST(turns, an_unfair_share_shows_in_the_times, COLUMNS | FALKOR, KERNEL)
{
	int fd[] = { OPEN(B, code(0)), OPEN(B, rival(0)), OPEN(B, code(1)) };

	run_steadily(fd, 3, B->cpus, 1, 9);
	for (int i = 0; i < ARRAY_SIZE(fd); i++)
		check_share(i, 33, 1);
}

TEST(turns, an_exclusive_group, ANY, BOTH)
{
	int fd[] = {
		abilities & L2CORE ? OPEN(&l2core, code(0), ON(sibling(B))) : OPEN(B, code(0)),
		OPEN(B, code(1), .attr.exclusive = 1),
	};

	run_steadily(fd, 2, &(int){ sibling(B) }, 1, 2);
	check_share(0, 50, 1);
	check_share(1, 50, 1);
	/* Never both at once, but for the time between the two reads. */
	WITHIN(end[0].running - start[0].running + end[1].running - start[1].running, 0,
	       (RUN_MS + 50) * MS);
}

/* Only the perf core can stop a software event, so such a group takes another way. */
TEST(turns, a_group_with_a_software_event, L2CORE | COLUMNS, KERNEL)
{
	int leader = OPEN(NULL, PERF_COUNT_SW_CPU_CLOCK, ON(server(B)));
	int fd[] = { OPEN(B, code(0), IN(leader)), OPEN(&l2core, rival(0), ON(sibling(B))) };

	run_steadily(fd, 2, &(int){ sibling(B) }, 1, 9);
	/* In some boots these estimates are off by a tenth, so this shows only that both rotate. */
	check_share_within(0, 50, 1, 15);
	check_share_within(1, 50, 1, 15);
}

TEST(turns, a_rival_of_a_thousand_sharers, COLUMNS | L2CORE, KERNEL)
{
	int fd[2];

	pin(server(B));
	/* In groups, because perf takes every event off and on again for each that is enabled. */
	for (int i = 0; i < 100; i++) {
		fd[0] = OPEN(B, code(0), .attr.disabled = 1);
		for (int k = 1; k < 10; k++)
			OPEN(B, code(0), IN(fd[0]));
		enable(fd[0]);
	}
	fd[1] = OPEN(B, rival(0));
	run_steadily(fd, 2, &(int){ sibling(B) }, 1, 9);
	check_share(0, 50, 1);
	check_share(1, 50, 1);
}

/* The calls and timer interrupts that @cpu has taken. */
static long disturbances(int cpu)
{
	return atol(sh("awk '/Function call|arch_timer/ { n += $%d } END { print n }' "
		       "/proc/interrupts", cpu + 2));
}

TEST(turns, a_cpu_with_no_counter_sleeps, L2CORE | COLUMNS, KERNEL)
{
	int idle = server(B), busy = sibling(B);
	int fd[] = { OPEN(&l2core, code(0), ON(busy)), OPEN(&l2core, rival(0), ON(busy)) };
	long before;

	pin(busy);
	before = disturbances(idle);
	run_steadily(fd, 2, &busy, 1, 9);
	check_share(1, 50, 1);
	/* There were some 500 turns. */
	WITHIN(disturbances(idle) - before, 0, 150);
}

TEST(share, no_contention_no_timer, ANY, BOTH)
{
	int fd[16], n = abilities & PRELOAD ? A->counters + 1 : 2;
	uint64_t accesses, start;

	for (int i = 0; i < n; i++)
		fd[i] = OPEN(A, code(i));
	sleep_ms(20);
	close(fd[0]);
	sleep_ms(20);
	start = now_ns();
	accesses = port(PORT_ACCESSES, A->id);
	sleep_ms(50);
	accesses = port(PORT_ACCESSES, A->id) - accesses;
	/* The slow timer that guards against a dead interrupt reads the flags every 256 ms. */
	WITHIN(accesses, 0, 1 + (now_ns() - start) / (256 * MS));
	EQUAL(count_text(slurp("/proc/timer_list"), "rotation_timer"), 0);
}

TEST(share, pinned_displaces_the_other_pmu, L2CORE | COLUMNS, BOTH)
{
	for (int core_is_pinned = 0; core_is_pinned < 2; core_is_pinned++) {
		int flexible = core_is_pinned ? OPEN(B, code(0)) :
						OPEN(&l2core, code(0), ON(sibling(B)));
		int pinned = core_is_pinned ?
			     OPEN(&l2core, rival(0), ON(sibling(B)), .attr.pinned = 1) :
			     OPEN(B, rival(0), .attr.pinned = 1);
		struct reading before = reading(flexible), r;

		cause(sibling(B), rival(0), 20);
		burst(code(0), 300);
		sleep_ms(20);
		r = reading(pinned);
		EQUAL(r.count, 20);
		EQUAL(r.running, r.enabled);
		EQUAL(count(flexible), 0);
		EQUAL(reading(flexible).running, before.running);

		close(pinned);
		burst(code(0), 4000);
		EQUAL(count(flexible), 4000);
		close(flexible);
	}
}

/* The second member shares the first one's counter, which so stays in use. */
TEST(share, exclusiveness_ends_with_its_owner, ANY, KERNEL)
{
	int owner = OPEN(A, code(0), .attr.exclusive = 1), fd;
	struct reading r;

	OPEN(A, code(0), IN(owner));
	close(owner);
	fd = abilities & L2CORE ? OPEN(&l2core, code(1), ON(sibling(A))) : OPEN(A, code(1));
	cause(sibling(A), code(1), 20);
	sleep_ms(30);
	r = reading(fd);
	EQUAL(r.count, 20);
	EQUAL(r.running, r.enabled);
}

TEST(share, a_timer_sampler_shares_its_counter, TIMER, BOTH)
{
	int counting = OPEN(A, code(0)), sampling = OPEN(A, code(0), EVERY(1000));
	struct perf_event_mmap_page *ring = ring_map(sampling, 8);
	struct reading r;

	cause(sibling(A), code(0), 5000);
	AWAIT(ring->data_head);
	EQUAL(port(PORT_RUNNING, A->id), 1);
	r = reading(counting);
	EQUAL(r.count, 5000);
	EQUAL(r.running, r.enabled);
}

/* Children cause 1,000 events each, on every CPU, while a rival holds the column in B. */
static struct reading fork_storm(bool pinned, bool rival_is_pinned)
{
	int holder = OPEN(B, rival(0), .attr.pinned = rival_is_pinned);
	struct reading r;
	int fd;

	pin(A->cpus[0]);
	fd = OPEN(&l2core, code(0), .attr.inherit = 1, .attr.pinned = pinned);
	for (int i = 0; i < 40; i++) {
		SPAWN({ cause(i % nr_cpus, code(0), 1000); });
		if (i >= 3)
			wait(NULL);
	}
	while (wait(NULL) > 0)
		;
	r = reading(fd);
	close(fd);
	close(holder);
	return r;
}

TEST(share, a_short_count_never_shows_as_whole, L2CORE | COLUMNS, KERNEL)
{
	EQUAL(fork_storm(true, false).count, 40000);
	for (int pinned = 0; pinned < 2; pinned++) {
		struct reading r = fork_storm(pinned, true);

		EQUAL(r.count, 20000);
		CHECK(r.running < r.enabled);
	}
}

/* perf reads such a group with the times of its leader, which always runs. */
TEST(share, nor_does_one_behind_a_software_leader, L2CORE | COLUMNS, KERNEL)
{
	uint64_t values[5];
	int leader;

	OPEN(B, rival(0), .attr.pinned = 1);
	pin(A->cpus[0]);
	leader = OPEN(NULL, PERF_COUNT_SW_TASK_CLOCK, ON(-1), .pid = getpid(), .attr.inherit = 1,
		      .attr.pinned = 1, .attr.read_format = PERF_FORMAT_GROUP |
		      PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING);
	OPEN(&l2core, code(0), IN(leader), .attr.inherit = 1);
	/* With an event that is not inherited, perf never swaps ours for the child's. */
	OPEN(NULL, PERF_COUNT_SW_DUMMY, ON(-1), .pid = getpid());
	join(SPAWN({ pin(B->cpus[0]); cause_steadily(1, 100); }));
	EQUAL(read(leader, values, sizeof(values)), sizeof(values));
	/* Either the child's copy has counted, or the times say that it has not. */
	CHECK(values[4] == 100000 || values[1] - values[2] > 50 * MS);
}

/* A software leader that is read by itself has counted throughout, so perf must not scale it. */
TEST(share, a_software_leader_keeps_its_own_times, L2CORE | COLUMNS, KERNEL)
{
	int leader, member;
	struct reading r;

	OPEN(B, rival(0), .attr.pinned = 1);
	pin(A->cpus[0]);
	leader = OPEN(NULL, PERF_COUNT_SW_TASK_CLOCK, ON(-1), .pid = getpid(), .attr.inherit = 1,
		      .attr.pinned = 1);
	member = OPEN(&l2core, code(0), IN(leader), .attr.inherit = 1);
	OPEN(NULL, PERF_COUNT_SW_DUMMY, ON(-1), .pid = getpid());
	join(SPAWN({ pin(B->cpus[0]); cause_steadily(1, 100); }));
	r = reading(member);
	CHECK(r.enabled - r.running > 50 * MS);
	r = reading(leader);
	EQUAL(r.running, r.enabled);
}

/* Each switch to a task with a pinned event takes the CPU's flexible events off and on. */
static void read_among_switches(void)
{
	int cpu = server(B), fd = OPEN(B, code(0));
	pid_t switchers[2];

	for (int i = 0; i < 2; i++)
		switchers[i] = SPAWN({
			pin(cpu);
			if (i)
				OPEN(NULL, PERF_COUNT_SW_PAGE_FAULTS, ON(-1), .pid = getpid(),
				     .attr.pinned = 1);
			for (;;)
				sched_yield();
		});
	pin(sibling(B));
	sleep_ms(50);
	/* The reads must go on until the host has run both CPUs at once. */
	for (uint64_t i = 1, until = now_ns() + 1500 * MS; i <= 1000 || now_ns() < until; i++) {
		/* Without a varying pause, each read could meet the same point of a switch. */
		spin_ns(i % 101 * PAUSE_STEP_NS);
		burst(code(0), 1);
		EQUAL(count(fd), i);
	}
	for (int i = 0; i < 2; i++)
		end_process(switchers[i]);
	close(fd);
}

TEST(share, reads_never_lag, SHIM, KERNEL)
{
	read_among_switches();
}

/* The gap is a few instructions wide, and one round can miss it. */
TEST(race, reads_never_lag, ANY, KERNEL)
{
	uint64_t until = now_ns() + atoi(expected("seconds")) * 1000 * MS;

	while (now_ns() < until)
		read_among_switches();
}

/*
 * A member that shares a running counter is read just before the others start and
 * just after they stop. Here each register access causes the events of both.
 */
TEST(share, a_shared_member_is_nearly_in_step, PRELOAD, FAMILY)
{
	int leader = OPEN(A, code(0), EVERY(WRAP), .attr.disabled = 1);
	int member = OPEN(A, code(0), IN(leader));

	OPEN(A, code(0));
	pin(server(A));
	port(PORT_ACCESS_EVENT, code(0));
	for (int i = 0; i < 10; i++) {
		enable(leader);
		disable(leader);
	}
	/* At each end, one start or stop and one read, of up to two accesses each. */
	WITHIN(count(member) - count(leader), 0, 10 * 5);
}
