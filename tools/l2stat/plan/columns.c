// SPDX-License-Identifier: GPL-2.0-only
/* From the names that the user gave to what must be counted. */
#include <fnmatch.h>

#include "plan/plan.h"

void plan_note(struct plan *p, char *allocated)
{
	for (int i = 0; i < p->nr_notes; i++) {
		if (!strcmp(p->notes[i], allocated)) {
			free(allocated);
			return;
		}
	}
	*APPEND(p->notes, p->nr_notes) = allocated;
}

static struct column *find_column(struct schema *s, const char *name, const char *pmu)
{
	for (struct column *c = s->columns; c < s->columns + s->n; c++)
		if (same_name(c->name, name) && !strcmp(c->pmu ?: "", pmu ?: ""))
			return c;
	return NULL;
}

/* The terms that every family has are about samples, and make no sense for counting. */
static bool takes_term(const struct machine *m, const struct column *c, const char *name)
{
	if (c->formula || c->pmus & CORE_PMUS || !m->driver ||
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

static struct column *need_column(struct plan *p, const char *name, const struct entry *e,
				  const char *pmu)
{
	struct schema *s = &p->schema;
	struct column *c = find_column(s, name, pmu);

	if (c)
		return c;
	if (s->n == MAX_COLUMNS)
		die("more than %d events and metrics", MAX_COLUMNS);
	c = &s->columns[s->n];
	*c = (struct column){ must(strdup(name)), "", 1, .entry = e, .pmu = pmu, .bundle = s->n };
	s->n++;
	if (e) {
		c->unit = e->unit;
		c->scale = e->scale;
		c->formula = e->formula;
		c->pmus = e->formula ? 0 : pmus_for(p, e->of_cpu);
		c->event.config = e->code;
		apply_terms(p->machine, c, e->terms);
	}
	return c;
}

/* A portable name labels its column, whichever PMU counts it. */
struct column *column_for(struct plan *p, const struct entry *e)
{
	const struct entry *counted = e->portable ? entry_or_twin(p, e) : e;

	return need_column(p, e->name, counted, NULL);
}

static struct column *add_event(struct plan *p, struct spelling *s)
{
	const struct machine *m = p->machine;
	const struct entry *e = s->entry;
	char *terms = s->settings, *label;
	const char *obstacle;
	struct column *c;

	/* With no cluster PMU, a raw code can only be the cores'. */
	if (e)
		obstacle = e->portable ? NULL : entry_obstacle(p, e);
	else if (m->driver && !s->of_cpu)
		obstacle = code_obstacle(p, s->code);
	else
		obstacle = cpu_code_flaw(s->code);
	label = e ? format("%s", s->label ?: e->name) :
		    format("%s0x%" PRIx64, s->of_cpu && m->driver ? CORE_PREFIX : "", s->code);
	if (e && e->expr && s->pmu)
		obstacle = "a metric cannot be limited to one PMU; use --cluster or --per-kind";
	if (obstacle)
		die("cannot measure %s: %s", label, obstacle);

	if (terms)
		join_text(&label, ":", terms);
	c = need_column(p, label, e, s->pmu);
	free(label);
	c->shown = true;
	if (!e) {
		c->event.config = s->code;
		c->pmus = pmus_for(p, s->of_cpu || !m->driver);
	}
	apply_terms(m, c, terms);
	if (check_settings(&m->family, &c->event))
		die("%s: %s", c->name, last_error());
	return c;
}

/* Returns the column of the last event in @list. */
struct column *columns_add(struct plan *p, const char *list)
{
	struct column *last = NULL;

	while (list) {
		struct spelling s = spelling_take(p, &list);

		last = add_event(p, &s);
		free(s.settings);
		free(s.label);
	}
	return last;
}

void columns_add_inputs(struct plan *p)
{
	for (struct column *c = p->schema.columns; c < p->schema.columns + p->schema.n; c++) {
		if (!c->formula)
			continue;
		c->inputs = must(calloc(c->formula->nr_names + 1, sizeof(*c->inputs)));
		for (int i = 0; i < c->formula->nr_names; i++) {
			const char *name = c->formula->names[i];
			const struct entry *e = catalog_find(p->catalog, name);

			if (e)
				c->inputs[i] = column_for(p, e) - p->schema.columns;
			else if (same_name(name, DURATION_TIME))
				c->inputs[i] = INPUT_SECONDS;
			else
				c->inputs[i] = INPUT_BYTES;
		}
	}
}

bool columns_need_cores(const struct plan *p)
{
	struct plan trial = *p;

	columns_add_inputs(&trial);
	return plan_uses(&trial, ANY_CORE_PMU);
}

/*
 * A portable name that this machine cannot count gets an empty column and a note, so that
 * one command serves a whole fleet. A request that has nothing else is refused.
 */
static void explain_portable_names(struct plan *p)
{
	const struct column *first = NULL;
	bool any_counts = false;

	for_each_shown_column(i, &p->schema) {
		const struct column *c = &p->schema.columns[i];
		const char *why = c->entry ? entry_obstacle(p, c->entry) : NULL;

		any_counts |= !why;
		if (!why)
			continue;
		first = first ?: c;
		plan_note(p, format("%s has no value: %s", c->name, why));
	}
	if (!any_counts && !shows_anything(p->schema.system))
		die("cannot measure %s: %s", first->name, entry_obstacle(p, first->entry));
}

static bool is_misleading(const struct machine *m, const struct entry *e)
{
	for_each_kind(k, m)
		if (!e->role && e->code < 64 && k->misleading & 1ULL << e->code)
			return true;
	return describes_no_shared_cache(m, e);
}

/*
 * Where the user asks for misses that are in doubt, their accesses are counted too.
 * If those stay at 0, derive() shows no ratio that is built on the misses.
 */
static void watch_doubtful_events(struct plan *p)
{
	for (struct column *c = p->schema.columns; c < p->schema.columns + p->schema.n; c++) {
		const struct entry *accesses = NULL;
		char *name;

		if (!(c->pmus & CORE_PMUS) || !c->entry)
			continue;
		if (c->entry->role) {
			c->event.config = usual_code(p->machine, c->entry);
			continue;
		}
		if (!is_misleading(p->machine, c->entry))
			continue;
		plan_note(p, format("%s does not describe the shared cache on these cores; "
				    "see 'l2stat list llc'", c->name));
		name = accesses_for(c->name);
		if (name && !c->shown)
			accesses = catalog_find_of_cpu(p->catalog, name);
		if (accesses && !entry_obstacle(p, accesses))
			column_for(p, accesses);
		free(name);
	}
}

static void mark_upper_bounds(struct plan *p)
{
	struct schema *s = &p->schema;
	char *kinds = NULL;

	for_each_kind(k, p->machine)
		if (stall_code_of(k) == STALL_BACKEND)
			join_text(&kinds, " and ", k->name ?: "these cores");
	for (struct column *c = s->columns; c < s->columns + s->n && kinds; c++) {
		for (int i = 0; c->formula && i < c->formula->nr_names; i++)
			c->upper_bound |= same_name(c->formula->names[i], STALL_CYCLES);
		c->upper_bound |= c->entry && c->entry->role == ROLE_STALL;
		if (c->upper_bound && c->shown)
			plan_note(p, format("%s is only an upper bound on %s, whose event counts "
					    "other stalls too", c->name, kinds));
	}
	free(kinds);
}

/* Where one event is counted on different PMUs, each of its columns needs its own name. */
static void name_columns_by_pmu(struct schema *s)
{
	bool ambiguous[MAX_COLUMNS] = {};

	for (int i = 0; i < s->n; i++)
		for (int j = 0; j < s->n && s->columns[i].pmu; j++)
			ambiguous[i] |= i != j && same_name(s->columns[i].name, s->columns[j].name);
	for (int i = 0; i < s->n; i++)
		if (ambiguous[i])
			s->columns[i].name = format("%s/%s/", s->columns[i].pmu,
						    s->columns[i].name);
}

/* Ours lets such events take turns. The kernel's gives them all the last one's filter. */
static void refuse_mixed_filters(const struct plan *p)
{
	const struct column *first = NULL;

	for (const struct column *c = p->schema.columns; c < p->schema.columns + p->schema.n; c++) {
		if (!(c->pmus & UNIT_PMUS))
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
	explain_portable_names(p);
	columns_add_inputs(p);
	watch_doubtful_events(p);
	mark_upper_bounds(p);
	name_columns_by_pmu(&p->schema);
	if (p->machine->driver == KERNELS_DRIVER)
		refuse_mixed_filters(p);
	bundle_metrics(p);
}
