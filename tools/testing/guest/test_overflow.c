// SPDX-License-Identifier: GPL-2.0-only
/* What profilers expect of an overflow besides a sample: signals, limits, and true losses. */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>

#include "l2test.h"

#define MAX_RATE	"/sys/module/l2cache_pmu/parameters/max_sample_rate"
#define CPU_TIME	"/proc/sys/kernel/perf_cpu_time_max_percent"

static int inputs, hangups;
static bool rearm;

static void on_signal(int number, siginfo_t *info, void *context)
{
	__atomic_add_fetch(info->si_code == POLL_HUP ? &hangups : &inputs, 1, __ATOMIC_RELAXED);
}

/* Ten overflows, as async-profiler and PAPI would ask for them; @signals of them must arrive. */
static int ten_overflows(const struct pmu *pmu, bool with_ring, int refresh, int signals)
{
	struct sigaction action = { .sa_sigaction = on_signal, .sa_flags = SA_SIGINFO };
	int fd = OPEN(pmu, code(0), EVERY(1000), .attr.disabled = 1), samples = 0;
	struct perf_event_mmap_page *ring = with_ring ? ring_map(fd, 8) : NULL;

	inputs = 0;
	hangups = 0;
	sigaction(SIGRTMIN, &action, NULL);
	CHECK(!fcntl(fd, F_SETFL, O_ASYNC) && !fcntl(fd, F_SETSIG, SIGRTMIN) &&
	      !fcntl(fd, F_SETOWN, getpid()));
	EQUAL(ioctl(fd, refresh ? PERF_EVENT_IOC_REFRESH : PERF_EVENT_IOC_ENABLE, refresh), 0);
	pin(sibling(A));
	for (int i = 1; i <= 10; i++) {
		burst(code(0), 1000);
		for (int ms = 0; ms < 2000 && inputs + hangups < (i < signals ? i : signals); ms++)
			spin_ns(MS);
		spin_ns(5 * MS);
		/* A handler on another CPU could do this before the event is disabled. */
		if (rearm)
			EQUAL(ioctl(fd, PERF_EVENT_IOC_REFRESH, 1), 0);
	}
	disable(fd);
	while (ring && ring_next(ring, &(struct sample){}))
		samples++;
	EQUAL(inputs + hangups, signals);
	return samples;
}

static void check_signals(const struct pmu *pmu)
{
	ten_overflows(pmu, false, 0, 10);
	EQUAL(ten_overflows(pmu, true, 0, 10), 10);
	EQUAL(hangups, 0);
	EQUAL(ten_overflows(pmu, true, 3, 3), 3);
	EQUAL(hangups, 1);
	rearm = true;
	ten_overflows(pmu, false, 1, 10);
	EQUAL(hangups, 10);
}

TEST(overflow, signals_of_a_cluster, SHIM, BOTH)
{
	check_signals(A);
}

TEST(overflow, signals_of_a_task, L2CORE, KERNEL)
{
	check_signals(&l2core);
}

static uint64_t weigh(struct perf_event_mmap_page *ring, int *samples)
{
	uint64_t weight = 0;

	for_each_sample(s, ring) {
		weight += s.period;
		++*samples;
	}
	return weight;
}

/* The event stays on, so "lost" has to be right in a plain read. */
TEST(overflow, the_rate_is_limited_and_losses_add_up, ANY, BOTH)
{
	int fd = OPEN(A, code(0), EVERY(10)), samples = 0;
	struct perf_event_mmap_page *ring = ring_map(fd, 64);
	char *usual = slurp(MAX_RATE);
	uint64_t start = now_ns(), weight;
	struct reading r;

	EQUAL(spill("0", MAX_RATE), -EINVAL);
	EQUAL(spill("100", MAX_RATE), 0);
	pin(server(A));
	/* At this rate a pause is 100 ms, and the read is to fall in the middle of one. */
	cause_steadily(1, 550);
	/* A timer's next sample has what it has not seen yet. */
	sleep_ms(abilities & TIMER ? 300 : 0);
	r = reading(fd);
	weight = weigh(ring, &samples);
	EQUAL(spill(usual, MAX_RATE), 0);
	/* The first batch of ten is free, and the last has not had its pause yet. */
	WITHIN(samples, 10, (now_ns() - start) / (10 * MS) + 20);
	WITHIN(weight + 10 * r.lost, r.count - 10, r.count + 10);
}

TEST(overflow, a_sample_can_carry_the_count, ANY, BOTH)
{
	int fd = OPEN(A, code(0), .attr.sample_period = 1000, .attr.read_format = PERF_FORMAT_ID,
		      .attr.sample_type = PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ);
	struct perf_event_mmap_page *ring = ring_map(fd, 1);
	/* Each record is a header, the period, the count and the id. */
	const uint64_t (*record)[4] = (void *)((char *)ring + ring->data_offset);

	for (int i = 0; i < 3; i++) {
		cause(server(A), code(0), 1000);
		AWAIT(__atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE) > i * sizeof(*record));
		EQUAL(record[i][2], 1000 * (i + 1));
	}
}

TEST(overflow, a_childs_losses_are_its_parents, L2CORE, KERNEL)
{
	int cpu = A->cpus[1], samples = 0;
	int fd = OPEN(&l2core, code(0), EVERY(1), ON(cpu), .pid = getpid(), .attr.inherit = 1);
	struct perf_event_mmap_page *ring = ring_map(fd, 256);
	char *usual = slurp(MAX_RATE);
	struct reading r;

	/* With an event that is not inherited, perf never swaps ours for the child's. */
	OPEN(NULL, PERF_COUNT_SW_DUMMY, ON(-1), .pid = getpid());
	pin(B->cpus[0]);
	/* At the usual rate, a host that holds up the interrupts could keep us below the limit. */
	EQUAL(spill("100", MAX_RATE), 0);
	join(SPAWN({
		pin(cpu);
		for (uint64_t end = now_ns() + 300 * MS; now_ns() < end;)
			port_inject(code(0), 1);
	}));
	r = reading(fd);
	EQUAL(spill(usual, MAX_RATE), 0);
	CHECK(r.lost > 0);
	WITHIN(weigh(ring, &samples) + r.lost, r.count - 1, r.count);
}

TEST(overflow, samples_have_the_openers_pids, L2CORE, KERNEL)
{
	int cpu = A->cpus[1], samples = 0;
	int fd = OPEN(&l2core, code(0), EVERY(1000), ON(cpu), .pid = getpid(), .attr.inherit = 1);
	struct perf_event_mmap_page *ring = ring_map(fd, 8);
	pid_t *inner = shared_memory(sizeof(*inner));

	join(SPAWN({
		pid_t first;

		CHECK(!unshare(CLONE_NEWPID));
		/* Its child is the first whose event is made inside the namespace. */
		first = SPAWN({
			join(SPAWN({
				*inner = atoi(slurp("/proc/self/stat"));
				cause(cpu, code(0), 1000);
				spin_ns(50 * MS);
			}));
		});
		join(first);
	}));
	for_each_sample(s, ring) {
		EQUAL(s.pid, *inner);
		samples++;
	}
	EQUAL(samples, 1);
}

/* Both cores are busy throughout, so each must get half of the weight, whichever serves. */
TEST(sample, spread_is_an_even_guess, NO_FILTER, KERNEL)
{
	for (int causing = 0; causing < 2; causing++) {
		int fd = OPEN(A, code(0), HERTZ(4000), .attr.config1 = L2C_CONFIG1_SPREAD);
		struct perf_event_mmap_page *ring = ring_map(fd, 256);
		pid_t child = SPAWN({ pin(A->cpus[!causing]); spin_ns(1100 * MS); });
		uint64_t weight[2] = {};

		pin(A->cpus[causing]);
		cause_steadily(1, 1000);
		disable(fd);
		join(child);
		for_each_sample(s, ring)
			weight[(int)s.cpu == A->cpus[causing]] += s.period;
		WITHIN(100 * weight[0] / (weight[0] + weight[1] + 1), 40, 60);
	}
}

TEST(overflow, doctor_knows_of_the_sysctl, ANY, NEITHER)
{
	const char *sysctl = "/proc/sys/kernel/perf_event_max_sample_rate";
	char *usual = slurp("%s", sysctl), *advice;

	/* The kernel takes a rate only while it may lower it. */
	EQUAL(spill("25", CPU_TIME), 0);
	EQUAL(spill("100", "%s", sysctl), 0);
	advice = sh("l2stat doctor");
	EQUAL(spill(usual, "%s", sysctl), 0);
	EQUAL(spill("0", CPU_TIME), 0);
	HAS(advice, "remedy: echo 100 > " MAX_RATE);
}
