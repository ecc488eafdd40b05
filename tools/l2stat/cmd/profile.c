// SPDX-License-Identifier: GPL-2.0-only
/* l2stat profile: perf record with an event that can name code here, and one table of it. */
#include "cmd/sampling.h"

/* Functions with less of the samples than this are left out. */
#define LEAST_SHARE	0.01

/* By default, the event that "top" ranks by. */
static int choose_event(struct setup *s, const struct options *opt)
{
	struct schema *schema = &s->plan.schema;

	setup_lists(s, opt, EACH_USER);
	setup_columns(s, opt);
	if (schema->columns->formula || (opt->events.n && schema->n > 1))
		die("profile takes one event, and no metric");
	return choose_ranking(schema, true, opt).column;
}

int cmd_profile(struct setup *s, const struct options *opt)
{
	enum scope scope = require_target(opt, "profile");
	const char *data = opt->output ?: "perf.data";
	struct words record = {};
	struct process process;
	struct hotspots spots;
	int status, column;
	bool user;

	setup_machine(s, opt);
	require_privilege(opt, scope);
	column = choose_event(s, opt);
	for (int i = 0; i < s->plan.nr_notes; i++)
		if (!strstr(s->plan.notes[i], MEMORY_STALL))
			note("%s", s->plan.notes[i]);

	ADD(&record, "perf", "record", "-o", data);
	if (opt->call_graph)
		ADD(&record, "-g");
	if (opt->frequency)
		ADD(&record, "-F", format("%" PRIu64, opt->frequency));
	user = add_sampled_event(&record, &s->plan, column);
	if (user)
		note("user mode only: perf_event_paranoid forbids sampling the kernel's work");
	/* Otherwise perf asks for the kernel's callers too, and is refused. */
	if (user && opt->call_graph)
		ADD(&record, "--user-callchains");
	add_sampled_target(&record, opt);
	add_sampled_command(&record, opt);

	process_prepare(&process);
	status = run_perf_record(&process, opt, &record, data, stdout);
	if (hotspots_read(&spots, &process, data, NULL, opt->call_graph, LEAST_SHARE)) {
		note("%s", last_error());
		return status ?: EXIT_TROUBLE;
	}
	print_profile(stdout, &spots, LEAST_SHARE, s->plan.schema.columns[column].name,
		      describe_target(opt));
	return status;
}
