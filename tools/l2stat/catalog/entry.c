// SPDX-License-Identifier: GPL-2.0-only
/* The meaning of one entry of a list. */
#include <ctype.h>

#include "catalog/entry.h"

static const char standard_events[] =
#include "standard-events.h"
	;

static const char *const keys[NR_KEYS] = {
	"Unit", "Compat", "EventName", "EventCode", "ConfigCode", "ArchStdEvent", "MetricName",
	"MetricExpr", "MetricGroup", "BriefDescription", "PublicDescription", "ScaleUnit",
	"CoreEvent", "CacheLevel", "Terms", "Generation",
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

int read_fields(json_t *object, enum key first, enum key last, char **field)
{
	const char *name;
	json_t *value;

	if (!json_is_object(object))
		return set_error("an entry must be an object: {...}");
	json_object_foreach(object, name, value)
		for (enum key key = first; key <= last; key++)
			if (!strcasecmp(name, keys[key]) && read_field(key, value, &field[key]))
				return -1;
	return 0;
}

/*
 * perf puts these keys into an event's encoding, and our PMUs have no such fields.
 * Returns key number @index if @object gives it a value, else ""; NULL after the last.
 */
const char *ignored_key(json_t *object, int index)
{
	static const char *const ignored[] = {
		"UMask", "Filter", "CounterMask", "EdgeDetect", "Invert", "AnyThread", "ExtSel",
		"PortMask", "FCMask", "NodeType", "EventidCode", "RdWrMask", "ThreadMask",
		"MSRValue",
	};
	const char *text;
	uint64_t number;
	json_t *value;

	if (index == ARRAY_SIZE(ignored))
		return NULL;
	value = json_member(object, ignored[index]);
	text = json_string_value(value);
	if (text ? *text && parse_number(text, 0, &number) :
		   json_number_value(value) || json_is_true(value))
		return ignored[index];
	return "";
}

/* The code that Arm's architecture gives to the event @name, or NO_CODE. */
uint64_t standard_code(struct catalog *c, const char *name)
{
	char key[MAX_NAME + 2];
	const char *code;

	c->standard = c->standard ?: must(json_loads(standard_events, 0, NULL));
	code = json_string_value(json_object_get(c->standard, fold_name(key, name)));
	return code ? strtoul(code, NULL, 16) : NO_CODE;
}

/* ArchStdEvent supplies the name and the code where the entry has none of its own. */
static int apply_standard(struct catalog *c, char **field)
{
	enum key name = field[METRIC_EXPR] ? METRIC_NAME : EVENT_NAME;
	uint64_t code;

	if (!field[EVENT_NAME] && !field[METRIC_NAME])
		field[name] = format("%s", field[STANDARD]);
	if (!field[EVENT_NAME] || field[EVENT_CODE] || field[CONFIG_CODE])
		return 0;
	code = standard_code(c, field[STANDARD]);
	if (code == NO_CODE)
		return set_error("ArchStdEvent '%.64s' is none of Arm's standard events; "
				 "give it an EventCode or a MetricExpr", field[STANDARD]);
	field[EVENT_CODE] = format("%" PRIu64, code);
	return 0;
}

/* Names end up in shell words and in perf's event syntax, so they are plain. */
static int check_name(char *name)
{
	for (char *c = name; *c; c++)
		*c = tolower((unsigned char)*c);
	if (strlen(name) > MAX_NAME)
		return set_error("the name is longer than %d characters", MAX_NAME);
	if ((!isalpha((unsigned char)*name) && *name != '_') ||
	    name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_.-")])
		return set_error("the name '%s' must be a letter or _, then those, digits, . or -",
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
		.terms = field[TERMS],
		.generation = field[GENERATION],
		.scale = 1,
		.by_default = in_group(field[METRIC_GROUP], "Default"),
		.portable = in_group(field[METRIC_GROUP], "Portable"),
		.in_table = in_group(field[METRIC_GROUP], "Table"),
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
		if (parse_number(code, MAX_CODE, &e->code))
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

static char *copy(const char *text)
{
	return text ? must(strdup(text)) : NULL;
}

/* After a success, all of @e is its own, to be stored or freed. */
int entry_interpret(struct catalog *c, char **field, struct entry *e)
{
	if ((field[STANDARD] && apply_standard(c, field)) || interpret(field, e))
		return -1;
	e->name = copy(e->name);
	e->description = copy(e->description);
	e->unit = copy(e->unit);
	e->expr = copy(e->expr);
	e->core_events = copy(e->core_events);
	e->terms = copy(e->terms);
	e->generation = copy(e->generation);
	return 0;
}

void entry_free(struct entry *e)
{
	free(e->name);
	free(e->description);
	free(e->unit);
	free(e->origin);
	free(e->expr);
	free(e->core_events);
	free(e->terms);
	free(e->generation);
	expr_free(e->formula);
}
