// SPDX-License-Identifier: GPL-2.0-only
/* Which PMU counts a column, and with which code. */
#include "plan/plan.h"

static bool lists(const struct pmu *pmu, uint64_t code)
{
	return code < 64 && pmu->listed & 1ULL << code;
}

bool cluster_has(const struct plan *p, const struct cluster *c, uint64_t code)
{
	const struct family *f = &p->machine->family;

	if (!c->pmu.name)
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

/* A CPU lists only the architecture's common events. */
static bool cpu_has(const struct pmu *pmu, uint64_t code)
{
	return pmu && (code >= 64 || lists(pmu, code));
}

/*
 * The CPU's own event that stands for the cluster's event @e. An event of another
 * level of cache is no substitute. If the level is unknown, only the first will do.
 */
static const struct entry *stand_in(const struct machine *m, const struct entry *e, int cpu)
{
	const struct cluster *c = cluster_of(m, cpu);
	const struct pmu *pmu = cpu_pmu_of(m, cpu);
	int level = c ? c->cache_level : 0;

	for (int i = 0; e && pmu && e->core[i]; i++) {
		const struct entry *core = e->core[i];

		if (cpu_has(pmu, core->code) &&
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

bool on_cluster_pmu(const struct plan *p, const struct column *c)
{
	return !c->formula && !c->of_cpu && (p->scope == EACH_CLUSTER || p->scope == EACH_USER);
}

bool on_cpu_pmu(const struct plan *p, const struct column *c)
{
	return !c->formula && (c->of_cpu || (p->scope != EACH_CLUSTER && !p->machine->l2core.name));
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

static const char *metric_obstacle(const struct plan *p, const struct expr *formula)
{
	const char *obstacle = NULL;

	for (int i = 0; i < formula->nr_names; i++) {
		const struct entry *e = catalog_find(p->catalog, formula->names[i]);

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

/* Why @e cannot be measured, or NULL. A machine without clusters is only a name to list. */
const char *entry_obstacle(const struct plan *p, const struct entry *e)
{
	const struct machine *m = p->machine;
	bool found = !m->nr_clusters;

	if (!e->of_cpu && e->cache_level == 3 && none_has_an_l3(m))
		return "it is about the L3, and firmware gives these clusters no cache";
	if (e->formula)
		return metric_obstacle(p, e->formula);
	if (e->of_cpu) {
		for (int i = 0; i < m->nr_cpu_pmus; i++)
			found |= cpu_has(&m->cpu_pmus[i], e->code);
		return found ? NULL : "the CPU's own PMU lacks the event";
	}
	for_each_cluster(c, m)
		found |= cluster_has(p, c, e->code);
	if (!found)
		return m->driver ? "this hardware lacks the event" : "there is no cluster PMU";
	return code_flaw(&m->family, e->code) ?: core_obstacle(p, e, e->code);
}

static void share_add(struct share *s, int column, struct event event)
{
	s->columns[s->n] = column;
	s->events[s->n++] = event;
}

/* A raw code is counted even if the hardware does not list it. */
void share_of_cluster(const struct plan *p, const struct cluster *c, struct share *s)
{
	s->pmu = &c->pmu;
	s->n = 0;
	for (int i = 0; i < p->schema.n; i++) {
		const struct column *column = &p->schema.columns[i];

		if (on_cluster_pmu(p, column) &&
		    (!column->entry || cluster_has(p, c, column->event.config)))
			share_add(s, i, column->event);
	}
}

void share_of_l2core(const struct plan *p, struct share *s)
{
	s->pmu = &p->machine->l2core;
	s->n = 0;
	for (int i = 0; i < p->schema.n && p->scope != EACH_CLUSTER; i++) {
		const struct column *c = &p->schema.columns[i];

		if (!c->formula && !on_cpu_pmu(p, c))
			share_add(s, i, c->event);
	}
}

void share_of_cpu(const struct plan *p, int cpu, struct share *s)
{
	s->pmu = cpu_pmu_of(p->machine, cpu);
	s->n = 0;
	for (int i = 0; i < p->schema.n && s->pmu; i++) {
		const struct column *c = &p->schema.columns[i];
		const struct entry *core;

		if (!on_cpu_pmu(p, c))
			continue;
		if (c->of_cpu) {
			if (!c->entry || cpu_has(s->pmu, c->event.config))
				share_add(s, i, c->event);
			continue;
		}
		core = stand_in(p->machine,
				c->entry ?: catalog_find_code(p->catalog, c->event.config), cpu);
		if (core)
			share_add(s, i, (struct event){ core->code });
	}
}

/* For a task, which may run on any CPU of that PMU. */
void share_of_kind(const struct plan *p, const struct pmu *cpu_pmu, struct share *s)
{
	for_each_cluster(c, p->machine) {
		for_each_cpu(cpu, &c->cpus) {
			if (cpu_pmu_of(p->machine, cpu) == cpu_pmu) {
				share_of_cpu(p, cpu, s);
				return;
			}
		}
	}
	s->pmu = cpu_pmu;
	s->n = 0;
}

enum origin { CLUSTER_PMU = 1, L2CORE = 2, CPU_PMU = 4, ORIGINS = 8 };

static int origin_of(const struct plan *p, const struct column *c)
{
	int origins = 0;

	for (int i = 0; c->formula && i < c->formula->nr_names; i++)
		if (c->inputs[i] >= 0)
			origins |= origin_of(p, &p->schema.columns[c->inputs[i]]);
	if (c->formula)
		return origins;
	return (on_cluster_pmu(p, c) ? CLUSTER_PMU : 0) |
	       (on_cpu_pmu(p, c) ? CPU_PMU : p->scope != EACH_CLUSTER ? L2CORE : 0);
}

/* As in l2cache_N or hisi_scclN_l3cN. */
static char *without_numbers(const char *name)
{
	char *text = format("%s", name), *to = text;

	while (*name) {
		size_t n = strspn(name, "0123456789");

		if (n && strchr("_", name[n])) {
			*to++ = 'N';
			name += n;
		} else {
			*to++ = *name++;
		}
	}
	*to = '\0';
	return text;
}

static char *origin_text(const struct machine *m, int origins)
{
	char *text = NULL, *names = NULL, *part;

	if (origins & CLUSTER_PMU) {
		part = without_numbers(m->clusters->pmu.name);
		text = format("the clusters' PMU (%s, %s)", part,
			      m->driver == OUR_DRIVER ? "l2cache_pmu" : "the kernel's driver");
		free(part);
	}
	if (origins & L2CORE)
		join_text(&text, " and ", "l2core");
	if (origins & CPU_PMU) {
		for (int i = 0; i < m->nr_cpu_pmus; i++)
			join_text(&names, ", ", m->cpu_pmus[i].name);
		part = format("the cores' PMU (%s)", names);
		join_text(&text, " and ", part);
		free(part);
		free(names);
	}
	return text;
}

/* In words, where each column comes from; NULL if none is counted. */
char *plan_origins(const struct plan *p)
{
	char *all = NULL;

	for (int origins = 1; origins < ORIGINS; origins++) {
		char *names = NULL, *text;

		for_each_shown_column(i, &p->schema)
			if (origin_of(p, &p->schema.columns[i]) == origins)
				join_text(&names, ", ", p->schema.columns[i].name);
		if (!names)
			continue;
		text = origin_text(p->machine, origins);
		join_text(&names, " from ", text);
		join_text(&all, "; ", names);
		free(text);
		free(names);
	}
	return all;
}
