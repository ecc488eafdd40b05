// SPDX-License-Identifier: GPL-2.0-only
/* From the names that the user gave, or the defaults, to what must be counted. */
#include <fnmatch.h>

#include "plan/plan.h"

/* Each event of "top" holds a counter on every core, all the time. */
#define DEFAULTS_OF_TOP	2

static struct column *find_column(struct schema *s, const char *name)
{
	for (struct column *c = s->columns; c < s->columns + s->n; c++)
		if (same_name(c->name, name))
			return c;
	return NULL;
}

/* The terms that every family has are about samples, and make no sense for counting. */
static bool takes_term(const struct machine *m, const struct column *c, const char *name)
{
	if (c->formula || c->of_cpu || !m->driver ||
	    !fnmatch("@(source|spread|sample)", name, FNM_EXTMATCH))
		return false;
	return !m->family.nr_settings || has_settings(&m->family, c->event.config);
}

static void apply_terms(const struct machine *m, struct column *c, const char *terms)
{
	char *copy = terms ? must(strdup(terms)) : NULL, *rest = copy;

	while (rest) {
		char *value = strsep(&rest, ":"), *name = strsep(&value, "=");

		if (!takes_term(m, c, name))
			die("%s: the event has no setting '%s'", c->name, name);
		if (term_set(&m->clusters->pmu, &c->event, name, value ?: ""))
			die("%s: %s", c->name, last_error());
	}
	free(copy);
}

static struct column *need_column(struct plan *p, const char *name, const struct entry *e)
{
	struct schema *s = &p->schema;
	struct column *c = find_column(s, name);

	if (c)
		return c;
	if (s->n == MAX_COLUMNS)
		die("more than %d events and metrics", MAX_COLUMNS);
	c = &s->columns[s->n];
	*c = (struct column){ must(strdup(name)), "", 1, .entry = e, .bundle = s->n };
	s->n++;
	if (e) {
		c->unit = e->unit;
		c->scale = e->scale;
		c->formula = e->formula;
		c->of_cpu = e->of_cpu;
		c->event.config = e->code;
		apply_terms(p->machine, c, e->terms);
	}
	return c;
}

static void add_event(struct plan *p, struct spelling *s)
{
	const struct machine *m = p->machine;
	const struct entry *e = s->entry;
	char *terms = s->settings, *label;
	const char *obstacle;
	struct column *c;

	/* With no cluster PMU, a raw code can only be the cores'. */
	if (e)
		obstacle = entry_obstacle(p, e);
	else if (m->driver && !s->of_cpu)
		obstacle = code_obstacle(p, s->code);
	else
		obstacle = cpu_code_flaw(s->code);
	label = e ? format("%s", e->name) :
		    format("%s0x%" PRIx64, s->of_cpu && m->driver ? CORE_PREFIX : "", s->code);
	if (obstacle)
		die("cannot measure %s: %s", label, obstacle);

	if (terms)
		join_text(&label, ":", terms);
	c = need_column(p, label, e);
	free(label);
	c->shown = true;
	if (!e) {
		c->event.config = s->code;
		c->of_cpu = s->of_cpu || !m->driver;
	}
	apply_terms(m, c, terms);
	if (check_settings(&m->family, &c->event))
		die("%s: %s", c->name, last_error());
}

void columns_add(struct plan *p, const char *list)
{
	while (list) {
		struct spelling s = spelling_take(p, &list);

		add_event(p, &s);
		free(s.settings);
	}
}

/* How near an entry is to the shared cache. The first column ranks the rows. */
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

static bool has_inputs(struct schema *s, const struct expr *formula)
{
	for (int i = 0; i < formula->nr_names; i++)
		if (!find_column(s, formula->names[i]))
			return false;
	return true;
}

void columns_add_defaults(struct plan *p)
{
	struct schema *s = &p->schema;
	bool top = p->scope == EACH_USER;

	p->by_default = true;
	for (enum nearness n = 0; n < NEARNESSES && !(top && (s->n || n == OF_CORE)); n++) {
		for_each_entry(e, p->catalog) {
			const char *obstacle;

			if (!e->by_default || nearness(p, e) != n)
				continue;
			obstacle = entry_obstacle(p, e);
			if (obstacle && !top && !strcmp(obstacle, NEEDS_BUS_WIDTH))
				note("%s is not shown: %s", e->name, obstacle);
			if (obstacle)
				continue;
			if (!top ||
			    (e->formula ? has_inputs(s, e->formula) : s->n < DEFAULTS_OF_TOP))
				need_column(p, e->name, e)->shown = true;
		}
	}
	if (s->n)
		return;
	for_each_entry(e, p->catalog)
		if (e->by_default && !e->of_cpu && entry_obstacle(p, e))
			die("cannot measure %s, or any other default: %s", e->name,
			    entry_obstacle(p, e));
	die("no default event can be measured this way; name some with -e, "
	    "and see 'l2stat list' and 'l2stat doctor'");
}

static void add_inputs(struct plan *p, struct column *c)
{
	c->inputs = must(calloc(c->formula->nr_names + 1, sizeof(*c->inputs)));
	for (int i = 0; i < c->formula->nr_names; i++) {
		const char *name = c->formula->names[i];
		const struct entry *e = catalog_find(p->catalog, name);

		if (e)
			c->inputs[i] = need_column(p, e->name, e) - p->schema.columns;
		else
			c->inputs[i] = same_name(name, DURATION_TIME) ? INPUT_SECONDS : INPUT_BYTES;
	}
}

/* Ours lets such events take turns. The kernel's gives them all the last one's filter. */
static void refuse_mixed_filters(const struct plan *p)
{
	const struct column *first = NULL;

	for (const struct column *c = p->schema.columns; c < p->schema.columns + p->schema.n; c++) {
		if (!on_cluster_pmu(p, c))
			continue;
		first = first ?: c;
		if (filters_differ(&p->machine->family, &first->event, &c->event))
			die("%s and %s need different filters, which the kernel's driver would "
			    "mix up; count them in two runs", first->name, c->name);
	}
}

/* After the user's words or the defaults: what the metrics need. */
void columns_finish(struct plan *p)
{
	for (int i = 0; i < p->schema.n; i++)
		if (p->schema.columns[i].formula)
			add_inputs(p, &p->schema.columns[i]);
	if (p->machine->driver == KERNELS_DRIVER)
		refuse_mixed_filters(p);
	bundle_metrics(p);
}
