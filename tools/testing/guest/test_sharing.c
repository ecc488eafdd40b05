// SPDX-License-Identifier: GPL-2.0-only
/* l2stat sharing, with stock perf and the kernel's SPE driver. l2share says what it has done. */
#include <signal.h>

#include "observe.h"

#define SHARING		"l2stat sharing --json -o /tmp/spe.data "
/* The host needs some time to give the two emulated CPUs a core each. */
#define ROUNDS		" 2500000"

static char *after(const char *text, const char *start)
{
	const char *at = strstr(text, start);

	CHECK(at);
	at += strlen(start);
	return strndup(at, strcspn(at, ",\n"));
}

/* There must be one contended line, and it must be the program's. */
static char *check(const char *command, const char *variable, const char *kind, const char *advice)
{
	char *out = sh(SHARING "-- %s" ROUNDS, command);

	EQUAL(count_text(out, "\"address\""), 1);
	HAS(out,
	    str("{\"address\":\"%s\",\"variable\":%s,\"kind\":\"%s\",\"advice\":\"%s\"",
		after(out, "data at "), variable ? str("\"%s\"", variable) : "null", kind, advice));
	HAS(out, str("\"line\":\"%s\"", after(out, "used at ")));
	HAS(out, "\"threads\":2");
	HAS(out, "\"offset\":0,\"size\":8,\"writes\":true");
	EQUAL(count_text(out, "\"peer_loads\":null"), !strcmp(expected("peers"), "no"));
	return out;
}

static void check_none(const char *command)
{
	HAS(sh("l2stat sharing -o /tmp/spe.data -- %s" ROUNDS, command),
	    "None of them shows");
}

static void check_each_kind(const char *program, const char *place, const char *variable)
{
	HAS(check(str("%s false %s", program, place), variable, "false", "pad"), "\"offset\":8,");
	check(str("%s true %s", program, place), variable, "true", "shard");
	check_none(str("%s read %s", program, place));
	check_none(str("%s padded %s", program, place));
}

TEST(sharing, false_sharing, ANY, BOTH)
{
	check("l2share false global", "counters", "false", "pad");
}

TEST(sharing_places, position_independent, ANY, FAMILY)
{
	check_each_kind("l2share", "global", "counters");
}

TEST(sharing_places, static_program, ANY, FAMILY)
{
	check_each_kind("l2share-static", "global", "counters");
}

TEST(sharing_places, shared_library, ANY, FAMILY)
{
	check_each_kind("l2share", "library", "tallies");
}

TEST(sharing_places, heap, ANY, FAMILY)
{
	check_each_kind("l2share", "heap", NULL);
}

TEST(sharing_places, two_processes, ANY, FAMILY)
{
	check("l2share false mapped", NULL, "false", "pad");
}

TEST(sharing, a_writer_beside_a_reader, ANY, FAMILY)
{
	HAS(check("l2share mixed heap", NULL, "false", "split"), "\"mapping\":\"[anon]\"");
}

TEST(sharing, a_running_process, ANY, FAMILY)
{
	pid_t program =
		SPAWN({ execlp("l2share", "l2share", "true", "global", "9000000000", NULL); });

	AWAIT(!strcmp(sh("ls /proc/%d/task | wc -l", program), "2"));
	HAS(sh(SHARING "--pid %d --time 0.5", program),
	    "\"variable\":\"counters\",\"kind\":\"true\"");
}

TEST(sharing, an_ordinary_user, ANY, FAMILY)
{
	CHECK(!spill("2", "/proc/sys/kernel/perf_event_paranoid"));
	AS_USER({
		HAS(sh("cd /tmp; HOME=/tmp l2stat sharing -o mine.data -- l2share false global "
		       "2000000"),
		    "False sharing of counters by 2 threads");
	});
}

TEST(sharing, too_few_samples_cannot_tell, ANY, FAMILY)
{
	int status;

	HAS(sh_status(&status, SHARING "-- l2share false global 100"), "cannot tell");
	EQUAL(status, 125);
}

TEST(sharing, why_points_to_it, ANY, FAMILY)
{
	hide_kernel_symbols();
	HAS(sh("l2stat why --json -- l2share false global 2000000"),
	    "\"next\":\"l2stat sharing -- ");
	CHECK(!strstr(sh("l2stat why --json -- l2share padded global 2000000"), "l2stat sharing"));
}

/* The last step of the how-to page. */
TEST(sharing, compare_shows_the_fix, ANY, FAMILY)
{
	HAS(sh("l2stat compare --task -r 5 -e cpu_cycles --fail-if 'cpu_cycles > -10%%' "
	       "'l2share false global 300000' 'l2share padded global 300000'"), "passed");
}

/* perf has run on silicon, so this tests the model. Its latency filter drops all stores. */
TEST(spe_model, perf_c2c_finds_the_line, ANY, FAMILY)
{
	char *out = sh("perf c2c record -- -c 1024 -o /tmp/c2c.data -B -N --no-bpf-event -- "
		       "l2share false global 2500000");
	char *address = after(out, "data at ");

	HAS(sh("perf c2c report -i /tmp/c2c.data --stdio --no-source 2>/dev/null | "
	       "grep -aE '^ +0 +0x'"), address);
	HAS(sh("l2stat sharing --json /tmp/c2c.data"),
	    str("{\"address\":\"%s\",\"variable\":\"counters\",\"kind\":\"false\"", address));
}

/* --append kpti=on */
TEST(no_spe, doctor_says_why_and_there_is_a_hint, ANY, FAMILY)
{
	char *out = sh("l2stat sharing -o /tmp/hint.data -- l2share false global 2000000");

	HAS(sh("l2stat doctor"), "boot with kpti=off");
	HAS(out, "This is only a hint");
	HAS(strstr(out, "lines lost to other cores") ?: "", "[.] work");
	CHECK(!strstr(out, "counters"));
}
