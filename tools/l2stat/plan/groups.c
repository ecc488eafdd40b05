// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which columns share a perf group. A ratio is right only if its events were on
 * the counters at the same time, so a metric's events form a bundle if they fit.
 */
#include "plan/plan.h"

/* A small bundle still finds room if another user, such as "top", pins some counters later. */
#define LARGEST_BUNDLE	3
/* No core is known to have fewer. It is assumed where the counters could not be measured. */
#define FEWEST_COUNTERS	2

/* Each core keeps to its share, so that none has to take turns. NULL: any core. */
int counters_for_a_core(const struct plan *p, const struct cluster *wanted)
{
	int counters = MAX_COLUMNS;

	for_each_cluster(c, p->machine)
		if (!wanted || c == wanted)
			counters = MIN(counters, c->pmu.counters / MAX(CPU_COUNT(&c->cpus), 1));
	return MAX(counters, 1);
}

static bool is_cpu_pmu(const struct machine *m, const struct pmu *pmu)
{
	for (int i = 0; i < m->nr_cpu_pmus; i++)
		if (pmu == &m->cpu_pmus[i])
			return true;
	return false;
}

struct room {
	struct family rules;
	int counters;
	bool cycle_counter;
};

static struct room room_of_a_cpu(const struct pmu *pmu)
{
	struct room r = {
		.rules = family_without_rules("cores"),
		.counters = pmu->counters ?: FEWEST_COUNTERS,
		.cycle_counter = pmu->cycle_counter,
	};

	r.rules.cycles = CPU_CYCLES;
	return r;
}

/* A bundle must fit every kind of core. It relies on the cycle counter only where it has to. */
static struct room room_for_a_bundle(const struct machine *m)
{
	struct room r = room_of_a_cpu(&(struct pmu){ .counters = LARGEST_BUNDLE });
	bool cycle_counter = true;

	for (int i = 0; i < m->nr_cpu_pmus; i++) {
		r.counters = MIN(r.counters, room_of_a_cpu(&m->cpu_pmus[i]).counters);
		cycle_counter &= m->cpu_pmus[i].cycle_counter;
	}
	r.cycle_counter = cycle_counter && r.counters < LARGEST_BUNDLE;
	return r;
}

static bool fit(const struct room *r, const struct event *events, int n)
{
	int group[MAX_COLUMNS];

	return pack(&r->rules, r->counters, r->cycle_counter, events, n, group) <= 1;
}

static bool columns_fit(const struct schema *s, const struct room *r, const bool *chosen)
{
	struct event events[MAX_COLUMNS];
	int n = 0;

	for (const struct column *c = s->columns; c < s->columns + s->n; c++) {
		if (!chosen[c - s->columns])
			continue;
		/* Its code differs between kinds of core, so it may not share a counter. */
		if (c->entry && c->entry->role)
			events[n++] = (struct event){ MAX_CPU_CODE + c->entry->role };
		else
			events[n++] = c->event;
	}
	return fit(r, events, n);
}

/* If the cores count a column as well as the units do, it is bundled to suit the cores. */
static unsigned int limiting_pmus(const struct column *c)
{
	return c->pmus & ANY_CORE_PMU ?: c->pmus;
}

/*
 * The metric's events join the bundles that they are in. If that is too much for
 * one group, the metric counts its own copies of those that are in other bundles.
 */
static void bundle_metric(struct plan *p, struct column *metric, unsigned int pmus,
			  const struct room *r)
{
	bool own[MAX_COLUMNS] = {}, joined[MAX_COLUMNS] = {}, bundles[MAX_COLUMNS] = {};
	struct schema *s = &p->schema;
	int members[MAX_COLUMNS] = {}, bundle = metric - s->columns;

	for (int i = 0; i < metric->formula->nr_names; i++) {
		int input = metric->inputs[i];

		if (input >= 0 && limiting_pmus(&s->columns[input]) & pmus) {
			own[input] = true;
			bundles[s->columns[input].bundle] = true;
		}
	}
	for (int i = 0; i < s->n; i++) {
		if (!(limiting_pmus(&s->columns[i]) & pmus))
			continue;
		joined[i] = bundles[s->columns[i].bundle];
		members[s->columns[i].bundle]++;
	}

	if (columns_fit(s, r, joined)) {
		for (int i = 0; i < s->n; i++)
			if (joined[i])
				s->columns[i].bundle = bundle;
		return;
	}
	if (!columns_fit(s, r, own))
		return;
	for (int i = 0; i < metric->formula->nr_names; i++) {
		int *input = &metric->inputs[i];

		if (*input < 0 || !own[*input])
			continue;
		if (members[s->columns[*input].bundle] > 1) {
			if (s->n == MAX_COLUMNS)
				continue;
			s->columns[s->n] = s->columns[*input];
			s->columns[s->n].shown = false;
			*input = s->n++;
		}
		s->columns[*input].bundle = bundle;
	}
}

void bundle_metrics(struct plan *p)
{
	struct room cluster = { p->machine->family, MAX_COLUMNS, true };
	struct room cpu = room_for_a_bundle(p->machine);

	for_each_cluster(c, p->machine) {
		cluster.counters = MIN(cluster.counters, MAX(c->pmu.counters, 1));
		cluster.cycle_counter &= c->pmu.cycle_counter;
	}
	if (p->scope != EACH_CLUSTER && p->scope != EACH_USER)
		cluster.counters = counters_for_a_core(p, NULL);
	for (struct column *c = p->schema.columns; c < p->schema.columns + p->schema.n; c++) {
		if (!c->formula)
			continue;
		bundle_metric(p, c, UNIT_PMUS | L2CORE_PMU, &cluster);
		bundle_metric(p, c, ANY_CORE_PMU, &cpu);
	}
}

static int bundle_of(const struct plan *p, const struct share *s, int i)
{
	return p->schema.columns[s->columns[i]].bundle;
}

static bool bundles_are_whole(const struct plan *p, const struct share *s)
{
	for (int i = 0; i < s->n; i++)
		for (int j = 0; j < i; j++)
			if (bundle_of(p, s, i) == bundle_of(p, s, j) &&
			    s->groups[i] != s->groups[j])
				return false;
	return true;
}

/* Put the bundle of member @first into the first group that has room for it. */
static void place_bundle(const struct plan *p, struct share *s, const struct room *r, int first)
{
	struct event events[MAX_COLUMNS];
	int group, n;

	for (group = 0; group < s->nr_groups; group++) {
		n = 0;
		for (int i = 0; i < s->n; i++)
			if (s->groups[i] == group || bundle_of(p, s, i) == bundle_of(p, s, first))
				events[n++] = s->events[i];
		if (fit(r, events, n))
			break;
	}
	s->nr_groups = MAX(s->nr_groups, group + 1);
	for (int i = 0; i < s->n; i++)
		if (bundle_of(p, s, i) == bundle_of(p, s, first))
			s->groups[i] = group;
}

/* The fewest groups, unless that would part a bundle. @counters is not for a CPU's PMU. */
void share_pack(const struct plan *p, struct share *s, int counters)
{
	struct room r = { p->machine->family, counters, s->pmu && s->pmu->cycle_counter };

	if (is_cpu_pmu(p->machine, s->pmu))
		r = room_of_a_cpu(s->pmu);
	s->nr_groups = pack(&r.rules, r.counters, r.cycle_counter, s->events, s->n, s->groups);
	if (bundles_are_whole(p, s))
		return;

	s->nr_groups = 0;
	for (int i = 0; i < s->n; i++)
		s->groups[i] = -1;
	for (int i = 0; i < s->n; i++)
		if (s->groups[i] < 0)
			place_bundle(p, s, &r, i);
}

/*
 * A task's group cannot be split later, since its children have inherited it. So each
 * bundle is a group of its own, unless only larger groups let all events run at once.
 */
void share_pack_for_task(const struct plan *p, struct share *s)
{
	struct room r = room_of_a_cpu(s->pmu);
	int needed = 0;

	s->nr_groups = 0;
	for (int i = 0; i < s->n; i++) {
		int first = 0;

		while (bundle_of(p, s, first) != bundle_of(p, s, i))
			first++;
		s->groups[i] = first < i ? s->groups[first] : s->nr_groups++;
		needed += !r.cycle_counter || s->events[i].config != CPU_CYCLES;
	}
	if (is_cpu_pmu(p->machine, s->pmu) && needed > r.counters)
		share_pack(p, s, 0);
}
