// SPDX-License-Identifier: GPL-2.0-only
/* The entries of all lists: finding them, and linking them to each other. */
#include <limits.h>

#include "catalog/entry.h"

static void index_entry(struct catalog *c, int i)
{
	char key[MAX_NAME + 2];

	c->index = c->index ?: must(json_object());
	json_object_set_new(c->index, fold_name(key, c->entries[i].name), json_integer(i));
}

const struct entry *catalog_find(const struct catalog *c, const char *name)
{
	char key[MAX_NAME + 2];
	json_t *place = json_object_get(c->index, fold_name(key, name));

	return place ? &c->entries[json_integer_value(place)] : NULL;
}

/* The CPU's event of that name. If the cluster has one too, the CPU's is core_NAME. */
const struct entry *catalog_find_of_cpu(const struct catalog *c, const char *name)
{
	const struct entry *e;
	char longer[MAX_NAME + 2];

	if (same_name(name, "cycles"))
		name = "cpu_cycles";
	else if (same_name(name, "instructions"))
		name = "inst_retired";
	e = catalog_find(c, name);
	if (e && e->of_cpu)
		return e;
	snprintf(longer, sizeof(longer), CORE_PREFIX "%s", name);
	e = catalog_find(c, longer);
	return e && e->of_cpu ? e : NULL;
}

/* Takes @e over. It replaces an entry of the same name. */
void catalog_store(struct catalog *c, struct entry *e)
{
	struct entry *slot = (struct entry *)catalog_find(c, e->name);

	if (!slot) {
		*APPEND(c->entries, c->n) = *e;
		index_entry(c, c->n - 1);
		return;
	}
	/* A list that only describes an event again does not change what the event is. */
	if (!slot->expr && !e->expr && slot->code == e->code && slot->of_cpu == e->of_cpu) {
		if (!e->core_events && slot->core_events)
			e->core_events = must(strdup(slot->core_events));
		if (!*e->description) {
			free(e->description);
			e->description = must(strdup(slot->description));
		}
		e->cache_level = e->cache_level ?: slot->cache_level;
		e->by_default |= e->of_cpu_list && slot->by_default;
	}
	entry_free(slot);
	*slot = *e;
}

/* @name is an event of other hardware, so a metric that needs it is not for us either. */
void catalog_pass_over(struct catalog *c, const char *name)
{
	char key[MAX_NAME + 2];

	c->passed_over = c->passed_over ?: must(json_object());
	json_object_set_new(c->passed_over, fold_name(key, name), json_true());
}

const struct entry *catalog_find_code(const struct catalog *c, uint64_t code)
{
	for_each_entry(e, c)
		if (!e->expr && !e->of_cpu && !e->terms && e->code == code)
			return e;
	return NULL;
}

int catalog_unknown(const struct catalog *c, const char *name)
{
	const char *nearest = NULL;
	int best = INT_MAX;

	for_each_entry(e, c) {
		int distance = name_distance(name, e->name);

		if (distance < best) {
			best = distance;
			nearest = e->name;
		}
	}
	return set_error("no event '%.64s'; the nearest name is '%s'", name, nearest ?: "");
}

static bool is_variable(const char *name)
{
	return same_name(name, DURATION_TIME) || same_name(name, BYTES_PER_BEAT);
}

static int check_input(const struct catalog *c, const char *name)
{
	const struct entry *e = catalog_find(c, name);

	if (is_variable(name))
		return 0;
	if (!e)
		return catalog_unknown(c, name);
	return e->expr ? set_error("%s is a metric; only events can be used", name) : 0;
}

/* The name in a metric that rules the metric out here, or NULL. */
static const char *foreign_input(const struct catalog *c, struct entry *e)
{
	char key[MAX_NAME + 2];

	for (int i = 0; e->formula && i < e->formula->nr_names; i++) {
		char **name = &e->formula->names[i];
		const struct entry *event;

		if (is_variable(*name))
			continue;
		/* A user's list may have a metric of its own that is called llc_miss. */
		event = catalog_find(c, *name);
		if (e->portable && event && event->expr)
			return *name;
		if (!e->of_cpu_list) {
			if (!catalog_find(c, *name) &&
			    json_object_get(c->passed_over, fold_name(key, *name)))
				return *name;
			continue;
		}
		/* In a list for the CPU, every name means the CPU's event. */
		event = catalog_find_of_cpu(c, *name);
		if (!event || event->expr)
			return *name;
		free(*name);
		*name = must(strdup(event->name));
	}
	return NULL;
}

static void drop_foreign_metrics(struct catalog *c)
{
	bool *foreign = must(calloc(c->n + 1, sizeof(*foreign)));
	char *first = NULL;
	int kept = 0;

	for (int i = 0; i < c->n; i++) {
		const char *name = foreign_input(c, &c->entries[i]);

		foreign[i] = name;
		if (name && !first)
			first = format("%s: %s needs '%s', which is no event here",
				       c->entries[i].origin, c->entries[i].name, name);
	}
	if (first) {
		json_object_clear(c->index);
		for (int i = 0; i < c->n; i++) {
			if (foreign[i]) {
				entry_free(&c->entries[i]);
			} else {
				c->entries[kept] = c->entries[i];
				index_entry(c, kept++);
			}
		}
		note("%s; metrics passed over for such a reason: %d", first, c->n - kept);
		c->n = kept;
	}
	free(first);
	free(foreign);
}

/* Finds the events that CoreEvent names, in its order. */
static int link_core_events(const struct catalog *c, struct entry *e)
{
	char *copy = must(strdup(e->core_events ?: "")), *rest = copy, *name;
	int n = 0, err = 0;

	while (!err && (name = strsep(&rest, "; "))) {
		const struct entry *core = catalog_find(c, name);

		if (!*name)
			continue;
		if (!core)
			err = catalog_unknown(c, name);
		else if (n == MAX_CORE_EVENTS)
			err = set_error("more than %d events", n);
		/* A user's list may have taken the name for something else. */
		else if (core->of_cpu && !core->expr)
			e->core[n++] = core;
	}
	free(copy);
	return err;
}

/* Once every list is in, since an entry may name another list's events. */
int catalog_link(struct catalog *c)
{
	drop_foreign_metrics(c);
	for (int n = 0; n < c->n; n++) {
		struct entry *e = &c->entries[n];

		for (int i = 0; e->formula && i < e->formula->nr_names; i++)
			if (check_input(c, e->formula->names[i]))
				return set_error("%s: MetricExpr of %s: %s", e->origin, e->name,
						 last_error());
		if (link_core_events(c, e))
			return set_error("%s: CoreEvent of %s: %s", e->origin, e->name,
					 last_error());
	}
	return 0;
}

/* The name of the event that counts the accesses to which @misses belong, or NULL. */
char *accesses_for(const char *misses)
{
	static const char *const endings[][2] = {
		{ "_cache_refill", "_cache" },
		{ "ll_cache_miss_rd", "ll_cache_rd" },
		{ LLC_MISS, LLC_ACCESS },
	};

	for (int i = 0; i < ARRAY_SIZE(endings); i++) {
		int start = strlen(misses) - strlen(endings[i][0]);

		if (start >= 0 && same_name(misses + start, endings[i][0]))
			return format("%.*s%s", start, misses, endings[i][1]);
	}
	return NULL;
}

void catalog_free(struct catalog *c)
{
	while (c->n)
		entry_free(&c->entries[--c->n]);
	free(c->entries);
	json_decref(c->index);
	json_decref(c->passed_over);
	json_decref(c->standard);
	*c = (struct catalog){};
}
