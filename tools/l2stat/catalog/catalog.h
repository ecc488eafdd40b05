/* SPDX-License-Identifier: GPL-2.0-only */
/* What is known of hardware: its rules, and its events and metrics in perf's list format. */
#ifndef L2STAT_CATALOG_H
#define L2STAT_CATALOG_H

#include "base/util.h"

#define MAX_LIST_BYTES		(1024 * 1024)
#define MAX_LIST_DEPTH		8
#define MAX_LIST_ENTRIES	4096
#define MAX_LIST_VALUES		65536
#define MAX_TEXT		4096

#define MAX_EXPR_DEPTH		32
#define MAX_CORE_EVENTS		4
#define NO_CODE			UINT64_MAX
#define MAX_CPU_CODE		0xffff
/* A CoreSight PMU's codes have 32 bits, and this one means its cycle counter. */
#define MAX_CODE		(1ULL << 32)

/* Before the name of a CPU's event, where the cluster has an event of that name too. */
#define CORE_PREFIX		"core_"

/* The names in a MetricExpr that are no events. */
#define DURATION_TIME		"duration_time"
#define BYTES_PER_BEAT		"#bytes_per_beat"

/* The events whose names mean the same on every machine. */
#define LLC_ACCESS		"llc_access"
#define LLC_MISS		"llc_miss"
#define STALL_CYCLES		"memory_stall_cycles"
#define MEMORY_STALL		"memory_stall"
#define MEMORY_BANDWIDTH	"memory_bandwidth"
#define MEMORY_RETRY_RATE	"memory_retry_rate"

/* For a CPU's event with one of those names, the code depends on the core. */
enum role { NO_ROLE, ROLE_ACCESS, ROLE_MISS, ROLE_STALL };

/* A MetricExpr, as steps for a stack machine. */
struct expr {
	struct step *steps;
	char **names;
	int nr_steps, nr_names;
};

struct entry {
	char *name, *description, *unit;
	char *origin;		/* file and line */
	char *expr;		/* NULL for an event */
	struct expr *formula;
	uint64_t code;
	double scale;
	bool of_cpu;		/* an event of the CPU's own PMU */
	bool of_cpu_list;
	bool by_default;
	bool built_in;
	bool portable;		/* its name means the same on every machine */
	bool in_table;		/* a built-in default that a table shows beside the portable ones */
	enum role role;
	int cache_level;	/* that it is about, or 0 */
	char *terms;		/* NAME=VALUE, with colons between; or NULL */
	char *generation;	/* the only one that is known to have the event, or NULL */
	/* The CPU's events that can stand for this event of the cluster, the best first. */
	char *core_events;
	const struct entry *core[MAX_CORE_EVENTS + 1];
};

struct catalog {
	struct entry *entries;
	int n;
	/* Hash tables by folded name: places in @entries, events of other hardware, Arm's codes. */
	json_t *index, *passed_over, *standard;
	/* The cluster's codes below 64 that a built-in list names. A later list may replace it. */
	uint64_t built_in_codes;
};

/* In a CPU_LIST, as in perf's own lists, an entry with no Unit is an event of the CPU. */
enum list_kind { OWN_LIST, CLUSTER_LIST, CPU_LIST };

struct list {
	enum list_kind kind;
	const char *file, *bytes;
	size_t size;
};

struct event {
	uint64_t config, config1, config2;
};

/* A kind of hardware, from hardware.json. Documentation/architecture.rst describes the keys. */
struct family {
	const char *name;		/* the identifier's stem */
	const char *driver;		/* ours, as the device links to it */
	json_t *firmware_ids, *overlay_for;
	bool ids_are_shared;		/* PMUs of other kinds have them too */
	json_t *traps_on;		/* chips whose firmware may trap writes; NULL if none can */
	json_t *fuse;			/* where those chips show that it does */
	json_t *generations;
	const char *remedy;		/* if the kernel's own driver has the device */
	const char *kernel_pmu;		/* a pattern for that driver's PMUs */
	const char *kernel_identifier;	/* and for their identifier, or NULL */
	int kernel_counters;
	const char *system_pmu;		/* a pattern for PMUs that belong to no cluster; or NULL */
	json_t *sysfs_events;		/* the names that those may have for each event */
	uint64_t cycles, max_code;
	uint64_t listed_below;		/* the hardware says which of these codes it has */
	uint64_t column_mask;		/* each column has one code at a time */
	bool cycle_counter, fixed_counters, core_filter, optional_l3;
	struct refusal {
		uint64_t mask, value;
		const char *why;
	} *refusals;
	/* 32-bit fields of config2 that must ascend; events from this code on share them. */
	uint64_t settings_from;
	struct setting {
		const char *name;
		int shift, fallback;
	} *settings;
	int nr_refusals, nr_settings;
	/* Terms that hold for all events of a unit at once, and the bits that sysfs gives them. */
	json_t *shared_terms;
	struct event shared_bits;
	const char *core_bitmap;	/* the one of them that selects cores */
	uint64_t probes[2];		/* for selftest, the better one first */
	bool probe_is_exact;		/* once for each exclusive load */
	bool probe_is_a_guess;
};

struct families {
	json_t *file;		/* their strings are in it */
	struct family *all;
	int n;
};

#define for_each_family(f, families) \
	for (const struct family *(f) = (families)->all; \
	     (f) < (families)->all + (families)->n; (f)++)

#define for_each_entry(e, c) \
	for (const struct entry *(e) = (c)->entries; \
	     (e) && (e) < (c)->entries + (c)->n; (e)++)

/* expr.c: parsing gives NULL and sets last_error(). @values has one for each name. */
struct expr *expr_parse(const char *text);
real_t expr_eval(const struct expr *e, const real_t *values);
void expr_free(struct expr *e);

/* family.c */
json_t *json_built_in(const char *file, const char *text);
uint64_t json_code(json_t *value, uint64_t fallback);
struct families families_load(void);
struct family family_without_rules(const char *name);
const struct family *family_of(const struct families *families, const char *identifier);
const char *code_flaw(const struct family *f, uint64_t code);
const char *cpu_code_flaw(uint64_t code);
int column_of(const struct family *f, uint64_t code);
bool has_settings(const struct family *f, uint64_t code);
int check_settings(const struct family *f, const struct event *e);
bool filters_differ(const struct family *f, const struct event *a, const struct event *b);
const char *generation_of(const struct family *f, int width, bool cycle_counter);
bool events_conflict(const struct family *f, const struct event *a, const struct event *b);

/* lists.c: these die with the cause. */
void lists_add_built_in(struct catalog *c, const char *identifier);
void lists_add_users(struct catalog *c, const char *identifier, enum list_kind kind, char **paths,
		     int nr_paths);
void lists_finish(struct catalog *c, const struct family *f);

/* listfile.c: @lines gets the line on which each entry starts. An error may have 3 lines. */
json_t *listfile_parse(const char *file, const char *bytes, size_t size, int *lines);

/* load.c and catalog.c: an int is 0, or -1 and sets last_error(). */
int catalog_add(struct catalog *c, const struct list *list, const char *identifier);
void catalog_add_listed(struct catalog *c, const char *name, uint64_t code);
int catalog_link(struct catalog *c);
const struct entry *catalog_find(const struct catalog *c, const char *name);
const struct entry *catalog_find_of_cpu(const struct catalog *c, const char *name);
const struct entry *catalog_find_code(const struct catalog *c, uint64_t code);
int catalog_unknown(const struct catalog *c, const char *name);
char *accesses_for(const char *misses);
void catalog_free(struct catalog *c);

#endif /* L2STAT_CATALOG_H */
