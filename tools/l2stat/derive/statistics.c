// SPDX-License-Identifier: GPL-2.0-only
/* Welch's test, with Fieller's interval for the ratio. GSL has these, but not under our licence. */
#include "derive/statistics.h"

#define STEPS		256
#define BISECTIONS	32

/* Welford's way, which loses no digits when the spread is small beside the mean. */
void samples_add(struct samples *s, double value)
{
	double step = value - s->mean;

	s->least = s->n ? fmin(s->least, value) : value;
	s->most = s->n ? fmax(s->most, value) : value;
	s->mean += step / ++s->n;
	s->squares += step * (value - s->mean);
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

/* The size that Student's t exceeds with the chance @risk. */
double student_quantile(double risk, double freedom)
{
	double low = 0, high = M_PI_2;

	/* More would hardly change it, but would need finer steps. */
	freedom = fmin(freedom, 1000);
	for (int i = 0; i < BISECTIONS; i++)
		*(tails((low + high) / 2, freedom) > risk ? &low : &high) = (low + high) / 2;
	return sqrt(freedom) * tan(high);
}

static double square(double x)
{
	return x * x;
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

struct change change_between(const struct samples *a, const struct samples *b, int nr_changes)
{
	struct change c = { UNDECIDED, { NAN, NAN, NAN }, { NAN, NAN, NAN } };
	double va, vb, t = 0, margin;

	if (!a->n || !b->n)
		return c;
	c.difference.value = b->mean - a->mean;
	c.percent.value = a->mean ? 100 * c.difference.value / fabs(a->mean) : NAN;
	if (a->n < 2 || b->n < 2)
		return c;

	va = square(standard_deviation(a)) / a->n;
	vb = square(standard_deviation(b)) / b->n;
	/* Bonferroni's rule: the lines share the risk between them. */
	if (va + vb > 0)
		t = student_quantile(RISK / nr_changes, 1 / (square(va / (va + vb)) / (a->n - 1) +
							     square(vb / (va + vb)) / (b->n - 1)));
	margin = t * sqrt(va + vb);
	c.difference.low = c.difference.value - margin;
	c.difference.high = c.difference.value + margin;
	c.finding = c.difference.low > 0 ? MORE : c.difference.high < 0 ? LESS : NO_DIFFERENCE;
	bound_ratio(&c.percent, a->mean, b->mean, square(t) * va, square(t) * vb);
	return c;
}
