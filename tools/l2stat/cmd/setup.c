// SPDX-License-Identifier: GPL-2.0-only
/* The steps with which most commands begin. */
#include "cmd/cmd.h"
#include "machine/bus.h"
#include "machine/describe.h"

void setup_machine(struct setup *s, const struct options *opt)
{
	struct machine *m = &s->machine;

	machine_discover(m);
	if (!m->nr_clusters)
		die("this machine has no PMU for its clusters or cores; 'l2stat doctor' says why");
	if (m->guess)
		note("%s", m->guess);
	if (opt->clusters.n)
		machine_keep_clusters(m, &opt->clusters);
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
	lists_add_users(&s->catalog, m->identifier, CLUSTER_LIST, opt->lists, opt->nr_lists);
	lists_add_users(&s->catalog, m->identifier, CPU_LIST, opt->cpu_lists, opt->nr_cpu_lists);
	lists_finish(&s->catalog, &m->family);
	s->plan.machine = m;
	s->plan.catalog = &s->catalog;
	s->plan.scope = scope;
	s->plan.schema.bytes_per_beat = opt->bytes_per_beat;
	/* The file is about this machine, and --save must be able to mend it. */
	if (!opt->bytes_per_beat && !opt->identifier && !opt->save)
		s->plan.schema.bytes_per_beat = bus_width_load();
}

void setup_columns(struct setup *s, const struct options *opt)
{
	for (int i = 0; i < opt->nr_events; i++)
		columns_add(&s->plan, opt->events[i]);
	if (!s->plan.schema.n)
		columns_add_defaults(&s->plan);
	for (int i = 0; i < opt->nr_rules; i++)
		if (!same_name(opt->rules[i].name, DURATION_TIME))
			columns_add(&s->plan, opt->rules[i].name);
	columns_finish(&s->plan);
}

static json_t *json_text(const char *text)
{
	char *copy = printable(must(strdup(text)));
	json_t *value = json_string(copy);

	free(copy);
	return value;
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
