/* SPDX-License-Identifier: GPL-2.0-only */
/* The columns of a measurement. This is all that deriving and printing know of the plan. */
#ifndef L2STAT_SCHEMA_H
#define L2STAT_SCHEMA_H

#include "catalog/catalog.h"

#define MAX_COLUMNS	128

/* A metric's inputs are columns, or these. */
#define INPUT_SECONDS	-1
#define INPUT_BYTES	-2

/* The PMUs that count a column, as bits. */
enum pmu_set {
	UNIT_PMUS = 1,		/* of the plan's machine: each cluster's, or each mesh's */
	L2CORE_PMU = 2,
	CORE_PMUS = 4,		/* with an event of their own */
	CORE_STAND_INS = 8,	/* the cores' PMUs, with the event that stands for the cluster's */
};

#define ANY_CORE_PMU	(CORE_PMUS | CORE_STAND_INS)

struct column {
	const char *name, *unit;
	double scale;
	bool per_second;		/* an event that is shown as a rate */
	bool shown;			/* or only the input of a metric */
	bool detail;			/* a default that a table leaves out, for its width */
	bool upper_bound;		/* the truth may be lower */
	const struct expr *formula;	/* of a metric */
	int *inputs;			/* for each name in the formula */

	const struct entry *entry;	/* NULL for a raw code that no list has */
	struct event event;
	unsigned int pmus;		/* enum pmu_set; a metric has none */
	const char *pmu;		/* if the user named only some of the PMUs; or NULL */
	int bundle;			/* events of one bundle take their turns together */
};

struct schema {
	struct column columns[MAX_COLUMNS];
	int n;
	uint64_t bytes_per_beat;
	bool by_default;	/* the user did not choose the columns */
	struct schema *system;	/* the columns of the system's rows, or NULL */
};

#define for_each_shown_column(i, schema) \
	for (int i = next_shown(schema, -1); i < (schema)->n; i = next_shown(schema, i))

static inline int next_shown(const struct schema *s, int i)
{
	do {
		i++;
	} while (i < s->n && !s->columns[i].shown);
	return i;
}

/* The shown column of that name, or -1. */
static inline int shown_column(const struct schema *s, const char *name)
{
	for_each_shown_column(i, s)
		if (same_name(s->columns[i].name, name))
			return i;
	return -1;
}

/* Where one list has both, a system's column of a name that clusters have too gets this prefix. */
#define SYSTEM_PREFIX	"system_"

static inline const char *without_system_prefix(const char *name)
{
	return strncasecmp(name, SYSTEM_PREFIX "llc_", strlen(SYSTEM_PREFIX "llc_")) ? name :
	       name + strlen(SYSTEM_PREFIX);
}

static inline bool shows_anything(const struct schema *s)
{
	return s && next_shown(s, -1) < s->n;
}

/* Metrics and scaled events have fractions; counts must keep every digit. */
static inline bool is_count(const struct column *c)
{
	return !c->formula && !c->per_second && c->scale == floor(c->scale);
}

#endif /* L2STAT_SCHEMA_H */
