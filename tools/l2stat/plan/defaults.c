// SPDX-License-Identifier: GPL-2.0-only
/*
 * The columns when the user names none. A table has the portable names. Output for programs
 * also has the hardware's own default events, which are called its details here.
 */
#include "plan/plan.h"

/* Each event of "top" holds a counter on every core all the time, so it takes few details. */
#define DETAILS_OF_TOP	2

/* How near an entry is to the shared cache. The nearest comes first. */
enum nearness { OF_CLUSTER, OF_SHARED_LEVEL, OF_SOME_CACHE, OF_CORE, NEARNESSES };

static enum nearness nearness(const struct plan *p, const struct entry *e)
{
	if (!e->of_cpu)
		return OF_CLUSTER;
	if (!e->cache_level || (p->machine->driver && p->scope != EACH_USER))
		return OF_CORE;
	return e->cache_level == p->machine->clusters->cache_level ? OF_SHARED_LEVEL :
		OF_SOME_CACHE;
}

/* "top" counts one pinned group on each CPU, so all of its events must fit one PMU at once. */
static bool fits_top(const struct plan *p)
{
	struct plan trial = *p;
	struct share l2core, s;

	columns_add_inputs(&trial);
	share_of_l2core(&trial, &l2core);
	for_each_kind(k, p->machine) {
		share_of_kind(&trial, k->pmu, &s);
		share_pack(&trial, &s, 0);
		if (s.nr_groups + !!l2core.n > 1)
			return false;
	}
	return true;
}

/* Where the portable names tell too little, a table has the hardware's own defaults too. */
static bool is_detail(const struct plan *p, const struct entry *e)
{
	if (!e->built_in || e->portable || e->in_table)
		return false;
	if (p->scope == EACH_USER ? shown_column(&p->schema, LLC_MISS) >= 0 :
				    plan_can_count(p, LLC_MISS))
		return true;
	return e->of_cpu && plan_can_count(p, LLC_ACCESS);
}

static void add_default(struct plan *p, const struct entry *e)
{
	bool detail = is_detail(p, e);
	int before = p->schema.n;
	struct column *c;

	if ((detail && p->for_table) || describes_no_shared_cache(p->machine, e))
		return;
	c = column_for(p, e);
	c->shown = true;
	c->detail = detail;
	if (p->scope == EACH_USER && before && !fits_top(p))
		p->schema.n = before;
}

static void add_portable(struct plan *p, const char *name)
{
	const struct entry *e = catalog_find(p->catalog, name);

	if (e && e->portable && plan_can_count(p, name))
		add_default(p, e);
}

static void add_counts_and_rate(struct plan *p)
{
	add_portable(p, LLC_ACCESS);
	add_portable(p, LLC_MISS);
	add_portable(p, "llc_miss_rate");
}

static void add_instruction_metrics(struct plan *p)
{
	add_portable(p, "llc_mpki");
	add_portable(p, "ipc");
}

static bool is_own_default(const struct plan *p, const struct entry *e, enum nearness n)
{
	return e->by_default && !e->portable && nearness(p, e) == n;
}

/* Adds the details of nearness @n, or else the other defaults of the hardware or the user. */
static void add_own(struct plan *p, enum nearness n, bool details)
{
	for_each_entry(e, p->catalog) {
		const char *obstacle;

		if (!is_own_default(p, e, n) || is_detail(p, e) != details)
			continue;
		obstacle = entry_obstacle(p, e);
		if (!obstacle)
			add_default(p, e);
		else if (!strcmp(obstacle, NEEDS_BUS_WIDTH))
			plan_note(p, format("%s is not shown: %s", e->name, obstacle));
	}
}

static bool has_inputs(const struct schema *s, const struct expr *formula)
{
	for (int i = 0; i < formula->nr_names; i++)
		if (shown_column(s, formula->names[i]) < 0)
			return false;
	return true;
}

/* The first events of the nearest kind that this machine has, and the metrics made of those. */
static void add_own_to_top(struct plan *p)
{
	int events = 0;

	for (enum nearness n = 0; n < OF_CORE && !events; n++) {
		for_each_entry(e, p->catalog) {
			if (!is_own_default(p, e, n) || entry_obstacle(p, e))
				continue;
			if (e->formula ? has_inputs(&p->schema, e->formula) :
					 events++ < DETAILS_OF_TOP)
				add_default(p, e);
		}
	}
}

static void explain_choice(struct plan *p)
{
	const struct entry *miss = input_of_metric(p, LLC_MISS);
	const char *why = entry_obstacle(p, miss);

	if (!miss->role || shown_column(&p->schema, LLC_ACCESS) < 0)
		return;
	if (why) {
		plan_note(p, format("%s and its ratios are not shown: %s", LLC_MISS, why));
		return;
	}
	for_each_kind(k, p->machine) {
		if (k->finding)
			plan_note(p, format("%s; other events are used instead", k->finding));
		if (k->type.caveat)
			plan_note(p, format("%s", k->type.caveat));
	}
}

void columns_add_defaults(struct plan *p)
{
	p->by_default = true;
	p->schema.by_default = true;
	if (p->scope == EACH_USER) {
		add_counts_and_rate(p);
		add_own_to_top(p);
		add_portable(p, MEMORY_STALL);
		add_instruction_metrics(p);
	} else {
		add_own(p, OF_CLUSTER, true);
		add_own(p, OF_SHARED_LEVEL, true);
		add_counts_and_rate(p);
		add_instruction_metrics(p);
		add_portable(p, MEMORY_STALL);
		for (enum nearness n = 0; n < NEARNESSES; n++) {
			add_own(p, n, false);
			if (n > OF_SHARED_LEVEL)
				add_own(p, n, true);
		}
	}
	explain_choice(p);
	if (p->schema.n && (p->scope != EACH_USER || !p->schema.columns->formula))
		return;
	for_each_entry(e, p->catalog)
		if (e->by_default && !e->of_cpu && !e->portable && entry_obstacle(p, e))
			die("cannot measure %s, or any other default: %s", e->name,
			    entry_obstacle(p, e));
	die("no default event can be measured this way; name some with -e, "
	    "and see 'l2stat list' and 'l2stat doctor'");
}
