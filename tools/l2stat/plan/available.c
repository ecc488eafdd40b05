// SPDX-License-Identifier: GPL-2.0-only
/* Which events this machine can count, and why it cannot count the others. */
#include "plan/plan.h"

static bool lists(const struct pmu *pmu, uint64_t code)
{
	return code < 64 && pmu->listed & 1ULL << code;
}

bool cluster_has(const struct plan *p, const struct cluster *c, uint64_t code)
{
	const struct family *f = &p->machine->family;

	if (!c->pmu.name || code == NO_CODE)
		return false;
	if (code == MAX_CODE)
		return c->pmu.cycle_counter;
	if (code >= f->listed_below || code >= 64 || code == f->cycles)
		return true;
	/* The kernel names no other code of these, so its silence means nothing. */
	if (!(p->catalog->built_in_codes & 1ULL << code))
		return true;
	return c->pmu.cannot_tell || lists(&c->pmu, code);
}

/* The code with which @cpu counts the cores' event @e, or NO_CODE if it cannot. */
uint64_t code_on_cpu(const struct machine *m, const struct entry *e, int cpu)
{
	const struct llc_choice *choice;

	if (!e->role)
		return kind_has(kind_of(m, cpu), e->code) ? e->code : NO_CODE;
	if (e->role == ROLE_STALL)
		return stall_code_of(kind_of(m, cpu));
	choice = llc_choice_of(m, cpu);
	return !choice ? NO_CODE : e->role == ROLE_MISS ? choice->miss : choice->access;
}

/* The same for the first CPU that can count it. */
uint64_t usual_code(const struct machine *m, const struct entry *e)
{
	uint64_t code = NO_CODE;

	for_each_cluster(c, m)
		for_each_cpu(cpu, &c->cpus)
			if (code == NO_CODE)
				code = code_on_cpu(m, e, cpu);
	return code;
}

/*
 * The CPU's own event that stands for the cluster's event @e. An event of another
 * level of cache is no substitute. If the level is unknown, only the first will do.
 */
const struct entry *stand_in(const struct machine *m, const struct entry *e, int cpu)
{
	const struct cluster *c = cluster_of(m, cpu);
	int level = c ? c->cache_level : 0;

	for (int i = 0; e && e->core[i]; i++) {
		const struct entry *core = e->core[i];

		if (code_on_cpu(m, core, cpu) != NO_CODE &&
		    (!core->cache_level || (level ? core->cache_level == level : !i)))
			return core;
	}
	return NULL;
}

static bool any_stand_in(const struct machine *m, const struct entry *e)
{
	for_each_cluster(c, m)
		for_each_cpu(cpu, &c->cpus)
			if (stand_in(m, e, cpu))
				return true;
	return false;
}

static const char *core_obstacle(const struct plan *p, const struct entry *e, uint64_t code)
{
	if (p->scope == EACH_CLUSTER)
		return NULL;
	if (code == p->machine->family.cycles)
		return "cycles belong to the whole cluster, not to a core or a task";
	if (p->machine->l2core.name)
		return NULL;
	if (!e || !e->core[0])
		return "only the whole cluster counts it: no event of the cores' PMU stands "
		       "for it, and there is no l2core PMU";
	return any_stand_in(p->machine, e) ? NULL :
	       "the cores' PMU lacks the event that stands for it";
}

/* Why the cluster's raw @code cannot be measured, or NULL. */
const char *code_obstacle(const struct plan *p, uint64_t code)
{
	return code_flaw(&p->machine->family, code) ?:
	       core_obstacle(p, catalog_find_code(p->catalog, code), code);
}

/* The cores' event of the same name takes over where the cluster's event cannot be used. */
const struct entry *entry_or_twin(const struct plan *p, const struct entry *e)
{
	const struct entry *twin;

	if (!e || e->of_cpu || e->expr || !entry_obstacle(p, e))
		return e;
	twin = catalog_find_of_cpu(p->catalog, e->name);
	return twin && (e->portable || !entry_obstacle(p, twin)) ? twin : e;
}

bool plan_can_count(const struct plan *p, const char *name)
{
	const struct entry *e = input_of_metric(p, name);

	return e && !entry_obstacle(p, e);
}

/* A formula was written for one PMU's events, so only a portable name may change its PMU. */
const struct entry *input_of_metric(const struct plan *p, const char *name)
{
	const struct entry *e = catalog_find(p->catalog, name);

	return e && e->portable ? entry_or_twin(p, e) : e;
}

static const char *metric_obstacle(const struct plan *p, const struct expr *formula)
{
	const char *obstacle = NULL;

	for (int i = 0; i < formula->nr_names; i++) {
		const struct entry *e = input_of_metric(p, formula->names[i]);

		if (e)
			obstacle = entry_obstacle(p, e) ?: obstacle;
		else if (same_name(formula->names[i], BYTES_PER_BEAT) && !p->schema.bytes_per_beat)
			obstacle = obstacle ?: NEEDS_BUS_WIDTH;
	}
	return obstacle;
}

static bool none_has_an_l3(const struct machine *m)
{
	for_each_cluster(c, m)
		if (!c->lacks_l3)
			return false;
	return m->nr_clusters;
}

static bool is_about_the_l3(const struct entry *e)
{
	return e->cache_level == 3 || (e->core[0] && e->core[0]->cache_level == 3);
}

/*
 * Whether @e is an L3 event where that is not the shared cache. A Neoverse core on a mesh
 * lists such events, and so may a DSU that has no cache. They count, but mislead.
 */
bool describes_no_shared_cache(const struct machine *m, const struct entry *e)
{
	if (!is_about_the_l3(e))
		return false;
	if (!e->of_cpu)
		return none_has_an_l3(m);
	for_each_cluster(c, m) {
		for_each_cpu(cpu, &c->cpus) {
			const struct llc_choice *choice = llc_choice_of(m, cpu);

			if (choice && (choice->needs == CLUSTER_L3 || choice->needs == DSU_L3))
				return false;
		}
	}
	return m->nr_clusters;
}

static const char *cpu_obstacle(const struct machine *m, const struct entry *e)
{
	if (!m->nr_clusters || usual_code(m, e) != NO_CODE)
		return NULL;
	if (!e->role)
		return "the CPU's own PMU lacks the event";
	if (e->role == ROLE_STALL)
		return "these cores have no working event for stalls";
	for_each_kind(k, m)
		if (k->finding)
			return k->finding;
	return e->role == ROLE_MISS ? "these cores have no event for the shared cache's misses" :
				      "these cores have no event for the shared cache";
}

/* Why @e cannot be measured, or NULL. A machine without clusters is only a name to list. */
const char *entry_obstacle(const struct plan *p, const struct entry *e)
{
	const struct machine *m = p->machine;
	bool found = !m->nr_clusters;

	if (!e->of_cpu && e->cache_level == 3 && none_has_an_l3(m))
		return "it is about the L3, and firmware gives these clusters no cache";
	if (e->formula)
		return metric_obstacle(p, e->formula);
	if (e->of_cpu)
		return cpu_obstacle(m, e);
	for_each_cluster(c, m) {
		found |= cluster_has(p, c, e->code);
		/* A portable name must mean the same in every row. */
		if (e->portable && (c->lacks_l3 || !cluster_has(p, c, e->code)))
			return "some cluster's PMU does not watch a shared cache";
	}
	if (!found)
		return m->driver ? "this hardware lacks the event" : "there is no cluster PMU";
	return code_flaw(&m->family, e->code) ?: core_obstacle(p, e, e->code);
}

