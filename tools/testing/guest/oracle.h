/* SPDX-License-Identifier: GPL-2.0-only */
/* What each event of the random test should have counted, by what the test has caused. */
#ifndef L2TEST_ORACLE_H
#define L2TEST_ORACLE_H

#include "l2test.h"

struct event {
	int fd;			/* 0 for a free slot */
	const struct pmu *pmu;	/* for a software member, that of its group */
	int cpu;		/* for l2core on one CPU, else -1 */
	int code;
	struct event *leader;	/* itself if it has none */
	bool software, sampling, pinned, inherit;
	bool enabled;
	bool ended;		/* perf has dropped it from its CPU or PMU */
	bool stranded;		/* its leader was closed while it may have been off */
	bool forked;		/* children have added to it what no reset takes back */
	bool failed;		/* since the last check, its times may not tell all */
	struct perf_event_mmap_page *ring;

	struct reading last;	/* at the last check */
	uint64_t caused;	/* since then */
	uint64_t unsampled;	/* caused, and in no sample so far */
};

extern struct event events[];
extern int nr_slots;
/* Checks of a count that had grown: those held to the exact number, and the rest. */
extern long exact_checks, bounded_checks;
extern long turn_checks, loss_checks;

#define MAX_SLOTS		1000
#define for_each_event(e)	for (struct event *(e) = events; (e) < events + nr_slots; (e)++)

bool oracle_fits(const struct event *joining);
void oracle_caused(int cpu, int code, uint64_t n, bool in_child);
void oracle_check(struct event *e);
void oracle_check_group(const struct event *leader);
void oracle_reset(struct event *e);
void oracle_check_samples(struct event *e);
void oracle_check_turn(struct event *e);
void oracle_check_losses(const struct pmu *pmu, uint64_t period, int fd,
			 struct perf_event_mmap_page *ring);
void oracle_closed(struct event *e);
void oracle_offline(int cpu);

#endif
