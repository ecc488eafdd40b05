// SPDX-License-Identifier: GPL-2.0-only
/* l2stat topology: a line for each cluster. */
#include "l2stat.h"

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

static char *cache_size(int cpu, int level)
{
	for (int i = 0; level && i < 16; i++)
		if (atoi(read_line(CPUS "/cpu%d/cache/index%d/level", cpu, i)) == level)
			return or_dash(read_line(CPUS "/cpu%d/cache/index%d/size", cpu, i));
	return or_dash("");
}

static void describe(struct libscols_line *line, const struct pmu *c)
{
	int level = atoi(read_line(PMUS "/%s/cache_level", c->name));
	int online = 0, any = next_cpu(&c->cpus, -1), n = 0;

	/* An offline CPU has no topology or cache files. */
	for_each_cpu(cpu, &c->cpus) {
		if (cpu_online(cpu)) {
			any = cpu;
			online++;
		}
	}
	table_cell(line, n++, format("%d", c->id));
	table_cell(line, n++, or_dash(c->cpu_list));
	table_cell(line, n++, format("%d", online));
	table_cell(line, n++, or_dash(read_line(CPUS "/cpu%d/topology/physical_package_id", any)));
	table_cell(line, n++, node_of(any));
	table_cell(line, n++, level ? format("L%d", level) : or_dash(""));
	table_cell(line, n++, cache_size(any, level));
	table_cell(line, n++, or_dash(c->identifier));
	table_cell(line, n++, or_dash(read_line(PMUS "/%s/caps/counters", c->name)));
	table_cell(line, n++, or_dash(read_line(PMUS "/%s/caps/counter_width", c->name)));
}

int cmd_topology(void)
{
	static const char *const titles[] = {
		"cluster", "cpus", "online", "package", "node", "cache", "size", "identifier",
		"counters", "bits",
	};
	struct libscols_table *table;

	machine_require();
	table = table_new(stdout);
	for (int i = 0; i < ARRAY_SIZE(titles); i++)
		table_column(table, titles[i], 0);
	for_each_cluster(c)
		describe(table_line(table), c);
	table_print(table);
	return 0;
}
