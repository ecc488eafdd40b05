// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>

#include "l2test.h"

void fail_at(const char *file, int line, const char *fmt, ...)
{
	va_list args;
	char *text;

	va_start(args, fmt);
	if (vasprintf(&text, fmt, args) < 0)
		abort();
	va_end(args);

	printf("# %s:%d: failed:\n", file, line);
	for (char *row = strtok(text, "\n"); row; row = strtok(NULL, "\n"))
		printf("#   %s\n", row);
	fflush(stdout);
	_exit(1);
}

void check_range(const char *file, int line, const char *what, int64_t value,
		 int64_t low, int64_t high)
{
	if (low == high && value != low)
		fail_at(file, line, "%s is %ld, not %ld", what, value, low);
	if (value < low || value > high)
		fail_at(file, line, "%s is %ld, not from %ld to %ld", what, value, low, high);
}

void check_text(const char *file, int line, const char *text, const char *wanted, bool whole)
{
	if (whole ? strcmp(text, wanted) : !strstr(text, wanted))
		fail_at(file, line, "wanted '%s', got:\n%s", wanted, text);
}
