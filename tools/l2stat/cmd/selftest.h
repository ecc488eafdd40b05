/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of l2stat selftest. */
#ifndef L2STAT_SELFTEST_H
#define L2STAT_SELFTEST_H

#include "cmd/cmd.h"
#include "source/ring.h"
#include "source/workload.h"

#define FILTER_PARAMETER	"/sys/module/l2cache_pmu/parameters/core_filter"
#define SHORT_PERIOD		8192
/* Whatever else runs can only add events, so the least of some tries is the truest. */
#define TRIES			5

enum verdict { PASS, FAIL, SKIP };

struct test {
	const struct machine *machine;
	const struct plan *plan;
	const struct column *chosen;	/* the event that the user gave, or NULL */
	char *lines;
	int verdicts[3];
	uint64_t bus_width;		/* as measured, or 0 */
	bool widths_differ;
};

/* One cluster under test. */
struct specimen {
	struct test *test;
	const struct machine *machine;
	const struct cluster *cluster;
	const struct pmu *pmu;
	int cpus[2], nr_cpus;	/* the first that we can run on */
	uint64_t code;		/* an event that the workload causes */
	real_t expected;	/* how often; 0 if it does not */
	const char *trouble;	/* what has made the present check worthless */
};

/* specimen.c: running the workload on a cluster, and reporting each check. */
void __printf(4, 5) verdict(struct specimen *s, enum verdict v, const char *assumption,
			    const char *fmt, ...);
/* On the cluster's PMU, or with a @cpu on l2core. */
struct group start_event(struct specimen *s, int cpu, struct event event, uint64_t period);
struct group start_code(struct specimen *s, int cpu, uint64_t code, uint64_t period);
/* What the group's event has counted since the last call. */
real_t take_count(struct specimen *s, struct group *g);
void move_to_cpu(struct specimen *s, int cpu);
/* Returns the seconds taken. */
double work_on_cpu(struct specimen *s, int cpu);
real_t count_work(struct specimen *s, struct group *g, int cpu, double *seconds);

/* counting.c */
void check_cycles(struct specimen *s);
void check_counting(struct specimen *s);
void check_overflow(struct specimen *s);

/* buswidth.c: the second returns false if the user asked to save a width, and there is none. */
void check_bus_width(struct specimen *s, uint64_t code);
bool conclude_bus_width(const struct test *t, bool save);

/* filters.c */
void check_filter(struct specimen *s);
void check_shared_group(struct specimen *s);
void check_bitmap(struct specimen *s);

#endif /* L2STAT_SELFTEST_H */
