// SPDX-License-Identifier: GPL-2.0-only
/* What columns and rows are called, in full and where there is little room. */
#include <ctype.h>

#include "sink/sink.h"

/* Docker and kubectl show this many digits of an id. */
#define ID_DIGITS	12
#define POD_DIGITS	8
#define HEX		"0123456789abcdef"

char *column_title(const struct column *c)
{
	return *c->unit ? format("%s(%s)", c->name, c->unit) : must(strdup(c->name));
}

/* For a row that stands alone, with no heading to say what it is. */
char *row_label(const struct row *row)
{
	if (row->kind == ROW_CGROUP)
		return format("cgroup %s", row->text);
	if (row->id == NO_ID)
		return format("%s", scope_name(row->kind));
	if (row->kind == ROW_CLUSTER && *row->text)
		return format("cluster %d (CPUs %s)", row->id, row->text);
	if (command_of(row))
		return format("%s (%s %d)", row->text, scope_name(row->kind), row->id);
	return format("%s %d", scope_name(row->kind), row->id);
}

static void erase(char *at, size_t n)
{
	memmove(at, at + n, strlen(at + n) + 1);
}

static void erase_all(char *name, const char *noise)
{
	for (char *at; (at = strstr(name, noise));)
		erase(at, strlen(noise));
}

/* Cuts container ids and the uids of pods. With @by_end, it is their last digits that stay. */
static void cut_ids(char *name, bool by_end)
{
	for (char *at = name; *at; at++) {
		bool pod = at >= name + 3 && !strncmp(at - 3, "pod", 3);
		size_t n = strspn(at, pod ? HEX "_-" : HEX), kept = pod ? POD_DIGITS : ID_DIGITS;

		if (!strncmp(at, "pod", 3)) {
			at += 2;
		} else if (n > 2 * kept) {
			erase(by_end ? at + 2 : at + kept, n - kept);
			if (by_end)
				memcpy(at, "..", 2);
			at += kept - 1;
		}
	}
}

/* A path loses its first parts, and any other name its end, since that is what varies least. */
static void cut_text(char *name, int width, bool by_end)
{
	char *slash;

	while (text_width(name) > width && (slash = strchr(name + 1, '/')))
		erase(name, slash + 1 - name);
	if (text_width(name) <= width)
		return;
	while (text_width(name) > width - 2) {
		char *at = by_end ? name : name + strlen(name) - 1;
		size_t n = 1;

		while (!by_end && at > name && (*at & 0xc0) == 0x80)
			at--;
		while ((at[n] & 0xc0) == 0x80)
			n++;
		erase(at, n);
	}
	memmove(name + 2 * by_end, name, strlen(name) + 1);
	memcpy(by_end ? name : name + strlen(name), "..", by_end ? 2 : 3);
}

static char *shortened(const char *full, int width, bool by_end)
{
	static const char *const noise[] = { ".scope", ".slice", "cri-containerd-", "crio-" };
	char *name = must(strdup(full)), *pod;

	if (text_width(name) > width)
		cut_ids(name, by_end);
	for (int i = 0; i < ARRAY_SIZE(noise) && text_width(name) > width; i++)
		erase_all(name, noise[i]);
	/* The pod's own part, kubepods-CLASS-podUID, repeats the parts before it. */
	pod = text_width(name) > width ? strstr(name, "-pod") : NULL;
	if (pod && isxdigit((unsigned char)pod[4]))
		erase(name, pod + 1 - name);
	cut_text(name, width, by_end);
	return name;
}

void shorten_names(char **names, int n, int width)
{
	json_t *owners = must(json_object()), *clashes = must(json_object());
	char **brief = must(calloc(n + 1, sizeof(*brief)));

	for (int i = 0; i < n; i++) {
		const char *owner;

		brief[i] = shortened(names[i], width, false);
		owner = json_string_value(json_object_get(owners, brief[i]));
		if (owner && strcmp(owner, names[i]))
			json_object_set_new(clashes, brief[i], json_true());
		json_object_set_new(owners, brief[i], json_string(names[i]));
	}
	for (int i = 0; i < n; i++) {
		if (json_object_get(clashes, brief[i])) {
			free(brief[i]);
			brief[i] = shortened(names[i], width, true);
		}
		free(names[i]);
		names[i] = brief[i];
	}
	free(brief);
	json_decref(owners);
	json_decref(clashes);
}
