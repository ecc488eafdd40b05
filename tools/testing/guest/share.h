/* SPDX-License-Identifier: GPL-2.0-only */
/* What l2share and its library have in common. */
#ifndef SHARE_H
#define SHARE_H

#include <stdbool.h>
#include <stdint.h>

#define LINE_WORDS	8
#define __aligned(n)	__attribute__((aligned(n)))

/* It gives the number of the source line on which it stands. */
#define USE(word, rounds, writes) ({						\
	for (long i = 0; i < (rounds); i++) {					\
		uint64_t value = __atomic_load_n(word, __ATOMIC_RELAXED);	\
										\
		if (writes)							\
			__atomic_store_n(word, value + 1, __ATOMIC_RELAXED);	\
	}									\
	__LINE__;								\
})

uint64_t *library_data(void);
int library_use(uint64_t *word, long rounds, bool writes);

#endif
