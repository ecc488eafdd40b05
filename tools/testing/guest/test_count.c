// SPDX-License-Identifier: GPL-2.0-only
/* Counting is exact. */
#include "l2test.h"

TEST(count, every_origin, ANY, BOTH)
{
	int fd = OPEN(A, code(0)), other = OPEN(B, code(0));

	cause(A->cpus[0], code(0), 1);
	cause(A->cpus[1], code(0), 20);
	cause(A->cpus[1], code(0) | PORT_INJECT_NO_CORE, 300);
	cause(A->cpus[0], code(1), 4000);
	cause(B->cpus[0], code(0), 50000);
	EQUAL(count(fd), 321);
	EQUAL(count(other), 50000);
}

TEST(count, enable_disable_reset, ANY, BOTH)
{
	int fd = OPEN(A, code(0), .attr.disabled = 1);

	cause(sibling(A), code(0), 1);
	enable(fd);
	burst(code(0), 20);
	disable(fd);
	burst(code(0), 300);
	EQUAL(count(fd), 20);
	enable(fd);
	burst(code(0), 4000);
	EQUAL(count(fd), 4020);
	burst(code(0), 7);
	EQUAL(ioctl(fd, PERF_EVENT_IOC_RESET, 0), 0);
	burst(code(0), 50000);
	EQUAL(count(fd), 50000);
}

TEST(count, many_laps_unread, ANY, BOTH)
{
	int fd = OPEN(A, code(0));

	cause(sibling(A), code(0), 100 * WRAP + 12345);
	EQUAL(count(fd), 100 * WRAP + 12345);
}

/* Land on, just before and just after the wrap, and go round to the same value. */
TEST(count, wrap_edges, ANY, FAMILY)
{
	static const uint64_t steps[] = {
		WRAP - 1, 1, 1, WRAP - 2, 2, WRAP, WRAP / 2, WRAP / 2, WRAP + 1, 0, WRAP - 1,
	};
	int fd = OPEN(A, code(0));
	uint64_t total = 0;

	for (int round = 0; round < 2; round++) {
		for (int i = 0; i < ARRAY_SIZE(steps); i++) {
			cause(round ? sibling(A) : server(A), code(0), steps[i]);
			total += steps[i];
			EQUAL(count(fd), total);
		}
	}
}

/* Each access causes an event, so a wrap falls between every pair of them in turn. */
TEST(count, events_during_accesses, ANY, FAMILY)
{
	for (int gap = 1; gap <= 12; gap++) {
		int fd = OPEN(A, code(0));
		uint64_t accesses;

		cause(server(A), code(0), WRAP - gap);
		accesses = port(PORT_ACCESSES, A->id);
		port(PORT_ACCESS_EVENT, code(0));
		for (int i = 0; i < 8; i++)
			CHECK(count(fd) <= WRAP - gap + port(PORT_ACCESSES, A->id) - accesses);
		burst(code(0), 2 * WRAP);
		sleep_ms(5);
		accesses = port(PORT_ACCESS_EVENT, PORT_OFF);
		CHECK(accesses >= 16);
		EQUAL(count(fd), 3 * WRAP - gap + accesses);
		close(fd);
	}
}

/* One counter wraps while the handler is clearing the flag of another. */
TEST(count, wrap_during_handler, ANY, FAMILY)
{
	for (int gap = 1; gap <= 6; gap++) {
		int first = OPEN(A, code(0)), second = OPEN(A, code(1));
		uint64_t accesses;

		cause(server(A), code(0), WRAP - 1);
		burst(code(1), WRAP - gap);
		port(PORT_ACCESS_EVENT, code(1));
		burst(code(0), 1);
		sleep_ms(5);
		accesses = port(PORT_ACCESS_EVENT, PORT_OFF);
		/* The driver's slow timer would save the count, but samples would be late. */
		if (!(abilities & TIMER))
			EQUAL(port(PORT_UNANSWERED, A->id), 0);
		burst(code(1), 3 * WRAP);
		EQUAL(count(first), WRAP);
		EQUAL(count(second), 4 * WRAP - gap + accesses);
		close(first);
		close(second);
	}
}

TEST(count, reads_never_go_back, ANY, FAMILY)
{
	int fd = OPEN(A, code(0));
	pid_t child = SPAWN({ cause(sibling(A), code(0), 300 * WRAP); });
	uint64_t last = 0, now;

	pin(server(A));
	while (last < 300 * WRAP) {
		now = count(fd);
		WITHIN(now, last, 300 * WRAP);
		last = now;
	}
	join(child);
}

TEST(count, after_junk, ANY, FAMILY)
{
	for (int i = 0; i < 10; i++) {
		int fd;

		port(PORT_JUNK, A->id);
		fd = OPEN(A, code(i % 4));
		cause(sibling(A), code(i % 4), WRAP + i);
		EQUAL(count(fd), WRAP + i);
		EQUAL(port(PORT_RUNNING, A->id), 1);
		close(fd);
	}
}

/* The model's cycle is a nanosecond. */
TEST(count, cycles, CYCLES, FAMILY)
{
	int fd = OPEN(A, cycles_code, .attr.disabled = 1);
	uint64_t outer = now_ns(), inner;

	enable(fd);
	inner = now_ns();
	sleep_ms(100);
	inner = now_ns() - inner;
	disable(fd);
	outer = now_ns() - outer;
	WITHIN(count(fd), inner, outer);
}

/* Each access adds to the cycles, so their lower half wraps in the middle of some reads. */
TEST(count, cycles_do_not_tear, CYCLES, FAMILY)
{
	const uint64_t step = WRAP / 17;
	int fd = OPEN(A, cycles_code);
	uint64_t last = 0, now;

	pin(server(A));
	port(PORT_ACCESS_EVENT, PORT_CYCLES | step << PORT_INJECT_COUNT_SHIFT);
	for (int i = 0; i < 300; i++) {
		uint64_t start = now_ns(), accesses = port(PORT_ACCESSES, A->id);

		last = count(fd);
		now = count(fd);
		accesses = port(PORT_ACCESSES, A->id) - accesses;
		WITHIN(now - last, step, accesses * step + now_ns() - start);
	}
}

TEST(count, perf_stat, ANY, BOTH)
{
	char *out = sh("perf stat -x, -a -e %s/event=%d/ -e %s/event=%d/ -e l2cache/event=%d/ "
		       "-- l2work cause %d %d 5000000001 %d 20", A->name, code(0), B->name, code(0),
		       code(0), code(0), A->cpus[1], B->cpus[0]);

	EQUAL(stat_count(out, str("%s/", A->name)), 5000000001);
	EQUAL(stat_count(out, str("%s/", B->name)), 20);
	EQUAL(stat_count(out, "l2cache/"), 5000000021);
}

TEST(count, quiet_with_no_event, ANY, BOTH)
{
	uint64_t accesses;
	long interrupts;

	close(OPEN(A, code(0), HERTZ(1000)));
	EQUAL(port(PORT_RUNNING, A->id), 0);
	accesses = port(PORT_ACCESSES, PORT_ALL_CLUSTERS);
	interrupts = irq_count(A);
	port(PORT_JUNK, PORT_ALL_CLUSTERS);
	sleep_ms(200);
	EQUAL(irq_count(A), interrupts);
	EQUAL(port(PORT_ACCESSES, PORT_ALL_CLUSTERS), accesses);
	EQUAL(count_text(slurp("/proc/timer_list"), "[l2cache_pmu]"), 0);
}
