// SPDX-License-Identifier: GPL-2.0-only
/* Welch's test, with Fieller's interval for the ratio. GSL has these, but not under our licence. */
#include "derive/statistics.h"

#define STEPS		256
#define BISECTIONS	32
/* More degrees of freedom would hardly change a result, but would need finer steps. */
#define MOST_FREEDOM	1000

/* Keeps the two lowest values, or with a @sign of -1 the two highest. */
static void keep_extremes(double *two, long n, double value, int sign)
{
	if (!n || sign * value < sign * two[0]) {
		two[1] = n ? two[0] : value;
		two[0] = value;
	} else if (n == 1 || sign * value < sign * two[1]) {
		two[1] = value;
	}
}

/* Welford's way, which loses no digits when the spread is small beside the mean. */
void samples_add(struct samples *s, double value)
{
	double step = value - s->mean;

	keep_extremes(s->least, s->n, value, 1);
	keep_extremes(s->most, s->n, value, -1);
	s->mean += step / ++s->n;
	s->squares += step * (value - s->mean);
}

struct samples samples_transform(const struct samples *s, double factor, double offset)
{
	struct samples t = { s->n, s->mean * factor + offset, s->squares * factor * factor };

	for (int i = 0; i < 2; i++) {
		t.least[i] = (factor < 0 ? s->most : s->least)[i] * factor + offset;
		t.most[i] = (factor < 0 ? s->least : s->most)[i] * factor + offset;
	}
	return t;
}

double standard_deviation(const struct samples *s)
{
	return s->n > 1 ? sqrt(s->squares / (s->n - 1)) : NAN;
}

/*
 * The chance that Student's t is beyond plus or minus sqrt(freedom) * tan(@angle).
 * Over that angle its density is a power of the cosine, which Simpson's rule adds up.
 */
static double tails(double angle, double freedom)
{
	double width = (M_PI_2 - angle) / STEPS, sum = 0;

	for (int i = 0; i <= STEPS; i++)
		sum += (!i || i == STEPS ? 1 : i % 2 ? 4 : 2) *
		       pow(fmax(cos(angle + i * width), 0), freedom - 1);
	return 2 * exp(lgamma((freedom + 1) / 2) - lgamma(freedom / 2)) / sqrt(M_PI) *
	       sum * width / 3;
}

double student_quantile(double risk, double freedom)
{
	double low = 0, high = M_PI_2;

	freedom = fmin(freedom, MOST_FREEDOM);
	for (int i = 0; i < BISECTIONS; i++)
		*(tails((low + high) / 2, freedom) > risk ? &low : &high) = (low + high) / 2;
	return sqrt(freedom) * tan(high);
}

static double square(double x)
{
	return x * x;
}

static double variance_of_mean(const struct samples *s)
{
	return square(standard_deviation(s)) / s->n;
}

static double welch_freedom(const struct samples *a, const struct samples *b)
{
	double va = variance_of_mean(a), vb = variance_of_mean(b);

	if (!(va + vb > 0))
		return 1;
	return 1 / (square(va / (va + vb)) / (a->n - 1) + square(vb / (va + vb)) / (b->n - 1));
}

bool mean_is_above(const struct samples *a, const struct samples *b, double risk)
{
	double freedom = fmin(welch_freedom(a, b), MOST_FREEDOM);
	double error = sqrt(variance_of_mean(a) + variance_of_mean(b));

	return b->mean > a->mean &&
	       tails(atan2(b->mean - a->mean, error * sqrt(freedom)), freedom) < 2 * risk;
}

/*
 * One very high run widens the spread so much that Welch's test sees nothing, even if every run
 * of @b is far above @a. So this takes a floor for the mean of @b from its two lowest runs alone.
 */
static double floor_of_mean(const struct samples *b, double risk)
{
	return b->least[0] - student_quantile(2 * risk, b->n - 1) * (b->least[1] - b->least[0]);
}

static double ceiling_of_mean(const struct samples *a, double risk)
{
	return a->mean + student_quantile(2 * risk, a->n - 1) * sqrt(variance_of_mean(a));
}

bool lowest_runs_are_above(const struct samples *a, const struct samples *b, double risk)
{
	return b->least[0] > a->mean && floor_of_mean(b, risk) > ceiling_of_mean(a, risk);
}

/* The ratios r for which b - r * a could be zero. @ua and @ub are the means' margins, squared. */
static void bound_ratio(struct interval *percent, double a, double b, double ua, double ub)
{
	double below = square(a) - ua, root = sqrt(square(b) * ua + ub * below);

	/* If a itself could be zero, the ratio has no bounds. */
	if (below <= 0)
		return;
	percent->low = 100 * ((a * b - root) / below - 1) * copysign(1, a);
	percent->high = 100 * ((a * b + root) / below - 1) * copysign(1, a);
	if (a < 0)
		*percent = (struct interval){ percent->value, percent->high, percent->low };
}

/* The same where neither mean can be negative, so that the ratio cannot be either. */
static void bound_positive_ratio(struct interval *percent, double a, double b, double ua, double ub)
{
	double below = square(a) - ua, sum = a * b + sqrt(square(b) * ua + ub * below);

	percent->low = square(b) > ub ? 100 * ((square(b) - ub) / sum - 1) : -100;
	percent->high = below > 0 ? 100 * (sum / below - 1) : INFINITY;
}

/* @sign is -1 to look for a fall in the same way, from the highest runs of @b. */
static void look_past_outliers(struct change *c, const struct samples *a, const struct samples *b,
			       double risk, int sign)
{
	struct samples x = samples_transform(a, sign, 0), y = samples_transform(b, sign, 0);
	double from, to;

	if (c->finding != NO_DIFFERENCE || !lowest_runs_are_above(&x, &y, risk))
		return;
	from = ceiling_of_mean(&x, risk);
	to = floor_of_mean(&y, risk);
	c->finding = sign > 0 ? MORE : LESS;
	*(sign > 0 ? &c->difference.low : &c->difference.high) = sign * (to - from);
	if (!isnan(c->percent.low))
		*(sign > 0 ? &c->percent.low : &c->percent.high) =
			100 * sign * (to - from) / fabs(from);
}

struct change change_between(const struct samples *a, const struct samples *b, int nr_changes)
{
	struct change c = { UNDECIDED, { NAN, NAN, NAN }, { NAN, NAN, NAN } };
	double va = variance_of_mean(a), vb = variance_of_mean(b), t, margin;
	/* Bonferroni's rule: the lines share the risk between them. */
	double risk = RISK / nr_changes;

	if (!a->n || !b->n)
		return c;
	c.difference.value = b->mean - a->mean;
	c.percent.value = a->mean ? 100 * c.difference.value / fabs(a->mean) : NAN;
	if (a->n < 2 || b->n < 2)
		return c;

	t = student_quantile(risk, welch_freedom(a, b));
	margin = t * sqrt(va + vb);
	c.difference.low = c.difference.value - margin;
	c.difference.high = c.difference.value + margin;
	c.finding = c.difference.low > 0 ? MORE : c.difference.high < 0 ? LESS : NO_DIFFERENCE;
	if (a->mean > 0 && a->least[0] >= 0 && b->least[0] >= 0)
		bound_positive_ratio(&c.percent, a->mean, b->mean, square(t) * va, square(t) * vb);
	else
		bound_ratio(&c.percent, a->mean, b->mean, square(t) * va, square(t) * vb);
	look_past_outliers(&c, a, b, risk / 4, 1);
	look_past_outliers(&c, a, b, risk / 4, -1);
	return c;
}
