// SPDX-License-Identifier: GPL-2.0-only
/* Errors, memory, small files and time. */
#include <time.h>

#include "base/util.h"

/* Most texts are short, and then this is much cheaper than vasprintf(). */
char *format_list(const char *fmt, va_list args)
{
	int saved = errno, length;
	char start[256], *text;
	va_list again;

	va_copy(again, args);
	length = vsnprintf(start, sizeof(start), fmt, args);
	text = must(length < 0 ? NULL : malloc(length + 1U));
	errno = saved;
	if (length < (int)sizeof(start))
		memcpy(text, start, length + 1);
	else
		vsnprintf(text, length + 1U, fmt, again);
	va_end(again);
	return text;
}

static __thread char *error_text;

const char *last_error(void)
{
	return error_text ?: "";
}

/* An argument may be last_error() itself, to put a place before a cause. */
int set_error(const char *fmt, ...)
{
	char *text = FORMATTED(fmt);

	free(error_text);
	error_text = text;
	return -1;
}

void *must(void *allocated)
{
	if (!allocated) {
		fputs("l2stat: out of memory\n", stderr);
		exit(EXIT_TROUBLE);
	}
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
	return FORMATTED(fmt);
}

void join_text(char **list, const char *separator, const char *text)
{
	size_t length = *list ? strlen(*list) : 0;

	separator = *list ? separator : "";
	*list = must(realloc(*list, length + strlen(separator) + strlen(text) + 1));
	strcpy(stpcpy(*list + length, separator), text);
}

const char *read_keyed(const char *key, const char *fmt, ...)
{
	static __thread char *line;
	static __thread size_t room;
	char *path = FORMATTED(fmt);
	FILE *file = fopen(path, "re");
	size_t n = strlen(key);
	bool found = false;

	free(path);
	while (file && !found && getline(&line, &room, file) > 0)
		found = !strncmp(line, key, n);
	if (file)
		fclose(file);
	if (!found)
		return "";
	*strchrnul(line, '\n') = '\0';
	return line + n;
}

glob_t find_paths(const char *fmt, ...)
{
	char *pattern = FORMATTED(fmt);
	glob_t found = {};

	if (glob(pattern, 0, NULL, &found) == GLOB_NOSPACE)
		must(NULL);
	free(pattern);
	return found;
}

double now(void)
{
	struct timespec t;

	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec + t.tv_nsec / 1e9;
}
