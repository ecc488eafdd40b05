// SPDX-License-Identifier: GPL-2.0-only
/* Sampling a whole cluster. */
#include <signal.h>
#include <time.h>

#include "l2test.h"

/* Stay busy until the interrupt has been answered, so that there is no skid. */
static noinline void cause_here(int event, uint64_t n, struct perf_event_mmap_page *ring)
{
	uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_RELAXED);

	port_inject(event, n);
	for (long i = 0; i < 300000000; i++)
		if (__atomic_load_n(&ring->data_head, __ATOMIC_RELAXED) != head)
			break;
}

static void spin_on(int cpu)
{
	pin(cpu);
	for (;;)
		;
}

static bool in_cause_here(const struct sample *s)
{
	return s->ip - (uintptr_t)cause_here < 256 &&
	       (s->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
}

TEST(sample, names_the_cause_on_every_core, FILTER, BOTH)
{
	for (struct pmu *p = pmus; p < pmus + nr_pmus; p++) {
		int fd = OPEN(p, code(0), EVERY(1000), .attr.use_clockid = 1,
			      .attr.clockid = CLOCK_MONOTONIC);
		struct perf_event_mmap_page *ring = ring_map(fd, 8);

		for (int i = 0; i < p->nr_cpus; i++) {
			uint64_t start = now_ns();
			int n = 0, ours = 0, here = 0;

			pin(p->cpus[i]);
			for (int k = 0; k < 20; k++) {
				sleep_ms(2);
				cause_here(code(0), 1000, ring);
			}
			for_each_sample(s, ring) {
				EQUAL(s.cpu, p->cpus[i]);
				EQUAL(s.period, 1000);
				WITHIN(s.time, start, now_ns());
				ours += s.pid == getpid() && s.tid == getpid();
				here += in_cause_here(&s);
				n++;
			}
			EQUAL(n, 20);
			/* A kernel thread or a softirq can come between. */
			WITHIN(ours, 17, 20);
			WITHIN(here, 15, 20);
		}
		EQUAL(count(fd), 20000 * p->nr_cpus);
	}
}

TEST(sample, no_core_is_not_charged, FILTER, BOTH)
{
	int fd = OPEN(A, code(0), EVERY(1000));
	struct perf_event_mmap_page *ring = ring_map(fd, 8);

	for (int i = 0; i < A->nr_cpus; i++)
		cause(A->cpus[i], code(0) | PORT_INJECT_NO_CORE, 100000);
	sleep_ms(50);
	EQUAL(ring->data_head, 0);
}

TEST(sample, weights_add_up, ANY, BOTH)
{
	static const uint64_t periods[] = { 7, 1000, 3 * WRAP + 1 };

	for (int i = 0; i < ARRAY_SIZE(periods); i++) {
		int fd = OPEN(A, code(0), EVERY(periods[i]));
		struct perf_event_mmap_page *ring = ring_map(fd, 8);
		uint64_t weight = 0;

		for (int k = 0; k < 7; k++) {
			/* On the CPU that reloads, or a burst could fall into a reload. */
			cause(server(A), code(0), periods[i] * 3 / 2);
			sleep_ms(20);
		}
		sleep_ms(50);
		for_each_sample(s, ring)
			weight += s.period;
		EQUAL(count(fd), periods[i] * 3 / 2 * 7);
		EQUAL(weight / periods[i] + reading(fd).lost, 10);
		CHECK(weight >= 8 * periods[i]);
		disable(fd);
	}
}

/*
 * The count, rather than the clock, says how many samples are due. A sample that the host
 * delays stands for several periods, so up to half may be missing. A timer keeps its own rate.
 */
static void check_anonymous(int fd, uint64_t period)
{
	struct perf_event_mmap_page *ring = ring_map(fd, 64);
	int n = 0;

	pin(sibling(A));
	cause_steadily(1, 200);
	disable(fd);
	for_each_sample(s, ring) {
		EQUAL(s.pid, -1);
		EQUAL(s.tid, -1);
		EQUAL(s.ip, 0);
		EQUAL(s.cpu, server(A));
		CHECK(s.period > 0);
		n++;
	}
	if (abilities & PRELOAD)
		WITHIN(n, count(fd) / period / 2, count(fd) / period + 1);
	else
		WITHIN(n, 10, count(fd) / period + 1);
}

TEST(sample, cycles_name_no_task, CYCLES, BOTH)
{
	check_anonymous(OPEN(A, cycles_code, EVERY(5 * MS)), 5 * MS);
}

TEST(sample, no_filter_names_no_task, NO_FILTER, BOTH)
{
	check_anonymous(OPEN(A, code(0), EVERY(5000)), 5000);
}

/* With one core busy, the guess is that core; with two, it is both. */
TEST(sample, spread_goes_to_busy_cores, ANY, BOTH)
{
	uint64_t event = abilities & FILTER ? cycles_code : code(0);
	int fd = OPEN(A, event, HERTZ(200), .attr.config1 = L2C_CONFIG1_SPREAD, .attr.disabled = 1);
	struct perf_event_mmap_page *ring = ring_map(fd, 64);
	pid_t child = 0;

	pin(A->cpus[1]);
	for (int busy = 1; busy <= 2; busy++) {
		int n = 0, ours = 0, theirs = 0;

		if (busy == 2)
			child = SPAWN({ spin_on(A->cpus[0]); });
		enable(fd);
		cause_steadily(1, 600);
		disable(fd);
		for_each_sample(s, ring) {
			ours += s.pid == getpid() && (int)s.cpu == A->cpus[1];
			theirs += s.pid == child;
			n++;
		}
		CHECK(n >= 40);
		WITHIN(100 * ours / n, busy == 1 ? 85 : 35, busy == 1 ? 100 : 65);
		WITHIN(100 * theirs / n, busy == 1 ? 0 : 35, busy == 1 ? 0 : 65);
	}
}

/*
 * The serving CPU stays idle, and then the events turn a thousand times rarer.
 * The debug kernel cannot afford a higher frequency, and the driver would lower it.
 */
TEST(sample, frequency_follows_the_rate, ANY, BOTH)
{
	int fd = OPEN(A, code(0), HERTZ(100));
	struct perf_event_mmap_page *ring = ring_map(fd, 64);
	uint64_t weight = 0;
	int n = 0;

	pin(sibling(A));
	cause_steadily(1, 2000);
	for_each_sample(s, ring) {
		weight += s.period;
		n++;
	}
	WITHIN(n, 100, 300);
	WITHIN(weight, 1800000, 2000000);

	for (n = 0; n < 1000; n++) {
		burst(code(0), 1);
		sleep_ms(1);
	}
	n = 0;
	for_each_sample(s, ring)
		n++;
	WITHIN(n, 40, 500);
}

TEST(sample, new_period, ANY, BOTH)
{
	int fd = OPEN(A, code(0), EVERY(1000000));
	struct perf_event_mmap_page *ring = ring_map(fd, 8);
	struct sample s;

	cause(sibling(A), code(0), 500);
	EQUAL(ioctl(fd, PERF_EVENT_IOC_PERIOD, &(uint64_t){ 100 }), 0);
	burst(code(0), 99);
	sleep_ms(20);
	EQUAL(ring->data_head, 0);
	cause_here(code(0), 1, ring);
	CHECK(ring_next(ring, &s));
	EQUAL(s.period, 100);
	EQUAL(count(fd), 600);
}

TEST(sample, user_or_kernel_only, FILTER, BOTH)
{
	int user = OPEN(A, code(0), EVERY(1000), .attr.exclude_kernel = 1);
	int kernel = OPEN(A, code(0), EVERY(1000), .attr.exclude_user = 1);
	struct perf_event_mmap_page *users = ring_map(user, 8), *kernels = ring_map(kernel, 8);
	int in_user = 0, in_kernel = 0;

	pin(sibling(A));
	cause_steadily(1, 100);
	/* Now the register accesses of read() cause the events, so in kernel mode. */
	pin(server(A));
	port(PORT_ACCESS_EVENT, code(0) | 20 << PORT_INJECT_COUNT_SHIFT);
	for (int i = 0; i < 2000; i++)
		count(user);
	port(PORT_ACCESS_EVENT, PORT_OFF);

	for_each_sample(s, users) {
		CHECK(!(s.ip >> 63));
		in_user++;
	}
	for_each_sample(s, kernels) {
		CHECK(s.ip >> 63);
		in_kernel++;
	}
	CHECK(in_user > 5);
	CHECK(in_kernel > 5);
}

/* The handler's own register accesses cause the event, so it would never end. */
TEST(sample, period_one_is_throttled, PRELOAD, BOTH)
{
	int fd = OPEN(A, code(0), EVERY(1));
	struct perf_event_mmap_page *ring = ring_map(fd, 1024);
	pid_t child[16];
	uint64_t weight = 0;

	port(PORT_ACCESS_EVENT, code(0));
	for (int i = 0; i < A->nr_cpus; i++)
		child[i] = SPAWN({
			pin(A->cpus[i]);
			for (int k = 0; k < 1000000; k++)
				port_inject(code(0), 1);
		});
	for (int i = 0; i < A->nr_cpus; i++)
		join(child[i]);
	disable(fd);
	for_each_sample(s, ring)
		weight += s.period;
	CHECK(weight > 0 && reading(fd).lost > 0);
	/* Sampled or reported lost, but for the last few that the handler caused. */
	WITHIN(weight + reading(fd).lost, count(fd) * 99 / 100, count(fd));
}

/* In hundredths of a percent. */
static int share_of(const char *report, const char *name)
{
	const char *line = strstr(report, name);

	while (line && line > report && line[-1] != '\n')
		line--;
	return line ? 100 * atof(line) : 0;
}

/*
 * The bystander shares the serving CPU, where the samples are written. An emulated
 * interrupt is slow, so a few samples skid into the kernel's tick.
 */
static void check_split(const char *options)
{
	int major, minor;
	char *report;

	sh(RECORD "-a %s %s -e %s/event=%d/ -- l2work split %d %d %d %d %d",
	   abilities & NEW_PERF ? "" : "-e dummy", options, A->name, code(0), code(0),
	   sibling(A), server(A), server(A), 2000000);
	report = sh(REPORT "--stdio -q -s sym | grep . | head");
	major = share_of(report, "three_quarters");
	minor = share_of(report, "one_quarter");
	printf("# %d and %d hundredths of a percent\n", major, minor);
	WITHIN(major + minor, 9400, 10000);
	WITHIN(10000 * major / (major + minor), 7300, 7700);
	WITHIN(share_of(report, "bystander"), 0, 99);
}

TEST(record, split_by_period, FILTER, BOTH)
{
	check_split("-c 4001");
}

TEST(record, split_by_frequency, FILTER, KERNEL)
{
	check_split("");
}

/* All the events come from the sibling, while the serving CPU runs the bystander or idles. */
TEST(record, serving_cpu_is_not_blamed, FILTER, KERNEL)
{
	for (int busy = 0; busy < 2; busy++) {
		pid_t child = busy ? SPAWN({ spin_on(server(A)); }) : 0;
		char *script;

		sh(RECORD "-a -e dummy -e %s/event=%d/ --sample-cpu -- "
		   "l2work loop %d %d 1000000", A->name, code(0), code(0), sibling(A));
		if (child)
			kill(child, SIGKILL);
		script = sh(SCRIPT "-F cpu,ip,sym");
		CHECK(count_text(script, "\n") > 100);
		EQUAL(count_text(script, str("[%03d]", server(A))), 0);
		WITHIN(100 * count_text(script, "one_quarter") / count_text(script, "["), 90, 100);
	}
}

TEST(record, without_a_cause, NO_FILTER, BOTH)
{
	char *script;

	sh(RECORD "-a -e %s/event=%d/ -- l2work loop %d %d 500000",
	   A->name, code(0), code(0), sibling(A));
	SAME(sh(SCRIPT "-F tid | sort -u | xargs"), "-1");

	sh(RECORD "-a -e dummy -e %s/event=%d,spread=1/ -- "
	   "l2work loop %d %d 500000", A->name, code(0), code(0), sibling(A));
	script = sh(SCRIPT "-F ip,sym");
	WITHIN(100 * count_text(script, "one_quarter") / (count_text(script, "\n") + 1), 70, 100);
}

/* Perf 7 opens a bare "cycles" on every PMU that has one. The manual's remedy must work. */
TEST(record, the_cores_cycles_alone, CYCLES, KERNEL)
{
	sh(RECORD "-a -e cpu_cycles -- l2work loop %d %d 100000", code(0), sibling(A));
	EQUAL(count_text(sh("perf evlist -v -i /tmp/perf.data"), str("type: %d", A->type)), 0);
	sh(RECORD "-a -e %s/cycles/ -- sleep 0.1", A->name);
	SAME(sh(SCRIPT "-F tid | sort -u | xargs"), "-1");
}
