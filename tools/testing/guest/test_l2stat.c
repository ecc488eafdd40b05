// SPDX-License-Identifier: GPL-2.0-only
/* The l2stat tool, against known workloads and perf. */
#include <glob.h>
#include <linux/capability.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "l2test.h"

/* The sum over all samples of --csv's lines for a row; none may be an estimate. */
static int64_t csv_sum(const char *output, const char *row, int event)
{
	char *key = str(",%s,0x%x,", row, event), *end;
	int64_t sum = 0;

	HAS(output, key);
	for (const char *at = output; (at = strstr(at, key)); at = end) {
		sum += strtoll(at + strlen(key), &end, 10);
		SAME(strndup(end, 4), end[3] ? ",,0\n" : ",,0");
	}
	return sum;
}

static char *row_of(const struct pmu *pmu)
{
	return str("cluster,%d", pmu->id);
}

static char *work(void)
{
	return str("l2work cause %d %d 5000000001 %d 20", code(0), A->cpus[1], B->cpus[0]);
}

static char *fails(const char *command)
{
	int status;
	char *out = sh_status(&status, "%s", command);

	if (status != 1)
		fail_at(__FILE__, __LINE__, "status %d from %s:\n%s", status, command, out);
	return out;
}

TEST(l2stat, counts_equal_the_workload_and_perf, ANY, FAMILY)
{
	char *out = sh("perf stat -a -x, -e %s/event=%d/ -- l2stat --csv -e %d -- %s", A->name,
		       code(0), code(0), work());

	EQUAL(csv_sum(out, row_of(A), code(0)), 5000000001);
	EQUAL(csv_sum(out, row_of(B), code(0)), 20);
	EQUAL(csv_sum(out, "total,", code(0)), 5000000021);
	EQUAL(stat_count(out, A->name), 5000000001);
}

TEST(l2stat, intervals_add_up, ANY, NEITHER)
{
	char *out = sh("l2stat --csv -i 0.1 -e %d -- sh -c '%s; sleep 0.5; %s'", code(0), work(),
		       work());

	EQUAL(count_text(out, "time,seconds,"), 1);
	CHECK(count_text(out, ",total,") > 2);
	EQUAL(csv_sum(out, "total,", code(0)), 2 * 5000000021);
}

TEST(l2stat, formats, ANY, NEITHER)
{
	char *out = sh("l2stat --json --top 1 -e %d -- %s", code(0), work());

	HAS(out, str("\"id\":%d,\"values\":{\"0x%x\":5000000001}", A->id, code(0)));
	EQUAL(count_text(out, "\"scope\""), 2);
	sh("l2stat --prometheus -o /tmp/l2.prom -e %d -- %s", code(0), work());
	HAS(slurp("/tmp/l2.prom"),
	    str("{cluster=\"%d\",name=\"0x%x\",unit=\"\"} 20\n", B->id, code(0)));
	HAS(sh("l2stat -e %d -- %s", code(0), work()), " 5000000021");
}

/*
 * The default events count every load and store. If the model counts the debug kernel's
 * too, a tick takes longer than the time between ticks and the guest all but stops.
 */
static void count_programs_only(void)
{
	port(PORT_USER_ONLY, 1);
}

TEST(l2stat, defaults_fit_at_once, ANY, FAMILY)
{
	char *out;

	count_programs_only();
	out = sh("l2stat -n 1 -i 0.2");
	HAS(out, "\ntotal ");
	CHECK(!strchr(out, '~'));
}

TEST(l2stat, defaults_leave_the_lock_events_free, FALKOR, NEITHER)
{
	char *out = sh("l2stat -- perf stat -a -x, -e '{%s/ldrex/,%s/strex/,%s/clrex/}' sleep 0.2",
		       A->name, A->name, A->name);

	EQUAL(count_text(out, ",100.00"), 3);
	CHECK(!strchr(out, '~'));
}

TEST(l2stat, estimates_are_marked, COLUMNS, FAMILY)
{
	HAS(sh("l2stat -n 1 -i 0.5 -e %d,%d", code(0), rival(0)), "~ estimated");
}

TEST(l2stat, adds_the_cpus_own_events, ANY, KERNEL)
{
	char *out = sh("l2stat --csv -e cpu_cycles -- true"), *total = strstr(out, ",total,,");

	CHECK(total && atoll(total + strlen(",total,,cpu_cycles,")) > 0);
}

TEST(l2stat, lists_agree_with_the_kernel, ANY, FAMILY)
{
	char *list = sh("l2stat list");
	glob_t files;

	EQUAL(glob(str(PMUS "/%s/events/*", A->name), 0, NULL, &files), 0);
	for (size_t i = 0; i < files.gl_pathc; i++)
		HAS(list, str("\n  %-28s %s", basename(files.gl_pathv[i]),
			      slurp("%s", files.gl_pathv[i]) + strlen("event=")));

	/* The other way: the driver takes each code, and only some families have unnamed ones. */
	*strstr(list, "Events of the CPUs") = '\0';
	for (char *line = strtok(list, "\n"); line; line = strtok(NULL, "\n")) {
		uint64_t event;
		char name[65];

		if (line[2] == ' ' || sscanf(line, "%64s 0x%lx", name, &event) != 2)
			continue;
		close(OPEN(A, event));
		CHECK(!strncmp(name, "llc_", 4) || exists(PMUS "/%s/events/%s", A->name, name) ||
		      (machine_says("unnamed-from ") &&
		       event >= strtoull(machine_says("unnamed-from "), NULL, 0)));
	}
}

TEST(l2stat, topology, ANY, FAMILY)
{
	char *out = sh("l2stat topology | tr -s ' '");

	EQUAL(count_text(out, "\n"), nr_pmus);
	for (const struct pmu *p = pmus; p < pmus + nr_pmus; p++) {
		HAS(out, str("\n%d %s %d ", p->id, slurp(PMUS "/%s/associated_cpus", p->name),
			     p->nr_cpus));
		HAS(out, str(" %s %d ", slurp(PMUS "/%s/identifier", p->name), p->counters));
	}
}

TEST(l2stat, perf_takes_what_encode_prints, ANY, BOTH)
{
	char *out = sh("perf stat -a -x, -e \"$(l2stat encode %d %d %s)\" -- %s", code(0),
		       code(1), abilities & CYCLES ? "cycles" : "", work());

	EQUAL(stat_count(out, str("%s.0x%x,", A->name, code(0))), 5000000001);
	EQUAL(stat_count(out, str("%s.0x%x,", B->name, code(0))), 20);
}

TEST(l2stat, thresholds, SM6115, FAMILY)
{
	const char *events = "low_range_occur:low_threshold=100,mid_range_occur";

	EQUAL(count_text(sh("l2stat encode -c %d %s", A->id, events), "{"), 2);
	HAS(sh("l2stat -n 1 -i 0.3 -e %s", events), "~ estimated");
}

TEST(l2stat, follows_hotplug, ANY, BOTH)
{
	char *off = "", *on = "", *out;

	for (int i = 0; i < B->nr_cpus; i++) {
		off = str("%s echo 0 >/sys/devices/system/cpu/cpu%d/online;", off, B->cpus[i]);
		on = str("%s echo 1 >/sys/devices/system/cpu/cpu%d/online;", on, B->cpus[i]);
	}
	out = sh("l2stat --json -e %d -- sh -c '%s; %s %s %s'", code(0), work(), off, on, work());
	/* The instant of a handover does not count as running, so allow for scaling. */
	out = strstr(out, str("\"id\":%d,", B->id));
	CHECK(out);
	WITHIN(atoll(strstr(out, "{") + strlen(str("{\"0x%x\":", code(0)))), 40, 42);
}

TEST(l2stat, per_core, L2CORE, FAMILY)
{
	char *out = sh("l2stat --per-core --csv -e %d -- %s", code(0), work());

	EQUAL(csv_sum(out, str("cpu,%d", A->cpus[0]), code(0)), 0);
	EQUAL(csv_sum(out, str("cpu,%d", A->cpus[1]), code(0)), 5000000001);
	EQUAL(csv_sum(out, str("cpu,%d", B->cpus[0]), code(0)), 20);
}

TEST(l2stat, per_core_returns_after_hotplug, L2CORE, KERNEL)
{
	char *file = str("/sys/devices/system/cpu/cpu%d/online", B->cpus[0]);

	HAS(sh("l2stat --per-core --csv -i 0.1 -e %d -- sh -c 'echo 0 >%s; echo 1 >%s; sleep 1; "
	       "l2work cause %d %d 77'", code(0), file, file, code(0), B->cpus[0]),
	    str(",cpu,%d,0x%x,77,,0", B->cpus[0], code(0)));
}

TEST(l2stat, one_process, L2CORE, KERNEL)
{
	pid_t child;

	sh("rm -f /tmp/go /tmp/done; mkfifo /tmp/go /tmp/done");
	child = SPAWN({
		slurp("/tmp/go");
		cause(A->cpus[1], code(0), 300);
		cause(B->cpus[0], code(0), 4000);
		spill("\n", "/tmp/done");
		pause();
	});
	EQUAL(csv_sum(sh("l2stat --csv -p %d -e %d -- sh -c 'echo >/tmp/go; %s; read x </tmp/done'",
			 child, code(0), work()), str("pid,%d", child), code(0)), 4300);
}

TEST(l2stat, ends_cleanly_and_stays_small, ANY, NEITHER)
{
	struct rusage usage;
	int status;

	count_programs_only();
	sh("l2stat -i 0.001 -n 300 --json -o /dev/null");
	CHECK(!getrusage(RUSAGE_CHILDREN, &usage));
	WITHIN(usage.ru_maxrss, 1, 10 * 1024);
	sh_status(&status, "l2stat -- sh -c 'exit 42'");
	EQUAL(status, 42);
	HAS(sh("(l2stat -i 0.01; echo status $? >&2) | head -n 1"), "status 0");
	signal(SIGINT, SIG_DFL);
	HAS(sh("l2stat -- sh -c 'trap \"exit 0\" INT; kill -INT $PPID; while :; do :; done'"),
	    "\ntotal ");
}

/* Kunpeng 920's L3C has no event for cycles, so each cluster skips that one check. */
TEST(l2stat_quiet, selftest_passes, ANY, FAMILY)
{
	int skips = machine_says("cycles ") ? 0 : nr_pmus;
	char *no_more_skips = str(" 0 failed, %d skipped", skips);

	mute_debug_kernel();
	HAS(sh("l2stat selftest"), abilities & PRELOAD ? no_more_skips : " 0 failed");
}

/* The model has a beat for each exclusive load, and selftest has one for each line of 64 bytes. */
TEST(l2stat_quiet, selftest_measures_the_bus, DSU, FAMILY)
{
	char *before, *out, *after;

	mute_debug_kernel();
	before = sh("l2stat -- true");
	out = sh("l2stat selftest -c %d --save", A->id);
	after = sh("l2stat -- true; rm -r /etc/l2stat");
	HAS(before, "bandwidth is not shown");
	HAS(out, "bytes per beat: 64, ");
	HAS(after, "bandwidth(MB/s)");
}

TEST(l2stat, takes_the_spellings_of_perf, ANY, NEITHER)
{
	char *out = sh("l2stat --csv -e r%x,config=%d,%s/event=0x%x/ -- %s", code(0), code(0),
		       A->name, code(0), work());

	EQUAL(csv_sum(out, "total,", code(0)), 5000000021);
}

TEST(l2stat, a_recording_has_every_event, ANY, NEITHER)
{
	sh("l2stat record -i 0.1 -e %d -o /tmp/run.l2s -- sh -c '%s; sleep 0.3; %s'", code(0),
	   work(), work());
	EQUAL(csv_sum(sh("l2stat report --csv /tmp/run.l2s"), "total,", code(0)), 2 * 5000000021);
	HAS(sh("l2stat report /tmp/run.l2s"), " 10000000042");
}

TEST(l2stat, compare_fails_a_regression, ANY, NEITHER)
{
	char *cause = str("l2work cause %d %d", code(0), A->cpus[0]);
	char *compare = str("l2stat compare -r 2 -e %d --fail-if '0x%x > +5%%'", code(0), code(0));

	HAS(fails(str("%s '%s 1000' '%s 1100'", compare, cause, cause)), "+10.0%  more, FAILED");
	HAS(sh("%s '%s 1000' '%s 1000'", compare, cause, cause), "+0.0%  no difference");
}

/* As l2stat.service runs it. The capability must be inherited, so that it survives exec. */
TEST(l2stat, cap_perfmon_is_enough, ANY, KERNEL)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	uint32_t mask = CAP_TO_MASK(CAP_PERFMON);
	struct __user_cap_data_struct caps[2] = { {}, { mask, mask, mask } };

	EQUAL(spill("2", "/proc/sys/kernel/perf_event_paranoid"), 0);
	join(SPAWN({
		CHECK(!prctl(PR_SET_KEEPCAPS, 1) && !setgid(1000) && !setuid(1000));
		CHECK(!syscall(SYS_capset, &header, caps));
		CHECK(!prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_PERFMON, 0, 0));
		HAS(sh("l2stat --prometheus -n 1 -i 0.1"), "l2stat_events_total{cluster=");
	}));
}

TEST(l2stat, doctor_on_permission, ANY, KERNEL)
{
	HAS(sh("l2stat doctor"), "ok: this user may count");
	EQUAL(spill("3", "/proc/sys/kernel/perf_event_paranoid"), 0);
	AS_USER({
		char *out = fails("l2stat doctor");

		HAS(out, "needs CAP_PERFMON");
		HAS(out, "perf_event_paranoid is 3");
	});
}

/* --model hidden-code=0x5a3 */
TEST(l2stat_scan, finds_the_hidden_code, COLUMNS, FAMILY)
{
	char *draft;

	HAS(sh("l2stat scan --codes 0x590-0x5bf --time 5 -o /tmp/draft -- l2work clrex 1 9999"),
	    "24 of 24 codes tried, 1 moved");
	draft = slurp("/tmp/draft");
	HAS(draft, "\"EventCode\": \"0x5a3\"");
	HAS(sh("l2stat --csv --events /tmp/draft -e raw_5a3 -- l2work clrex 1 4321"),
	    ",total,,raw_5a3,4321,");
}

/* --model swap-filter=on */
TEST(l2stat_swapped, selftest_names_the_filter, COLUMNS, BOTH)
{
	char *out = fails("l2stat selftest");

	HAS(out, str("FAIL  %s  which filter bit is which core", A->name));
	EQUAL(count_text(out, "core_filter=swapped"), nr_pmus);
	EQUAL(count_text(out, "FAIL"), nr_pmus);
	sh("rmmod l2cache_pmu && insmod /l2cache_pmu.ko core_filter=swapped && l2stat selftest");
}

/* --model one-per-group=on */
TEST(l2stat_one_per_group, selftest_names_the_group, COLUMNS, FAMILY)
{
	char *out = fails("l2stat selftest");

	HAS(out, str("FAIL  %s  two counters on one group", A->name));
	EQUAL(count_text(out, "core_filter=off"), nr_pmus);
	EQUAL(count_text(out, "FAIL"), nr_pmus);
}

/* --no-load */
TEST(l2stat_unloaded, doctor, ANY, NEITHER)
{
	HAS(fails("l2stat doctor"), "l2cache_pmu is not loaded");
	sh("insmod /l2cache_pmu.ko && l2stat doctor && rmmod l2cache_pmu");
}

/* --in-tree --no-load */
TEST(l2stat_rival, doctor, ANY, FAMILY)
{
	char *out = sh("l2stat doctor");

	HAS(out, "through the kernel's driver");
	HAS(out, "holds the device");
	HAS(out, expected("remedy"));
}

/* --machine none --no-load */
TEST(l2stat_none, doctor, ANY, NEITHER)
{
	char *out = fails("l2stat doctor");

	HAS(out, "no firmware node");
	HAS(out, "virtual machine");
}

/* --topology 0,0,12,12 */
TEST(l2stat_gap, doctor, ANY, NEITHER)
{
	HAS(sh("l2stat doctor"), "no l2cache_1: perf takes that for a wildcard");
}
