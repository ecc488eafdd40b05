// SPDX-License-Identifier: GPL-2.0-only
/* gate SEED TRIALS: how often a rule of --fail-if gives each result, where the truth is known. */
#include <assert.h>

#include "derive/rule.h"
#include "tests/noise.h"

#define MOST_WRONG	0.05
#define LEAST_PASSED	0.9

static const struct kind {
	const char *name;
	double (*noise)(void);
} kinds[] = { { "normal", normal }, { "skewed", skewed }, { "disturbed", disturbed } };

/* The standard deviation of a run, as a part of the mean. */
static const double levels[] = { 0.01, 0.05, 0.1, 0.2 };

/* Recordings have a fixed number of runs. Commands are run again, up to the default cap. */
static const struct schedule {
	long first, most;
} schedules[] = {
	{ 3, 3 }, { 5, 5 }, { 10, 10 }, { 3, DEFAULT_MAX_RUNS }, { 10, DEFAULT_MAX_RUNS },
};

static struct rule rule;
static int trials;

static enum result compare(const struct kind *k, double level, double ratio, struct schedule s)
{
	struct looks looks = { s.first, s.most, s.first, 1 };
	struct samples a = {}, b = {};
	enum result result;

	do {
		while (a.n < looks.runs) {
			samples_add(&a, 1e6 * (1 + level * k->noise()));
			samples_add(&b, 1e6 * (1 + level * k->noise()) * ratio);
		}
		result = rule_judge(&rule, &a, &b, &looks);
	} while (result == INCONCLUSIVE && looks_advance(&looks));
	return result;
}

static double share(enum result wanted, const struct kind *k, double level, double ratio,
		    struct schedule s)
{
	int n = 0;

	for (int i = 0; i < trials; i++)
		n += compare(k, level, ratio, s) == wanted;
	return (double)n / trials;
}

/* A program that is only just worse than the limit is the hardest to keep from passing. */
static void try_kind(const struct kind *k)
{
	double false_pass = 0, false_failure = 0, three, five;

	for (int l = 0; l < ARRAY_SIZE(levels); l++) {
		for (int s = 0; s < ARRAY_SIZE(schedules); s++) {
			false_pass = fmax(false_pass,
					  share(PASSED, k, levels[l], 1.0501, schedules[s]));
			false_failure = fmax(false_failure,
					     share(FAILED, k, levels[l], 1, schedules[s]));
		}
	}
	three = share(PASSED, k, 0.01, 1, schedules[0]);
	five = share(PASSED, k, 0.05, 1, schedules[4]);
	printf("%s: at most %.1f%% false passes and %.1f%% false failures; equal programs pass "
	       "%.0f%% at 1%% with 3 runs, and %.0f%% at 5%% with the cap\n", k->name,
	       100 * false_pass, 100 * false_failure, 100 * three, 100 * five);
	fflush(stdout);
	assert(false_pass <= MOST_WRONG && false_failure <= MOST_WRONG);
	assert(five >= LEAST_PASSED && share(PASSED, k, 0.01, 1, schedules[3]) >= LEAST_PASSED);
	/* A disturbed run is 3% too high, and three runs cannot show that this is rare. */
	assert(three >= LEAST_PASSED || k->noise == disturbed);
}

static enum result judge(const double *a, const double *b, int n, struct change *change)
{
	struct samples x = {}, y = {};

	for (int i = 0; i < n; i++) {
		samples_add(&x, a[i]);
		samples_add(&y, b[i]);
	}
	*change = change_between(&x, &y, 1);
	return rule_judge(&rule, &x, &y, &(struct looks){ .nr_judgements = 1 });
}

static void a_worse_run_never_helps(void)
{
	int failures = 0;

	for (int trial = 0; trial < trials; trial++) {
		double a[12], b[12], level = drand48() / 2, ratio = 3 * drand48();
		int n = 2 + lrand48() % 10;
		struct change change;
		bool failed;

		for (int i = 0; i < n; i++) {
			a[i] = exp(level * normal());
			b[i] = exp(level * normal()) * ratio;
		}
		failed = judge(a, b, n, &change) == FAILED;
		failures += failed;
		assert(change.percent.low >= -100 && change.percent.low <= change.percent.value);
		b[lrand48() % n] *= 1 + exp(3 * normal());
		assert(judge(a, b, n, &change) != PASSED || !failed);
	}
	assert(failures > trials / 10);
}

static void an_outlier_hides_no_regression(void)
{
	const double a[] = { 100, 101, 99 }, b[] = { 200, 1e5, 202 };
	struct change change;

	assert(judge(a, b, 3, &change) == FAILED && change.finding == MORE);
}

int main(int argc, char **argv)
{
	srand48(atoi(argv[1]));
	trials = atoi(argv[2]);
	assert(!rule_parse(&rule, "misses > +5%"));
	an_outlier_hides_no_regression();
	a_worse_run_never_helps();
	for (int i = 0; i < ARRAY_SIZE(kinds); i++)
		try_kind(&kinds[i]);
	return 0;
}
