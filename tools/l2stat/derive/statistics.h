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
	double mean, squares;
	double least[2], most[2];	/* the extreme values, and the next ones */
};

enum finding { UNDECIDED, NO_DIFFERENCE, MORE, LESS, HIDDEN_BY_PHASES };

/* Whatever cannot be told is NaN. A side with no bound is infinite. */
struct interval {
	double value, low, high;
};

struct change {
	enum finding finding;
	struct interval difference, percent;
};

void samples_add(struct samples *s, double value);
/* As if each value had been multiplied by @factor, and @offset had then been added. */
struct samples samples_transform(const struct samples *s, double factor, double offset);
double standard_deviation(const struct samples *s);
/* The size that Student's t exceeds, in either direction, with the chance @risk. */
double student_quantile(double risk, double freedom);
/* These say whether the mean of @b is above that of @a. They are wrong with the chance @risk. */
bool mean_is_above(const struct samples *a, const struct samples *b, double risk);
bool lowest_runs_are_above(const struct samples *a, const struct samples *b, double risk);
/* From @a to @b. This is one of @nr_changes, whose intervals must all hold together. */
struct change change_between(const struct samples *a, const struct samples *b, int nr_changes);

#endif /* L2STAT_STATISTICS_H */
