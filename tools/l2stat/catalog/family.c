// SPDX-License-Identifier: GPL-2.0-only
/* What sysfs does not say about each kind of hardware. The facts are in hardware.json. */
#include "catalog/catalog.h"

static const char hardware[] =
#include "hardware.h"
	;

/* Parses one of the data files that are built into the program. */
json_t *json_built_in(const char *file, const char *text)
{
	json_error_t error;
	json_t *value = json_loads(text, 0, &error);

	if (!value)
		die("%s:%d: %s", file, error.line, error.text);
	return value;
}

/* JSON has no hexadecimal numbers, so those files give each code as a string. */
uint64_t json_code(json_t *value, uint64_t fallback)
{
	uint64_t code = fallback;

	if (value && parse_number(json_string_value(value) ?: "", UINT64_MAX, &code))
		die("a built-in data file: %s", last_error());
	return code;
}

/* What is assumed of hardware that only sysfs describes. */
struct family family_without_rules(const char *name)
{
	return (struct family){
		.name = name, .driver = name, .cycles = NO_CODE, .max_code = 0xffff,
		.settings_from = NO_CODE, .probes = { NO_CODE, NO_CODE },
	};
}

static void read_family(struct family *f, json_t *object)
{
	json_t *item;
	size_t i;

#define GET(key)	json_object_get(object, key)
	*f = family_without_rules(json_string_value(GET("Name")));
	f->driver = json_string_value(GET("Driver")) ?: f->name;
	f->firmware_ids = GET("FirmwareIds");
	f->ids_are_shared = json_is_true(GET("IdsAreShared"));
	f->traps_on = GET("TrapsOn");
	f->fuse = GET("ProductionFuse");
	f->generations = GET("Generations");
	f->shared_terms = GET("SharedTerms");
	f->core_bitmap = json_string_value(GET("CoreBitmap"));
	f->kernel_identifier = json_string_value(GET("KernelIdentifier"));
	f->overlay_for = GET("OverlayFor");
	f->remedy = json_string_value(GET("Remedy"));
	f->kernel_pmu = json_string_value(GET("KernelPmu"));
	f->kernel_counters = json_integer_value(GET("KernelCounters"));
	f->system_pmu = json_string_value(GET("SystemPmu"));
	f->sysfs_events = GET("SysfsEvents");
	f->cycles = json_code(GET("Cycles"), f->cycles);
	f->max_code = json_code(GET("MaxCode"), f->max_code);
	f->listed_below = json_code(GET("ListedBelow"), 0);
	f->column_mask = json_code(GET("ColumnMask"), 0);
	f->settings_from = json_code(GET("SettingsFrom"), NO_CODE);
	f->cycle_counter = json_is_true(GET("CycleCounter"));
	f->fixed_counters = json_is_true(GET("FixedCounters"));
	f->core_filter = json_is_true(GET("CoreFilter"));
	f->optional_l3 = json_is_true(GET("OptionalL3"));
	f->probe_is_exact = json_is_true(GET("ProbeIsExact"));
	f->probe_is_a_guess = json_is_true(GET("ProbeIsAGuess"));
	f->probes[0] = json_code(json_array_get(GET("Probes"), 0), NO_CODE);
	f->probes[1] = json_code(json_array_get(GET("Probes"), 1), f->probes[0]);
	json_array_foreach(GET("Refused"), i, item) {
		*APPEND(f->refusals, f->nr_refusals) = (struct refusal){
			json_code(json_object_get(item, "Mask"), 0),
			json_code(json_object_get(item, "Value"), 0),
			json_string_value(json_object_get(item, "Why")),
		};
	}
	json_array_foreach(GET("Settings"), i, item) {
		*APPEND(f->settings, f->nr_settings) = (struct setting){
			json_string_value(json_object_get(item, "Name")),
			json_integer_value(json_object_get(item, "Shift")),
			json_integer_value(json_object_get(item, "Default")),
		};
	}
#undef GET
}

struct families families_load(void)
{
	struct families families = { json_built_in("hardware.json", hardware) };
	json_t *object;
	size_t i;

	json_array_foreach(families.file, i, object)
		read_family(APPEND(families.all, families.n), object);
	return families;
}

const struct family *family_of(const struct families *families, const char *identifier)
{
	size_t n = strcspn(identifier, "-");

	for_each_family(f, families)
		if (strlen(f->name) == n && !strncasecmp(f->name, identifier, n))
			return f;
	return NULL;
}

/* Why the driver would refuse @code, or NULL. */
const char *code_flaw(const struct family *f, uint64_t code)
{
	if (code > f->max_code && code != f->cycles)
		return "it is above this hardware's highest code";
	for (int i = 0; i < f->nr_refusals && code != f->cycles; i++)
		if ((code & f->refusals[i].mask) == f->refusals[i].value)
			return f->refusals[i].why;
	return NULL;
}

const char *cpu_code_flaw(uint64_t code)
{
	return code > MAX_CPU_CODE ? "it is above this hardware's highest code" : NULL;
}

/* The column that @code shares with other codes, or -1. */
int column_of(const struct family *f, uint64_t code)
{
	return f->column_mask && code != f->cycles ? (int)(code & f->column_mask) : -1;
}

bool has_settings(const struct family *f, uint64_t code)
{
	return f->nr_settings && code >= f->settings_from;
}

static uint32_t setting_of(const struct setting *s, const struct event *e)
{
	return (uint32_t)(e->config2 >> s->shift) ?: (uint32_t)s->fallback;
}

/* Returns -1, and sets last_error(), if the driver would refuse the settings of @e. */
int check_settings(const struct family *f, const struct event *e)
{
	for (int i = 1; i < f->nr_settings; i++) {
		const struct setting *low = &f->settings[i - 1], *high = &f->settings[i];

		if (setting_of(low, e) >= setting_of(high, e))
			return set_error("%s (%u) must be below %s (%u)", low->name,
					 setting_of(low, e), high->name, setting_of(high, e));
	}
	return 0;
}

bool filters_differ(const struct family *f, const struct event *a, const struct event *b)
{
	return (a->config1 ^ b->config1) & f->shared_bits.config1 ||
	       (a->config2 ^ b->config2) & f->shared_bits.config2;
}

/* No register names the generation, but its counters give it away. NULL if they do not. */
const char *generation_of(const struct family *f, int width, bool cycle_counter)
{
	json_t *item;
	size_t i;

	json_array_foreach(f->generations, i, item)
		if (json_integer_value(json_object_get(item, "Width")) == width &&
		    json_is_true(json_object_get(item, "CycleCounter")) == cycle_counter)
			return json_string_value(json_object_get(item, "Name"));
	return NULL;
}

bool events_conflict(const struct family *f, const struct event *a, const struct event *b)
{
	int column = column_of(f, a->config);

	if (has_settings(f, a->config) && has_settings(f, b->config))
		for (int i = 0; i < f->nr_settings; i++)
			if (setting_of(&f->settings[i], a) != setting_of(&f->settings[i], b))
				return true;
	return column >= 0 && column == column_of(f, b->config) && a->config != b->config;
}
