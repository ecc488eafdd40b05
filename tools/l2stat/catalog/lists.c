// SPDX-License-Identifier: GPL-2.0-only
/* Where lists come from: the program itself, /etc and --events, in that order. */
#include "catalog/catalog.h"

#define LIST_DIR	"/etc/l2stat/events.d"

static const struct {
	const char *file, *text;
} built_in[] = {
#include "built_in.h"
};

void lists_add_built_in(struct catalog *c, const char *identifier)
{
	for (int i = 0; i < ARRAY_SIZE(built_in); i++)
		if (catalog_add(c, built_in[i].file, built_in[i].text, strlen(built_in[i].text),
				identifier))
			die("%s", last_error());
	for_each_entry(e, c)
		if (!e->expr && !e->of_cpu && e->code < 64)
			c->built_in_codes |= 1ULL << e->code;
}

static void add_file(struct catalog *c, const char *identifier, const char *path)
{
	char *bytes = must(malloc(MAX_LIST_BYTES + 1));
	FILE *file = fopen(path, "re");
	size_t size = file ? fread(bytes, 1, MAX_LIST_BYTES + 1, file) : 0;

	if (!file || ferror(file))
		die("%s: %m", path);
	fclose(file);
	if (catalog_add(c, path, bytes, size, identifier))
		die("%s", last_error());
	free(bytes);
}

void lists_add_users(struct catalog *c, const char *identifier, char **files, int nr_files)
{
	glob_t found = find_paths("%s/*.[jJ][sS][oO][nN]", LIST_DIR);

	for (size_t i = 0; i < found.gl_pathc; i++)
		add_file(c, identifier, found.gl_pathv[i]);
	globfree(&found);
	for (int i = 0; i < nr_files; i++)
		add_file(c, identifier, files[i]);
}

void lists_finish(struct catalog *c, const struct family *f)
{
	if (catalog_link(c))
		die("%s", last_error());
	for_each_entry(e, c) {
		const char *flaw = code_flaw(f, e->code);

		if (!e->expr && !e->of_cpu && flaw)
			die("%s: %s cannot be 0x%" PRIx64 " on %s: %s", e->origin, e->name, e->code,
			    f->name, flaw);
	}
}
