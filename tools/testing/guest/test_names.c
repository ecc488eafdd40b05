// SPDX-License-Identifier: GPL-2.0-only
/* names=kernel: the names and rules of the kernel's own driver. */
#include "l2test.h"

TEST(names, one_name_for_each_unit, ANY, FAMILY)
{
	char *names = A->name;

	for (struct pmu *p = B; p < pmus + nr_pmus; p++)
		names = str("%s %s", names, p->name);
	SAME(names, expected("kernels-names"));
	EQUAL(count_text(sh("ls " PMUS), "l2cache"), 0);
	SAME(slurp("/sys/module/l2cache_pmu/parameters/names"), "kernel");
}

TEST(names, opens_on_any_cpu_of_the_cluster, ANY, BOTH)
{
	int fd = OPEN(A, code(0), ON(sibling(A)));
	int member = OPEN(A, code(1), ON(sibling(A)), IN(fd));

	cause(A->cpus[0], code(0), 2 * WRAP + 1);
	cause(A->cpus[1], code(1), 20);
	EQUAL(count(fd), 2 * WRAP + 1);
	EQUAL(count(member), 20);
	EQUAL(TRY(A, code(0), .pid = getpid(), ON(-1)), -EINVAL);
}

TEST(names, samples_only_when_asked, RECORDS, BOTH)
{
	EQUAL(TRY(A, code(0), EVERY(1000)), -EOPNOTSUPP);
	sh(RECORD "-a -c 1000 -e %s/event=%d,sample=1/ -- "
	   "sh -c 'l2work cause %d %d 5000; sleep 0.1'", A->name, code(0), code(0), sibling(A));
	SAME(sh(SCRIPT "-F tid | xargs"), "-1 -1 -1 -1 -1");
}

TEST(names, perf_event_paranoid_decides, ANY, NEITHER)
{
	EQUAL(spill("0", "/proc/sys/kernel/perf_event_paranoid"), 0);
	AS_USER({ OPEN(A, code(0)); });
	/* The kernel's own drivers cannot sample, so samples still need CAP_PERFMON. */
	AS_USER({
		bool in_config2 = strstr(slurp(PMUS "/%s/format/sample", A->name), "config2");

		EQUAL(TRY(A, code(0), EVERY(1000)), -EOPNOTSUPP);
		EQUAL(TRY(A, code(0), EVERY(1000), .attr.config1 = L2C_CONFIG1_SAMPLE * !in_config2,
			  .attr.config2 = L2C_CONFIG1_SAMPLE * in_config2), -EACCES);
	});
	EQUAL(spill("1", "/proc/sys/kernel/perf_event_paranoid"), 0);
	AS_USER({ EQUAL(TRY(A, code(0)), -EACCES); });
}

TEST(names, l2stat_works, ANY, FAMILY)
{
	char *out = sh("l2stat --csv -e %d -- l2work cause %d %d 77", code(0), code(0), B->cpus[0]);

	HAS(out, str(",cluster,%d,0x%x,77,", B->id, code(0)));
	HAS(sh("l2stat doctor"), "clusters of");
	HAS(sh("l2stat encode -c %d %d", A->id, code(0)), str("%s/", A->name));
	mute_debug_kernel();
	HAS(sh("l2stat selftest"), str("ok    %s  overflow interrupt", A->name));
}

TEST(names, a_bad_value, ANY, NEITHER)
{
	int status;

	sh(RMMOD);
	new_log();
	sh_status(&status, INSMOD " names=arm");
	HAS(new_log(), "names must be l2cache or kernel");
	sh(INSMOD);
	HAS(sh("l2stat doctor"), "names=kernel");
	sh(RMMOD " && " INSMOD " names=kernel");
}

/* All that a script can learn of the PMUs, but for times and our further files. */
static const char script[] =
	"cd " PMUS "; grep . $1*/cpumask $1*/format/event $1*/events/*\n"
	"work='0 5000000001 1 20 2 300'\n"
	"stat() { perf stat -x, $* l2work cause $code $work 2>&1 | cut -d, -f1,3; }\n"
	"for pmu in $1*; do stat -a -e $pmu/event=$code/; done\n"
	"set -- $1*\n"
	"for cpus in 0 1 0,1; do stat -C $cpus -e $1/event=$code/; done\n"
	"! " RECORD "-a -e $1/event=$code/ true\n";

static char *what_a_script_sees(void)
{
	EQUAL(spill(script, "/tmp/script"), 0);
	return sh("code=%ld sh /tmp/script %s", strtol(machine_says("codes "), NULL, 0),
		  expected("kernels-pmu"));
}

/* --in-tree --no-load */
TEST(same_script, under_both_drivers, ANY, BOTH)
{
	const char *rival = expected("rival-module");
	char *theirs, *ours;

	sh("grep -q ^%s /proc/modules || insmod /in-tree/%s.ko", rival, rival);
	theirs = what_a_script_sees();
	sh("rmmod %s && " INSMOD " names=kernel", rival);
	ours = what_a_script_sees();
	sh(RMMOD);
	HAS(theirs, "\n5000000021,");
	SAME(ours, theirs);
}
