/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of l2stat doctor share. */
#ifndef L2STAT_DOCTOR_H
#define L2STAT_DOCTOR_H

#include "cmd/cmd.h"

struct doctor {
	const struct machine *machine;
	bool cores_will_do;	/* their own PMU has cache events */
	int problems;
};

/* Frees @what. */
static inline void report(struct doctor *d, const char *level, char *what, const char *remedy)
{
	printf("%s: %s\n", level, printable(what));
	if (remedy)
		printf("  remedy: %s\n", remedy);
	d->problems += !strcmp(level, "problem");
	free(what);
}

/* devices.c */
void check_devices(struct doctor *d);

#endif /* L2STAT_DOCTOR_H */
