/* SPDX-License-Identifier: GPL-2.0-only */
/* Errors, memory, small files, numbers and text. */
#ifndef L2STAT_UTIL_H
#define L2STAT_UTIL_H

#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <sched.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define L2STAT_VERSION	"1.1"

#define ARRAY_SIZE(a)	((int)(sizeof(a) / sizeof((a)[0])))
#define __printf(a, b)	__attribute__((format(printf, a, b)))
#define __aligned(n)	__attribute__((aligned(n)))
#define __noreturn	__attribute__((noreturn))
#define container_of(p, type, member)	((type *)((char *)(p) - offsetof(type, member)))
/* As env and timeout do, so that it stands out from a command's own status. */
#define EXIT_TROUBLE	125

/* Holds any 64-bit count exactly, as well as fractions and NaN. */
#define real_t		long double

/* Adds a zeroed element to an array, and points to it. */
#define APPEND(array, n) ({					\
	(array) = grow(array, n, sizeof(*(array)));		\
	&(array)[(n)++];					\
})

/* Within a function whose last named argument is @fmt, this gives the text. */
#define FORMATTED(fmt) ({			\
	va_list args;				\
	char *formatted;			\
						\
	va_start(args, fmt);			\
	formatted = format_list(fmt, args);	\
	va_end(args);				\
	formatted;				\
})

/* message.c */
char *note_text(const char *message);
void __printf(1, 2) note(const char *fmt, ...);
void __printf(1, 2) __noreturn die(const char *fmt, ...);

/* util.c */
__printf(1, 0) char *format_list(const char *fmt, va_list args);
/* As with errno: why the last function that returned a failure did so. */
const char *last_error(void);
int __printf(1, 2) set_error(const char *fmt, ...);
void *must(void *allocated);
void *grow(void *array, size_t n, size_t size);
__printf(1, 2) char *format(const char *fmt, ...);
/* Lengthens @list, which may be NULL, by @text; @separator goes between the two. */
void join_text(char **list, const char *separator, const char *text);
/* The rest of a file's first line that starts with @key, or "". Valid until the next call. */
__printf(2, 3) const char *read_keyed(const char *key, const char *fmt, ...);
#define read_line(...)	read_keyed("", __VA_ARGS__)
glob_t __printf(1, 2) find_paths(const char *fmt, ...);
double now(void);

/* parse.c: these return 0, or -1 and set last_error(). */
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

/* cpus.c */
#define CPUS	"/sys/devices/system/cpu"
#define for_each_cpu(cpu, set) \
	for (int cpu = next_cpu(set, -1); cpu >= 0; cpu = next_cpu(set, cpu))

int next_cpu(const cpu_set_t *set, int cpu);
/* From a list such as 0,4-7. Whatever is no such list gives no CPU. */
cpu_set_t parse_cpus(const char *text);
char *format_cpus(const cpu_set_t *set);
bool cpu_online(int cpu);

/* map.c */
int by_first_number(const void *a, const void *b);
void *map_find(void *const *map, uint64_t id);
void map_put(void **map, void *item);
void map_delete(void **map, void *item);
void map_clear(void **map);

/* tree.c: items in an order of the caller's. An empty tree is NULL. */
void *tree_find(void *const *tree, const void *key, comparison_fn_t order);
void tree_add(void **tree, void *item, comparison_fn_t order);
void tree_delete(void **tree, const void *item, comparison_fn_t order);
void tree_walk(const void *tree, void (*visit)(void *item, void *context), void *context);
void tree_clear(void **tree, void (*free_item)(void *item));

/* text.c */
#define MAX_NAME	64
bool same_name(const char *a, const char *b);
/* Into @key, of MAX_NAME + 2 bytes, so that names that are the same have the same bytes. */
char *fold_name(char *key, const char *name);
json_t *json_member(json_t *object, const char *name);
int name_distance(const char *a, const char *b);
char *printable(char *text);
json_t *json_text(const char *text);
/* Returns @word in a form that can be pasted into a shell, and that a terminal does not obey. */
char *shell_quote(const char *word);
char *shell_join(char *const *words);
void put_integer(FILE *out, int64_t number);
void put_csv(FILE *out, const char *text);
void put_label(FILE *out, const char *text);
/* Takes @value over. Its fractions get that many @digits. */
void put_json_line(FILE *out, json_t *value, int digits);

#endif /* L2STAT_UTIL_H */
