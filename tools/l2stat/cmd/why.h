/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of l2stat why. */
#ifndef L2STAT_WHY_H
#define L2STAT_WHY_H

#include "cmd/sampling.h"

/* neighbours.c: everyone's misses, counted as "top" does. */
struct neighbourhood {
	struct setup setup;
	struct source *source;		/* NULL if they cannot be counted */
	struct frame frame;
	struct view view;
	char *cgroup;			/* the name of the user's, or NULL */
	/* For each cluster of @setup. */
	struct share_of_cluster {
		double own, others;
	} *clusters;
};

/* @child is the user's command, if that is what is watched. */
void neighbourhood_open(struct neighbourhood *n, const struct options *opt, pid_t child,
			struct answers *a);
void neighbourhood_read(struct neighbourhood *n, struct answers *a);

/* next.c */
void choose_next_step(struct answers *a, const struct neighbourhood *n, const struct options *opt);

#endif /* L2STAT_WHY_H */
