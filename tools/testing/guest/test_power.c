// SPDX-License-Identifier: GPL-2.0-only
/* Power-down, on a machine with idle states; and leaving the hardware quiet. */
#include <sys/reboot.h>

#include "l2test.h"

/* Sleep elsewhere until the model has seen the whole cluster down. */
static void let_sleep(const struct pmu *pmu, const struct pmu *elsewhere)
{
	uint64_t wake_ups = port(PORT_WAKE_UPS, pmu->id);

	for (int i = 0; port(PORT_WAKE_UPS, pmu->id) == wake_ups; i++) {
		CHECK(i < 500);
		pin(elsewhere->cpus[0]);
		sleep_ms(10);
		pin(pmu->cpus[i % 2]);
	}
}

TEST(power, idle_cluster, ANY, BOTH)
{
	int leader = OPEN(B, code(0)), member = OPEN(B, code(1), IN(leader));

	for (int i = 1; i <= 20; i++) {
		cause(B->cpus[i % 2], code(0), WRAP - 3);
		burst(code(1), 7);
		let_sleep(B, A);
		if (i % 4 == 0)
			EQUAL(count(leader), i * (WRAP - 3));
	}
	EQUAL(count(member), 140);
}

TEST(power, idle_cluster_sampling, ANY, BOTH)
{
	int fd = OPEN(B, code(0), EVERY(1000));
	struct perf_event_mmap_page *ring = ring_map(fd, 8);
	uint64_t weight = 0;

	for (int i = 0; i < 20; i++) {
		cause(B->cpus[1], code(0), 300);
		let_sleep(B, A);
	}
	cause(B->cpus[1], code(0), 500);
	/* Awake: an overflow that meets a power-down is sampled only at the next event. */
	for (uint64_t end = now_ns() + 2000 * MS; weight < 6000 && now_ns() < end;)
		weight += ring_weight(ring);
	EQUAL(count(fd), 6500);
	EQUAL(weight + 1000 * reading(fd).lost, 6000);
}

TEST(power, idle_cluster_task, L2CORE, BOTH)
{
	int fd = OPEN(&l2core, code(0));

	for (int i = 0; i < 10; i++) {
		cause(B->cpus[i % 2], code(0), 5);
		let_sleep(B, A);
	}
	EQUAL(count(fd), 50);
}

/* The cluster goes down when its last waking CPU goes offline. */
TEST(power, offline_beside_an_idle_cpu, ANY, BOTH)
{
	int fd = OPEN(B, code(0));

	for (int i = 1; i <= 4; i++) {
		cause(B->cpus[0], code(0), 9);
		pin(A->cpus[0]);
		set_online(B->cpus[i % 2], false);
		sleep_ms(20);
		set_online(B->cpus[i % 2], true);
		EQUAL(count(fd), 9 * i);
	}
}

TEST(power, idle_with_no_event, ANY, BOTH)
{
	uint64_t accesses = port(PORT_ACCESSES, PORT_ALL_CLUSTERS);
	long interrupts = irq_count(B);

	for (int i = 0; i < 5; i++)
		let_sleep(B, A);
	EQUAL(port(PORT_ACCESSES, PORT_ALL_CLUSTERS), accesses);
	EQUAL(irq_count(B), interrupts);
}

TEST(power, idle_runs_none_of_our_code, ANY, KERNEL)
{
	uint64_t instructions;

	close(OPEN(B, code(0)));
	sleep_ms(500);
	profile_module();
	instructions = port(PORT_INSTRUCTIONS, 0);
	for (int i = 0; i < 5; i++)
		let_sleep(B, A);
	instructions = port(PORT_INSTRUCTIONS, 0) - instructions;
	port(PORT_PROFILE, 0);
	EQUAL(instructions, 0);
}

/* Nobody watched the sibling go down. If it passed for awake, the counts would be lost. */
TEST(power, first_event_finds_the_cluster_asleep, ANY, BOTH)
{
	for (int i = 0; i < 3; i++) {
		uint64_t wake_ups;
		int fd;

		pin(A->cpus[0]);
		sleep_ms(300);
		fd = OPEN(B, code(0));
		cause(server(B), code(0), 20);
		/* Unlike let_sleep(), this never wakes the sibling. */
		wake_ups = port(PORT_WAKE_UPS, B->id);
		for (int k = 0; port(PORT_WAKE_UPS, B->id) == wake_ups; k++) {
			CHECK(k < 200);
			pin(A->cpus[0]);
			sleep_ms(50);
			pin(server(B));
		}
		cause(server(B), code(0), 300);
		EQUAL(count(fd), 320);
		close(fd);
	}
}

TEST(power, weights_add_up_in_frequency_mode, ANY, BOTH)
{
	int fd = OPEN(B, code(0), HERTZ(1000));
	struct perf_event_mmap_page *ring = ring_map(fd, 64);
	uint64_t weight = 0, last = 100000000;

	for (int i = 0; i < 30; i++) {
		pin(B->cpus[i / 8 % 2]);
		for (int k = 0; k < 7; k++)
			burst(code(0), 100);
		pin(A->cpus[0]);
		sleep_ms(15);
	}
	/* More than any period, once any pause is over, brings out what each core has left. */
	for (int i = 0; i < 2; i++) {
		uint64_t before = weight;

		sleep_ms(200);
		pin(B->cpus[i]);
		burst(code(0), last);
		for (uint64_t end = now_ns() + 2000 * MS; weight < before + last && now_ns() < end;)
			weight += ring_weight(ring);
	}
	/* If the host holds up a reload, the count misses what the other core causes meanwhile. */
	WITHIN(weight, 21000 + 2 * last - 3 * 700, 21000 + 2 * last);
	EQUAL(weight, count(fd));
}

static void check_suspend(const char *test, bool powers_down)
{
	int a = OPEN(A, code(0)), b = OPEN(B, code(0)), off = OPEN(B, code(0), .attr.disabled = 1);
	uint64_t wake_ups = port(PORT_WAKE_UPS, A->id);

	spill("0", "/sys/module/suspend/parameters/pm_test_delay");
	EQUAL(spill("deep", "/sys/power/mem_sleep"), 0);
	EQUAL(spill(test, "/sys/power/pm_test"), 0);
	for (int i = 1; i <= 2; i++) {
		cause(A->cpus[1], code(0), WRAP + 1);
		cause(B->cpus[1], code(0), WRAP + 20);
		pin(-1);
		EQUAL(spill("mem", "/sys/power/state"), 0);
		EQUAL(count(a), i * (WRAP + 1));
		EQUAL(count(b), i * (WRAP + 20));
	}
	EQUAL(count(off), 0);
	CHECK(!powers_down || port(PORT_WAKE_UPS, A->id) >= wake_ups + 2);
}

TEST(suspend, pm_test_core, ANY, BOTH)
{
	check_suspend("core", false);
}

TEST(suspend, to_ram, ANY, BOTH)
{
	check_suspend("none", true);
}

/*
 * Replaces the kernel, so it must be the only test of a run. The new kernel runs
 * the same command again.
 */
TEST(kexec, quiet_for_the_next_kernel, ANY, BOTH)
{
	int fd;

	if (strstr(slurp("/proc/cmdline"), "second_kernel")) {
		EQUAL(port(PORT_RUNNING, PORT_ALL_CLUSTERS), 0);
		EQUAL(port(PORT_UNANSWERED, PORT_ALL_CLUSTERS), 0);
		EQUAL(port(PORT_UNMASKED, A->id) + port(PORT_UNMASKED, B->id), 0);
		fd = OPEN(B, code(0));
		cause(B->cpus[1], code(0), WRAP + 1);
		EQUAL(count(fd), WRAP + 1);
		return;
	}

	/* The next kernel needs nothing of perf's, and no checksum: both take long. */
	sh("cd / && (find . -xdev ! -name Image ! -path './l2vm/std*' ! -name initrd "
	   "! -name perf ! -name 'lib*.so*'; find . -xdev -name 'libc.so*') | "
	   "cpio -o -H newc >/tmp/initrd");
	sh("kexec -c -i -l /Image --initrd=/tmp/initrd "
	   "--append=\"$(cat /proc/cmdline) second_kernel\"");
	OPEN(A, cycles_code);
	OPEN(B, code(0));
	OPEN(B, cycles_code, EVERY(MS));
	/*
	 * The perf core ends those before devices shut down, and leaves the driver only
	 * the interrupt enables. This task's own event would go on counting too.
	 */
	if (abilities & L2CORE)
		OPEN(&l2core, code(1));
	CHECK(port(PORT_RUNNING, PORT_ALL_CLUSTERS) >= 3);
	CHECK(port(PORT_UNMASKED, A->id) && port(PORT_UNMASKED, B->id));
	reboot(RB_KEXEC);
	fail_at(__FILE__, __LINE__, "kexec: %m");
}
