// SPDX-License-Identifier: GPL-2.0-only
/* The steps with which most commands begin. */
#include "cmd/cmd.h"
#include "machine/bus.h"
#include "machine/describe.h"
#include "source/trial.h"

static void choose_clusters(struct machine *m, const struct options *opt)
{
	if (m->blocked)
		note("the clusters' PMUs are not used: %s", m->blocked);
	if (m->guess)
		note("%s", m->guess);
	if (opt->clusters.n)
		machine_keep_clusters(m, &opt->clusters);
}

/* For a command that counts nothing, and so needs no PMU. */
void setup_clusters(struct setup *s, const struct options *opt)
{
	machine_discover(&s->machine);
	if (!s->machine.nr_clusters)
		die("sysfs shows no CPU; is /sys mounted?");
	choose_clusters(&s->machine, opt);
}

void setup_machine(struct setup *s, const struct options *opt)
{
	struct machine *m = &s->machine;

	machine_discover(m);
	if (!m->nr_clusters || (!m->driver && !m->nr_cpu_pmus))
		die("this machine has no PMU with cache events; 'l2stat doctor' says why");
	choose_clusters(m, opt);
}

static void add_listed_events(struct catalog *c, const struct machine *m)
{
	const char *name;
	json_t *code;

	for (int i = 0; i < m->nr_cpu_pmus; i++)
		json_object_foreach(m->cpu_pmus[i].events, name, code)
			if (!cpu_code_flaw(json_integer_value(code)))
				catalog_add_listed(c, name, json_integer_value(code));
}

void setup_lists(struct setup *s, const struct options *opt, enum scope scope)
{
	const struct machine *m = &s->machine;

	lists_add_built_in(&s->catalog, m->identifier);
	if (m->driver && !m->known_family) {
		char *text = machine_event_list(m);
		struct list list = { OWN_LIST, "sysfs", text, strlen(text) };

		if (catalog_add(&s->catalog, &list, m->identifier))
			die("%s", last_error());
		free(text);
	}
	lists_add_users(&s->catalog, m->identifier, CLUSTER_LIST, opt->lists.word, opt->lists.n);
	lists_add_users(&s->catalog, m->identifier, CPU_LIST, opt->cpu_lists.word,
			opt->cpu_lists.n);
	add_listed_events(&s->catalog, m);
	lists_finish(&s->catalog, &m->family);
	s->plan.machine = m;
	s->plan.catalog = &s->catalog;
	s->plan.scope = scope;
	s->plan.schema.bytes_per_beat = opt->bytes_per_beat;
	/* The file is about this machine, and --save must be able to mend it. */
	if (!opt->bytes_per_beat && !opt->identifier && !opt->save)
		s->plan.schema.bytes_per_beat = bus_width_load();
}

/* Finds out what sysfs does not say about the cores' PMUs, by trying them. */
void setup_cores(struct setup *s)
{
	trial_measure_counters(&s->machine, s->plan.scope == ONE_TASK);
	trial_check_events(&s->machine);
}

void setup_quietly(struct setup *s, enum scope scope)
{
	machine_discover(&s->machine);
	setup_lists(s, &(struct options){}, scope);
	setup_cores(s);
}

void setup_columns(struct setup *s, const struct options *opt)
{
	const struct column **ruled = must(calloc(opt->rules.n + 1, sizeof(*ruled)));
	struct plan *p = &s->plan;
	bool named = p->schema.n || opt->events.n;

	p->per_kind = opt->per_kind;
	for (int i = 0; i < opt->events.n; i++)
		setup_add_events(s, opt, opt->events.word[i]);
	if (p->scope == EACH_USER && named && !p->schema.n)
		die("top needs an event that tasks can be ranked by; add one, as in -e llc_miss");
	if (!named || opt->rules.n || columns_need_cores(p))
		setup_cores(s);
	if (!named) {
		columns_add_defaults(p);
		setup_system_defaults(s, opt);
	}
	if (p->by_default && opt->sort && shown_column(&p->schema, opt->sort) < 0)
		columns_add(p, opt->sort);
	for (int i = 0; i < opt->rules.n; i++)
		if (!same_name(opt->rules.rule[i].name, DURATION_TIME))
			ruled[i] = setup_add_events(s, opt, opt->rules.rule[i].name);
	setup_finish_system(s);
	columns_finish(p);
	/* A rule may spell its event in any way, and the results go by the column's name. */
	for (int i = 0; i < opt->rules.n; i++)
		if (ruled[i])
			opt->rules.rule[i].name = ruled[i]->name;
	free(ruled);
	/* A neighbour matters wherever it shares the cache, whichever unit its CPU belongs to. */
	if (p->scope == EACH_USER && s->machine.driver && !plan_uses(p, UNIT_PMUS))
		join_clusters_by_cache(&s->machine);
}

/* All that a sink may know of the machine and of the command. */
json_t *describe_run(const struct setup *s, const struct options *opt)
{
	json_t *command = opt->command ? must(json_array()) : NULL;
	char *origins = plan_origins(&s->plan);
	json_t *run;

	for (char **word = opt->command; word && *word; word++)
		json_array_append_new(command, json_text(*word));
	run = must(json_pack("{ss,so,so*,so}", "l2stat", L2STAT_VERSION,
			     "machine", describe_machine(&s->machine), "command", command,
			     "origins", json_text(origins ?: "")));
	free(origins);
	return run;
}

void require_cluster_pmu(const struct setup *s, const char *command)
{
	if (!s->machine.driver)
		die("%s needs a cluster PMU, and this machine has none; 'l2stat doctor' says why",
		    command);
}
