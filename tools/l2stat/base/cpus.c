// SPDX-License-Identifier: GPL-2.0-only
/* Sets of CPUs. */
#include "base/util.h"

int next_cpu(const cpu_set_t *set, int cpu)
{
	while (++cpu < CPU_SETSIZE)
		if (CPU_ISSET(cpu, set))
			return cpu;
	return -1;
}

cpu_set_t parse_cpus(const char *text)
{
	struct ranges cpus;
	cpu_set_t set;

	CPU_ZERO(&set);
	cpus.n = 0;
	if (parse_ranges(text, CPU_SETSIZE - 1, &cpus))
		return set;
	for (int i = 0; i < cpus.n; i++)
		for (uint64_t cpu = cpus.range[i].first; cpu <= cpus.range[i].last; cpu++)
			CPU_SET(cpu, &set);
	return set;
}

char *format_cpus(const cpu_set_t *set)
{
	char *list = NULL, range[32];

	for_each_cpu(cpu, set) {
		int first = cpu;

		while (next_cpu(set, cpu) == cpu + 1)
			cpu++;
		snprintf(range, sizeof(range), first == cpu ? "%d" : "%d-%d", first, cpu);
		join_text(&list, ",", range);
	}
	return list ?: format("%s", "");
}

/* A CPU that cannot go offline has no such file. */
bool cpu_online(int cpu)
{
	return strcmp(read_line(CPUS "/cpu%d/online", cpu), "0");
}
