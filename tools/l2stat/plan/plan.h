/* SPDX-License-Identifier: GPL-2.0-only */
/* From a request to its columns, and to the PMUs and groups that count them. */
#ifndef L2STAT_PLAN_H
#define L2STAT_PLAN_H

#include "machine/machine.h"
#include "plan/schema.h"

/* Every scope but the first needs events that can be told apart by core. */
enum scope { EACH_CLUSTER, EACH_CORE, ONE_TASK, ONE_CGROUP, EACH_USER };

#define NEEDS_BUS_WIDTH \
	"it needs --bytes-per-beat, which 'l2stat selftest --save' measures and keeps"

struct plan {
	const struct machine *machine;
	const struct catalog *catalog;
	enum scope scope;
	bool by_default;	/* the user named no event */
	bool for_table;		/* the defaults are only those that a table shows */
	bool per_kind;		/* a row for each kind of core */
	struct schema schema;
	struct plan *system;	/* for the PMUs that belong to no cluster, or NULL */
	char **notes;		/* what holds for every interval */
	int nr_notes;
};

/* Some columns on one PMU. */
struct share {
	const struct pmu *pmu;
	int n;
	int columns[MAX_COLUMNS];
	struct event events[MAX_COLUMNS];
	int groups[MAX_COLUMNS], nr_groups;
};

/* available.c */
bool cluster_has(const struct plan *p, const struct cluster *c, uint64_t code);
uint64_t code_on_cpu(const struct machine *m, const struct entry *e, int cpu);
uint64_t usual_code(const struct machine *m, const struct entry *e);
const struct entry *stand_in(const struct machine *m, const struct entry *e, int cpu);
const struct entry *entry_or_twin(const struct plan *p, const struct entry *e);
const struct entry *input_of_metric(const struct plan *p, const char *name);
bool plan_can_count(const struct plan *p, const char *name);
const char *code_obstacle(const struct plan *p, uint64_t code);
const char *entry_obstacle(const struct plan *p, const struct entry *e);
bool describes_no_shared_cache(const struct machine *m, const struct entry *e);

/* origins.c */
bool names_pmu(const char *word, const char *pmu);
unsigned int pmus_for(const struct plan *p, bool event_of_cores);
bool plan_uses(const struct plan *p, unsigned int pmus);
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
	bool of_cluster;		/* or a cluster's */
	char *pmu;			/* that name, unless it stands for all such PMUs */
	char *label;			/* the column's name, unless it is the entry's */
	char *settings;			/* NAME=VALUE, with colons between; or NULL */
};

char *spelling_take_word(const char **list);
struct spelling spelling_take(const struct plan *p, const char **list);

/* columns.c */
struct column *columns_add(struct plan *p, const char *list);
struct column *column_for(struct plan *p, const struct entry *e);
void columns_add_inputs(struct plan *p);
bool columns_need_cores(const struct plan *p);
void columns_finish(struct plan *p);
void plan_note(struct plan *p, char *allocated);

/* defaults.c */
void columns_add_defaults(struct plan *p);

/* groups.c */
int counters_for_a_core(const struct plan *p, const struct cluster *c);
void bundle_metrics(struct plan *p);
void share_pack(const struct plan *p, struct share *s, int counters);
void share_pack_for_task(const struct plan *p, struct share *s);

/* pack.c */
int pack(const struct family *f, int counters, bool cycle_counter, const struct event *events,
	 int n, int *group);

#endif /* L2STAT_PLAN_H */
