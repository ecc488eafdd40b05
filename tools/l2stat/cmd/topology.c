// SPDX-License-Identifier: GPL-2.0-only
/* l2stat topology: a line for each cluster. */
#include "cmd/cmd.h"
#include "machine/describe.h"

static void add_row(struct grid *grid, json_t *cluster)
{
	const char *key;
	json_t *value;

	if (!grid->nr_cells)
		json_object_foreach(cluster, key, value)
			grid_title(grid, format("%s", key), false);
	json_object_foreach(cluster, key, value)
		grid_cell(grid, json_is_integer(value) ? format("%lld", json_integer_value(value)) :
				format("%s", json_string_value(value) ?: "-"));
	json_decref(cluster);
}

int cmd_topology(struct setup *s, const struct options *opt)
{
	struct grid grid = { terminal_width(STDOUT_FILENO), 1 };

	setup_clusters(s, opt);
	for_each_cluster(c, &s->machine) {
		if (opt->style == JSON)
			put_json_line(stdout, describe_cluster(&s->machine, c), 9);
		else
			add_row(&grid, describe_cluster(&s->machine, c));
	}
	grid_print(&grid, stdout);
	return 0;
}
