// SPDX-License-Identifier: GPL-2.0-only
/* l2stat list: the events and metrics of this machine. */
#include "l2stat.h"

static bool mentions(const struct entry *e, const char *word)
{
	return same_name(e->name, word) || strcasestr(e->name, word) ||
	       strcasestr(e->description, word);
}

static void print_conflicts(const struct entry *e)
{
	struct event event = { e->code };
	int n = 0;

	for_each_entry(other, &catalog) {
		if (other->expr || other->of_cpu ||
		    !events_conflict(machine.family, &event, &(struct event){ other->code }))
			continue;
		printf("%s%s", n++ ? ", " : "      conflicts with ", other->name);
	}
	if (n)
		putchar('\n');
	if (machine.family->layout == FIXED && column_of(machine.family, e->code) >= 0)
		puts("      takes :low_threshold=N and :mid_threshold=N, a pair at a time");
}

static void print_entry(const struct entry *e)
{
	printf("  %-28s ", e->name);
	if (e->expr)
		printf("= %s", e->expr);
	else
		printf("0x%02" PRIx64, e->code);
	if (e->scale != 1)
		printf("  [x%g%s%s]", e->scale, *e->unit ? " " : "", e->unit);
	else if (*e->unit)
		printf("  [%s]", e->unit);
	puts(e->by_default ? "  (default)" : "");
	if (*e->description)
		printf("      %s\n", e->description);
	if (!e->expr && !e->of_cpu)
		print_conflicts(e);
	if (entry_obstacle(e))
		printf("      unavailable: %s\n", entry_obstacle(e));
}

static char *family_names(void)
{
	char *names = format("%s", families->name);

	for (const struct family *f = families + 1; f->name; f++) {
		char *longer = format("%s%s%s", names, f[1].name ? ", " : " and ", f->name);

		free(names);
		names = longer;
	}
	return names;
}

int cmd_list(void)
{
	static const char *const titles[] = {
		"Events of the cluster", "Events of the CPUs' own PMU", "Metrics"
	};
	const char *word = opt.nr_words ? opt.words[0] : "";
	int found = 0;

	if (opt.identifier) {
		machine.identifier = strchr(opt.identifier, '-') ? opt.identifier :
				     format("%s-unknown", opt.identifier);
		machine.family = family_of(opt.identifier);
		if (!machine.family)
			die("no hardware '%s'; there are %s", opt.identifier, family_names());
	} else {
		machine_require();
	}
	lists_load();

	for (int kind = 0; kind < ARRAY_SIZE(titles); kind++) {
		int before = found;

		for_each_entry(e, &catalog) {
			if ((e->expr ? 2 : e->of_cpu) != kind || !mentions(e, word))
				continue;
			if (found++ == before)
				printf("%s%s:\n", before ? "\n" : "", titles[kind]);
			print_entry(e);
		}
	}
	if (!found) {
		catalog_unknown(&catalog, word);
		note("%s", last_error);
	}
	return !found;
}
