// SPDX-License-Identifier: GPL-2.0-only
/* A second plan beside the first, for the rows of the system's own PMUs. */
#include "cmd/cmd.h"

static const char *const defaults[] = {
	LLC_ACCESS,	  LLC_MISS,	     "llc_miss_rate",
	MEMORY_BANDWIDTH, MEMORY_RETRY_RATE, "peer_bandwidth",
};

void setup_system(struct setup *s)
{
	struct setup *system = must(calloc(1, sizeof(*system)));
	struct machine *m = &system->machine;
	struct catalog *c = &system->catalog;

	if (!machine_discover_system(m, &s->machine.families)) {
		free(system);
		return;
	}
	lists_add_built_in(c, m->identifier);
	lists_finish(c, &m->family);
	for (struct entry *e = c->entries; e < c->entries + c->n; e++)
		if (!e->expr && !e->of_cpu)
			e->code = system_event_code(m, e->name);
	system->plan = (struct plan){ m, c, EACH_CLUSTER };
	s->system = system;
}

bool is_system_entry(const struct entry *e)
{
	for (int i = 0; e && i < ARRAY_SIZE(defaults); i++)
		if (same_name(e->name, defaults[i]))
			return true;
	return e && !e->expr && !e->of_cpu;
}

static bool has_system_rows(const struct setup *s, const struct options *opt)
{
	return s->system && !opt->clusters.n &&
	       (s->plan.scope == EACH_CLUSTER || s->plan.scope == EACH_USER);
}

/* Returns whether only the system has @name. */
static bool add_to_system(struct setup *s, const struct options *opt, const char *name)
{
	const struct entry *e = catalog_find(&s->system->catalog, without_system_prefix(name));
	bool only = !catalog_find(&s->catalog, name);

	if (!is_system_entry(e))
		return false;
	if (has_system_rows(s, opt))
		columns_add(&s->system->plan, e->name);
	else if (only)
		die("%s belongs to the whole machine, and cannot be divided among tasks, cores or "
		    "clusters; 'l2stat -e %s -- COMMAND' counts it while a command runs",
		    name, name);
	return only;
}

struct column *setup_add_events(struct setup *s, const struct options *opt, const char *list)
{
	struct column *last = NULL;

	while (list) {
		char *word = spelling_take_word(&list);

		last = s->system && add_to_system(s, opt, word) ? NULL :
								  columns_add(&s->plan, word);
		free(word);
	}
	return last;
}

void setup_system_defaults(struct setup *s, const struct options *opt)
{
	struct plan *p = has_system_rows(s, opt) ? &s->system->plan : NULL;

	for (int i = 0; p && i < ARRAY_SIZE(defaults); i++) {
		if (plan_can_count(p, defaults[i]))
			columns_add(p, defaults[i]);
		else
			plan_note(&s->plan, format("the system's %s is not shown: this generation "
						   "of %s has no event for it", defaults[i],
						   p->machine->family.name));
	}
}

void setup_finish_system(struct setup *s)
{
	if (!s->system || !s->system->plan.schema.n)
		return;
	columns_finish(&s->system->plan);
	s->system->plan.schema.by_default = s->plan.by_default;
	s->plan.system = &s->system->plan;
	s->plan.schema.system = &s->system->plan.schema;
}
