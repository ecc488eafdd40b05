// SPDX-License-Identifier: GPL-2.0-only
/*
 * l2stat with no options, on machines that behave as awkwardly as real ones do. On "neoverse"
 * each core has a private L2 of 512 KiB, and the shared cache has 2 MiB.
 */
#include "observe.h"

/* It reads 8 MiB again and again, so every one of its loads misses both caches. */
#define STREAMER	"l2work sweep streamer 1 8192 %d"
#define STREAMED(passes)	(8192 * 16 * (passes))
/* Its 1 MiB fits the shared cache but not the L2, so it has the most accesses and few misses. */
#define SHARER		"l2work sweep sharer 1 1024 400"
#define SHARED		(1024 * 16 * 400)
#define PASSES		24
#define CACHE_LINES	32768

/* The busiest task by far, whose 32 KiB never leave its own L2. */
static void start_bystander(void)
{
	port(PORT_USER_ONLY, 1);
	SPAWN({ execlp("l2work", "l2work", "sweep", "bystander", "0", "32", "-1", NULL); });
}

static bool has_two_counters(void)
{
	return !strcmp(expected("counters"), "2");
}

/*
 * With six counters, the start of the programs adds less than 2%, and the cache can still hold
 * some lines from an earlier run. With two, the events rotate, so the count is an estimate
 * from a few milliseconds at a time. The host can stall the emulator in any of those, which is
 * why that bound is so wide.
 */
static void check_count(int64_t count, int64_t caused)
{
	if (has_two_counters())
		WITHIN(count, caused * 7 / 10, caused * 13 / 10);
	else
		WITHIN(count, caused - CACHE_LINES, caused * 102 / 100);
}

/* The number in column @n, counted from 0, of the table's line that starts with @start. */
static double cell(const char *table, const char *start, int n)
{
	const char *at = strstr(table, start);

	HAS(table, start);
	for (at++; n--; at += strspn(at, " ~"))
		at += strcspn(at, " ");
	return atof(at);
}

TEST(neoverse, the_table_has_the_portable_names, ANY, KERNEL)
{
	char *out;

	start_bystander();
	out = sh("l2stat -- sh -c '" STREAMER "; " SHARER "' | tr -s ' '", PASSES);
	HAS(out, "\ncluster cpus llc_access llc_miss llc_miss_rate(%) llc_mpki ipc "
		 "memory_stall(%)\n0 0-3 ");
	check_count(cell(out, "\ntotal", 1), STREAMED(PASSES) + SHARED);
	check_count(cell(out, "\ntotal", 2), STREAMED(PASSES));
	CHECK(cell(out, "\ntotal", 4) > 0 && cell(out, "\ntotal", 5) > 0);
	EQUAL(!!strchr(out, '~'), has_two_counters());
}

/* The streamer's loop has one load in about four instructions. */
TEST(neoverse, a_task_is_counted_alone, ANY, KERNEL)
{
	start_bystander();
	csv = sh("l2stat --task --csv -- " STREAMER, PASSES);
	check_count(value_of("pid", ANY_ID, ANY_CLUSTER, "llc_miss"), STREAMED(PASSES));
	WITHIN(value_of("pid", ANY_ID, ANY_CLUSTER, "llc_miss_rate"), 99, 100);
	WITHIN(value_of("pid", ANY_ID, ANY_CLUSTER, "llc_mpki"), 50, 250);
	CHECK(!strstr(csv, "l3"));
}

TEST(neoverse, top_ranks_by_misses, ANY, KERNEL)
{
	char *out, *first;

	start_bystander();
	out = sh("l2stat top -- sh -c '" SHARER "; " STREAMER "' | tr -s ' '", PASSES);
	HAS(out, has_two_counters() ? " llc_access llc_miss llc_miss_rate(%) command\n" :
				      " memory_stall(%) llc_mpki ipc command\n");
	first = strstr(out, " command\n") + strlen(" command");
	HAS(strndup(first, strcspn(first + 1, "\n") + 1), " streamer");
	WITHIN(cell(first, "\n", 3), STREAMED(PASSES) - CACHE_LINES, STREAMED(PASSES) * 102 / 100);
	/* A task with no count at all has no row. */
	HAS(out, " sharer\n");
	CHECK(!strstr(out, " bystander") || strstr(out, " sharer") < strstr(out, " bystander"));
	CHECK(!strchr(out, '~'));
}

TEST(neoverse, profile_samples_misses, ANY, KERNEL)
{
	char *out;

	start_bystander();
	out = sh("cd /tmp; l2stat profile -- sh -c '" SHARER "; " STREAMER "' | tr -s ' '", PASSES);
	HAS(out, "/event=0x37,name=llc_miss/");
	out = strstr(out, "# Share") ?: "";
	WITHIN(cell(out, "\n ", 1), 90, 100);
	HAS(strndup(strchr(out, '%'), 30), "% streamer [.] sweep");
}

TEST(neoverse, compare_finds_the_misses, ANY, NEITHER)
{
	char *out, *line;

	start_bystander();
	out = sh("l2stat compare 'l2work sweep a 1 1024 32' 'l2work sweep b 1 8192 4' | tr -s ' '");
	HAS(out, "\nllc_miss ");
	line = strstr(strstr(out, "\nllc_miss "), " B ");
	HAS(strndup(line, strcspn(line, "\n")), " more");
	check_count(cell(line, " B ", 1), STREAMED(4));
}

TEST(neoverse, a_task_is_counted_beside_top, ANY, NEITHER)
{
	port(PORT_USER_ONLY, 1);
	csv = sh("l2stat top -o /dev/null -- l2stat --task --csv -- " STREAMER, PASSES);
	if (has_two_counters())
		HAS(csv, "not counted where other events held the counters");
	else
		CHECK(value_of("pid", ANY_ID, ANY_CLUSTER, "llc_miss") > STREAMED(PASSES) / 2);
}

TEST(neoverse, a_silent_event_gives_no_ratio, ANY, NEITHER)
{
	csv = sh("l2stat --task --csv -e l3d_cache,l3_miss,l3_mpki -- " STREAMER, 4);
	HAS(csv, "l3d_cache stays at 0 while l3d_cache_refill moves");
	EQUAL(value_of("pid", ANY_ID, ANY_CLUSTER, "l3d_cache"), 0);
	EQUAL(value_of("pid", ANY_ID, ANY_CLUSTER, "l3_mpki"), NO_VALUE);
}

TEST(neoverse, doctor_opens_with_what_works, ANY, NEITHER)
{
	char *out = sh("l2stat doctor --dump /tmp/dump");

	CHECK(strstr(out, "ok: l2stat, top, profile") == out);
	HAS(out, str("each Neoverse-N2 has %s counters", expected("counters")));
	/* The last trial reads 65536 lines that are in no cache. */
	HAS(strstr(slurp("/tmp/dump"), "\"bytes\": 4194304"), "\"0x2b\": 0,");
	WITHIN(atoi(strstr(strstr(slurp("/tmp/dump"), "\"bytes\": 4194304"), "\"0x37\":") + 7),
	       65536, 66000);
}

/* --model extllc=off or l2: ll_cache_miss_rd counts the L2's refills. */
TEST(no_misses, top_ranks_by_accesses_and_says_why, ANY, NEITHER)
{
	char *out;

	start_bystander();
	out = sh("l2stat top -- sh -c '" SHARER "; " STREAMER "' | tr -s ' '", 4);
	HAS(out, "llc_miss and its ratios are not shown: ");
	HAS(out, "EXTLLC");
	HAS(out, " pid llc_access memory_stall(%) ");
	CHECK(strstr(out, " sharer\n") < strstr(out, " streamer\n"));
	CHECK(strstr(out, " streamer\n") < strstr(out, " bystander"));
	HAS(sh("l2stat doctor"), "cannot tell the shared cache's misses");
}

TEST(no_misses, a_rule_cannot_pass, ANY, NEITHER)
{
	int status;

	HAS(sh_status(&status, "l2stat compare -r 2 --fail-if 'llc_mpki > +5%%' true true"),
	    "llc_mpki has no value");
	EQUAL(status, 125);
}

/* --topology 0,0,1,1 --model cache-level=0, and a MIDR that no core has. */
TEST(unknown_core, gets_events_that_work, ANY, NEITHER)
{
	port(PORT_USER_ONLY, 1);
	csv = sh("l2stat --csv -- " STREAMER, 4);
	HAS(csv, "each socket is one cluster");
	WITHIN(value_of("cluster", "0", ANY_CLUSTER, "llc_miss"), STREAMED(3), STREAMED(5));
	EQUAL(value_of("cluster", "1", ANY_CLUSTER, "llc_miss"), NO_VALUE);
	CHECK(!strstr(csv, "l3"));
}

/* --model gate=shut, where the runner fails the guest at the first write to a DSU. */
TEST(trapped, nothing_writes_to_the_dsu, ANY, KERNEL)
{
	static const char *const commands[] = {
		"l2stat -n 1 -i 0.1", "l2stat top -n 1 -i 0.1", "l2stat --task -- true",
		"l2stat record -o /tmp/run.l2s -- true", "l2stat compare -r 2 true true",
		"l2stat list", "l2stat topology", "l2stat doctor",
	};
	int status;

	port(PORT_INJECTED_ONLY, 1);
	for (int i = 0; i < ARRAY_SIZE(commands); i++) {
		char *out = sh("%s", commands[i]);

		HAS(out, "the clusters' PMUs are not used");
		HAS(out, expected("reason"));
	}
	HAS(sh_status(&status, "l2stat selftest"), "there is no cluster PMU");
	HAS(sh("l2stat --csv -- l2work cause %d 0 77", ACCESS), ",total,,llc_access,77,");
	EQUAL(TRY(A, code(0)), -EOPNOTSUPP);
	HAS(sh_status(&status, "perf stat -a -e l2cache/l3d_cache/ true"), "not supported");

	/* The kernel's driver would write as soon as it got the device. */
	sh("insmod /in-tree/arm_dsu_pmu.ko && rmmod arm_dsu_pmu");
	set_cluster_online(B, false);
	set_cluster_online(B, true);
	EQUAL(port(PORT_WRITES, PORT_ALL_CLUSTERS), 0);
}

/* --model gate=open --param allow_dsu_writes=1, as on a developer kit. */
TEST(allowed, the_parameter_lets_events_count, ANY, NEITHER)
{
	int fd = OPEN(A, code(0));

	cause(A->cpus[0], code(0), 55);
	EQUAL(count(fd), 55);
	HAS(sh("l2stat -e l3d_cache -- true"), "from the clusters' PMU");
}

/* On "big-little", CPUs 0 and 1 are Cortex-A55, and 2 and 3 are Cortex-A76. */
TEST(kinds, a_task_is_split_by_kind, ANY, KERNEL)
{
	port(PORT_INJECTED_ONLY, 1);
	csv = sh("l2stat --task --per-kind --csv -- l2work cause %d 0 5 3 300 1 20", REFILL);
	HAS(csv, ",kind,Cortex-A55,llc_miss,25,,0\n");
	HAS(csv, ",kind,Cortex-A76,llc_miss,300,,0\n");
	HAS(csv, ",total,,llc_miss,325,,0\n");
	HAS(sh("l2stat topology"), " Cortex-A55:0-1 Cortex-A76:2-3");
}

TEST(kinds, a_named_pmu_is_the_only_one_that_counts, ANY, KERNEL)
{
	port(PORT_INJECTED_ONLY, 1);
	csv = sh("taskset -c 2 l2stat --task --csv -e armv8_cortex_a55/event=0x2a/ -- "
		 "l2work cause %d 2 300", REFILL);
	HAS(csv, ",core_0x2a,,,0\n");
}

TEST(whose, listed_events_count_by_name, ANY, FAMILY)
{
	port(PORT_INJECTED_ONLY, 1);
	csv = sh("l2stat --task --csv -e bus_access,cycles -- l2work cause %d 1 300", ACCESS);
	EQUAL(value_of("pid", ANY_ID, ANY_CLUSTER, "bus_access"), 300);
	CHECK(value_of("pid", ANY_ID, ANY_CLUSTER, "cycles") > 0);
}
