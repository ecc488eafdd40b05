// SPDX-License-Identifier: GPL-2.0-only
/* Where lists come from: the program itself, /etc and --events, in that order. */
#include "l2stat.h"

#ifndef LIST_DIR
#define LIST_DIR	"/etc/l2stat/events.d"
#endif

struct catalog catalog;

static const struct {
	const char *file, *text;
} built_in[] = {
#include "built_in.h"
};

/* Kept apart from the catalog, where a later list may replace their entries. */
static uint64_t *built_in_codes;
static int nr_built_in_codes;

bool code_is_built_in(uint64_t code)
{
	for (int i = 0; i < nr_built_in_codes; i++)
		if (built_in_codes[i] == code)
			return true;
	return false;
}

static void load_file(const char *path)
{
	char *bytes = must(malloc(MAX_LIST_BYTES + 1));
	FILE *file = fopen(path, "re");
	size_t size = file ? fread(bytes, 1, MAX_LIST_BYTES + 1, file) : 0;

	if (!file || ferror(file))
		die("%s: %m", path);
	fclose(file);
	if (catalog_add(&catalog, path, bytes, size, machine.identifier))
		die("%s", last_error);
	free(bytes);
}

void lists_load(void)
{
	glob_t files = find_paths("%s/*.[jJ][sS][oO][nN]", LIST_DIR);

	for (int i = 0; i < ARRAY_SIZE(built_in); i++)
		if (catalog_add(&catalog, built_in[i].file, built_in[i].text,
				strlen(built_in[i].text), machine.identifier))
			die("%s", last_error);
	for_each_entry(e, &catalog)
		if (!e->expr && !e->of_cpu)
			*APPEND(built_in_codes, nr_built_in_codes) = e->code;
	for (size_t i = 0; i < files.gl_pathc; i++)
		load_file(files.gl_pathv[i]);
	globfree(&files);
	for (int i = 0; i < opt.nr_lists; i++)
		load_file(opt.lists[i]);

	if (catalog_check_metrics(&catalog))
		die("%s", last_error);
	for_each_entry(e, &catalog) {
		const char *flaw = code_flaw(machine.family, e->code);

		if (!e->expr && !e->of_cpu && flaw)
			die("%s: %s cannot be 0x%" PRIx64 " on %s: %s", e->origin, e->name, e->code,
			    machine.family->name, flaw);
	}
}
