/* SPDX-License-Identifier: GPL-2.0-only */
/* From a request to its columns, and to the PMUs and groups that count them. */
#ifndef L2STAT_PLAN_H
#define L2STAT_PLAN_H

#include "machine/machine.h"
#include "plan/schema.h"

/* Every scope but the first needs events that can be told apart by core. */
enum scope { EACH_CLUSTER, EACH_CORE, ONE_TASK, ONE_CGROUP, EACH_USER };

#define NEEDS_BUS_WIDTH	"it needs --bytes-per-beat, which 'l2stat selftest --save' measures and keeps"

struct plan {
	const struct machine *machine;
	const struct catalog *catalog;
	enum scope scope;
	bool by_default;	/* the user named no event */
	struct schema schema;
};

/* Some columns on one PMU. */
struct share {
	const struct pmu *pmu;
	int n;
	int columns[MAX_COLUMNS];
	struct event events[MAX_COLUMNS];
	int groups[MAX_COLUMNS], nr_groups;
};

/* origins.c */
bool cluster_has(const struct plan *p, const struct cluster *c, uint64_t code);
bool on_cluster_pmu(const struct plan *p, const struct column *c);
bool on_cpu_pmu(const struct plan *p, const struct column *c);
const char *code_obstacle(const struct plan *p, uint64_t code);
const char *entry_obstacle(const struct plan *p, const struct entry *e);
void share_of_cluster(const struct plan *p, const struct cluster *c, struct share *s);
void share_of_l2core(const struct plan *p, struct share *s);
void share_of_cpu(const struct plan *p, int cpu, struct share *s);
void share_of_kind(const struct plan *p, const struct pmu *cpu_pmu, struct share *s);
char *plan_origins(const struct plan *p);

/* spelling.c: one event of the user's list. @list moves on, and is NULL after the last. */
struct spelling {
	const struct entry *entry;	/* NULL for a raw code */
	uint64_t code;
	bool of_cpu;			/* the user named the CPU's PMU */
	char *settings;			/* NAME=VALUE, with colons between; or NULL */
};

struct spelling spelling_take(const struct plan *p, const char **list);

/* columns.c */
void columns_add(struct plan *p, const char *list);
void columns_add_defaults(struct plan *p);
void columns_finish(struct plan *p);

/* groups.c */
int counters_for_a_core(const struct plan *p, const struct cluster *c);
void bundle_metrics(struct plan *p);
void share_pack(const struct plan *p, struct share *s, int counters);

/* pack.c */
int pack(const struct family *f, int counters, bool cycle_counter, const struct event *events,
	 int n, int *group);

#endif /* L2STAT_PLAN_H */
