// SPDX-License-Identifier: GPL-2.0-only
/* The machine as JSON, for those that may know nothing else of it. What is unknown is null. */
#include <sys/utsname.h>

#include "machine/describe.h"

static json_t *text_or_null(const char *text)
{
	char *copy = printable(must(strdup(text ?: "")));
	json_t *value = *copy && strcmp(copy, "unknown") ? json_string(copy) : json_null();

	free(copy);
	return value;
}

static json_t *number_or_null(const char *text)
{
	uint64_t number;

	return parse_number(text, INT32_MAX, &number) ? json_null() : json_integer(number);
}

static json_t *package_of(int cpu)
{
	return number_or_null(read_line(CPUS "/cpu%d/topology/physical_package_id", cpu));
}

static json_t *node_of(int cpu)
{
	glob_t links = find_paths(CPUS "/cpu%d/node[0-9]*", cpu);
	json_t *node = number_or_null(links.gl_pathc ? basename(links.gl_pathv[0]) + 4 : "");

	globfree(&links);
	return node;
}

static json_t *cap_of(const struct cluster *c, const char *name)
{
	return number_or_null(c->pmu.name ? read_line(PMUS "/%s/caps/%s", c->pmu.name, name) : "");
}

/* What @value_of gives for the cluster's online CPUs, or null if it differs between them. */
static json_t *common_to(const struct cluster *c, json_t *(*value_of)(int cpu))
{
	json_t *common = NULL;

	for_each_cpu(cpu, &c->cpus) {
		json_t *own = cpu_online(cpu) ? value_of(cpu) : NULL;

		if (own && common && !json_equal(own, common)) {
			json_decref(common);
			common = json_null();
		}
		common = common ?: json_incref(own);
		json_decref(own);
	}
	return common ?: value_of(next_cpu(&c->cpus, -1));
}

/* The name of the cluster's kind of core or, if it has several, each name with its CPUs. */
static json_t *cores_of(const struct machine *m, const struct cluster *c)
{
	char *text = NULL;
	json_t *value;

	for_each_kind(k, m) {
		cpu_set_t common;
		char *cpus;

		CPU_AND(&common, &k->cpus, &c->cpus);
		if (!k->name || !CPU_COUNT(&common))
			continue;
		join_text(&text, " ", k->name);
		if (CPU_EQUAL(&common, &c->cpus))
			break;
		cpus = format_cpus(&common);
		join_text(&text, ":", cpus);
		free(cpus);
	}
	value = text_or_null(text);
	free(text);
	return value;
}

json_t *describe_cluster(const struct machine *m, const struct cluster *c)
{
	int online = 0, any = next_cpu(&c->cpus, -1), level = c->cache_level;
	json_t *o = must(json_object());

	/* An offline CPU has no topology or cache files. */
	for_each_cpu(cpu, &c->cpus) {
		if (cpu_online(cpu)) {
			any = cpu;
			online++;
		}
	}
	json_object_set_new(o, "cluster", json_integer(c->id));
	json_object_set_new(o, "cpus", text_or_null(c->cpu_list));
	json_object_set_new(o, "online", json_integer(online));
	json_object_set_new(o, "package", common_to(c, package_of));
	json_object_set_new(o, "node", common_to(c, node_of));
	json_object_set_new(o, "cache", level ? json_sprintf("L%d", level) : json_null());
	json_object_set_new(o, "size", text_or_null(cache_file(any, level, "size")));
	json_object_set_new(o, "identifier", text_or_null(c->identifier));
	json_object_set_new(o, "counters", cap_of(c, "counters"));
	json_object_set_new(o, "bits", cap_of(c, "counter_width"));
	json_object_set_new(o, "pmu", text_or_null(c->pmu.name));
	json_object_set_new(o, "cores", cores_of(m, c));
	return o;
}

const char *machine_model(void)
{
	const char *name = read_line("/sys/class/dmi/id/product_name");

	return *name ? name : read_line("/sys/firmware/devicetree/base/model");
}

json_t *describe_machine(const struct machine *m)
{
	json_t *clusters = must(json_array());
	struct utsname system;

	uname(&system);
	for_each_cluster(c, m)
		json_array_append_new(clusters, describe_cluster(m, c));
	return must(json_pack("{so,so,so,so,so}", "host", text_or_null(system.nodename),
			      "model", text_or_null(machine_model()),
			      "kernel", text_or_null(system.release),
			      "identifier", text_or_null(m->identifier), "clusters", clusters));
}
