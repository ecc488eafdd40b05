/* SPDX-License-Identifier: GPL-2.0-only */
/* The steps from an object in a list to an entry. An int is -1 if last_error() is set. */
#ifndef L2STAT_ENTRY_H
#define L2STAT_ENTRY_H

#include "catalog/catalog.h"

enum key {
	UNIT, COMPAT, EVENT_NAME, EVENT_CODE, CONFIG_CODE, STANDARD, METRIC_NAME, METRIC_EXPR,
	METRIC_GROUP, BRIEF, PUBLIC, SCALE_UNIT, CORE_EVENT, CACHE_LEVEL, TERMS, GENERATION,
	NR_KEYS
};

/* Which PMU an entry's Unit names. */
enum unit { UNIT_UNSAID, UNIT_CLUSTER, UNIT_CPU, UNIT_OTHER };

/* entry.c: @field has a string or NULL for each key. */
int read_fields(json_t *object, enum key first, enum key last, char **field);
const char *ignored_key(json_t *object, int index);
int entry_interpret(struct catalog *c, char **field, struct entry *e);
uint64_t standard_code(struct catalog *c, const char *name);
void entry_free(struct entry *e);

/* match.c */
enum unit unit_of(const char *unit, const char *identifier);
int compatible(const char *pattern, const char *identifier);

/* catalog.c */
void catalog_store(struct catalog *c, struct entry *e);
void catalog_pass_over(struct catalog *c, const char *name);

#endif /* L2STAT_ENTRY_H */
