// SPDX-License-Identifier: GPL-2.0-only
/* Errors, memory, small files and time. */
#include <stdarg.h>
#include <time.h>

#include "base/util.h"

#define FORMAT_INTO(buf, fmt) do {			\
	va_list args;					\
							\
	va_start(args, fmt);				\
	vsnprintf(buf, sizeof(buf), fmt, args);		\
	va_end(args);					\
} while (0)

static __thread char error_text[1024];

const char *last_error(void)
{
	return error_text;
}

/* An argument may be last_error() itself, to put a place before a cause. */
int set_error(const char *fmt, ...)
{
	char text[sizeof(error_text)];

	FORMAT_INTO(text, fmt);
	strcpy(error_text, text);
	return -1;
}

void note(const char *fmt, ...)
{
	char text[2048];

	FORMAT_INTO(text, fmt);
	fprintf(stderr, "l2stat: %s\n", printable(text));
}

void die(const char *fmt, ...)
{
	char text[2048];

	FORMAT_INTO(text, fmt);
	note("%s", text);
	exit(EXIT_TROUBLE);
}

void *must(void *allocated)
{
	if (!allocated)
		die("out of memory");
	return allocated;
}

/* Doubles the room whenever @n reaches a power of two, and zeroes element @n. */
void *grow(void *array, size_t n, size_t size)
{
	if (!(n & (n - 1)))
		array = must(reallocarray(array, n ? 2 * n : 1, size));
	memset((char *)array + n * size, 0, size);
	return array;
}

char *format(const char *fmt, ...)
{
	char text[8192];

	FORMAT_INTO(text, fmt);
	return must(strdup(text));
}

void join_text(char **list, const char *separator, const char *text)
{
	char *longer = format("%s%s%s", *list ?: "", *list ? separator : "", text);

	free(*list);
	*list = longer;
}

const char *read_line(const char *fmt, ...)
{
	static __thread char line[4096];
	char path[4096];
	FILE *file;

	FORMAT_INTO(path, fmt);
	file = fopen(path, "re");
	if (!file || !fgets(line, sizeof(line), file))
		line[0] = '\0';
	if (file)
		fclose(file);
	line[strcspn(line, "\n")] = '\0';
	return line;
}

glob_t find_paths(const char *fmt, ...)
{
	char pattern[4096];
	glob_t found = {};

	FORMAT_INTO(pattern, fmt);
	if (glob(pattern, 0, NULL, &found) == GLOB_NOSPACE)
		die("out of memory");
	return found;
}

double now(void)
{
	struct timespec t;

	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec + t.tv_nsec / 1e9;
}
