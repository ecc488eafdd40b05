// SPDX-License-Identifier: GPL-2.0-only
/* l2stat topology: a line for each cluster. */
#include "cmd/cmd.h"

static char *or_dash(const char *text)
{
	return format("%s", *text && strcmp(text, "unknown") && strcmp(text, "-1") ? text : "-");
}

static char *node_of(int cpu)
{
	glob_t links = find_paths(CPUS "/cpu%d/node[0-9]*", cpu);
	char *node = or_dash(links.gl_pathc ? basename(links.gl_pathv[0]) + strlen("node") : "");

	globfree(&links);
	return node;
}

static char *cap_of(const struct cluster *c, const char *name)
{
	return or_dash(c->pmu.name ? read_line(PMUS "/%s/caps/%s", c->pmu.name, name) : "");
}

static void describe(struct grid *grid, const struct cluster *c)
{
	int level = c->cache_level;
	int online = 0, any = next_cpu(&c->cpus, -1);

	/* An offline CPU has no topology or cache files. */
	for_each_cpu(cpu, &c->cpus) {
		if (cpu_online(cpu)) {
			any = cpu;
			online++;
		}
	}
	grid_cell(grid, format("%d", c->id));
	grid_cell(grid, or_dash(c->cpu_list));
	grid_cell(grid, format("%d", online));
	grid_cell(grid, or_dash(read_line(CPUS "/cpu%d/topology/physical_package_id", any)));
	grid_cell(grid, node_of(any));
	grid_cell(grid, level ? format("L%d", level) : or_dash(""));
	grid_cell(grid, or_dash(cache_file(any, level, "size")));
	grid_cell(grid, or_dash(c->identifier ?: ""));
	grid_cell(grid, cap_of(c, "counters"));
	grid_cell(grid, cap_of(c, "counter_width"));
	grid_cell(grid, or_dash(c->pmu.name ?: ""));
}

int cmd_topology(struct setup *s, const struct options *opt)
{
	static const char *const titles[] = {
		"cluster", "cpus", "online", "package", "node", "cache", "size", "identifier",
		"counters", "bits", "pmu",
	};
	struct grid grid = {};

	setup_machine(s, opt);
	for (int i = 0; i < ARRAY_SIZE(titles); i++)
		grid_title(&grid, format("%s", titles[i]), false);
	for_each_cluster(c, &s->machine)
		describe(&grid, c);
	grid_print(&grid, stdout);
	return 0;
}
