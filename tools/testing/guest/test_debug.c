// SPDX-License-Identifier: GPL-2.0-only
/* For the debug kernel: KUnit, and failures in probe and open. kmemleak looks afterwards. */
#include <fcntl.h>

#include "l2test.h"

#define L2FAIL	"/sys/module/l2fail/parameters/"

static void run_kunit(const char *name)
{
	char *results;

	sh("insmod /%s_kunit.ko", name);
	results = slurp("/sys/kernel/debug/kunit/l2cache_%s/results", name);
	if (strstr(results, "not ok") || strstr(results, "SKIP"))
		fail_at(__FILE__, __LINE__, "%s", results);
	HAS(results, str("\nok 1 l2cache_%s", name));
	for (char *line = strtok(results, "\n"); line; line = strtok(NULL, "\n"))
		if (strstr(line, " states") || strstr(line, "Totals"))
			puts(strchr(line, '#'));
}

TEST(kunit, alloc, ANY, NEITHER)
{
	run_kunit("alloc");
}

TEST(kunit, bank, ANY, NEITHER)
{
	run_kunit("bank");
}

TEST(kunit, count, ANY, NEITHER)
{
	run_kunit("count");
}

static void check_whole_or_gone(void)
{
	char *interrupts = slurp("/proc/interrupts");
	int fd;

	discover();
	EQUAL(count_text(interrupts, "l2cache"), nr_pmus);
	CHECK(nr_pmus || !l2core.type);
	for (struct pmu *p = pmus; p < pmus + nr_pmus; p++) {
		fd = OPEN(p, code(0));
		cause(p->cpus[0], code(0), 7);
		EQUAL(count(fd), 7);
		close(fd);
	}
	pin(0);
	set_online(nr_cpus - 1, false);
	set_online(nr_cpus - 1, true);
}

TEST(failing, each_call_in_probe, ANY, FAMILY)
{
	char *functions = "";
	int n, status;

	sh(RMMOD " && insmod /l2fail.ko");
	for (n = 1; ; n++) {
		char *function;

		EQUAL(spill(str("%d", n), L2FAIL "nth"), 0);
		sh_status(&status, INSMOD);
		if (atoi(slurp(L2FAIL "nth")))
			break;
		function = str(" %s", slurp(L2FAIL "failed"));
		if (!strstr(functions, function))
			functions = str("%s%s", functions, function);

		/* A probe that was put off is tried again in the background. */
		sleep_ms(strstr(function, "_get") ? 2000 : 0);
		check_whole_or_gone();
		if (!status)
			sh(RMMOD);
		EQUAL(count_text(sh("ls " PMUS " /sys/module"), "l2c"), 0);
		EQUAL(count_text(slurp("/proc/interrupts"), "l2cache"), 0);
		EQUAL(count_text(slurp(HOTPLUG_STATES), "perf/l2cache"), 0);
	}
	sh("rmmod l2fail");
	printf("# %d calls failed in turn:%s\n", n - 1, functions);
	HAS(functions, "perf_pmu_register");
	EQUAL(status, 0);
}

static void fail_each_allocation(const struct pmu *pmu)
{
	int control = open("/proc/thread-self/fail-nth", O_RDWR), cpu = server(A), refused = 0;
	char left[16] = "0";

	for (int n = 1; !atoi(left); n++) {
		char *text = str("%d", n);
		int fd;

		CHECK(pwrite(control, text, strlen(text), 0) > 0);
		fd = TRY(pmu, code(0), EVERY(1000), ON(cpu));
		CHECK(pread(control, left, sizeof(left) - 1, 0) > 0);
		CHECK(pwrite(control, "0", 1, 0) > 0);
		refused += fd < 0;
		close(fd);
	}
	/* perf's event, ours, and its sampler. */
	CHECK(refused >= 3);
}

TEST(failing, each_allocation_in_open, ANY, FAMILY)
{
	EQUAL(spill("N", "/sys/kernel/debug/failslab/ignore-gfp-wait"), 0);
	EQUAL(spill("0", "/sys/kernel/debug/failslab/verbose"), 0);
	fail_each_allocation(A);
	if (abilities & L2CORE)
		fail_each_allocation(&l2core);
	EQUAL(port(PORT_RUNNING, A->id), 0);
	sh(RMMOD " && " INSMOD);
}
