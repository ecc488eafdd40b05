// SPDX-License-Identifier: GPL-2.0-only
/* What only Kunpeng and the CoreSight-architecture PMUs have. */
#include "l2test.h"

/* Of a Kunpeng v2's config2, and of the codes that its model is given. */
#define CORES(mask)	(mask)
#define READS		(4 << 8)
#define WRITES		(5 << 8)
#define FROM(source)	((source) << 11)
#define WITH(settings)	.attr.config2 = (settings)

/* Three wraps of the counter's own width, in steps that let each interrupt come. */
TEST(width, laps_are_counted, ANY, FAMILY)
{
	int fd = OPEN(A, code(0)), width = atoi(slurp(PMUS "/%s/caps/counter_width", A->name));
	uint64_t step = 1ULL << (width > 44 ? 43 : width - 2), total = 0;

	WITHIN(width, 8, 48);
	pin(sibling(A));
	for (; total <= 3ULL << width; total += step) {
		port_inject(code(0), step);
		AWAIT(!port(PORT_UNANSWERED, A->id));
	}
	EQUAL(count(fd), total);
	/* The driver's timer can beat an interrupt to a flag, and on a narrow counter all three. */
	CHECK(width < 32 || irq_count(A) >= 2);
}

/* While the serving CPU has interrupts off, both the overflow and the timer fall due. */
TEST(width, a_working_interrupt_is_not_blamed, ANY, NEITHER)
{
	int fd = OPEN(A, code(0)), width = atoi(slurp(PMUS "/%s/caps/counter_width", A->name));
	int crowd = OPEN(NULL, PERF_COUNT_SW_CPU_CLOCK, ON(server(A)));
	uint64_t step = 1ULL << (width > 44 ? 43 : width - 2);

	/* To switch a large group takes the perf core milliseconds, with interrupts off. */
	for (int i = 0; i < 1000; i++)
		OPEN(NULL, PERF_COUNT_SW_CPU_CLOCK, ON(server(A)), IN(crowd));
	SPAWN({
		pin(server(A));
		for (;;) {
			disable(crowd);
			enable(crowd);
		}
	});
	pin(sibling(A));
	new_log();
	for (int i = 0; i < 200; i++) {
		port_inject(code(0), step);
		AWAIT(!port(PORT_UNANSWERED, A->id));
	}
	EQUAL(count(fd), 200 * step);
	SAME(new_log(), "");
}

/* Loads and stores cause the events that these need, or at least their divisors. */
TEST(metrics, are_offered_and_fit, ANY, FAMILY)
{
	char *names = strdup(expected("metrics"));

	for (char *name = strtok(names, " "); name; name = strtok(NULL, " ")) {
		char *out = sh("l2stat --csv -e %s -- true", name);

		HAS(out, str(",total,,%s,", name));
		/* The reads themselves cause events, which can take a hit rate just past 100%. */
		CHECK(!strstr(out, ",1\n") || strstr(out, "leaves 0 to 100%"));
	}
}

/* --in-tree --no-load. The kernel's driver has run on silicon, so this tests the model. */
TEST(intree, counts_exactly, ANY, BOTH)
{
	char *names = strdup(expected("kernels-names")), *second = strchr(names, ' ');
	int event = strtol(machine_says("codes "), NULL, 0);
	char *work = str("l2work cause %d 0 20000000001 1 30 3 400", event), *out;

	*second++ = '\0';
	out = sh("perf stat -x, -a -e %s/event=%d/ -e %s/event=%d/ -- %s", names, event, second,
		 event, work);
	EQUAL(stat_count(out, names), 20000000031);
	EQUAL(stat_count(out, second), 400);

	out = sh("l2stat --csv -e %d -- %s", event, work);
	HAS(out, str(",cluster,0,0x%x,20000000031,", event));
	HAS(out, str(",cluster,1,0x%x,400,", event));
}

/* --model generation=3 --no-load */
TEST(kunpeng_v3, is_left_alone, ANY, FAMILY)
{
	uint64_t accesses = port(PORT_ACCESSES, PORT_ALL_CLUSTERS);

	new_log();
	sh(INSMOD);
	EQUAL(count_text(new_log(), "is a v3"), 1);
	EQUAL(count_text(sh("ls " PMUS), "l2cache"), 0);
	EQUAL(port(PORT_ACCESSES, PORT_ALL_CLUSTERS), accesses);
	sh(RMMOD);
}

/* Returns what an event with these settings counts of 1, 20, 300 and 4000. */
static uint64_t filtered(uint64_t settings)
{
	int fd = OPEN(A, code(0), WITH(settings));
	uint64_t n;

	cause(A->cpus[0], code(0) | READS | FROM(0x01), 1);
	cause(A->cpus[1], code(0) | READS | FROM(0x09), 20);
	burst(code(0) | WRITES | FROM(0x0e), 300);
	burst(code(0) | WRITES | PORT_INJECT_NO_CORE, 4000);
	n = count(fd);
	close(fd);
	return n;
}

TEST(kunpeng_v2, filters, ANY, FAMILY)
{
	/* This keeps the unit in use, so that no reset takes a filter off. */
	OPEN(A, code(1), .attr.disabled = 1);
	EQUAL(filtered(CORES(1)), 1);
	EQUAL(filtered(CORES(2)), 320);
	EQUAL(filtered(WRITES), 4300);
	EQUAL(filtered(CORES(2) | READS), 20);
	EQUAL(filtered(FROM(0x09)), 20);
	EQUAL(filtered(0), 4321);
	EQUAL(TRY(A, code(0), WITH(3 << 8)), -EINVAL);
	CHECK(!exists(PMUS "/l2core"));
}

/* A new period stops the unit's only counter for a moment. */
TEST(kunpeng_v2, a_new_period_keeps_the_filter, ANY, FAMILY)
{
	int fd = OPEN(A, code(0), WITH(CORES(1)), EVERY(1000000));

	EQUAL(ioctl(fd, PERF_EVENT_IOC_PERIOD, &(uint64_t){ 100000 }), 0);
	cause(A->cpus[0], code(0), 1);
	cause(A->cpus[1], code(0), 20);
	EQUAL(count(fd), 1);
}

/* The kernel's driver would give both the filter of whichever came last. */
TEST(kunpeng_v2, different_filters_take_turns, ANY, FAMILY)
{
	int all = OPEN(A, code(0)), same = OPEN(A, code(1));
	int first = OPEN(A, code(0), WITH(CORES(1)));
	struct reading r[3];

	EQUAL(TRY(A, code(1), WITH(READS), IN(all)), -EINVAL);
	pin(A->cpus[1]);
	cause_steadily(2, 500);
	r[0] = reading(all);
	r[1] = reading(same);
	r[2] = reading(first);
	/*
	 * This runs beside other guests, so it proves only that neither filter starves. The
	 * suite "turns" proves fairness, on a quiet host. The two filters never run together.
	 */
	CHECK(100 * r[0].running / r[0].enabled + 100 * r[2].running / r[2].enabled <= 105);
	for (int i = 0; i < 3; i++)
		WITHIN(100 * r[i].running / r[i].enabled, 10, 90);
	CHECK(r[0].count > 0 && r[1].count > 0);
	EQUAL(r[2].count, 0);
}

/* With driver_override the bus offers a device that has none of the driver's ids. */
TEST(kunpeng_v2, a_foreign_device_is_declined, ANY, FAMILY)
{
	char *device = sh("ls -d /sys/bus/platform/devices/* | grep -v -m1 HISI | tr -d '\\n'");

	sh(RMMOD " && echo hisi_l3c >'%s/driver_override'", device);
	sh(INSMOD " && echo >'%s/driver_override'", device);
	EQUAL(atoi(sh("ls /sys/bus/platform/drivers/hisi_l3c | grep -c :")), nr_pmus);
}

TEST(kunpeng_v2, terms_in_perf, ANY, FAMILY)
{
	char *out = sh("perf stat -x, -a -e %s/event=%d,tt_core=2/ -- l2work cause %d %d 1 %d 20",
		       A->name, code(0), code(0), A->cpus[0], A->cpus[1]);

	EQUAL(stat_count(out, A->name), 20);
	SAME(slurp(PMUS "/%s/format/tt_core", A->name),
	     *A->name == 'l' ? "config2:0-7,32-39" : "config1:0-7,32-39");
	HAS(sh("perf stat -x, -a -e %s/event=%d,tt_core=0xff02/ -- l2work cause %d %d 1 %d 20",
	       A->name, code(0), code(0), A->cpus[0], A->cpus[1]), "20,,");
	HAS(sh("l2stat --csv -e %d:tt_core=1 -- l2work cause %d %d 1 %d 20", code(0), code(0),
	       A->cpus[0], A->cpus[1]), ":tt_core=1,1,");
}

TEST(kunpeng_v2, a_hit_in_another_l3_is_a_peer_transfer, RECORDS, FAMILY)
{
	sh(RECORD "-d -c 1000 -a -e %s/dat_access,datasrc_cfg=8/ -- l2work cause %d %d 5000",
	   A->name, 0xb9 | FROM(8), server(A));
	HAS(sh(SCRIPT "-F data_src | sort -u"), "LVL L3 hit|SNP Peer");
}

TEST(kunpeng_v2, selftest_finds_the_bits, ANY, FAMILY)
{
	HAS(sh("l2stat selftest -c %d", A->id),
	    str("CPU %d is bit 0, CPU %d is bit %s", A->cpus[0], A->cpus[1],
		expected("second-bit")));
}

TEST(apmt, only_caches_are_taken, ANY, FAMILY)
{
	const char *devices = "/sys/bus/platform/devices/arm-cs-arch-pmu*";

	EQUAL(atoi(sh("ls -d %s | wc -l", devices)), nr_pmus + 1);
	EQUAL(atoi(sh("ls -d %s/driver | wc -l", devices)), nr_pmus);
	EQUAL(count_text(sh("l2stat doctor"), "has not taken"), 0);
}

/* Loading the module registers no PMU, logs @reason, and writes no register. */
static void check_left_alone(const char *reason)
{
	new_log();
	sh(INSMOD);
	EQUAL(count_text(sh("ls " PMUS), "l2cache"), 0);
	HAS(new_log(), reason);
	EQUAL(port(PORT_WRITES, PORT_ALL_CLUSTERS), 0);
	sh(RMMOD);
}

/* With ext64=2, PMDEVARCH tells the layout. */
TEST(ext64, is_left_alone, ANY, FAMILY)
{
	check_left_alone("64-bit register layout");
}

/* With ext64=1 only a write can tell the layout, and loading the module must write nothing. */
TEST(ext64, is_refused_at_the_first_open, ANY, FAMILY)
{
	struct pmu first = {};

	new_log();
	sh(INSMOD);
	EQUAL(port(PORT_WRITES, PORT_ALL_CLUSTERS), 0);
	first.type = atoi(slurp(PMUS "/l2cache_0/type"));
	for (int i = 0; i < 2; i++)
		EQUAL(TRY(&first, 1, ON(atoi(slurp(PMUS "/l2cache_0/cpumask")))), -EOPNOTSUPP);
	HAS(slurp(PMUS "/l2cache_0/blocked"), "64-bit register layout");
	HAS(new_log(), "64-bit register layout");
	sh(RMMOD);
}

/* --model pmu-id with NVIDIA as the maker, but neither its SCF nor its UCF. */
TEST(nvidia_link, is_left_alone, ANY, FAMILY)
{
	check_left_alone("neither NVIDIA's SCF nor its UCF");
}

/* Each counter has a filter of its own, so these run together. */
TEST(vera, sources_and_destinations, ANY, FAMILY)
{
	static const char *const terms[] = { "src_loc_cpu", "src_loc_noncpu", "dst_rem" };
	char *events = "", *out;

	for (int i = 0; i < ARRAY_SIZE(terms); i++)
		events = str("%s -e %s/event=%d,%s=1/", events, A->name, code(0), terms[i]);
	out = sh("perf stat -x, -a %s -- sh -c 'l2work cause %d %d 1; l2work cause %d %d 20'",
		 events, code(0), A->cpus[0], code(0) | PORT_INJECT_NO_CORE, A->cpus[0]);
	EQUAL(stat_count(out, terms[0]), 1);
	EQUAL(stat_count(out, terms[1]), 20);
	EQUAL(stat_count(out, terms[2]), 0);
}
