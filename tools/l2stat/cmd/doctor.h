/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of l2stat doctor share. */
#ifndef L2STAT_DOCTOR_H
#define L2STAT_DOCTOR_H

#include "cmd/cmd.h"

struct doctor {
	const struct machine *machine;
	bool cores_will_do;	/* top and the other commands for tasks have cache events */
	bool has_events;	/* the cores or the clusters have cache events */
};

/* Frees @what. */
static inline void report(const char *level, char *what, const char *remedy)
{
	printf("%s: %s\n", level, printable(what));
	if (remedy)
		printf("  remedy: %s\n", remedy);
	free(what);
}

/* devices.c */
void check_devices(const struct doctor *d);

/* platform.c */
bool file_has(const char *path, const char *wanted, bool whole);
void explain_missing_core_events(const struct doctor *d);
void check_server_pmus(const struct doctor *d);

/* dump.c */
void dump_machine(const struct machine *m, const char *path);

#endif /* L2STAT_DOCTOR_H */
