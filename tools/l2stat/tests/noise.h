/* SPDX-License-Identifier: GPL-2.0-only */
/* Noise for simulated runs. Each kind has a mean of 0 and a standard deviation of 1. */
#ifndef L2STAT_NOISE_H
#define L2STAT_NOISE_H

#include <math.h>
#include <stdlib.h>

static inline double normal(void)
{
	return sqrt(-2 * log(1 - drand48())) * cos(2 * M_PI * drand48());
}

/* Log-normal, like a count with a long tail. */
static inline double skewed(void)
{
	return (exp(normal()) - exp(0.5)) / sqrt(M_E * (M_E - 1));
}

/* Something else runs during one run in ten, which adds twenty times the usual spread. */
static inline double disturbed(void)
{
	return (normal() + (drand48() < 0.1 ? 18 : -2)) / sqrt(37);
}

#endif /* L2STAT_NOISE_H */
