// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's counts of interrupts. Each line has a name, a colon and a number for each CPU. */
#include "machine/machine.h"

/* Adds up the lines that contain @wanted. Returns false if the file cannot be read. */
static bool add_lines(const char *path, const char *wanted, uint64_t *sums)
{
	FILE *file = fopen(path, "re");
	char *line = NULL, *end;
	size_t size = 0;

	if (!file)
		return false;
	while (getline(&line, &size, file) > 0) {
		char *at = strstr(line, wanted) ? strchr(line, ':') : NULL;

		for (int column = 0; at && column < CPU_SETSIZE; column++) {
			at += !column;
			sums[column] += strtoull(at, &end, 10);
			at = end > at ? end : NULL;
		}
	}
	fclose(file);
	free(line);
	return true;
}

long long interrupts_named(const char *name)
{
	char *ending = format(" %s\n", name);
	uint64_t sums[CPU_SETSIZE] = {};
	long long all = add_lines("/proc/interrupts", ending, sums) ? 0 : -1;

	for (int i = 0; i < CPU_SETSIZE; i++)
		all += sums[i];
	free(ending);
	return all;
}

void add_softirqs(uint64_t *sums)
{
	add_lines("/proc/softirqs", "", sums);
}
