// SPDX-License-Identifier: GPL-2.0-only
/* From the text of an event list to JSON. */
#include <ctype.h>

#include "catalog/catalog.h"

/* Bytes of a broken line that are shown before the place. */
#define EXCERPT	60

/* The JSON parser keeps no positions and has no limits that we can set. */
static int survey(const char *file, const char *text, size_t size, int *lines)
{
	int line = 1, depth = 0, entries = 0, values = 0;
	bool quoted = false, entry_next = false;

	for (size_t i = 0; i < size; i++) {
		unsigned char c = text[i];

		line += c == '\n';
		if (quoted) {
			i += c == '\\';
			quoted = c != '"';
			continue;
		}
		if (isspace(c))
			continue;
		if (entry_next && entries == MAX_LIST_ENTRIES)
			return set_error("%s:%d: more than %d entries", file, line, entries);
		if (entry_next)
			lines[entries++] = line;

		quoted = c == '"';
		depth += (c == '[' || c == '{') - (c == ']' || c == '}');
		values += c == ',' || c == '[' || c == '{';
		entry_next = depth == 1 && (c == '[' || c == ',');
		if (depth > MAX_LIST_DEPTH)
			return set_error("%s:%d: nested more than %d deep", file, line,
					 MAX_LIST_DEPTH);
		if (values > MAX_LIST_VALUES)
			return set_error("%s:%d: more than %d values", file, line, MAX_LIST_VALUES);
	}
	return 0;
}

/* The two slips that people make most, since other languages allow them. */
static const char *hint(const char *text, size_t at)
{
	size_t before = at;

	while (before && isspace((unsigned char)text[before - 1]))
		before--;
	if (text[at] == '/' || text[at] == '#')
		return "; JSON has no comments";
	if ((text[at] == ']' || text[at] == '}') && before && text[before - 1] == ',')
		return "; JSON allows no comma after the last item";
	return "";
}

/* The parser's words, the line as far as it is near the place, and a mark below it. */
static void show_place(const char *file, const char *text, size_t size, const json_error_t *error)
{
	size_t at = MIN((size_t)MAX(error->position, 1), size) - 1, start, end;
	char *shown;
	int column = 0;

	while (at && isspace((unsigned char)text[at]))
		at--;
	for (start = at; start && text[start - 1] != '\n' && at - start < EXCERPT;)
		start--;
	for (end = at; end < size && text[end] != '\n' && end - at < EXCERPT / 2;)
		end++;
	shown = printable(must(strndup(text + start, end - start)));
	for (size_t i = 0; i < at - start && shown[i]; i++)
		column += (shown[i] & 0xc0) != 0x80;
	set_error("%s:%d: %s%s\n    %s\n    %*s^", file, error->line, error->text, hint(text, at),
		  shown, column, "");
	free(shown);
}

static bool is_blank(const char *text, size_t size)
{
	while (size && isspace((unsigned char)text[size - 1]))
		size--;
	return !size;
}

json_t *listfile_parse(const char *file, const char *text, size_t size, int *lines)
{
	json_error_t error;
	json_t *list;

	if (size > MAX_LIST_BYTES) {
		set_error("%s: larger than the limit of 1 MiB", file);
		return NULL;
	}
	if (is_blank(text, size)) {
		set_error("%s:1: the file is empty; a list is an array: [ {...}, ... ]", file);
		return NULL;
	}
	if (survey(file, text, size, lines))
		return NULL;
	list = json_loadb(text, size, JSON_REJECT_DUPLICATES, &error);
	if (json_is_array(list))
		return list;
	if (list)
		set_error("%s:1: a list is an array of entries: [ {...}, ... ]", file);
	else if (json_error_code(&error) == json_error_invalid_utf8)
		set_error("%s:%d: not UTF-8; save the file as UTF-8", file, error.line);
	else
		show_place(file, text, size, &error);
	json_decref(list);
	return NULL;
}
