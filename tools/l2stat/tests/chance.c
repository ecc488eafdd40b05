// SPDX-License-Identifier: GPL-2.0-only
/* chance SEED: how often compare's statistics are wrong, on samples whose truth is known. */
#include <assert.h>

#include "derive/statistics.h"
#include "tests/noise.h"

#define TRIALS	1000
/* The risk, and three standard errors of that many trials. */
#define ALLOWED	(RISK + 3 * sqrt(RISK * (1 - RISK) / TRIALS))

static const struct trial {
	const char *name;
	double (*noise)(void);	/* with a mean of 0 */
	int runs, lines;
	double change, spread;	/* of B, in percent, and beside A's spread of 1% */
} trials[] = {
	{ "equal", normal, 10, 1, 0, 1 },
	{ "equal, 2 runs", normal, 2, 1, 0, 1 },
	{ "equal, 4 lines", normal, 10, 4, 0, 1 },
	{ "equal, skewed", skewed, 10, 1, 0, 1 },
	{ "equal, disturbed", disturbed, 10, 1, 0, 1 },
	{ "equal means, unequal spreads", normal, 5, 1, 0, 5 },
	{ "3% more", normal, 10, 1, 3, 1 },
	{ "half as much", normal, 10, 1, -50, 1 },
};

static struct change one_line(const struct trial *t)
{
	struct samples a = {}, b = {};

	for (int i = 0; i < t->runs; i++) {
		samples_add(&a, 1e12 * (100 + t->noise()));
		samples_add(&b, 1e12 * (100 + t->change + t->spread * t->noise()));
	}
	return change_between(&a, &b, t->lines);
}

static void try(const struct trial *t)
{
	enum finding truth = t->change > 0 ? MORE : t->change < 0 ? LESS : NO_DIFFERENCE;
	double wrong = 0, missed = 0;

	for (int i = 0; i < TRIALS; i++) {
		bool any_wrong = false, any_missed = false;

		for (int line = 0; line < t->lines; line++) {
			struct change c = one_line(t);

			any_wrong |= c.finding != truth;
			any_missed |= c.percent.low > t->change || c.percent.high < t->change;
			assert((c.finding == NO_DIFFERENCE) ==
			       !(c.percent.low * c.percent.high > 0));
		}
		wrong += any_wrong / (double)TRIALS;
		missed += any_missed / (double)TRIALS;
	}
	printf("# %s: %.1f%% wrong findings, %.1f%% of intervals miss\n", t->name, 100 * wrong,
	       100 * missed);
	fflush(stdout);
	assert(wrong <= ALLOWED && missed <= ALLOWED);
	/* Intervals that were far too wide would pass the test above. */
	assert(t->noise != normal || t->runs < 5 || missed >= RISK / 2);
}

int main(int argc, char **argv)
{
	/* With one and two degrees of freedom the quantile has a closed form. */
	assert(fabs(student_quantile(0.05, 1) - tan(0.95 * M_PI_2)) < 0.000001);
	assert(fabs(student_quantile(0.001, 2) - 0.999 * sqrt(2 / (1 - 0.999 * 0.999))) <
	       0.000001);
	/* With very many, it is the normal distribution's. */
	assert(fabs(erfc(student_quantile(0.01, 1e6) / M_SQRT2) - 0.01) < 0.0002);
	srand48(argc > 1 ? atoi(argv[1]) : 1);
	for (int i = 0; i < ARRAY_SIZE(trials); i++)
		try(&trials[i]);
	return 0;
}
