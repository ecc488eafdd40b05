// SPDX-License-Identifier: GPL-2.0-only
/* l2stat encode: the argument of perf's -e for events that only our lists name. */
#include <ctype.h>

#include "l2stat.h"

static void put_event(const struct pmu *pmu, const struct column *c)
{
	printf("%s/event=0x%" PRIx64, pmu->name, c->event.config);
	if (c->event.config2)
		printf(",config2=0x%" PRIx64, c->event.config2);
	printf(",name=%s.", pmu->name);
	for (const char *at = c->name; *at; at++)
		putchar(isalnum((unsigned char)*at) || strchr(".-", *at) ? *at : '_');
	putchar('/');
}

static void put_groups(const struct pmu *pmu, int counters)
{
	int group[MAX_COLUMNS], nr_groups = columns_pack(pmu, counters, group);
	static int printed;

	for (int g = 0; g < nr_groups; g++) {
		int members = 0;

		fputs(printed++ ? ",{" : "{", stdout);
		for (int i = 0; i < nr_columns; i++) {
			if (group[i] != g)
				continue;
			if (members++)
				putchar(',');
			put_event(pmu, &columns[i]);
		}
		putchar('}');
	}
}

/* Each cluster is spelt out: they may differ, and a group cannot span PMUs. */
int cmd_encode(void)
{
	/* To be pasted, the braces need quotes; in "$(...)" they must have none. */
	const char *quote = isatty(STDOUT_FILENO) ? "'" : "";

	if (!opt.nr_words && !opt.nr_events)
		die("encode needs an event; see 'l2stat list'");
	machine_require();
	lists_load();
	for (int i = 0; i < opt.nr_words; i++)
		columns_add(opt.words[i]);
	columns_choose();
	for (int i = 0; i < nr_columns; i++)
		if (columns[i].of_cpu && !columns[i].expr)
			die("%s is an event of the CPU's own PMU, which perf knows by name",
			    columns[i].name);

	fputs(quote, stdout);
	if (opt.per_core)
		put_groups(&machine.l2core, smallest_share());
	else
		for_each_cluster(c)
			put_groups(c, c->counters);
	puts(quote);
	return 0;
}
