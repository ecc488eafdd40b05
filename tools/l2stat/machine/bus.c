// SPDX-License-Identifier: GPL-2.0-only
/* The file that keeps the bus's width: one number, and any comments after '#'. */
#include <sys/stat.h>

#include "base/files.h"
#include "machine/bus.h"

uint64_t bus_width_load(void)
{
	uint64_t bytes = 0;
	struct lines l;

	if (lines_open(&l, BUS_FILE, 4096)) {
		if (errno != ENOENT)
			die("%s", last_error());
		return 0;
	}
	while (lines_next(&l)) {
		*strchrnul(l.buffer, '#') = '\0';
		if (!l.buffer[strspn(l.buffer, " \t")])
			continue;
		if (bytes || parse_number(l.buffer, MAX_BEAT, &bytes) || !bytes)
			die("%s:%ld: the file must hold one number from 1 to %d, such as 32",
			    l.path, l.number, MAX_BEAT);
	}
	lines_close(&l);
	return bytes;
}

/* Every user's l2stat reads it, whatever root's umask is. */
void bus_width_save(uint64_t bytes)
{
	mode_t mask = umask(022);
	FILE *file = mkdir(SETTINGS_DIR, 0755) && errno != EEXIST ? NULL : fopen(BUS_FILE, "we");

	if (!file || fprintf(file, "# Measured by l2stat selftest.\n%" PRIu64 "\n", bytes) < 0 ||
	    fclose(file))
		die("cannot write %s: %m", BUS_FILE);
	umask(mask);
}
