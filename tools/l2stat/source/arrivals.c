// SPDX-License-Identifier: GPL-2.0-only
/*
 * Noticing that a CPU has come online. It may have gone again by the end of the interval, but
 * it cannot have done so without handling some softirq.
 */
#include "source/arrivals.h"

void arrivals_init(struct arrivals *a, const struct machine *m)
{
	*a = (struct arrivals){ m, m->unplaced };
	for_each_cluster(c, m)
		for_each_cpu(cpu, &c->cpus)
			if (!cpu_online(cpu))
				CPU_SET(cpu, &a->watched);
	if (CPU_COUNT(&a->watched))
		add_softirqs(a->softirqs);
}

void arrivals_watch(struct arrivals *a, int cpu)
{
	uint64_t softirqs[CPU_SETSIZE] = {};

	if (CPU_ISSET(cpu, &a->watched))
		return;
	CPU_SET(cpu, &a->watched);
	add_softirqs(softirqs);
	a->softirqs[cpu] = softirqs[cpu];
}

static void update(struct arrivals *a)
{
	uint64_t softirqs[CPU_SETSIZE] = {};

	add_softirqs(softirqs);
	for_each_cpu(cpu, &a->watched)
		if (softirqs[cpu] != a->softirqs[cpu] || cpu_online(cpu))
			CPU_SET(cpu, &a->ran);
	memcpy(a->softirqs, softirqs, sizeof(softirqs));
}

static void leave_out(struct frame *f, const cpu_set_t *cpus, const char *reason)
{
	char *list;

	if (!CPU_COUNT(cpus))
		return;
	list = format_cpus(cpus);
	frame_add_note(f, format("the total leaves out CPUs %s, %s", list, reason));
	f->partial = true;
	free(list);
}

void arrivals_begin_frame(struct arrivals *a, struct frame *f)
{
	cpu_set_t strangers;

	frame_begin(f);
	a->strangers = false;
	if (!CPU_COUNT(&a->watched))
		return;
	CPU_ZERO(&a->ran);
	update(a);
	CPU_AND(&strangers, &a->ran, &a->machine->unplaced);
	a->strangers = CPU_COUNT(&strangers);
	leave_out(f, &strangers, "which were offline at the start; run l2stat again to count them");
}

void note_cpus_without_pmu(const struct machine *m, struct frame *f)
{
	leave_out(f, &m->missing, "which have no cluster PMU");
}

enum gap arrivals_gap(const struct arrivals *a, int cpu)
{
	return CPU_ISSET(cpu, &a->ran) || cpu_online(cpu) ? GAP_HOTPLUG : GAP_OFFLINE;
}
