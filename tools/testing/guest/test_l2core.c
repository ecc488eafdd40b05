// SPDX-License-Identifier: GPL-2.0-only
/* Counting and sampling one task, cgroup or core. */
#include <pthread.h>
#include <signal.h>

#include "l2test.h"

/* Causes the same event on every CPU in turn, for as long as the test runs. */
static void start_neighbour(void)
{
	SPAWN({
		for (int i = 0;; i++) {
			cause(i % nr_cpus, code(0), 1000003);
			usleep(500);
		}
	});
}

TEST(l2core, absent_before_linux_6_2, FILTER | SHIM, KERNEL)
{
	EQUAL(exists(PMUS "/l2core"), strncmp(sh("uname -r"), "6.1.", 4) != 0);
}

TEST(l2core, files, L2CORE, BOTH)
{
	CHECK(!exists(PMUS "/l2core/cpumask") && !exists(PMUS "/l2core/cpus"));
	SAME(slurp(PMUS "/l2core/identifier"), slurp(PMUS "/%s/identifier", A->name));
	SAME(sh("(ls " PMUS "/l2core/events; ls " PMUS "/%s/events) 2>/dev/null | sort | uniq -d",
		A->name), "");
}

TEST(l2core, names, L2CORE | FALKOR, KERNEL)
{
	char *out = sh("perf stat -x, -e l2core/core-clrex/ -e core-clrex l2work clrex 1 4321");

	EQUAL(stat_count(out, "l2core/core-clrex/"), 4321);
	EQUAL(stat_count(out, ",,core-clrex"), 4321);
	CHECK(!exists(PMUS "/l2core/events/core-cycles"));
}

TEST(l2core, a_program_alone, L2CORE, KERNEL)
{
	char *stat = str("perf stat -x, -e l2core/event=%d,name=", code(0)), *out;

	start_neighbour();
	out = sh("%souter/ %smiddle/ %sinner/ l2work family %d 5000000001",
		 stat, stat, stat, code(0));
	EQUAL(stat_count(out, "outer"), 3 * nr_cpus * 5000000001);
	EQUAL(stat_count(out, "middle"), 3 * nr_cpus * 5000000001);
	EQUAL(stat_count(out, "inner"), 3 * nr_cpus * 5000000001);
}

TEST(l2core, inherited_with_a_software_leader, L2CORE, KERNEL)
{
	char *out = sh("perf stat -x, -e '{task-clock,l2core/event=%d/}' l2work family %d 11",
		       code(0), code(0));

	EQUAL(stat_count(out, "l2core"), 3 * nr_cpus * 11);
}

TEST(l2core, not_what_belongs_to_no_core, L2CORE, BOTH)
{
	int fd = OPEN(&l2core, code(0)), whole = OPEN(A, code(0));

	cause(A->cpus[1], code(0), 1);
	burst(code(0) | PORT_INJECT_NO_CORE, 20);
	EQUAL(count(fd), 1);
	EQUAL(count(whole), 21);
}

/* The kernel's exclusive loads for a system call are the task's. */
TEST(l2core, includes_kernel_work, L2CORE | FALKOR, KERNEL)
{
	int fd = OPEN(&l2core, 0x420);

	for (int i = 0; i < 1000; i++)
		close(dup(0));
	CHECK(count(fd) >= 1000);
}

static int go[2], done[2];

static void *when_told(void *n)
{
	char byte;

	while (read(go[0], &byte, 1) == 1) {
		cause(A->cpus[1], code(0), (long)n);
		EQUAL(write(done[1], "\n", 1), 1);
		/* Leave the other thread its byte. */
		sleep_ms(300);
	}
	return NULL;
}

TEST(l2core, process_and_thread, L2CORE, KERNEL)
{
	char *command;
	pid_t child;

	CHECK(!pipe(go) && !pipe(done));
	start_neighbour();
	child = SPAWN({
		pthread_t thread;

		pthread_create(&thread, NULL, when_told, (void *)1);
		when_told((void *)20);
	});
	command = str("-x, -e l2core/event=%d/ -- sh -c 'echo >&%d; read x <&%d; "
		      "echo >&%d; read x <&%d'", code(0), go[1], done[0], go[1], done[0]);
	EQUAL(stat_count(sh("perf stat -p %d %s", child, command), "l2core"), 21);
	sleep_ms(400);
	EQUAL(stat_count(sh("perf stat -t %d %s", child, command), "l2core"), 20);
}

TEST(l2core, each_core, L2CORE, BOTH)
{
	char *work = str("-x, -e l2core/event=%d/ l2work cause %d %d 1 %d 20 %d 300", code(0),
			 code(0), A->cpus[0], A->cpus[1], B->cpus[1]);
	char *out = sh("perf stat -a -A %s", work);

	EQUAL(stat_count(out, str("CPU%d,", A->cpus[0])), 1);
	EQUAL(stat_count(out, str("CPU%d,", A->cpus[1])), 20);
	EQUAL(stat_count(out, str("CPU%d,", B->cpus[0])), 0);
	EQUAL(stat_count(out, str("CPU%d,", B->cpus[1])), 300);
	EQUAL(stat_count(sh("perf stat -C %d,%d %s", A->cpus[1], B->cpus[1], work), "l2core"), 320);
}

TEST(l2core, cgroup, L2CORE, KERNEL)
{
	char *out;

	sh("mkdir -p /sys/fs/cgroup/victim");
	start_neighbour();
	out = sh("perf stat -x, -a -e l2core/event=%d/ -G victim -- sh -c "
		 "'echo $$ >/sys/fs/cgroup/victim/cgroup.procs; l2work family %d 1001'",
		 code(0), code(0));
	EQUAL(stat_count(out, "victim"), 3 * nr_cpus * 1001);
}

TEST(l2core, no_counter_is_not_zero, L2CORE, KERNEL)
{
	int holder[128];
	char *out;

	for (int i = 0; i < nr_pmus; i++)
		holder[i] = OPEN(&pmus[i], rival(0), .attr.pinned = 1);
	out = sh("perf stat -x, -e l2core/event=%d/ l2work family %d 5", code(0), code(0));
	HAS(out, "<not counted>");
	for (int i = 0; i < nr_pmus; i++) {
		struct reading r = reading(holder[i]);

		EQUAL(r.running, r.enabled);
	}
}

/* With a counter in only one cluster, the event runs just while it is there. */
TEST(rotate, l2core_times_stay_true, L2CORE, BOTH)
{
	struct reading r;
	int fd;

	OPEN(A, rival(0), .attr.pinned = 1);
	pin(A->cpus[1]);
	fd = OPEN(&l2core, code(0));
	cause_steadily(1, 300);
	pin(B->cpus[1]);
	cause_steadily(1, 300);
	r = reading(fd);
	EQUAL(r.count, 300000);
	WITHIN(100 * r.running / r.enabled, 40, 60);
}

TEST(record, call_graphs, L2CORE, KERNEL)
{
	static const char *const ways[] = { "-g", "--call-graph dwarf -F 200" };

	start_neighbour();
	for (int i = 0; i < ARRAY_SIZE(ways); i++) {
		char *script;
		int n;

		sh(RECORD "%s -e l2core/event=%d/ l2work loop %d %d 600000",
		   ways[i], code(0), code(0), sibling(A));
		script = sh(SCRIPT "--no-inline -F comm,ip,sym");
		n = count_text(script, "l2work");
		CHECK(n > 20);
		WITHIN(100 * count_text(script, " one_quarter") / n, 80, 100);
		WITHIN(100 * count_text(script, " main") / n, 80, 100);
	}
}

/*
 * The kernel makes exclusive stores for ls, and l2work causes its own. If the model
 * counted every store, the debug kernel would have time for nothing but its ticks.
 */
TEST(l2core, user_or_kernel, L2CORE | FALKOR, KERNEL)
{
	char *record = RECORD "-c 499 -e l2core/core-strex/";
	char *both = str("sh -c 'ls -R /sys/bus/cpu; l2work loop %d 1 100000'", 0x421);
	char *modes = SCRIPT "-F misc | sort -u | xargs";

	sh("%su %s", record, both);
	SAME(sh("%s", modes), "U");
	sh("%sk %s", record, both);
	SAME(sh("%s", modes), "K");
}

/* The rest of a period goes with the task to the next core. */
TEST(sample, period_follows_the_task, L2CORE, BOTH)
{
	int fd = OPEN(&l2core, code(0), EVERY(1000));
	struct perf_event_mmap_page *ring = ring_map(fd, 8);
	uint64_t weight = 0;

	for (int i = 0; i < 41; i++) {
		cause(i % nr_cpus, code(0), 250);
		spin_ns(5 * MS);
	}
	disable(fd);
	for_each_sample(s, ring) {
		EQUAL(s.pid, getpid());
		weight += s.period;
	}
	EQUAL(count(fd), 10250);
	EQUAL(weight, 10000);
}
