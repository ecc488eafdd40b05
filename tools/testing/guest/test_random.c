// SPDX-License-Identifier: GPL-2.0-only
/*
 * l2test random seeds=FIRST-LAST operations=N slots=N
 *
 * Random operations on up to so many open events, each checked by oracle.c. They
 * follow from the seed alone. With an odd seed, a second process opens and closes
 * events meanwhile, to race with all of them.
 */
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "oracle.h"

#define RING_PAGES	2

static struct {
	long operation;
	const char *name;
	uint64_t caused;	/* of code(0), anywhere */
	bool over;
} *shared;

static unsigned short state[3];
static bool offline[64];
/* These change from time to time, so that the counters are now scarce and now not. */
static int crowd, variety;
static int here;

static int below(int n)
{
	return nrand48(state) % n;
}

static bool one_in(int n)
{
	return !below(n);
}

static uint64_t random_bits(void)
{
	uint64_t high = jrand48(state);

	return high << 32 | (uint32_t)jrand48(state);
}

static int online_cpu(void)
{
	int cpu;

	do
		cpu = below(nr_cpus);
	while (offline[cpu]);
	return cpu;
}

/* Those of one column come early. */
static int some_code(void)
{
	int n = below(variety);

	return code(nr_codes > 8 && n % 3 == 2 ? 8 + n / 3 : n);
}

static struct event *some_event(void)
{
	for (int i = 0, start = below(nr_slots); i < nr_slots; i++)
		if (events[(start + i) % nr_slots].fd)
			return &events[(start + i) % nr_slots];
	return NULL;
}

static void unmap(struct event *e)
{
	if (!e->ring)
		return;
	oracle_check_samples(e);
	EQUAL(munmap(e->ring, (RING_PAGES + 1L) * getpagesize()), 0);
	e->ring = NULL;
}

static void op_close(struct event *e)
{
	oracle_check_group(e->leader);
	EQUAL(close(e->fd), 0);
	unmap(e);
	oracle_closed(e);
}

static int open_event(const struct event *e)
{
	int cpu = e->pmu == &l2core ? e->cpu : server(e->pmu);
	struct request r = {
		.pmu = e->software ? NULL : e->pmu,
		.cpu = &cpu,
		.pid = cpu < 0 ? getpid() : 0,
		.group = e->leader == e ? NULL : &e->leader->fd,
		.attr.config = e->software ? PERF_COUNT_SW_CPU_CLOCK : e->code,
		.attr.disabled = !e->enabled,
		.attr.pinned = e->pinned,
		.attr.inherit = e->inherit,
		.attr.exclusive = e->leader == e && one_in(60),
	};

	if (e->sampling) {
		r.attr.sample_type = SAMPLE_TYPE;
		r.attr.freq = one_in(3);
		r.attr.sample_period = r.attr.freq ? 1 + below(200) : 1ULL << below(34);
		r.attr.config1 = e->pmu != &l2core && one_in(3) && abilities & RECORDS ?
				 L2C_CONFIG1_SPREAD : 0;
	}
	return try_open(r);
}

/* In the group of @other, sometimes. */
static void op_open(struct event *other)
{
	struct event *e = events;
	bool fits;
	int fd;

	while (e < events + crowd && e->fd)
		e++;
	if (e == events + crowd) {
		op_close(other);
		return;
	}

	*e = (struct event){ .pmu = &pmus[below(nr_pmus)], .cpu = -1, .leader = e };
	e->code = some_code();
	e->sampling = one_in(8);
	e->enabled = !one_in(4);
	if (other && !other->leader->ended && one_in(3)) {
		e->leader = other->leader;
		e->pmu = other->pmu;
		e->cpu = other->cpu;
		e->inherit = other->inherit;
		e->software = !e->sampling && one_in(10);
	} else {
		e->pinned = one_in(12);
		if (abilities & L2CORE && one_in(2)) {
			e->pmu = &l2core;
			e->cpu = one_in(2) ? online_cpu() : -1;
			e->inherit = e->cpu < 0 && one_in(2);
		}
	}

	fits = e->software || oracle_fits(e);
	fd = open_event(e);
	EQUAL(fd < 0 ? fd : 0, fits ? 0 : -EINVAL);
	if (fits)
		e->fd = fd;
	else
		*e = (struct event){};
}

static void op_invalid(struct event *other)
{
	const struct pmu *p = &pmus[below(nr_pmus)];
	int event = some_code();

	switch (below(6)) {
	case 0:
		EQUAL(TRY(p, event | 1ULL << (32 + below(32))), -EINVAL);
		break;
	case 1:
		EQUAL(TRY(p, event, .attr.config1 = 1ULL << (32 + below(32))), -EINVAL);
		break;
	case 2:
		EQUAL(TRY(p, event, ON((server(p) + 1) % nr_cpus)), -EINVAL);
		break;
	case 3:
		EQUAL(TRY(p, event, .attr.exclude_user = 1), -EOPNOTSUPP);
		break;
	case 4:
		EQUAL(TRY(p, event, EVERY(1000), .attr.precise_ip = 1), -EOPNOTSUPP);
		break;
	case 5:
		if (other->pmu != p && !other->leader->ended)
			CHECK(TRY(p, event, IN(other->leader->fd)) < 0);
	}
}

/* Taken or refused, it must do no harm. */
static void op_noise(struct event *unused)
{
	struct request r = { .pmu = abilities & L2CORE && one_in(2) ? &l2core : A };
	uint64_t flags = random_bits();
	int fd;

	flags &= random_bits();
	flags &= random_bits();
	flags &= (1ULL << 38) - 1;
	memcpy(&r.attr.read_format + 1, &flags, sizeof(flags));
	r.attr.config = one_in(2) ? some_code() : below(0x1000);
	r.attr.config1 = one_in(2) ? 0 : random_bits() & 0x13330001;
	r.attr.config2 = one_in(8) ? random_bits() : 0;
	r.attr.sample_period = one_in(2) ? 0 : random_bits() >> 34;
	r.attr.sample_type = below(1 << 25);
	r.attr.sample_type &= below(1 << 25) >> 10;
	fd = try_open(r);
	if (fd >= 0)
		close(fd);
}

static void op_enable(struct event *e)
{
	if (e->ended)
		return;
	if (e->leader->pinned)
		oracle_check_group(e->leader);
	enable(e->fd);
	e->enabled = true;
}

static void op_disable(struct event *e)
{
	if (e->leader->pinned)
		oracle_check_group(e->leader);
	disable(e->fd);
	e->enabled = false;
}

static void op_reset(struct event *e)
{
	oracle_check(e);
	EQUAL(ioctl(e->fd, PERF_EVENT_IOC_RESET, 0), 0);
	oracle_reset(e);
}

static void op_map(struct event *e)
{
	if (e->ring && one_in(2))
		unmap(e);
	else if (e->ring)
		oracle_check_samples(e);
	else if (!e->inherit && !e->ended)
		e->ring = ring_map(e->fd, RING_PAGES);
}

static void op_period(struct event *e)
{
	if (e->sampling && !e->ended)
		EQUAL(ioctl(e->fd, PERF_EVENT_IOC_PERIOD, &(uint64_t){ 1 + below(500) }), 0);
}

static void cause_on(int cpu, const struct event *wanted, bool in_child)
{
	int event = one_in(4) ? some_code() : wanted->code;
	uint64_t n = one_in(10) ? WRAP / 4 + 1 + (uint32_t)random_bits() : 1 + below(1000);

	if (event == code(0))
		__atomic_add_fetch(&shared->caused, n, __ATOMIC_SEQ_CST);
	if (one_in(8))
		event |= PORT_INJECT_NO_CORE;
	if (in_child)
		join(SPAWN({ cause(cpu, event, n); }));
	else
		burst(event, n);
	oracle_caused(cpu, event, n, in_child);
}

static void op_cause(struct event *e)
{
	cause_on(here, e, false);
}

static void op_fork(struct event *e)
{
	cause_on(online_cpu(), e, true);
}

static void op_sample(struct event *unused)
{
	const struct pmu *p = &pmus[below(nr_pmus)];
	int event = some_code(), period = 1 + below(300), fd = OPEN(p, event, EVERY(period));
	struct perf_event_mmap_page *ring = ring_map(fd, RING_PAGES);

	for (int i = below(30); i >= 0; i--) {
		int n = 1 + below(500);

		if (event == code(0))
			__atomic_add_fetch(&shared->caused, n, __ATOMIC_SEQ_CST);
		burst(event, n);
		oracle_caused(here, event, n, false);
	}
	oracle_check_losses(p, period, fd, ring);
	munmap(ring, (RING_PAGES + 1L) * getpagesize());
	close(fd);
}

static void op_migrate(struct event *unused)
{
	here = online_cpu();
	pin(here);
}

static void op_hotplug(struct event *unused)
{
	int cpu = below(nr_cpus);

	if (cpu == here)
		return;
	/* perf breaks up the groups of a CPU that goes. */
	for_each_event(e)
		if (e->fd && e->cpu == cpu)
			oracle_check(e);
	set_online(cpu, offline[cpu]);
	offline[cpu] = !offline[cpu];
	oracle_offline(cpu);
}

static void op_mood(struct event *unused)
{
	crowd = 1 + below(nr_slots);
	variety = 1 + below(nr_codes < 12 ? nr_codes : 12);
}

#define OP(name, weight)	{ #name, op_##name, weight }

static const struct {
	const char *name;
	void (*run)(struct event *e);
	int weight;
} operations[] = {
	OP(cause, 330), { "read", oracle_check, 250 }, OP(open, 90), OP(close, 40), OP(enable, 80),
	OP(disable, 40), OP(reset, 30), OP(map, 25), OP(period, 25), OP(invalid, 15), OP(noise, 15),
	OP(migrate, 30), OP(fork, 4), OP(hotplug, 2), OP(mood, 4), OP(sample, 10),
	{ "turn", oracle_check_turn, 10 },
};

static void operate(void)
{
	struct event *e = some_event();
	int i = 0;

	if (!e) {
		shared->name = "open";
		op_open(NULL);
		return;
	}
	for (int ticket = below(1000); ticket >= operations[i].weight; i++)
		ticket -= operations[i].weight;
	shared->name = operations[i].name;
	operations[i].run(e);
}

/* It cannot know what the other process is doing, so it has only a bound to check. */
static void interfere(void)
{
	int fd[4] = {};

	pin(-1);
	while (!__atomic_load_n(&shared->over, __ATOMIC_RELAXED)) {
		int *slot = &fd[below(ARRAY_SIZE(fd))];
		bool per_core = abilities & L2CORE && one_in(3);
		const struct pmu *p = per_core ? &l2core : &pmus[below(nr_pmus)];
		uint64_t n;

		if (*slot > 0) {
			n = count(*slot);
			WITHIN(n, 0, __atomic_load_n(&shared->caused, __ATOMIC_SEQ_CST));
			ioctl(*slot, one_in(2) ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
			close(*slot);
		}
		*slot = TRY(p, code(0), EVERY(one_in(4) ? 100 : 0), .attr.disabled = one_in(4));
		/* The serving CPU may have changed, or be on its way down. */
		CHECK(*slot > 0 || *slot == -EINVAL || *slot == -ENODEV);
		usleep(below(4000));
	}
}

/* An exclusive event goes on only if no counter is held, and another only after it. */
static void check_all_free(void)
{
	for (struct pmu *p = pmus; p < pmus + nr_pmus; p++) {
		for (int exclusive = 1; exclusive >= 0; exclusive--) {
			int fd = OPEN(p, code(0), .attr.exclusive = exclusive);

			cause(p->cpus[0], code(0), 5);
			EQUAL(count(fd), 5);
			close(fd);
		}
		EQUAL(port(PORT_RUNNING, p->id), 0);
	}
}

static void run_seed(int seed, long operations)
{
	pid_t rival = 0;

	memcpy(state, (unsigned short[]){ 0x330e, seed, seed >> 16 }, sizeof(state));
	port(PORT_INJECTED_ONLY, 1);
	if (seed % 2)
		rival = SPAWN({ interfere(); });
	/* With an event that is not inherited, perf never swaps ours for a child's. */
	OPEN(NULL, PERF_COUNT_SW_DUMMY, ON(-1), .pid = getpid());
	op_mood(NULL);
	op_migrate(NULL);

	for (shared->operation = 0; shared->operation < operations; shared->operation++)
		operate();

	shared->name = "the end";
	shared->over = true;
	if (rival)
		join(rival);
	for_each_event(e)
		if (e->fd)
			op_close(e);
	for (int cpu = 0; cpu < nr_cpus; cpu++)
		set_online(cpu, true);
	check_all_free();
	printf("#   %ld counts were exact, and %ld within bounds\n", exact_checks, bounded_checks);
	printf("#   %ld events got their turn, and %ld samplers' losses added up\n", turn_checks,
	       loss_checks);
	CHECK(exact_checks > 0 && loss_checks > 0);
}

TEST(random, against_the_oracle, ANY, BOTH)
{
	const char *seeds = expected("seeds"), *dash = strchr(seeds, '-');
	long operations = atol(expected("operations"));
	int status;

	nr_slots = atoi(expected("slots"));
	WITHIN(nr_slots, 1, MAX_SLOTS);
	WITHIN(nr_cpus, 2, ARRAY_SIZE(offline));
	for (int seed = atoi(seeds); seed <= atoi(dash ? dash + 1 : seeds); seed++) {
		shared = shared_memory(sizeof(*shared));
		/* First, in case the kernel does not live to the end. */
		printf("# l2test random seeds=%d operations=%ld slots=%d\n",
		       seed, operations, nr_slots);
		waitpid(SPAWN({ run_seed(seed, operations); }), &status, 0);
		if (status)
			fail_at(__FILE__, __LINE__, "seed %d, at operation %ld (%s)", seed,
				shared->operation, shared->name);
	}
}
