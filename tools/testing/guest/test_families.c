// SPDX-License-Identifier: GPL-2.0-only
/* What only Kryo, the DSU or SM6115 has. */
#include "l2test.h"

#define LOW_RANGE	6
#define MID_RANGE	7
#define HIGH_RANGE	8
#define TICKS_PER_MS	19200ULL
#define THRESHOLDS(low_ms, mid_ms) \
	.attr.config2 = (low_ms) * TICKS_PER_MS | (mid_ms) * TICKS_PER_MS << 32

/* Their lock is all that keeps us and the clock driver off each other's select. */
TEST(family, kryo_uses_the_kernels_accessors, KRYO, BOTH)
{
	int fd = OPEN(A, code(0));
	uint64_t accesses, instructions;

	pin(server(A));
	profile((const char *[]){ " kryo_l2_get_indirect_reg", " kryo_l2_set_indirect_reg", NULL });
	accesses = port(PORT_ACCESSES, A->id);
	instructions = port(PORT_INSTRUCTIONS, 0);
	disable(fd);
	enable(fd);
	count(fd);
	accesses = port(PORT_ACCESSES, A->id) - accesses;
	CHECK(accesses > 0);
	/* Each locks, selects, accesses and unlocks; its length depends on the config. */
	WITHIN((port(PORT_INSTRUCTIONS, 0) - instructions) / accesses, 15, 60);
	port(PORT_PROFILE, 0);
}

/* "units" has each unit's cache level, width, cycle counter and number of names. */
TEST(dsu, units, DSU, BOTH)
{
	char *found = "";

	for (struct pmu *p = pmus; p < pmus + nr_pmus; p++) {
		close(OPEN(p, code(0)));
		found = str("%s%s%s", found, *found ? "/" : "",
			    sh("cd " PMUS "/%s; echo $(cat cache_level caps/counter_width "
			       "caps/cycle_counter; ls events | wc -l) | tr ' ' :", p->name));
	}
	SAME(found, expected("units"));
}

/* With or without a cycle counter, and beside as many other events as then fit. */
TEST(family, dsu_cycles_on_every_generation, DSU, FAMILY)
{
	for (struct pmu *p = pmus; p < pmus + nr_pmus; p++) {
		uint64_t start = now_ns();
		int fd = OPEN(p, cycles_code), members;

		members = p->counters - 1 + atoi(slurp(PMUS "/%s/caps/cycle_counter", p->name));
		for (int i = 0; i < members; i++)
			OPEN(p, code(i), IN(fd));
		EQUAL(TRY(p, code(members), IN(fd)), -EINVAL);
		pin(p->cpus[0]);
		cause_steadily(1, 20);
		WITHIN(count(fd), 20 * MS, now_ns() - start);
	}
	EQUAL(TRY(A, 0x1e), -EINVAL);
}

/* With the gate shut, the model fails the run at the first write. */
TEST(dsu, loading_writes_nothing, DSU | UNLOADS, BOTH)
{
	uint64_t writes = port(PORT_WRITES, PORT_ALL_CLUSTERS);

	SAME(slurp(PMUS "/%s/caps/counter_width", A->name), "unknown");
	set_cluster_online(B, false);
	set_cluster_online(B, true);
	EQUAL(spill("mem", "/sys/power/state"), 0);
	sleep_ms(200);
	EQUAL(TRY(A, code(0), ON(sibling(A))), -EINVAL);
	sh("perf list >/dev/null; rmmod l2cache_pmu; insmod /l2cache_pmu.ko");
	EQUAL(port(PORT_WRITES, PORT_ALL_CLUSTERS), writes);
}

/* The kernel's driver has run on silicon, so this tests the model. */
TEST(intree_dsu, counts_exactly, ANY, BOTH)
{
	char *out = sh("perf stat -x, -a -e arm_dsu/event=0x60/ -e arm_dsu/event=0x500/ "
		       "-e arm_dsu/event=0xc0/ -- sh -c "
		       "'l2work cause 0x500 0 20000000001 1 30 3 400; l2work clrex 2 555'");

	EQUAL(stat_count(out, "event=0x500"), 20000000431);
	EQUAL(stat_count(out, "event=0xc0"), 555);
	CHECK(stat_count(out, "event=0x60") > 0);
}

TEST(intree_dsu, the_remedy_works, ANY, BOTH)
{
	char *out = sh("rmmod arm_dsu_pmu && insmod /l2cache_pmu.ko && "
		       "perf stat -x, -a -e l2cache/event=0xc0/ l2work clrex 3 77");

	EQUAL(stat_count(out, "l2cache"), 77);
}

TEST(family, sm6115_counts_while_offline, SM6115, BOTH)
{
	int fd = OPEN(B, code(0));

	pin(A->cpus[0]);
	set_cluster_online(B, false);
	port(PORT_TARGET, B->id);
	burst(code(0) | PORT_INJECT_TARGET, 3 * WRAP + 5);
	EQUAL(count(fd), 3 * WRAP + 5);
}

TEST(family, sm6115_shares_its_page, SM6115 | UNLOADS, BOTH)
{
	const char *mailbox = "/in-tree/qcom-apcs-ipc-mailbox.ko", *ours = "insmod /l2cache_pmu.ko";
	/* Linux 7 has it built in, and so always first. */
	bool modular = exists("%s", mailbox);
	const char *theirs = modular ? str("insmod %s", mailbox) : "true";

	for (int ours_first = 0; ours_first < 2; ours_first++) {
		int fd;

		sh("rmmod l2cache_pmu && %s && %s", ours_first ? ours : theirs,
		   ours_first ? theirs : ours);
		HAS(slurp("/proc/iomem"), "0f111000-0f111fff : f111000.mailbox");
		discover();
		fd = OPEN(A, code(0));
		cause(A->cpus[0], code(0), 9);
		EQUAL(count(fd), 9);
		close(fd);
		if (modular)
			sh("rmmod qcom_apcs_ipc_mailbox");
	}
}

/* Taking B's last CPU offline is a stay of at least @ms. Returns the most that it was. */
static int stay_down(int ms)
{
	uint64_t start = now_ns();

	set_online(B->cpus[0], false);
	sleep_ms(ms);
	set_online(B->cpus[0], true);
	return (now_ns() - start) / MS;
}

/* Each range is wide beside the time that hotplug itself takes on this kernel. */
TEST(tenure, ranges, SM6115, FAMILY)
{
	static const int ranges[] = { 0, 0, 0, 1, 1, 2 };
	int width, low, mid, high;

	/* Tracing instructions for A's junk would slow the guest twentyfold. */
	port(PORT_INJECTED_ONLY, 1);
	pin(A->cpus[0]);
	set_cluster_online(B, false);
	set_online(B->cpus[0], true);
	width = 500 + 2 * stay_down(0);

	low = OPEN(B, LOW_RANGE, THRESHOLDS(width, 2 * width));
	mid = OPEN(B, MID_RANGE, THRESHOLDS(width, 2 * width));
	high = OPEN(B, HIGH_RANGE, THRESHOLDS(width, 2 * width));
	for (int i = 0; i < ARRAY_SIZE(ranges); i++)
		stay_down(ranges[i] * (width + 10));
	EQUAL(count(low), 3);
	EQUAL(count(mid), 2);
	EQUAL(count(high), 1);
}

TEST(family, sm6115_thresholds_conflict, SM6115, FAMILY)
{
	int holder = OPEN(A, LOW_RANGE, THRESHOLDS(2, 5), .attr.pinned = 1);
	int same = OPEN(A, HIGH_RANGE, THRESHOLDS(2, 5)), traffic = OPEN(A, code(0));
	int other = OPEN(A, MID_RANGE, THRESHOLDS(2, 6), .attr.pinned = 1);

	EQUAL(read(other, &(struct reading){}, sizeof(struct reading)), 0);
	CHECK(reading(same).running && reading(traffic).running);
	EQUAL(TRY(A, MID_RANGE, IN(holder)), -EINVAL);
	EQUAL(TRY(A, MID_RANGE, THRESHOLDS(5, 5)), -EINVAL);
	EQUAL(TRY(A, 5), -EINVAL);
	EQUAL(TRY(A, 9), -EINVAL);
	HAS(sh("perf stat -x, -a -e %s/low_range_occur,low_threshold=9,mid_threshold=99/ true",
	       B->name), "0,,");
}

/* With idle states. Each stay that the model saw end is in one of the ranges. */
TEST(power, sm6115_reads_do_not_wake, SM6115, BOTH)
{
	int fd[] = { OPEN(B, LOW_RANGE), OPEN(B, MID_RANGE), OPEN(B, HIGH_RANGE) };
	uint64_t before, stays = 0, start;

	pin(A->cpus[0]);
	start = port(PORT_WAKE_UPS, B->id);
	for (int i = 0; i < 3; i++)
		EQUAL(ioctl(fd[i], PERF_EVENT_IOC_RESET, 0), 0);
	before = port(PORT_WAKE_UPS, B->id);
	for (int i = 0; i < 200; i++) {
		count(fd[i % 3]);
		spin_ns(MS);
	}
	WITHIN(port(PORT_WAKE_UPS, B->id) - before, 0, 100);

	before = port(PORT_WAKE_UPS, B->id) - before;
	for (int i = 0; i < 3; i++)
		stays += count(fd[i]);
	WITHIN(stays, before, port(PORT_WAKE_UPS, B->id) - start);
}
