// SPDX-License-Identifier: GPL-2.0-only
/* What sysfs does not say about each model of core. The facts are in core-types.json. */
#include "catalog/coretype.h"

static const char core_types[] =
#include "core-types.h"
	;

json_t *core_types_load(void)
{
	return json_built_in("core-types.json", core_types);
}

static const char *text_at(json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static struct llc_choice read_choice(json_t *object)
{
	static const char *const layouts[] = {
		[SHARED_L2] = "shared L2", [PRIVATE_L2] = "private L2", [CLUSTER_L3] = "L3",
		[DSU_L3] = "L3 of a DSU",
	};

	for (int i = 0; i < ARRAY_SIZE(layouts); i++)
		if (!strcmp(text_at(object, "Needs") ?: "", layouts[i]))
			return (struct llc_choice){
				.needs = i,
				.access = json_code(json_object_get(object, "Access"), NO_CODE),
				.miss = json_code(json_object_get(object, "Miss"), NO_CODE),
				.check = json_code(json_object_get(object, "Check"), NO_CODE),
			};
	die("core-types.json: a design names an unknown choice, or a choice has unknown Needs");
}

struct core_type core_type_of(json_t *types, uint32_t part)
{
	json_t *choices = json_object_get(types, "Choices"), *core, *design, *name;
	struct core_type type;
	char key[16];
	size_t i;

	snprintf(key, sizeof(key), "0x%05x", part);
	core = json_object_get(json_object_get(types, "Cores"), key);
	design = json_object_get(json_object_get(types, "Designs"),
				 text_at(core, "Design") ?: "unknown");
	type = (struct core_type){
		.name = text_at(core, "Name"),
		.caveat = text_at(core, "Caveat"),
		.events = text_at(core, "Events"),
		.stall = json_code(json_object_get(core, "Stall"), STALL_BACKEND_MEM),
		.lacks_spe = json_is_false(json_object_get(core, "Spe")),
		.private_l2 = json_is_true(json_object_get(design, "PrivateL2")),
		.shares_socket = json_is_true(json_object_get(design, "SharesSocket")),
	};
	json_array_foreach(json_object_get(design, "Choices"), i, name) {
		if (i == MAX_CHOICES)
			die("core-types.json: a design has more than %d choices", MAX_CHOICES);
		type.choices[type.nr_choices++] =
			read_choice(json_object_get(choices, json_string_value(name)));
	}
	return type;
}

/*
 * Arm gives these codes one meaning on every core, but no register says which of them a
 * core has. Other codes are the maker's own, and we take an event list's word for those.
 */
bool core_type_lacks(const struct core_type *type, uint64_t code)
{
	struct ranges present;

	if (!type->events || !((code >= 0x40 && code < 0xc0) || (code >= 0x8000 && code < 0x8200)))
		return false;
	present.n = 0;
	if (parse_ranges(type->events, MAX_CPU_CODE, &present))
		die("core-types.json: %s: %s", type->name, last_error());
	return !in_ranges(&present, code);
}
