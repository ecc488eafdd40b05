// SPDX-License-Identifier: GPL-2.0-only
/* l2stat selftest: check on real silicon what the driver can only assume. */
#include <sys/utsname.h>

#include "cmd/selftest.h"
#include "machine/describe.h"

/* The event that counts the beats of reads, where the hardware's list has it. */
#define READ_BEATS	"bus_access_rd"

static void check_cluster(struct test *t, const struct cluster *c)
{
	const struct family *f = &t->machine->family;
	const struct entry *beats = catalog_find(t->plan->catalog, READ_BEATS);
	const struct pmu *pmu = &c->pmu;
	struct specimen s = { t, t->machine, c, pmu };
	const char *obstacle = NULL;
	bool online = false;

	s.code = t->chosen ? t->chosen->event.config :
			     f->probes[!cluster_has(t->plan, c, f->probes[0])];
	for_each_cpu(cpu, &c->cpus) {
		online |= cpu_online(cpu);
		if (s.nr_cpus < 2 && cpu_online(cpu) && workload_move(cpu))
			s.cpus[s.nr_cpus++] = cpu;
	}
	if (!pmu->name || !s.nr_cpus) {
		verdict(&s, SKIP, "everything", !pmu->name ? "there is no cluster PMU" :
			online ? "this process may run on none of its CPUs" :
				"the cluster is offline");
		return;
	}
	if (f->cycles == NO_CODE || !cluster_has(t->plan, c, f->cycles))
		verdict(&s, SKIP, "cycles", "the hardware names no such event");
	else
		check_cycles(&s);
	if (s.code == NO_CODE)
		verdict(&s, SKIP, "counting", "give an event that exclusives cause with -e");
	else
		check_counting(&s);
	check_overflow(&s);
	if (beats && !beats->expr && !beats->of_cpu)
		check_bus_width(&s, beats->code);
	if (f->core_bitmap)
		check_bitmap(&s);
	if (!f->core_filter)
		return;

	if (strcmp(read_line(PMUS "/%s/caps/sample_attribution", pmu->name), "core"))
		obstacle = "the driver does not use the filter";
	else if (s.nr_cpus < 2 || pmu->counters < 2)
		obstacle = "needs two cores to run on, and two counters";
	else if (!s.expected)
		obstacle = "needs an event that counts";
	if (obstacle) {
		verdict(&s, SKIP, "which filter bit is which core", "%s", obstacle);
		verdict(&s, SKIP, "two counters on one group", "%s", obstacle);
		return;
	}
	check_filter(&s);
	check_shared_group(&s);
}

static void print_fact(const char *name, const char *value)
{
	char *text = format("%s", *value ? value : "unknown");

	printf("%-12s %s\n", name, printable(text));
	free(text);
}

int cmd_selftest(struct setup *s, const struct options *opt)
{
	const struct schema *schema = &s->plan.schema;
	struct test t = { &s->machine, &s->plan };
	struct utsname system;

	setup_machine(s, opt);
	setup_lists(s, opt, EACH_CLUSTER);
	for (int i = 0; i < opt->events.n; i++)
		columns_add(&s->plan, opt->events.word[i]);
	t.chosen = schema->n ? schema->columns : NULL;
	if (schema->n > 1 || (t.chosen && (t.chosen->formula || t.chosen->pmus & CORE_PMUS ||
					   t.chosen->event.config == s->machine.family.cycles)))
		die("selftest takes one event of the cluster, other than cycles");

	uname(&system);
	print_fact("kernel", system.release);
	print_fact("machine", machine_model());
	print_fact("midr", read_line(CPUS "/cpu0/regs/identification/midr_el1"));
	if (s->machine.family.core_filter)
		print_fact("core_filter", read_line(FILTER_PARAMETER));
	for_each_cluster(c, &s->machine)
		if (c->pmu.name)
			printf("%-12s %s, CPUs %s, %d counters\n", c->pmu.name,
			       c->identifier ?: s->machine.identifier, c->cpu_list,
			       c->pmu.counters);
	putchar('\n');

	t.lines = workload_prepare(WORKLOAD_LINES);
	for_each_cluster(c, &s->machine)
		check_cluster(&t, c);
	printf("\n%d passed, %d failed, %d skipped\n", t.verdicts[PASS], t.verdicts[FAIL],
	       t.verdicts[SKIP]);
	return !conclude_bus_width(&t, opt->save) || t.verdicts[FAIL] || !t.verdicts[PASS];
}
