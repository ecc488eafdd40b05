// SPDX-License-Identifier: GPL-2.0-only
/* Loading and unloading. */
#include "l2test.h"

TEST(module, pinned_by_an_event, UNLOADS, BOTH)
{
	int fd = OPEN(A, code(0), .attr.disabled = 1), status;

	sh_status(&status, RMMOD);
	CHECK(status);
	enable(fd);
	cause(A->cpus[0], code(0), 7);
	EQUAL(count(fd), 7);
	SAME(sh("find /sys/module/l2cache_pmu/drivers/*/ -name '*bind'"), "");
}

/* The driver learns of a software member's close only by looking. */
static void reload_once_free(void)
{
	sh("for i in $(seq 50); do " RMMOD " && exit; sleep 0.1; done; false");
	sh(INSMOD);
}

/* The perf core leaves it in our PMU's context. */
TEST(module, pinned_by_a_software_member, SHIM, KERNEL)
{
	int leader = OPEN(A, code(0)), status;
	int member = OPEN(NULL, PERF_COUNT_SW_CPU_CLOCK, ON(server(A)), IN(leader));

	close(leader);
	sh_status(&status, RMMOD);
	CHECK(status);
	/* And so does one that joins it afterwards. */
	leader = OPEN(NULL, PERF_COUNT_SW_CPU_CLOCK, ON(server(A)), IN(member));
	close(member);
	sleep_ms(1200);
	sh_status(&status, RMMOD);
	CHECK(status);
	close(leader);
	reload_once_free();
}

/* When their CPU goes, perf parts them, and the first no longer leads to the second. */
TEST(module, pinned_by_a_late_member_of_an_offline_cpu, SHIM, KERNEL)
{
	int cpu = server(B), leader = OPEN(B, code(0)), status;
	int first = OPEN(NULL, PERF_COUNT_SW_CPU_CLOCK, ON(cpu), IN(leader)), second;

	close(leader);
	second = OPEN(NULL, PERF_COUNT_SW_CPU_CLOCK, ON(cpu), IN(first));
	set_online(cpu, false);
	close(first);
	sleep_ms(1200);
	sh_status(&status, RMMOD);
	CHECK(status);
	close(second);
	reload_once_free();
}

TEST(module, leaves_nothing_behind, UNLOADS, BOTH)
{
	int fd = OPEN(A, code(0), HERTZ(1000));

	cause(A->cpus[1], code(0), 100000);
	close(fd);
	sh(RMMOD);
	EQUAL(port(PORT_RUNNING, A->id), 0);
	EQUAL(count_text(sh("ls " PMUS), "l2c"), 0);
	EQUAL(count_text(slurp("/proc/interrupts"), "l2cache"), 0);
	EQUAL(count_text(slurp(HOTPLUG_STATES), "perf/l2cache"), 0);
	set_cluster_online(B, false);
	set_cluster_online(B, true);

	new_log();
	sh(INSMOD);
	HAS(new_log(), "l2cache_N counts one cluster");
	discover();
	fd = OPEN(B, code(0));
	cause(B->cpus[1], code(0), WRAP + 1);
	EQUAL(count(fd), WRAP + 1);
}

TEST(module, writes_nothing_until_used, UNLOADS, BOTH)
{
	uint64_t writes;

	sh(RMMOD);
	writes = port(PORT_WRITES, PORT_ALL_CLUSTERS);
	sh(INSMOD);
	sh("grep -r . " PMUS "/l2cache_*/caps " PMUS "/l2cache_*/events");
	set_cluster_online(B, false);
	set_cluster_online(B, true);
	sh(RMMOD);
	sh(INSMOD);
	EQUAL(port(PORT_WRITES, PORT_ALL_CLUSTERS), writes);
}

TEST(module, bad_parameter, COLUMNS | UNLOADS, BOTH)
{
	int status;

	sh(RMMOD);
	new_log();
	sh_status(&status, INSMOD " core_filter=sideways");
	CHECK(status);
	HAS(new_log(), "core_filter must be on, swapped or off");
	sh(INSMOD);
	SAME(slurp("/sys/module/l2cache_pmu/parameters/core_filter"), "on");
}

static char *load_and_log(void)
{
	new_log();
	sh(INSMOD);
	return new_log();
}

/* The kernel's own driver has the device. */
TEST(rival, one_line_and_no_harm, ANY, BOTH)
{
	uint64_t accesses = port(PORT_ACCESSES, PORT_ALL_CLUSTERS);
	char *before = sh("ls " PMUS), *log = load_and_log();

	SAME(strchrnul(log, '\n'), "");
	CHECK(!strncmp(log, "l2cache_pmu", 11));
	HAS(log, expected("remedy"));
	SAME(sh("ls " PMUS), before);
	sh(RMMOD);
	EQUAL(port(PORT_ACCESSES, PORT_ALL_CLUSTERS), accesses);
}

/* On this machine any access would be an undefined instruction. */
TEST(no_hardware, loads_and_does_nothing, ANY, KERNEL)
{
	SAME(load_and_log(), "");
	EQUAL(count_text(sh("ls " PMUS), "l2c"), 0);
	set_online(1, false);
	set_online(1, true);
	sh(RMMOD);
}
