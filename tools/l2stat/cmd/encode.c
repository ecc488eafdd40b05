// SPDX-License-Identifier: GPL-2.0-only
/* l2stat encode: the argument of perf's -e for events that only our lists name. */
#include <ctype.h>

#include "cmd/cmd.h"

static void put_event(const struct pmu *pmu, const struct event *e, const char *name)
{
	printf("%s/event=0x%" PRIx64, pmu->name, e->config);
	if (e->config1)
		printf(",config1=0x%" PRIx64, e->config1);
	if (e->config2)
		printf(",config2=0x%" PRIx64, e->config2);
	printf(",name=%s.", pmu->name);
	for (const char *at = name; *at; at++)
		putchar(isalnum((unsigned char)*at) || strchr(".-", *at) ? *at : '_');
	putchar('/');
}

static void put_groups(const struct plan *p, struct share *s, int counters, int *printed)
{
	share_pack(p, s, counters);
	for (int g = 0; g < s->nr_groups; g++) {
		int members = 0;

		fputs((*printed)++ ? ",{" : "{", stdout);
		for (int i = 0; i < s->n; i++) {
			if (s->groups[i] != g)
				continue;
			if (members++)
				putchar(',');
			put_event(s->pmu, &s->events[i], p->schema.columns[s->columns[i]].name);
		}
		putchar('}');
	}
}

/* Each PMU is spelt out: they may differ, and a group cannot span two. */
static void put_all(const struct plan *p)
{
	const struct machine *m = p->machine;
	const char *last = NULL;
	struct share s;
	int printed = 0;

	for_each_cluster(c, m) {
		share_of_cluster(p, c, &s);
		/* One PMU of the kernel's may serve every cluster. */
		if (c->pmu.name != last)
			put_groups(p, &s, c->pmu.counters, &printed);
		last = c->pmu.name;
		for (int i = 0; i < c->nr_siblings; i++) {
			share_of_cluster(p, &c->siblings[i], &s);
			put_groups(p, &s, c->pmu.counters, &printed);
		}
	}
	share_of_l2core(p, &s);
	put_groups(p, &s, counters_for_a_core(p, NULL), &printed);
	for (int i = 0; i < m->nr_cpu_pmus; i++) {
		share_of_kind(p, &m->cpu_pmus[i], &s);
		put_groups(p, &s, 0, &printed);
	}
}

int cmd_encode(struct setup *s, const struct options *opt)
{
	/* To be pasted, the braces need quotes; in "$(...)" they must have none. */
	const char *quote = isatty(STDOUT_FILENO) ? "'" : "";
	const struct schema *schema = &s->plan.schema;

	if (!opt->words.n && !opt->events.n)
		die("encode needs an event; see 'l2stat list'");
	setup_machine(s, opt);
	setup_lists(s, opt, opt->per_core ? EACH_CORE : EACH_CLUSTER);
	for (int i = 0; i < opt->words.n; i++)
		columns_add(&s->plan, opt->words.word[i]);
	setup_columns(s, opt);
	for (const struct column *c = schema->columns; c < schema->columns + schema->n; c++)
		if (c->pmus & CORE_PMUS && s->machine.driver && !(c->entry && c->entry->role))
			die("%s is an event of the CPU's own PMU, which perf knows by name",
			    c->name);

	fputs(quote, stdout);
	put_all(&s->plan);
	puts(quote);
	return 0;
}
