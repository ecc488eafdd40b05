// SPDX-License-Identifier: GPL-2.0-only
/* Adding one list to the catalog, and telling the user what of it was not taken as written. */
#include "catalog/entry.h"

/* The first of the entries that a note is about, and their number. */
struct remark {
	char *first;
	int n;
};

struct load {
	struct catalog *catalog;
	const struct list *list;
	const char *identifier;
	char *origin;		/* of the present entry */
	json_t *seen;		/* names, since each is unique within a list */
	struct remark other_unit, other_compat, unusable, of_cpu;
	unsigned int warned_keys;
};

static void remark(struct load *l, struct remark *r, const char *detail)
{
	if (!r->n++)
		r->first = format("%s: %s", l->origin, detail);
}

static void warn_of_ignored_keys(struct load *l, json_t *object, const char *name)
{
	const char *key;

	for (int i = 0; (key = ignored_key(object, i)); i++) {
		if (!*key || l->warned_keys & 1 << i)
			continue;
		l->warned_keys |= 1 << i;
		note("%s: %s is ignored in this list, so %s counts its plain code, unlike in perf",
		     l->origin, key, name);
	}
}

/* perf's lists for a CPU look like ours for a cluster, so there are only signs to go by. */
static bool seems_of_cpu(struct load *l, const struct entry *e)
{
	const struct entry *known = catalog_find(l->catalog, e->name);

	if (strstr(l->list->file, "arch/arm64/"))
		return true;
	if (e->expr)
		return false;
	return known ? known->of_cpu : standard_code(l->catalog, e->name) == e->code;
}

/* A CPU's entry never takes the place of the cluster's. */
static int name_for_cpu(struct load *l, struct entry *e)
{
	const struct entry *known = catalog_find(l->catalog, e->name);
	char *longer;

	if (!known || known->of_cpu)
		return 0;
	longer = format(CORE_PREFIX "%s", e->name);
	free(e->name);
	e->name = longer;
	return strlen(longer) > MAX_NAME ?
	       set_error("the name %s is longer than %d characters", longer, MAX_NAME) : 0;
}

static int store(struct load *l, struct entry *e)
{
	const struct entry *known;

	e->origin = must(strdup(l->origin));
	e->built_in = l->list->kind == OWN_LIST;
	e->portable &= e->built_in;
	if (e->portable && e->of_cpu && !e->expr) {
		e->role = same_name(e->name, LLC_MISS) ? ROLE_MISS :
			  same_name(e->name, STALL_CYCLES) ? ROLE_STALL : ROLE_ACCESS;
		e->by_default &= !catalog_find(l->catalog, e->name);
		if (name_for_cpu(l, e))
			return -1;
	} else if (e->of_cpu_list) {
		/* There, "Default" is about perf stat's columns. */
		e->by_default = false;
		if (name_for_cpu(l, e))
			return -1;
	}
	known = catalog_find(l->catalog, e->name);
	if (known && json_object_get(l->seen, known->name))
		return set_error("%s is already defined at %s", e->name, known->origin);
	json_object_set_new(l->seen, e->name, json_true());
	catalog_store(l->catalog, e);
	return 0;
}

static int add_ours(struct load *l, json_t *object, char **field, enum unit unit)
{
	bool of_cpu_list = l->list->kind == CPU_LIST && unit != UNIT_CLUSTER;
	struct entry e;

	if (read_fields(object, EVENT_NAME, NR_KEYS - 1, field))
		return -1;
	if (entry_interpret(l->catalog, field, &e)) {
		/* perf's metrics can do more than ours, and that is no reason to lose the rest. */
		if (!of_cpu_list || !(field[METRIC_NAME] || field[STANDARD]))
			return -1;
		remark(l, &l->unusable, last_error());
		return 0;
	}
	e.of_cpu = of_cpu_list || unit == UNIT_CPU;
	e.of_cpu_list = of_cpu_list;
	if (l->list->kind == CLUSTER_LIST && !unit && !field[COMPAT] && seems_of_cpu(l, &e))
		remark(l, &l->of_cpu, e.name);
	if (l->list->kind != OWN_LIST && !e.expr)
		warn_of_ignored_keys(l, object, e.name);
	if (!store(l, &e))
		return 0;
	entry_free(&e);
	return -1;
}

/* An entry for other hardware may follow that hardware's rules, so it is not judged. */
static int add_entry(struct load *l, json_t *object, char **field)
{
	enum unit unit;
	int result;

	if (read_fields(object, UNIT, COMPAT, field))
		return -1;
	unit = unit_of(field[UNIT], l->identifier);
	if (unit == UNIT_OTHER) {
		remark(l, &l->other_unit, field[UNIT]);
		if (!read_fields(object, EVENT_NAME, EVENT_NAME, field) && field[EVENT_NAME])
			catalog_pass_over(l->catalog, field[EVENT_NAME]);
		return 0;
	}
	result = compatible(field[COMPAT], l->identifier);
	if (!result)
		remark(l, &l->other_compat, field[COMPAT]);
	return result <= 0 ? result : add_ours(l, object, field, unit);
}

static void tell(struct load *l)
{
	if (l->other_unit.n)
		note("%s is the Unit of other hardware; entries passed over for that: %d",
		     l->other_unit.first, l->other_unit.n);
	if (l->other_compat.n && !json_object_size(l->seen))
		note("%s does not match %s, and no entry of this list is for that hardware",
		     l->other_compat.first, l->identifier);
	if (l->unusable.n)
		note("%s; entries passed over for such a reason: %d", l->unusable.first,
		     l->unusable.n);
	if (l->of_cpu.n)
		note("%s seems to be the CPU's, but with no Unit it is counted on the cluster's "
		     "PMU; load a CPU's list with --cpu-events, or give \"Unit\": \"l2cache\"",
		     l->of_cpu.first);
}

int catalog_add(struct catalog *c, const struct list *list, const char *identifier)
{
	int lines[MAX_LIST_ENTRIES], err = 0;
	json_t *entries = listfile_parse(list->file, list->bytes, list->size, lines);
	struct load l = { c, list, identifier };

	if (!entries)
		return -1;
	l.seen = must(json_object());
	for (size_t i = 0; i < json_array_size(entries) && !err; i++) {
		char *field[NR_KEYS] = {};

		l.origin = format("%s:%d", list->file, lines[i]);
		if (add_entry(&l, json_array_get(entries, i), field))
			err = set_error("%s: %s", l.origin, last_error());
		for (int key = 0; key < NR_KEYS; key++)
			free(field[key]);
		free(l.origin);
	}
	if (list->kind != OWN_LIST)
		tell(&l);
	free(l.other_unit.first);
	free(l.other_compat.first);
	free(l.unusable.first);
	free(l.of_cpu.first);
	json_decref(l.seen);
	json_decref(entries);
	return err;
}

/* An event that sysfs lists for the cores. What any list says of that name comes first. */
void catalog_add_listed(struct catalog *c, const char *name, uint64_t code)
{
	struct entry e = { .code = code, .scale = 1, .of_cpu = true, .built_in = true };

	if (catalog_find_of_cpu(c, name))
		return;
	e.name = format("%s%s", catalog_find(c, name) ? CORE_PREFIX : "", name);
	if (catalog_find(c, e.name)) {
		free(e.name);
		return;
	}
	e.description = must(strdup(""));
	e.unit = must(strdup(""));
	e.origin = must(strdup("sysfs"));
	catalog_store(c, &e);
}
