/* SPDX-License-Identifier: GPL-2.0-only */
/* Errors, memory, small files, numbers and text. */
#ifndef L2STAT_UTIL_H
#define L2STAT_UTIL_H

#include <errno.h>
#include <glob.h>
#include <math.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ARRAY_SIZE(a)	((int)(sizeof(a) / sizeof((a)[0])))
#define __printf(a, b)	__attribute__((format(printf, a, b)))
#define __noreturn	__attribute__((noreturn))
/* As env and timeout do, so that it stands out from a command's own status. */
#define EXIT_TROUBLE	125

/* Holds any 64-bit count exactly, as well as fractions and NaN. */
#define real_t		long double

/* Adds a zeroed element to an array, and points to it. */
#define APPEND(array, n) ({					\
	(array) = grow(array, n, sizeof(*(array)));		\
	&(array)[(n)++];					\
})

/* util.c */
extern char last_error[1024];
int __printf(1, 2) set_error(const char *fmt, ...);
void __printf(1, 2) note(const char *fmt, ...);
void __printf(1, 2) __noreturn die(const char *fmt, ...);
void *must(void *allocated);
void *grow(void *array, size_t n, size_t size);
__printf(1, 2) char *format(const char *fmt, ...);
/* The first line of a small file, or "". Valid until the next call. */
__printf(1, 2) const char *read_line(const char *fmt, ...);
glob_t __printf(1, 2) find_paths(const char *fmt, ...);
double now(void);

/* parse.c: these return 0, or -1 with last_error set. */
struct range {
	uint64_t first, last;
};

struct ranges {
	int n;
	struct range range[CPU_SETSIZE];
};

int parse_number(const char *text, uint64_t max, uint64_t *value);
int parse_seconds(const char *text, double *seconds);
int parse_ranges(const char *text, uint64_t max, struct ranges *ranges);
bool in_ranges(const struct ranges *ranges, uint64_t value);

/* expr.c */
#define MAX_EXPR_DEPTH	32
typedef int (*lookup_fn)(const char *name, void *data, real_t *value);
int expr_eval(const char *text, lookup_fn lookup, void *data, real_t *value);

/* text.c */
#define MAX_NAME	64
bool same_name(const char *a, const char *b);
int name_distance(const char *a, const char *b);
char *printable(char *text);
void put_csv(FILE *out, const char *text);
void put_label(FILE *out, const char *text);

#endif /* L2STAT_UTIL_H */
