// SPDX-License-Identifier: GPL-2.0-only
/*
 * PMUs that watch the whole system, such as a mesh's. They are described as a machine of their
 * own, which has one unit for each PMU in the place of a cluster, and no cores.
 */
#include <fnmatch.h>

#include "machine/machine.h"

/* The kernel's numbers follow the order of probing, which a reboot can change. Firmware's stay. */
static void number_units(struct machine *m)
{
	bool usable = true;
	uint64_t uid = 0;

	for (struct cluster *c = m->clusters; c < m->clusters + m->nr_clusters; c++) {
		usable &= !parse_number(read_line(PMUS "/%s/device/firmware_node/uid", c->pmu.name),
					INT16_MAX, &uid);
		c->id = uid;
		for (const struct cluster *other = m->clusters; other < c; other++)
			usable &= other->id != c->id;
	}
	for (int i = 0; i < m->nr_clusters && !usable; i++)
		m->clusters[i].id = atoi(strrchr(m->clusters[i].pmu.name, '_') + 1);
	sort_clusters(m);
}

static void add_units(struct machine *m, const struct family *f, const glob_t *pmus)
{
	for (size_t i = 0; i < pmus->gl_pathc; i++) {
		const char *name = basename(pmus->gl_pathv[i]), *part;
		struct cluster *c;

		if (fnmatch(f->system_pmu, name, FNM_EXTMATCH))
			continue;
		c = APPEND(m->clusters, m->nr_clusters);
		c->pmu.name = must(strdup(name));
		c->pmu.type = atoi(read_line(PMUS "/%s/type", name));
		c->pmu.counters = f->kernel_counters;
		part = read_line(PMUS "/%s/identifier", name);
		c->identifier = format("%s-%s", f->name, *part ? part : "unknown");
	}
}

bool machine_discover_system(struct machine *m, const struct families *families)
{
	glob_t pmus = find_paths(PMUS "/*");

	*m = (struct machine){ .driver = KERNELS_DRIVER, .known_family = true };
	for_each_family(f, families) {
		if (!f->system_pmu || m->nr_clusters)
			continue;
		add_units(m, f, &pmus);
		m->family = *f;
	}
	globfree(&pmus);
	if (!m->nr_clusters)
		return false;
	number_units(m);
	m->identifier = m->clusters->identifier;
	return true;
}

/* The names differ between generations, and the terms between kernels, so sysfs decides both. */
uint64_t system_event_code(const struct machine *m, const char *event)
{
	uint64_t code = NO_CODE;
	json_t *name;
	size_t i;

	json_array_foreach(json_object_get(m->family.sysfs_events, event), i, name)
		if (code == NO_CODE)
			code = code_of_terms(&m->clusters->pmu, json_string_value(name));
	return code;
}
