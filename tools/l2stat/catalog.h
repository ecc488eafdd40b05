/* SPDX-License-Identifier: GPL-2.0-only */
/* Events and metrics, from lists in the format of perf's pmu-events. */
#ifndef L2STAT_CATALOG_H
#define L2STAT_CATALOG_H

#include <jansson.h>

#include "util.h"

#define MAX_LIST_BYTES		(1024 * 1024)
#define MAX_LIST_DEPTH		8
#define MAX_LIST_ENTRIES	4096
#define MAX_LIST_VALUES		65536
#define MAX_TEXT		4096

struct entry {
	char *name, *description, *unit;
	char *origin;		/* file and line */
	char *expr;		/* NULL for an event */
	uint64_t code;
	double scale;
	bool of_cpu;		/* an event of the CPU's own PMU */
	bool by_default;
};

struct catalog {
	struct entry *entries;
	int n;
};

#define for_each_entry(e, c) \
	for (const struct entry *(e) = (c)->entries; \
	     (e) && (e) < (c)->entries + (c)->n; (e)++)

/* listfile.c: @lines gets the line on which each entry starts. */
json_t *listfile_parse(const char *file, const char *bytes, size_t size, int *lines);

/* catalog.c: an int is 0, or -1 with last_error set. */
int catalog_add(struct catalog *c, const char *file, const char *bytes, size_t size,
		const char *identifier);
int catalog_check_metrics(const struct catalog *c);
const struct entry *catalog_find(const struct catalog *c, const char *name);
const struct entry *catalog_find_code(const struct catalog *c, uint64_t code);
int catalog_unknown(const struct catalog *c, const char *name);
void catalog_free(struct catalog *c);

#endif /* L2STAT_CATALOG_H */
