// SPDX-License-Identifier: GPL-2.0-only
/* Which PMU counts a column, and with which code. */
#include <fnmatch.h>

#include "plan/plan.h"

/* As in perf, a name without its number stands for all such PMUs. */
bool names_pmu(const char *word, const char *pmu)
{
	size_t n = strlen(word);

	return pmu && !strncasecmp(word, pmu, n) &&
	       (!pmu[n] || !fnmatch("_+([0-9])", pmu + n, FNM_EXTMATCH));
}

static bool may_count(const struct column *c, const struct pmu *pmu)
{
	return !c->pmu || names_pmu(c->pmu, pmu->name);
}

/* "top" counts a cluster's event twice: once for the total, and once for each task's part. */
unsigned int pmus_for(const struct plan *p, bool event_of_cores)
{
	unsigned int by_core = p->machine->l2core.name ? L2CORE_PMU : CORE_STAND_INS;

	if (event_of_cores)
		return CORE_PMUS;
	return p->scope == EACH_CLUSTER ? UNIT_PMUS :
	       p->scope == EACH_USER ? UNIT_PMUS | by_core : by_core;
}

bool plan_uses(const struct plan *p, unsigned int pmus)
{
	for (int i = 0; i < p->schema.n; i++)
		if (p->schema.columns[i].pmus & pmus)
			return true;
	return false;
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

		if (column->pmus & UNIT_PMUS && may_count(column, &c->pmu) &&
		    (!column->entry || cluster_has(p, c, column->event.config)))
			share_add(s, i, column->event);
	}
}

void share_of_l2core(const struct plan *p, struct share *s)
{
	s->pmu = &p->machine->l2core;
	s->n = 0;
	for (int i = 0; i < p->schema.n; i++) {
		const struct column *c = &p->schema.columns[i];

		if (c->pmus & L2CORE_PMU)
			share_add(s, i, c->event);
	}
}

void share_of_cpu(const struct plan *p, int cpu, struct share *s)
{
	s->pmu = cpu_pmu_of(p->machine, cpu);
	s->n = 0;
	for (int i = 0; i < p->schema.n && s->pmu; i++) {
		const struct column *c = &p->schema.columns[i];
		const struct entry *e = c->entry;
		uint64_t code = c->event.config;

		if (!(c->pmus & ANY_CORE_PMU) || !may_count(c, s->pmu))
			continue;
		if (c->pmus & CORE_STAND_INS)
			e = stand_in(p->machine, e ?: catalog_find_code(p->catalog, code), cpu);
		if (e || c->pmus & CORE_STAND_INS)
			code = e ? code_on_cpu(p->machine, e, cpu) : NO_CODE;
		if (code != NO_CODE)
			share_add(s, i, (struct event){ code });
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

/* To the user, the cores' own events and their stand-ins come from the same place. */
static int origin_of(const struct plan *p, const struct column *c)
{
	int origins = 0;

	for (int i = 0; c->formula && i < c->formula->nr_names; i++)
		if (c->inputs[i] >= 0)
			origins |= origin_of(p, &p->schema.columns[c->inputs[i]]);
	return origins | (c->pmus & ~ANY_CORE_PMU) | (c->pmus & ANY_CORE_PMU ? CORE_PMUS : 0);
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

	if (origins & UNIT_PMUS) {
		part = without_numbers(m->clusters->pmu.name);
		text = format("the clusters' PMU (%s, %s)", part,
			      m->driver == OUR_DRIVER ? "l2cache_pmu" : "the kernel's driver");
		free(part);
	}
	if (origins & L2CORE_PMU)
		join_text(&text, " and ", "l2core");
	if (origins & CORE_PMUS) {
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

	for (int origins = 1; origins < CORE_STAND_INS; origins++) {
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
	if (p->system) {
		char *name = without_numbers(p->system->machine->clusters->pmu.name);

		join_text(&all, "; ", "the system's rows from ");
		join_text(&all, "", name);
		free(name);
	}
	return all;
}
