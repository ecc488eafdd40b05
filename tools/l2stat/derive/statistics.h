/* SPDX-License-Identifier: GPL-2.0-only */
/* What a few noisy samples say about two means. */
#ifndef L2STAT_STATISTICS_H
#define L2STAT_STATISTICS_H

#include "base/util.h"

/* The chance that equal programs are called different, in any line of a comparison. */
#define RISK	0.05

/* They start as all zeroes. */
struct samples {
	long n;
	double mean, squares, least, most;
};

enum finding { UNDECIDED, NO_DIFFERENCE, MORE, LESS };

/* Whatever cannot be told is NaN. */
struct interval {
	double value, low, high;
};

struct change {
	enum finding finding;
	struct interval difference, percent;
};

void samples_add(struct samples *s, double value);
double standard_deviation(const struct samples *s);
double student_quantile(double risk, double freedom);
/* From @a to @b. This is one of @nr_changes, whose intervals must all hold together. */
struct change change_between(const struct samples *a, const struct samples *b, int nr_changes);

#endif /* L2STAT_STATISTICS_H */
