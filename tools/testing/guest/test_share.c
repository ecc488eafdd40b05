// SPDX-License-Identifier: GPL-2.0-only
/* Sharing, rotation, groups, and pinned and exclusive events. */
#include "l2test.h"

static void check_whole(int fd, uint64_t n)
{
	struct reading r = reading(fd);

	EQUAL(r.count, n);
	EQUAL(r.running, r.enabled);
}

TEST(share, a_thousand_users, ANY, KERNEL)
{
	static int fd[1000];

	pin(server(A));
	for (int i = 0; i < 1000; i++) {
		fd[i] = OPEN(A, code(0));
		burst(code(0), 1);
	}
	EQUAL(port(PORT_RUNNING, A->id), 1);
	burst(code(0), 3 * WRAP);
	for (int i = 0; i < 1000; i++)
		check_whole(fd[i], 3 * WRAP + 1000 - i);
}

TEST(share, nested_perf_stat, ANY, KERNEL)
{
	char *stat = str("perf stat -x, -a -e %s/event=%d,name=", A->name, code(0));
	char *out = sh("%souter/ %smiddle/ %sinner/ l2work loop %d %d 300000", stat, stat, stat,
		       code(0), sibling(A));

	EQUAL(stat_count(out, "outer"), 300000);
	EQUAL(stat_count(out, "middle"), 300000);
	EQUAL(stat_count(out, "inner"), 300000);
}

TEST(share, within_a_group, ANY, BOTH)
{
	int fd[64];

	for (int i = 0; i < 64; i++)
		fd[i] = OPEN(A, code(i % 2), IN(i ? fd[0] : -1));
	EQUAL(port(PORT_RUNNING, A->id), 2);
	cause(sibling(A), code(0), 10);
	burst(code(1), 11);
	for (int i = 0; i < 64; i++)
		check_whole(fd[i], 10 + i % 2);
}

/* @fd must see the event that each register access during @work causes. */
static void check_undisturbed(int fd, void (*work)(void))
{
	uint64_t accesses;

	port(PORT_ACCESS_EVENT, code(0));
	join(SPAWN({ work(); }));
	accesses = port(PORT_ACCESS_EVENT, PORT_OFF);
	CHECK(accesses > 100);
	check_whole(fd, accesses);
}

static void open_and_close(void)
{
	for (int i = 0; i < 100; i++)
		close(OPEN(A, code(i % 4), .attr.pinned = i % 3 == 0));
}

TEST(share, opening_costs_others_nothing, ANY, BOTH)
{
	check_undisturbed(OPEN(A, code(0)), open_and_close);
}

static void rotate(void)
{
	for (int i = 1; i < 16; i++)
		if (i != 8)
			OPEN(A, code(i));
	sleep_ms(300);
}

TEST(share, rotation_costs_others_nothing, PRELOAD, BOTH)
{
	check_undisturbed(OPEN(A, code(0), .attr.pinned = 1), rotate);
}

/*
 * A read must have every event that came before it, even in the middle of a rotation.
 *
 * The perf core starts an event's clock before it calls add(), and a read that began
 * earlier can return that time. So the first interval after a wait proves nothing.
 */
TEST(race, read_during_rotation, PRELOAD, KERNEL)
{
	int fd = OPEN(A, code(0)), checks = 0;
	struct reading last = reading(fd), r;
	bool was_on = true;

	EQUAL(spill("1", PMUS "/%s/perf_event_mux_interval_ms", A->name), 0);
	/* A pinned sharer keeps the counter, so the event is back after each rotation. */
	OPEN(A, code(0), .attr.pinned = 1);
	for (int i = 1; i <= A->counters; i++)
		OPEN(A, code(i));
	pin(sibling(A));
	for (uint64_t end = now_ns() + atoi(expected("seconds")) * 1000 * MS; now_ns() < end;) {
		burst(code(0), 1);
		r = reading(fd);
		if (was_on && ran_between(&last, &r)) {
			EQUAL(r.count - last.count, 1);
			checks++;
		}
		was_on = ran_between(&last, &r);
		last = r;
	}
	CHECK(checks > 100);
}

/* The rival is on another CPU, so that CPU ends the event's waits. */
TEST(race, read_during_a_turn, COLUMNS | L2CORE, KERNEL)
{
	int fd = OPEN(A, code(0)), whole = 0, partial = 0;
	struct reading last = reading(fd), r;

	OPEN(&l2core, rival(0), ON(sibling(A)));
	pin(server(A));
	for (uint64_t end = now_ns() + atoi(expected("seconds")) * 1000 * MS; now_ns() < end;) {
		burst(code(0), 1);
		r = reading(fd);
		if (ran_between(&last, &r)) {
			EQUAL(r.count - last.count, 1);
			whole++;
		} else {
			partial++;
		}
		last = r;
	}
	CHECK(whole > 100 && partial > 100);
}

static void sample_too_fast(void)
{
	int fd = OPEN(A, code(1), EVERY(1));
	struct perf_event_mmap_page *ring = ring_map(fd, 64);

	/* The ring is emptied, so only throttling loses samples. */
	for (int i = 0; i < 20 || !reading(fd).lost; i++) {
		/* On a busy host, another CPU's interrupts come too slowly to be throttled. */
		pin(i % 2 ? server(A) : sibling(A));
		for (uint64_t end = now_ns() + 10 * MS; now_ns() < end;)
			burst(code(1), 1);
		ring->data_tail = ring->data_head;
	}
}

TEST(share, throttling_costs_others_nothing, PRELOAD | RECORDS, BOTH)
{
	check_undisturbed(OPEN(A, code(0)), sample_too_fast);
}

/* Events come at a steady rate, so true times scale each count to the truth. */
static void check_rotated(const int *fd, int n, int codes, int low_percent, int high_percent)
{
	const int ms = 1500;

	pin(server(A));
	for (int i = 0; i < n; i++)
		enable(fd[i]);
	cause_steadily(codes, ms);
	for (int i = 0; i < n; i++)
		disable(fd[i]);

	for (int i = 0; i < n; i++) {
		struct reading r = reading(fd[i]);

		WITHIN(100 * r.running / r.enabled, low_percent, high_percent);
		WITHIN(r.count * r.enabled / r.running, ms * 900, ms * 1100);
	}
}

TEST(rotate, twice_too_many, PRELOAD, BOTH)
{
	int fd[16], n = 2 * A->counters;

	for (int i = 0; i < n; i++)
		fd[i] = OPEN(A, code(i), .attr.disabled = 1);
	check_rotated(fd, n, n, 38, 62);
}

TEST(rotate, one_column, COLUMNS, BOTH)
{
	int fd[] = { OPEN(A, code(0), .attr.disabled = 1), OPEN(A, rival(0), .attr.disabled = 1) };

	check_rotated(fd, 2, 9, 40, 60);
}

/* A column has one code at a time, and the loser must not count the winner's. */
TEST(share, column_exclusion, COLUMNS, BOTH)
{
	int holder = OPEN(A, code(0), .attr.pinned = 1), loser = OPEN(A, rival(0));

	cause(sibling(A), code(0), 10);
	burst(rival(0), 200);
	sleep_ms(20);
	check_whole(holder, 10);
	EQUAL(reading(loser).running, 0);
	EQUAL(count(loser), 0);
	close(holder);
	sleep_ms(50);
	burst(rival(0), 3000);
	burst(code(0), 1);
	EQUAL(count(loser), 3000);
}

TEST(share, pinned_stays_or_fails, PRELOAD, BOTH)
{
	int flexible = OPEN(A, code(A->counters)), fd[16], late;
	struct reading r;

	for (int i = 0; i < A->counters; i++)
		fd[i] = OPEN(A, code(i), .attr.pinned = 1);
	late = OPEN(A, code(A->counters + 1), .attr.pinned = 1);
	EQUAL(read(late, &r, sizeof(r)), 0);

	r = reading(flexible);
	pin(sibling(A));
	cause_steadily(A->counters + 1, 30);
	for (int i = 0; i < A->counters; i++)
		check_whole(fd[i], 30000);
	EQUAL(reading(flexible).running, r.running);
	EQUAL(count(flexible), 0);
}

/* The perf core knows nothing of the other PMU's events, or of other CPUs'. */
TEST(share, exclusive_across_pmus, L2CORE, BOTH)
{
	int other = OPEN(&l2core, code(0), ON(sibling(A)), .attr.pinned = 1);
	int exclusive = OPEN(A, code(1), .attr.exclusive = 1);

	cause(sibling(A), code(1), 1);
	sleep_ms(30);
	EQUAL(reading(exclusive).running, 0);
	close(other);
	close(exclusive);

	exclusive = OPEN(A, code(1), .attr.exclusive = 1, .attr.pinned = 1);
	other = OPEN(&l2core, code(2), ON(sibling(A)));
	burst(code(1), 20);
	sleep_ms(30);
	EQUAL(count(exclusive), 20);
	EQUAL(reading(other).running, 0);
	EQUAL(port(PORT_RUNNING, A->id), 1);
}

TEST(share, exclusive_has_the_cluster, ANY, BOTH)
{
	int other = OPEN(A, code(0), .attr.pinned = 1);
	int exclusive = OPEN(A, code(1), .attr.exclusive = 1);

	sleep_ms(30);
	EQUAL(reading(exclusive).running, 0);
	close(other);
	close(exclusive);

	exclusive = OPEN(A, code(1), .attr.exclusive = 1, .attr.pinned = 1);
	other = OPEN(A, code(1));
	cause(sibling(A), code(1), 20);
	sleep_ms(30);
	check_whole(exclusive, 20);
	EQUAL(reading(other).running, 0);
}

TEST(share, groups_whole_or_not_at_all, PRELOAD, BOTH)
{
	int blocker = -1, leader, member;

	for (int i = 1; i < A->counters; i++)
		blocker = OPEN(A, code(i + 8 * (i > 1)), .attr.pinned = 1);
	leader = OPEN(A, code(0), .attr.disabled = 1);
	member = OPEN(A, code(A->counters - 1), IN(leader));
	enable(leader);
	cause(sibling(A), code(0), 1);
	sleep_ms(20);
	EQUAL(reading(leader).running, 0);
	EQUAL(port(PORT_RUNNING, A->id), A->counters - 1);

	close(blocker);
	sleep_ms(50);
	burst(code(0), 20);
	burst(code(A->counters - 1), 300);
	EQUAL(count(leader), 20);
	EQUAL(count(member), 300);
}

/* Sampling events have counters of their own, even for one code. */
TEST(share, members_start_and_stop_together, PRELOAD, BOTH)
{
	int leader = OPEN(A, code(0), EVERY(WRAP), .attr.disabled = 1);
	int member = OPEN(A, code(0), EVERY(WRAP), IN(leader));

	port(PORT_ACCESS_EVENT, code(0));
	for (int i = 0; i < 10; i++) {
		enable(leader);
		disable(leader);
	}
	CHECK(count(leader) >= 10);
	EQUAL(count(member), count(leader));
}

TEST(share, group_read_with_software, ANY, BOTH)
{
	for (int software_leads = 0; software_leads < 2; software_leads++) {
		struct request first = { .pmu = software_leads ? NULL : A, ON(server(A)) };
		uint64_t values[5];
		int leader;

		first.attr.config = software_leads ? PERF_COUNT_SW_CPU_CLOCK : code(2);
		first.attr.read_format = PERF_FORMAT_GROUP;
		leader = must_open(__FILE__, __LINE__, try_open(first));
		OPEN(A, code(0), IN(leader));
		OPEN(NULL, PERF_COUNT_SW_CPU_CLOCK, ON(server(A)), IN(leader));
		OPEN(A, code(1), IN(leader));
		cause(sibling(A), code(0), WRAP + 1);
		burst(code(1), 20);
		EQUAL(read(leader, values, sizeof(values)), sizeof(values));
		EQUAL(values[2], WRAP + 1);
		CHECK(values[3] > 0);
		EQUAL(values[4], 20);
	}
}

TEST(share, sampled_by_a_software_leader, ANY, KERNEL)
{
	sh(RECORD "-C %d -e '{cpu-clock,%s/event=%d,name=ours/}:S' -- "
	   "sh -c 'l2work loop %d %d 100000; timeout 0.2 taskset -c %d yes >/dev/null; true'",
	   server(A), A->name, code(0), code(0), sibling(A), server(A));
	/* Not perf script: in 5.10, what that prints depends on the PMU's type number. */
	HAS(sh(REPORT "--stdio --no-group -s cpu"), "'ours'\n# Event count (approx.): 100000\n");
}

static char *stat_both(const char *options)
{
	return sh("perf stat -x, %s -e l2cache/event=%d/ -- "
		  "sh -c 'l2work cause %d %d 1 %d 20; sleep 0.25; l2work cause %d %d 300'",
		  options, code(0), code(0), A->cpus[0], A->cpus[1], code(0), B->cpus[1]);
}

TEST(share, perf_stat_views, ANY, KERNEL)
{
	long sum = 0;
	char *out;

	/* perf 6.1 would add the clusters up, and give the sum to one CPU. */
	out = stat_both(abilities & NEW_PERF ? "-a -A" : "-a -A --no-merge");
	EQUAL(stat_count(out, str("CPU%d,", server(A))), 21);
	EQUAL(stat_count(out, str("CPU%d,", server(B))), 300);

	out = stat_both("-a --no-merge");
	EQUAL(stat_count(out, abilities & NEW_PERF ? str("CPU%d,", server(A)) : A->name), 21);
	EQUAL(stat_count(out, abilities & NEW_PERF ? str("CPU%d,", server(B)) : B->name), 300);

	/* perf may not print the interval in which its command ends, so outlast two. */
	out = sh("perf stat -x, -a -I 100 -e l2cache/event=%d/ -- sh -c '"
		 "l2work cause %d %d 21; sleep 0.25; l2work cause %d %d 300; n=$(wc -l </tmp/out); "
		 "until [ $(wc -l </tmp/out) -gt $((n + 1)) ]; do sleep 0.1; done' 2>/tmp/out; "
		 "cat /tmp/out", code(0), code(0), A->cpus[0], code(0), B->cpus[1]);
	CHECK(count_text(out, "\n") >= 2);
	for (char *line = strtok(out, "\n"); line; line = strtok(NULL, "\n"))
		sum += stat_count(line, "l2cache");
	EQUAL(sum, 321);
}

TEST(share, perf_stat_per_cluster, NEW_PERF, KERNEL)
{
	char *out = stat_both("-a --per-cluster");

	/* Cluster ids are the firmware's to choose, but their order is ours too. */
	EQUAL(stat_count(out, "-CLS"), 21);
	EQUAL(stat_count(strchr(strstr(out, "-CLS"), '\n') + 1, "-CLS"), 300);
}

TEST(share, no_cpu_list_counts_twice, ANY, KERNEL)
{
	char *rest = str("-x, -e %s/event=%d/ l2work cause %d %d 777", A->name, code(0), code(0),
			 sibling(A));
	char *out = sh("perf stat -C %d %s", server(A), rest);
	int status;

	EQUAL(stat_count(out, A->name), 777);
	/* Each version of perf has its own way with a refusal. */
	out = sh_status(&status, "perf stat -C %d,%d %s", server(A), sibling(A), rest);
	CHECK(strstr(out, "777,,") || strstr(out, "not supported") || strstr(out, "Invalid"));
	CHECK(!strstr(out, "1554"));
}
