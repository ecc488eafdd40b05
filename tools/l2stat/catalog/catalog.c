// SPDX-License-Identifier: GPL-2.0-only
/* The meaning of a list's entries, and finding them again. */
#include <ctype.h>
#include <limits.h>
#include <regex.h>

#include "catalog/catalog.h"

#define MAX_COMPAT	128

enum {
	EVENT_NAME, EVENT_CODE, CONFIG_CODE, METRIC_NAME, METRIC_EXPR, METRIC_GROUP,
	BRIEF, PUBLIC, SCALE_UNIT, UNIT, COMPAT, CORE_EVENT, CACHE_LEVEL, NR_KEYS
};

static const char *const keys[NR_KEYS] = {
	"EventName", "EventCode", "ConfigCode", "MetricName", "MetricExpr", "MetricGroup",
	"BriefDescription", "PublicDescription", "ScaleUnit", "Unit", "Compat",
	"CoreEvent", "CacheLevel",
};

static int read_field(int key, json_t *value, char **field)
{
	const char *text = json_string_value(value);
	double number = json_number_value(value);
	size_t n;

	if (*field)
		return set_error("%s is there twice", keys[key]);
	if (json_is_null(value))
		return 0;
	if (json_is_number(value) &&
	    (key == EVENT_CODE || key == CONFIG_CODE || key == CACHE_LEVEL)) {
		*field = format("%.17g", number);
		return 0;
	}
	if (!text)
		return set_error("%s must be a string", keys[key]);
	if (strlen(text) > MAX_TEXT)
		return set_error("%s is longer than %d bytes", keys[key], MAX_TEXT);

	text += strspn(text, " \t\r\n");
	for (n = strlen(text); n && isspace((unsigned char)text[n - 1]);)
		n--;
	if (n)
		*field = printable(must(strndup(text, n)));
	return 0;
}

/* perf has many more keys; they mean nothing for these PMUs. */
static int read_fields(json_t *object, char **field)
{
	const char *name;
	json_t *value;

	if (!json_is_object(object))
		return set_error("an entry must be an object: {...}");
	json_object_foreach(object, name, value)
		for (int key = 0; key < NR_KEYS; key++)
			if (!strcasecmp(name, keys[key]) && read_field(key, value, &field[key]))
				return -1;
	return 0;
}

/* Returns 1 if @pattern matches all of @identifier. */
static int compatible(const char *pattern, const char *identifier)
{
	regmatch_t match;
	char why[128];
	regex_t regex;
	int err;

	if (!pattern)
		return 1;
	/* With these a short pattern can take minutes, or all memory. */
	if (strlen(pattern) > MAX_COMPAT || strpbrk(pattern, "{\\"))
		return set_error("Compat may have %d characters, and no '{' or '\\'", MAX_COMPAT);
	err = 0;
	for (const char *c = pattern; *c; c++)
		err += *c == '+' || *c == '*';
	if (err > 8)
		return set_error("Compat has more than 8 repetitions");

	err = regcomp(&regex, pattern, REG_EXTENDED | REG_ICASE);
	if (err) {
		regerror(err, &regex, why, sizeof(why));
		return set_error("Compat '%s': %s", pattern, why);
	}
	err = regexec(&regex, identifier, 1, &match, 0);
	regfree(&regex);
	return !err && !match.rm_so && !identifier[match.rm_eo];
}

/* Names end up in shell words and in perf's event syntax, so they are plain. */
static int check_name(char *name)
{
	for (char *c = name; *c; c++)
		*c = tolower((unsigned char)*c);
	if (strlen(name) > MAX_NAME)
		return set_error("the name is longer than %d characters", MAX_NAME);
	if (!isalpha((unsigned char)*name) ||
	    name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_.-")])
		return set_error("the name '%s' must be a letter, then letters, digits, _ . or -",
				 name);
	if (same_name(name, DURATION_TIME))
		return set_error("the name duration_time is reserved");
	return 0;
}

static bool in_group(const char *groups, const char *wanted)
{
	while (groups && *groups) {
		size_t n = strcspn(groups, "; ");

		if (n == strlen(wanted) && !strncasecmp(groups, wanted, n))
			return true;
		groups += n + !!groups[n];
	}
	return false;
}

/* The strings of @e point into @field; its formula is its own. */
static int interpret(char **field, struct entry *e)
{
	char *code = field[EVENT_CODE] ?: field[CONFIG_CODE];
	uint64_t level = 0;

	*e = (struct entry){
		.name = field[EVENT_NAME] ?: field[METRIC_NAME],
		.description = field[BRIEF] ?: field[PUBLIC] ?: "",
		.unit = "",
		.core_events = field[CORE_EVENT],
		.scale = 1,
		.of_cpu = field[UNIT] && !strcasecmp(field[UNIT], "cpu"),
		.by_default = in_group(field[METRIC_GROUP], "Default"),
	};
	if (!field[EVENT_NAME] == !field[METRIC_NAME])
		return set_error("an entry needs either EventName or MetricName");
	if (check_name(e->name))
		return -1;
	if (field[CACHE_LEVEL] && parse_number(field[CACHE_LEVEL], 7, &level))
		return set_error("CacheLevel of %s: %s", e->name, last_error());
	e->cache_level = level;
	if (field[SCALE_UNIT]) {
		e->scale = strtod(field[SCALE_UNIT], &e->unit);
		if (!(e->scale > 0 && e->scale <= 1e30) || *e->unit == ',')
			return set_error("ScaleUnit must be a positive number and a unit: 100%%");
		e->unit += strspn(e->unit, " ");
	}

	if (field[EVENT_NAME]) {
		if (!field[EVENT_CODE] == !field[CONFIG_CODE])
			return set_error("%s needs either EventCode or ConfigCode", e->name);
		if (parse_number(code, 0xffff, &e->code))
			return set_error("the code of %s: %s", e->name, last_error());
		return 0;
	}
	e->expr = field[METRIC_EXPR];
	if (!e->expr)
		return set_error("%s needs a MetricExpr", e->name);
	e->formula = expr_parse(e->expr);
	if (!e->formula)
		return set_error("MetricExpr of %s: %s", e->name, last_error());
	return 0;
}

static void free_entry(struct entry *e)
{
	free(e->name);
	free(e->description);
	free(e->unit);
	free(e->origin);
	free(e->expr);
	free(e->core_events);
	expr_free(e->formula);
}

/* A later list overrides an earlier one; within a list, a name is unique. */
static int store(struct catalog *c, struct entry *e, json_t *seen, const char *origin)
{
	struct entry *slot = (struct entry *)catalog_find(c, e->name);
	char *core_events = e->core_events;

	if (slot && json_object_get(seen, slot->name))
		return set_error("%s is already defined at %s", e->name, slot->origin);
	json_object_set_new(seen, e->name, json_true());
	/* A list that only describes an event again does not change what the event is. */
	if (slot && !slot->expr && !e->expr && slot->code == e->code && slot->of_cpu == e->of_cpu) {
		core_events = core_events ?: slot->core_events;
		e->cache_level = e->cache_level ?: slot->cache_level;
	}
	core_events = core_events ? must(strdup(core_events)) : NULL;
	if (slot)
		free_entry(slot);
	else
		slot = APPEND(c->entries, c->n);
	*slot = *e;
	slot->name = must(strdup(e->name));
	slot->description = must(strdup(e->description));
	slot->unit = must(strdup(e->unit));
	slot->origin = must(strdup(origin));
	slot->expr = e->expr ? must(strdup(e->expr)) : NULL;
	slot->core_events = core_events;
	e->formula = NULL;
	return 0;
}

int catalog_add(struct catalog *c, const char *file, const char *bytes, size_t size,
		const char *identifier)
{
	int lines[MAX_LIST_ENTRIES], result = 0;
	json_t *list = listfile_parse(file, bytes, size, lines), *seen;

	if (!list)
		return -1;
	seen = must(json_object());
	for (size_t i = 0; i < json_array_size(list) && result >= 0; i++) {
		char *field[NR_KEYS] = {}, *origin = format("%s:%d", file, lines[i]);
		struct entry e = {};

		result = read_fields(json_array_get(list, i), field) ?: interpret(field, &e) ?:
			 compatible(field[COMPAT], identifier);
		if (result > 0)
			result = store(c, &e, seen, origin);
		if (result < 0)
			set_error("%s: %s", origin, last_error());
		for (int key = 0; key < NR_KEYS; key++)
			free(field[key]);
		expr_free(e.formula);
		free(origin);
	}
	json_decref(seen);
	json_decref(list);
	return result;
}

const struct entry *catalog_find(const struct catalog *c, const char *name)
{
	for_each_entry(e, c)
		if (same_name(e->name, name))
			return e;
	return NULL;
}

const struct entry *catalog_find_code(const struct catalog *c, uint64_t code)
{
	for_each_entry(e, c)
		if (!e->expr && !e->of_cpu && e->code == code)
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

static int check_input(const struct catalog *c, const char *name)
{
	const struct entry *e = catalog_find(c, name);

	if (same_name(name, DURATION_TIME) || same_name(name, BYTES_PER_BEAT))
		return 0;
	if (!e)
		return catalog_unknown(c, name);
	return e->expr ? set_error("%s is a metric; only events can be used", name) : 0;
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

void catalog_free(struct catalog *c)
{
	while (c->n)
		free_entry(&c->entries[--c->n]);
	free(c->entries);
	c->entries = NULL;
}
