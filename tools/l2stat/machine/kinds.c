// SPDX-License-Identifier: GPL-2.0-only
/* The kinds of core in the machine, and which of their events describe the shared cache. */
#include "machine/machine.h"

/* A PMU may list only the CPUs that are online; one alone serves all. */
const struct pmu *cpu_pmu_of(const struct machine *m, int cpu)
{
	for (int i = 0; i < m->nr_cpu_pmus; i++)
		if (m->nr_cpu_pmus == 1 || (cpu >= 0 && CPU_ISSET(cpu, &m->cpu_pmus[i].cpus)))
			return &m->cpu_pmus[i];
	return NULL;
}

const struct cluster *cluster_of(const struct machine *m, int cpu)
{
	for_each_cluster(c, m)
		if (cpu >= 0 && CPU_ISSET(cpu, &c->cpus))
			return c;
	return NULL;
}

const struct kind *kind_of(const struct machine *m, int cpu)
{
	for_each_kind(k, m)
		if (cpu >= 0 && CPU_ISSET(cpu, &k->cpus))
			return k;
	return NULL;
}

/* The maker and the part number, without the revision. An offline CPU gives 0. */
static uint32_t part_of(int cpu)
{
	uint64_t midr;

	if (parse_number(read_line(CPUS "/cpu%d/regs/identification/midr_el1", cpu), UINT32_MAX,
			 &midr))
		return 0;
	return (midr >> 24) << 12 | (midr >> 4 & 0xfff);
}

/* A CPU whose part is not known is taken to be like the others of its PMU. */
static void add_cpu(struct machine *m, int cpu, uint32_t part)
{
	const struct pmu *pmu = cpu_pmu_of(m, cpu);
	struct kind *k = m->kinds;

	while (k < m->kinds + m->nr_kinds && (k->pmu != pmu || (part && k->part != part)))
		k++;
	if (k == m->kinds + m->nr_kinds) {
		k = APPEND(m->kinds, m->nr_kinds);
		*k = (struct kind){
			.part = part, .type = core_type_of(m->core_types, part), .pmu = pmu,
		};
	}
	CPU_SET(cpu, &k->cpus);
}

/* Rows are labelled with these names, so no two may be equal. */
static const char *name_kind(const struct machine *m, const struct kind *k)
{
	const char *model = k->type.name;

	if (!k->part)
		return k->pmu && m->nr_kinds > 1 ? k->pmu->name : NULL;
	model = model ?: format("part-0x%05x", k->part);
	for_each_kind(other, m)
		if (other != k && other->part == k->part && k->pmu)
			return format("%s/%s", model, k->pmu->name);
	return model;
}

void find_kinds(struct machine *m)
{
	cpu_set_t all = parse_cpus(read_line(CPUS "/online"));

	for (int i = 0; i < m->nr_cpu_pmus; i++)
		CPU_OR(&all, &all, &m->cpu_pmus[i].cpus);
	for_each_cluster(c, m)
		CPU_OR(&all, &all, &c->cpus);
	m->core_types = core_types_load();
	for_each_cpu(cpu, &all) {
		uint32_t part = part_of(cpu);

		if (part) {
			add_cpu(m, cpu, part);
			CPU_CLR(cpu, &all);
		}
	}
	for_each_cpu(cpu, &all)
		add_cpu(m, cpu, 0);
	for (int i = 0; i < m->nr_kinds; i++)
		m->kinds[i].name = name_kind(m, &m->kinds[i]);
}

/* What sysfs calls the event, or NULL. */
const char *kind_event_name(const struct kind *k, uint64_t code)
{
	const char *name;
	json_t *listed;

	json_object_foreach(k->pmu->events, name, listed)
		if ((uint64_t)json_integer_value(listed) == code)
			return name;
	return NULL;
}

/* A core's registers say which events it has in two ranges of codes, and sysfs lists those. */
bool kind_has(const struct kind *k, uint64_t code)
{
	if (!k || !k->pmu)
		return false;
	if (code < 64)
		return k->pmu->listed & 1ULL << code;
	return kind_event_name(k, code) ||
	       ((code < 0x4000 || code >= 0x4040) && !core_type_lacks(&k->type, code));
}

static bool can_use(const struct kind *k, uint64_t code)
{
	return kind_has(k, code) && !(code < 64 && k->misleading & 1ULL << code);
}

/*
 * The event for cycles spent waiting for memory, or NO_CODE. STALL_BACKEND counts every other
 * stall of the back end too, so it is only an upper bound.
 */
uint64_t stall_code_of(const struct kind *k)
{
	int passed = 0;

	for (int i = 0; k && i < 2; i++)
		if (kind_has(k, i ? STALL_BACKEND : k->type.stall) && passed++ == k->silent_stalls)
			return i ? STALL_BACKEND : k->type.stall;
	return NO_CODE;
}

/* Where sysfs describes no cache, the L2 may be shared or private, and both are false here. */
static bool has_layout(const struct machine *m, const struct cluster *c, const struct kind *k,
		       enum cache_layout layout)
{
	bool private_l2 = k->type.private_l2 || c->cache_level > 2 ||
			  (c->lacks_l3 && (m->driver || c->cache_level != 2));
	bool shared_l2 = !private_l2 && c->cache_level == 2;

	switch (layout) {
	case SHARED_L2:
		return !private_l2;
	case PRIVATE_L2:
		return !shared_l2;
	case CLUSTER_L3:
		return !shared_l2 && !c->lacks_l3;
	default:
		return m->family.optional_l3 && c->cache_level == 3;
	}
}

/* The events that stand for llc_access and llc_miss on this CPU, or NULL if there are none. */
const struct llc_choice *llc_choice_of(const struct machine *m, int cpu)
{
	const struct cluster *c = cluster_of(m, cpu);
	const struct kind *k = kind_of(m, cpu);

	for (int i = 0; c && k && i < k->type.nr_choices; i++) {
		const struct llc_choice *choice = &k->type.choices[i];

		if (has_layout(m, c, k, choice->needs) && can_use(k, choice->access) &&
		    (choice->miss == NO_CODE || can_use(k, choice->miss)))
			return choice;
	}
	return NULL;
}
