// SPDX-License-Identifier: GPL-2.0-only
/* From the names that the user gave, or the defaults, to what must be counted. */
#include <ctype.h>

#include "l2stat.h"

struct column columns[MAX_COLUMNS];
int nr_columns;

static const char *code_obstacle(uint64_t code)
{
	if ((opt.per_core || opt.pid) && code == machine.family->cycles)
		return "cycles belong to the whole cluster, not to a core or a task";
	return code_flaw(machine.family, code);
}

static int find_obstacle(const char *name, void *data, real_t *value)
{
	const struct entry *e = catalog_find(&catalog, name);
	const char **obstacle = data;

	*value = NAN;
	if (same_name(name, "#bytes_per_beat") && !opt.bytes_per_beat)
		*obstacle = *obstacle ?: "it needs --bytes-per-beat";
	else if (e)
		*obstacle = entry_obstacle(e) ?: *obstacle;
	return 0;
}

/* Why @e cannot be measured, or NULL. */
const char *entry_obstacle(const struct entry *e)
{
	const char *obstacle = NULL;
	real_t value;

	if (e->expr) {
		expr_eval(e->expr, find_obstacle, &obstacle, &value);
		return obstacle;
	}
	if (!machine_has(e))
		return e->of_cpu ? "the CPU's own PMU lacks the event" :
				   "this hardware lacks the event";
	/* Time spent on the other kind of CPU would look like multiplexing. */
	if (e->of_cpu)
		return opt.pid && machine.nr_cpu_pmus > 1 ? "the CPUs have different PMUs" : NULL;
	return code_obstacle(e->code);
}

static struct column *new_column(const char *name, const struct entry *e)
{
	struct column *c;

	for (c = columns; c < columns + nr_columns; c++)
		if (same_name(c->name, name))
			return c;
	if (nr_columns == MAX_COLUMNS)
		die("more than %d events and metrics", MAX_COLUMNS);
	nr_columns++;
	*c = (struct column){ .name = must(strdup(name)), .unit = "", .scale = 1, .entry = e };
	if (e) {
		c->unit = e->unit;
		c->scale = e->scale;
		c->expr = e->expr;
		c->of_cpu = e->of_cpu;
		c->event.config = e->code;
	}
	return c;
}

int column_index(const struct entry *e)
{
	return new_column(e->name, e) - columns;
}

static int add_input(const char *name, void *data, real_t *value)
{
	const struct entry *e = catalog_find(&catalog, name);

	*value = NAN;
	if (e)
		column_index(e);
	return 0;
}

/* Only the hardware's settings, which are in config2, make sense for counting. */
static void apply_term(struct column *c, char *term)
{
	const char *name = strsep(&term, "="), *layout = "";
	unsigned int low, high;
	uint64_t value, mask;

	if (!strchr(name, '/'))
		layout = read_line(PMUS "/%s/format/%s", machine.clusters->name, name);
	if (c->expr || c->of_cpu || sscanf(layout, "config2:%u-%u", &low, &high) != 2 ||
	    column_of(machine.family, c->event.config) < 0)
		die("%s: the event has no setting '%s'", c->name, name);
	mask = UINT64_MAX >> (63 - (high - low));
	if (parse_number(term ?: "", mask, &value))
		die("%s: %s", c->name, last_error);
	c->event.config2 = (c->event.config2 & ~(mask << low)) | value << low;
}

/* NAME or CODE, then any number of :SETTING=VALUE. */
static void add_word(char *word)
{
	char *terms, *label;
	const struct entry *e;
	const char *obstacle;
	struct column *c;
	uint64_t code = 0;

	word += strspn(word, " ");
	for (size_t n = strlen(word); n && word[n - 1] == ' ';)
		word[--n] = '\0';
	for (char *at = word; *at; at++)
		*at = tolower((unsigned char)*at);
	if (!*word)
		die("an event's name is empty");
	if (strlen(word) > 4 * MAX_NAME)
		die("an event is longer than %d characters", 4 * MAX_NAME);
	terms = word + (strncmp(word, "event=", 6) ? 0 : 6);
	word = strsep(&terms, ":");

	e = catalog_find(&catalog, word);
	if (!e && (isdigit((unsigned char)*word) ? parse_number(word, UINT64_MAX, &code) :
						   catalog_unknown(&catalog, word)))
		die("%s", last_error);
	obstacle = e ? entry_obstacle(e) : code_obstacle(code);
	if (obstacle)
		die("cannot measure %s: %s", word, obstacle);

	label = e ? format("%s%s%s", e->name, terms ? ":" : "", terms ?: "") :
		    format("0x%" PRIx64 "%s%s", code, terms ? ":" : "", terms ?: "");
	c = new_column(label, e);
	free(label);
	c->shown = true;
	if (!e)
		c->event.config = code;
	while (terms)
		apply_term(c, strsep(&terms, ":"));
	if (check_settings(machine.family, &c->event))
		die("%s: %s", c->name, last_error);
}

void columns_add(const char *list)
{
	char *copy = must(strdup(list)), *rest = copy;

	while (rest)
		add_word(strsep(&rest, ","));
	free(copy);
}

void columns_choose(void)
{
	real_t value;

	for (int i = 0; i < opt.nr_events; i++)
		columns_add(opt.events[i]);
	if (!nr_columns) {
		/* The cluster's own first, since the first column ranks the rows. */
		for (int of_cpu = 0; of_cpu < 2; of_cpu++)
			for_each_entry(e, &catalog)
				if (e->by_default && e->of_cpu == of_cpu && !entry_obstacle(e))
					new_column(e->name, e)->shown = true;
	}
	if (!nr_columns)
		die("no default event can be measured this way; name some with -e");
	for (int i = 0; i < nr_columns; i++)
		if (columns[i].expr)
			expr_eval(columns[i].expr, add_input, NULL, &value);
}

bool counts_on(const struct column *c, const struct pmu *pmu, bool of_cpu)
{
	return !c->expr && c->of_cpu == of_cpu && (!c->entry || pmu_has(pmu, c->entry));
}

/* Sets each column's @group on @pmu, or -1 if it has none. Returns the number of groups. */
int columns_pack(const struct pmu *pmu, int counters, int *group)
{
	int column[MAX_COLUMNS], packed[MAX_COLUMNS], n = 0, nr_groups;
	struct event events[MAX_COLUMNS] = {};

	for (int i = 0; i < nr_columns; i++) {
		group[i] = -1;
		if (counts_on(&columns[i], pmu, false)) {
			events[n] = columns[i].event;
			column[n++] = i;
		}
	}
	nr_groups = pack(machine.family, counters, pmu->cycle_counter, events, n, packed);
	for (int i = 0; i < n; i++)
		group[column[i]] = packed[i];
	return nr_groups;
}
