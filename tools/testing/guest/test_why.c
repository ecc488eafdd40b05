// SPDX-License-Identifier: GPL-2.0-only
/*
 * l2stat why, on cores with a private L2 of 512 KiB and a shared cache of 2 MiB.
 * The argument "stall" says whether their event for stalls is exact, a bound, or none.
 */
#include <signal.h>

#include "observe.h"

#define WHY		"l2stat why --json -- "
#define MISSES		"l2miss sweep 1 8192 1500000 2"
/* Alone, this stays in the shared cache. */
#define VICTIM		"l2miss sweep 1 1024 1000000 10"

#define why(...)	(hide_kernel_symbols(), sh(WHY __VA_ARGS__))

static bool stall_is(const char *kind)
{
	return !strcmp(expected("stall"), kind);
}

/* The program says where it loads, and that must be the first function's line. */
static void check_place(const char *out)
{
	const char *said = strstr(out, "loads at "), *functions = strstr(out, "\"functions\":");

	CHECK(said && functions);
	HAS(functions, "\"functions\":[{\"function\":\"sweep\"");
	HAS(strndup(functions, strcspn(functions, "}")),
	    str("\"line\":\"%.*s\"", (int)strcspn(said + 9, "\n"), said + 9));
}

static pid_t start(const char *command)
{
	return SPAWN({ execlp("sh", "sh", "-c", str("exec %s", command), NULL); });
}

TEST(why, a_program_that_misses, ANY, BOTH)
{
	char *out = why("sh -c 'echo >>/tmp/runs; exec " MISSES "'");

	HAS(out, "\"verdict\":\"cache\"");
	HAS(out, "\"victim\":false");
	HAS(out, "l2stat compare");
	HAS(out, stall_is("bound") ? "\"upper_bounds\":[\"memory_stall\"]" : "\"upper_bounds\":[]");
	EQUAL(count_text(out, "\"memory_stall\":null"), stall_is("none"));
	check_place(out);
	SAME(sh("wc -l </tmp/runs; rm /tmp/runs"), "1");
}

/* Divisions stall the core too, but that is not the cache's doing. */
TEST(why, a_program_that_computes, ANY, BOTH)
{
	HAS(why("l2miss compute 1 5000000"), "\"verdict\":\"elsewhere\"");
	HAS(why("l2miss divide 1 3000000"), "\"verdict\":\"elsewhere\"");
}

TEST(why, the_victim_of_a_neighbour, ANY, BOTH)
{
	pid_t neighbour = start("l2miss sweep 0 8192 100000000000 0");
	char *out = why(VICTIM);

	kill(neighbour, SIGKILL);
	HAS(out, "\"verdict\":\"cache\"");
	HAS(out, "\"victim\":true");
	HAS(out, str("\"neighbours\":[{\"pid\":%d,", neighbour));
	/* Only the machine with no stall event has a second cluster here. */
	HAS(out, stall_is("none") ? str("taskset -a -c -p 2-3 %d", neighbour) : "cpu.max");
	check_place(out);
}

TEST(why, a_process_and_a_cgroup, ANY, NEITHER)
{
	pid_t program = start("l2miss sweep 1 8192 100000000000 2");

	hide_kernel_symbols();
	sh("mkdir -p /sys/fs/cgroup/why; echo %d >/sys/fs/cgroup/why/cgroup.procs", program);
	for (int i = 0; i < 2; i++) {
		char *target = i ? "--cgroup why" : str("--pid %d", program);
		char *out = sh("l2stat why --json --time 1 %s", target);

		HAS(out, "\"verdict\":\"cache\"");
		HAS(out, "\"functions\":[{\"function\":\"sweep\"");
		HAS(sh("l2stat profile -o /tmp/p.data --time 1 %s", target), "at miss.c:");
	}
}

TEST(why, says_what_it_leaves_out, ANY, NEITHER)
{
	char *out = sh("PATH=/usr/local/bin /usr/local/bin/" WHY MISSES);

	HAS(out, "\"verdict\":\"cache\"");
	HAS(out, "Functions need perf");
	CHECK(!spill("2", "/proc/sys/kernel/perf_event_paranoid"));
	AS_USER({
		out = sh("cd /tmp; HOME=/tmp " WHY MISSES);
		HAS(out, "\"verdict\":\"cache\"");
		HAS(out, "run this with sudo");
		check_place(out);
		HAS(sh("cd /tmp; HOME=/tmp l2stat profile -g -o user.data -- " MISSES),
		    "from main");
	});
}

TEST(why, fits_one_screen, ANY, NEITHER)
{
	hide_kernel_symbols();
	sh("l2stat why --command-output null -- " MISSES " >/tmp/screen");
	WITHIN(atoi(sh("wc -l </tmp/screen")), 10, 23);
	WITHIN(atoi(sh("wc -L </tmp/screen")), 40, 80);
}

static double value_in(const char *json, const char *name)
{
	const char *at = strstr(json, str("\"%s\":", name));

	CHECK(at);
	return atof(at + strlen(name) + 3);
}

/* Without an index each query reads the whole table, which is twice the size of the cache. */
TEST(why_sqlite, with_and_without_an_index, ANY, NEITHER)
{
	const char *find = "pragma mmap_size = 100000000; with recursive n(i) as (select 1 union "
			   "all select i + 1 from n where i < %d) select sum((select count(*) from "
			   "t where k = i %% 8 + 1)) from n";
	char *without, *with;

	sh("rm -f /tmp/db; sqlite3 /tmp/db 'create table t(k, v); with recursive n(i) as (select 1 "
	   "union all select i + 1 from n where i < 8000) insert into t select i, zeroblob(500) "
	   "from n'");
	without = why("sqlite3 /tmp/db '%s'", str(find, 30));
	sh("sqlite3 /tmp/db 'create index by_k on t(k)'");
	with = why("sqlite3 /tmp/db '%s'", str(find, 30000));
	HAS(without, "\"verdict\":\"cache\"");
	/* Debian strips the library, so its inner functions have no names. */
	HAS(without, "\"functions\":[{\"function\":\"libsqlite3");
	HAS(with, "\"verdict\":\"elsewhere\"");
	CHECK(value_in(without, "llc_mpki") > 5 * value_in(with, "llc_mpki"));
}
