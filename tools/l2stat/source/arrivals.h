/* SPDX-License-Identifier: GPL-2.0-only */
/* CPUs that run although we have no event on them, because they were offline when we looked. */
#ifndef L2STAT_ARRIVALS_H
#define L2STAT_ARRIVALS_H

#include "plan/plan.h"
#include "source/frame.h"

struct arrivals {
	const struct machine *machine;
	cpu_set_t watched;
	cpu_set_t ran;		/* those of them that ran during the present frame */
	bool strangers;		/* one of those is in no cluster, so any row may lack its part */
	uint64_t softirqs[CPU_SETSIZE];
};

void arrivals_init(struct arrivals *a, const struct machine *m);
void arrivals_watch(struct arrivals *a, int cpu);
/* Begins a frame, which says so if its rows leave out some CPU. */
void arrivals_begin_frame(struct arrivals *a, struct frame *f);
void note_cpus_without_pmu(const struct machine *m, struct frame *f);
/* Why a CPU that had no event open has no count in this frame. */
enum gap arrivals_gap(const struct arrivals *a, int cpu);

#endif /* L2STAT_ARRIVALS_H */
