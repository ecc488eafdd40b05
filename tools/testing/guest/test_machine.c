// SPDX-License-Identifier: GPL-2.0-only
/* What the machine has, against what its file says that it should have. */
#include "l2test.h"

#define FILE_OF(pmu, file)	slurp(PMUS "/%s/" file, (pmu)->name)

/* "0:0-1:8 ..." is each cluster's id, CPUs and counters. */
TEST(machine, topology, ANY, BOTH)
{
	char *found = "";

	for (struct pmu *p = pmus; p < pmus + nr_pmus; p++) {
		found = str("%s%s%s:%s:%s", found, *found ? "/" : "", FILE_OF(p, "cluster_id"),
			    FILE_OF(p, "associated_cpus"), FILE_OF(p, "caps/counters"));
		EQUAL(atoi(FILE_OF(p, "cluster_id")), p->id);
	}
	SAME(found, expected("clusters"));
}

TEST(machine, abilities, ANY, BOTH)
{
	char *wanted = strdup(expected("abilities")), *core = strstr(wanted, ",core,");

	if (core && abilities & OLD_KERNEL)
		memcpy(core, ",none,", strlen(",none,"));
	/* Some hardware tells its width only once it has been used. */
	close(OPEN(A, code(0)));
	SAME(str("%s,L%s,%s-bit,%s-groups,%s,%s,%s", FILE_OF(A, "identifier"),
		 FILE_OF(A, "cache_level"), FILE_OF(A, "caps/counter_width"),
		 FILE_OF(A, "caps/groups"), FILE_OF(A, "caps/sample_attribution"),
		 FILE_OF(A, "caps/sample_trigger"), abilities & REMOTE ? "remote" : "local"),
	     wanted);
	EQUAL(!!(abilities & L2CORE),
	      abilities & FILTER && abilities & NEW_PERF && abilities & SHIM);
}

/* Every cluster counts its own cores' events, and no others. */
TEST(machine, every_cluster_counts, ANY, BOTH)
{
	int fd[128];

	for (int i = 0; i < nr_pmus; i++)
		fd[i] = OPEN(&pmus[i], code(0));
	for (int i = 0; i < nr_pmus; i++)
		for (int k = 0; k < pmus[i].nr_cpus; k++)
			cause(pmus[i].cpus[k], code(0), WRAP + 1000 + i);
	for (int i = 0; i < nr_pmus; i++)
		EQUAL(count(fd[i]), pmus[i].nr_cpus * (WRAP + 1000 + i));
}

/* Linux takes its clusters from the PPTT or the device tree, and we from MPIDR. */
TEST(machine, agrees_with_scheduler, RECORDS, BOTH)
{
	for (struct pmu *p = pmus; p < pmus + nr_pmus; p++) {
		SAME(FILE_OF(p, "cpumask"), str("%d", p->cpus[0]));
		SAME(slurp("/sys/devices/system/cpu/cpu%d/topology/cluster_cpus_list", p->cpus[0]),
		     FILE_OF(p, "associated_cpus"));
	}
}

/* A group of exactly as many events as each cluster has counters, and one more. */
TEST(machine, counters_as_stated, PRELOAD, BOTH)
{
	for (struct pmu *p = pmus; p < pmus + nr_pmus; p++) {
		int fd[16];

		for (int i = 0; i < p->counters; i++)
			fd[i] = OPEN(p, code(i), IN(i ? fd[0] : -1));
		EQUAL(TRY(p, code(p->counters), IN(fd[0])), -EINVAL);
		for (int i = 0; i < p->counters; i++)
			cause(p->cpus[0], code(i), 10 + i);
		for (int i = 0; i < p->counters; i++)
			EQUAL(count(fd[i]), 10 + i);
		for (int i = 0; i < p->counters; i++)
			close(fd[i]);
	}
}

/* Firmware describes clusters badly; "topology" shows that the others are there. */
TEST(firmware, one_clear_line, ANY, FAMILY)
{
	char *log = new_log(), *flaws = strdup(expected("flaws"));

	EQUAL(count_text(log, "skipping cluster") + count_text(log, "a timer reads it"),
	      count_text(flaws, ";") + 1);
	for (char *flaw = strtok(flaws, ";"); flaw; flaw = strtok(NULL, ";"))
		EQUAL(count_text(log, flaw), 1);
}

/* Its last cluster has no interrupt of its own, so time has to pass between wraps. */
TEST(firmware, counts_and_samples_without_an_interrupt, ANY, FAMILY)
{
	struct pmu *p = &pmus[nr_pmus - 1];
	int fd = OPEN(p, code(0));
	struct perf_event_mmap_page *ring = ring_map(OPEN(p, code(1), EVERY(1000)), 1);
	struct sample s;

	SAME(FILE_OF(p, "caps/sample_trigger"), "timer");
	cause(p->cpus[0], code(0), 3 * WRAP + 5);
	burst(code(1), 1000);
	EQUAL(count(fd), 3 * WRAP + 5);
	AWAIT(ring_next(ring, &s));
	EQUAL(s.period, 1000);
}

/* All that the released version had is still there, and says the same. */
TEST(released, names_and_files, ANY, FAMILY)
{
	/* Some hardware tells its width only once it has been used. */
	for (struct pmu *p = pmus; p < pmus + nr_pmus; p++)
		close(OPEN(p, code(0)));
	SAME(sh("sh /released/sysfs-list >/tmp/now; test -s /released/sysfs-%s && "
		"awk 'NR == FNR { now[$0]; next } !($0 in now)' /tmp/now /released/sysfs-%s",
		expected("snapshot"), expected("snapshot")), "");
}
