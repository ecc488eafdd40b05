// SPDX-License-Identifier: GPL-2.0-only
/* Data and code for l2share, in a shared library. */
#include "share.h"

static uint64_t tallies[2 * LINE_WORDS] __aligned(64);

uint64_t *library_data(void)
{
	return tallies;
}

int library_use(uint64_t *word, long rounds, bool writes)
{
	return USE(word, rounds, writes);
}
