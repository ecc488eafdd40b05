// SPDX-License-Identifier: GPL-2.0-only
/* Where lists come from: the program itself, /etc and the command line, in that order. */
#include <sys/stat.h>

#include "base/files.h"
#include "catalog/catalog.h"

#define LIST_DIR	"/etc/l2stat/events.d"
#define CPU_LIST_DIR	"/etc/l2stat/cpu-events.d"

static const struct {
	const char *file, *text;
} built_in[] = {
#include "built_in.h"
};

/* An error may go on to show the place in the file. */
static void add_list(struct catalog *c, const char *identifier, struct list list)
{
	char *lines, *line;

	if (!catalog_add(c, &list, identifier))
		return;
	lines = must(strdup(last_error()));
	while ((line = strsep(&lines, "\n")) && lines)
		note("%s", line);
	die("%s", line);
}

void lists_add_built_in(struct catalog *c, const char *identifier)
{
	for (int i = 0; i < ARRAY_SIZE(built_in); i++) {
		const char *file = built_in[i].file, *text = built_in[i].text;

		add_list(c, identifier, (struct list){ OWN_LIST, file, text, strlen(text) });
	}
	for_each_entry(e, c)
		if (!e->expr && !e->of_cpu && e->code < 64)
			c->built_in_codes |= 1ULL << e->code;
}

static void add_file(struct catalog *c, const char *identifier, enum list_kind kind,
		     const char *path)
{
	char *bytes = must(malloc(MAX_LIST_BYTES + 1));
	FILE *file = text_open(path);
	size_t size = file ? fread(bytes, 1, MAX_LIST_BYTES + 1, file) : 0;

	if (!file)
		die("%s", last_error());
	if (ferror(file))
		die("%s: %m", path);
	fclose(file);
	add_list(c, identifier, (struct list){ kind, path, bytes, size });
	free(bytes);
}

/* Returns the number of lists in @folder. */
static int add_folder(struct catalog *c, const char *identifier, enum list_kind kind,
		      const char *folder)
{
	char *literal = must(malloc(2 * strlen(folder) + 1)), *to = literal;
	glob_t found;
	int n;

	for (const char *from = folder; *from; *to++ = *from++)
		if (strchr("*?[\\", *from))
			*to++ = '\\';
	*to = '\0';
	found = find_paths("%s/*.[jJ][sS][oO][nN]", literal);
	for (n = 0; n < (int)found.gl_pathc; n++)
		add_file(c, identifier, kind, found.gl_pathv[n]);
	globfree(&found);
	free(literal);
	return n;
}

/* perf keeps a folder of lists for each CPU, whose metrics use each other's events. */
void lists_add_users(struct catalog *c, const char *identifier, enum list_kind kind, char **paths,
		     int nr_paths)
{
	struct stat st;

	add_folder(c, identifier, kind, kind == CPU_LIST ? CPU_LIST_DIR : LIST_DIR);
	for (int i = 0; i < nr_paths; i++) {
		if (stat(paths[i], &st) || !S_ISDIR(st.st_mode))
			add_file(c, identifier, kind, paths[i]);
		else if (!add_folder(c, identifier, kind, paths[i]))
			die("%s: the folder has no .json file", paths[i]);
	}
}

void lists_finish(struct catalog *c, const struct family *f)
{
	if (catalog_link(c))
		die("%s", last_error());
	for_each_entry(e, c) {
		const char *flaw = e->of_cpu ? cpu_code_flaw(e->code) : code_flaw(f, e->code);

		if (!e->expr && flaw)
			die("%s: %s cannot be 0x%" PRIx64 " on %s: %s", e->origin, e->name, e->code,
			    f->name, flaw);
	}
}
