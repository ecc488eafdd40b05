// SPDX-License-Identifier: GPL-2.0-only
/* l2stat from the cores' own PMU: tasks, cgroups, cores and profiles. See test_top.c. */
#include <pthread.h>
#include <signal.h>

#include "observe.h"

#define PARANOID	"/proc/sys/kernel/perf_event_paranoid"

static void start_neighbour(void)
{
	SPAWN({
		for (int i = 0;; i++) {
			cause(i % nr_cpus, ACCESS, 1000003);
			sleep_ms(2);
		}
	});
}

/* A thread, a child and the main thread each cause 11 accesses on every CPU. */
static char *count_family(void)
{
	port(PORT_INJECTED_ONLY, 1);
	return sh("l2stat --task --csv -- l2work family %d 11", ACCESS);
}

TEST(whose, clusters, ANY, FAMILY)
{
	int far = atoi(expected("far-cluster"));

	observe("%s", "");
	cause(0, ACCESS, 1);
	cause(1, ACCESS, 20);
	cause(3, ACCESS, 300);
	HAS(observed(), !strcmp(expected("totals"), "yes") ? "from the clusters' PMU" :
							     "from the cores' PMU");
	EQUAL(value_of("cluster", ID(far), ANY_CLUSTER, access_name()), far ? 300 : 321);
	EQUAL(value_of("total", "", ANY_CLUSTER, access_name()), 321);
	/* The first column ranks the rows, so it must be about the shared cache. */
	CHECK(strstr(csv, str(",%s,", access_name())) < strchr(strchr(csv, '\n') + 1, '\n'));
	EQUAL(count_text(sh("l2stat topology"), "\n"), atoi(expected("nr-clusters")));
}

TEST(whose, task, ANY, BOTH)
{
	char *out;

	start_neighbour();
	out = count_family();
	HAS(out, str(",%s,%d,,0\n", access_name(), 3 * 11 * nr_cpus));
	EQUAL(count_text(out, str(",%s,", access_name())), 1);
	CHECK(!strstr(out, "user mode"));
}

TEST(whose, task_of_an_ordinary_user, ANY, KERNEL)
{
	EQUAL(spill("2", PARANOID), 0);
	AS_USER({
		char *out = count_family();

		HAS(out, str(",%s,%d,,0\n", access_name(), 3 * 11 * nr_cpus));
		HAS(out, "user mode only");
		HAS(sh("l2stat --task --json -- true 2>/dev/null"), "\"mode\":\"user\"");
	});
}

/* It keeps running, and moving between the kinds of core, while it is read. */
TEST(whose, pid, ANY, BOTH)
{
	int *stage = shared_memory(sizeof(*stage));
	pid_t child = SPAWN({
		AWAIT(__atomic_load_n(stage, __ATOMIC_RELAXED));
		for (int i = 0; i < 100; i++) {
			cause(i % nr_cpus, ACCESS, 3);
			spin_ns(2 * MS);
		}
		*stage = 2;
		pause();
	});

	start_neighbour();
	observe("--pid %d -i 0.02", child);
	*stage = 1;
	AWAIT(__atomic_load_n(stage, __ATOMIC_RELAXED) == 2);
	observed();
	EQUAL(value_of("pid", ID(child), ANY_CLUSTER, access_name()), 300);
	EQUAL(count_text(csv, ",1\n"), 0);
}

TEST(whose, cgroup, ANY, BOTH)
{
	sh("mkdir -p /sys/fs/cgroup/shop/front");
	start_neighbour();
	observe("--cgroup /sys/fs/cgroup/shop/");
	sh("echo $$ >/sys/fs/cgroup/shop/front/cgroup.procs; l2work family %d 11", ACCESS);
	observed();
	HAS(csv, str(",cgroup,/shop,%s,%d,,0\n", access_name(), 3 * 11 * nr_cpus));
}

TEST(whose, per_core, ANY, FAMILY)
{
	observe("--per-core");
	cause(1, ACCESS, 20);
	cause(3, ACCESS, 300);
	burst(ACCESS | PORT_INJECT_NO_CORE, 4000);
	observed();
	for (int cpu = 0; cpu < nr_cpus; cpu++)
		EQUAL(value_of("cpu", ID(cpu), ANY_CLUSTER, access_name()),
		      cpu == 1 ? 20 : cpu == 3 ? 300 : 0);
}

/* CPUs 0 and 1 have no L3 event. What the others count is a part, and is never scaled up. */
TEST(lacking, cores_without_the_event, ANY, NEITHER)
{
	char *out = count_family();

	HAS(out, str(",l3d_cache,%d,,1\n", 3 * 11 * 2));
	HAS(out, "cores that lack the event");

	observe("top");
	cause(0, ACCESS, 1);
	cause(3, ACCESS, 20);
	HAS(observed(), "cores that lack the event");
	HAS(csv, str(",pid,%d,l3d_cache,20,,1,", getpid()));
	HAS(csv, ",other,,l3d_cache,1,,1,");
}

/* The percentage before @name in a report, in hundredths. */
static int share_of(const char *report, const char *name)
{
	const char *line = strstr(report, str("] %s", name));

	while (line && line > report && line[-1] != '\n')
		line--;
	return line ? 100 * atof(line) : 0;
}

/*
 * On a slow host an emulated sample takes longer than perf's usual 250 us. The kernel
 * then shortens the period down to one event, and the workload hardly moves.
 */
#define PROFILE		"l2stat profile -F 500 "

/* The bystander is busy throughout, and causes nothing. */
TEST(profile, split_with_callers, ANY, KERNEL)
{
	char *report;

	port(PORT_INJECTED_ONLY, 1);
	report = sh("cd /tmp; rm -f perf.data; " PROFILE "-g -- l2work split %d 0 1 1 400000",
		    REFILL);
	printf("# %d and %d hundredths of a percent\n", share_of(report, "three_quarters"),
	       share_of(report, "one_quarter"));
	HAS(report, "$ perf record -o perf.data -g -F 500 -e armv8");
	EQUAL(count_text(report, "unwind: "), 0);
	WITHIN(share_of(report, "three_quarters"), 7200, 7800);
	WITHIN(share_of(report, "one_quarter"), 2200, 2800);

	report = sh(REPORT "--stdio -q --children -g none -s sym");
	WITHIN(share_of(report, "major_caller"), 7200, 7800);
	WITHIN(share_of(report, "caller"), 2200, 2800);
	WITHIN(share_of(report, "bystander"), 0, 99);
}

TEST(profile_kinds, each_kind_of_core_as_a_user, ANY, NEITHER)
{
	port(PORT_INJECTED_ONLY, 1);
	EQUAL(spill("2", PARANOID), 0);
	AS_USER({
		char *report = sh("cd /tmp; " PROFILE "-o mine.data -- "
				  "l2work split %d 0 3 1 200000", REFILL);

		HAS(report, "user mode only");
		/* The two functions ran on different kinds of core, and one table has both. */
		EQUAL(count_text(report, "Share"), 1);
		WITHIN(share_of(report, "three_quarters"), 7000, 8000);
		WITHIN(share_of(report, "one_quarter"), 2000, 3000);
	});
}

TEST(no_cluster_pmu, doctor_says_what_works, ANY, NEITHER)
{
	char *out = sh("l2stat doctor");
	int status;

	HAS(out, "top, profile, --task, --pid, --cgroup and --per-core work");
	CHECK(!strcasestr(out, "overlay") && !strcasestr(out, "device tree"));
	HAS(sh_status(&status, "l2stat selftest"),
	    "skip  0-3  everything: there is no cluster PMU");
}
