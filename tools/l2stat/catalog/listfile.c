// SPDX-License-Identifier: GPL-2.0-only
/* From the bytes of an event list, as some editor saved them, to JSON. */
#include <ctype.h>

#include "catalog/catalog.h"

/* As JSON escapes, which leaves surrogate pairs to the JSON parser. */
static char *from_utf16(const unsigned char *bytes, size_t *size)
{
	char *text = must(malloc(*size * 3 + 1)), *at = text;
	bool big = bytes[0] == 0xfe;

	for (size_t i = 2; i + 1 < *size; i += 2) {
		unsigned int c = bytes[i + !big] << 8 | bytes[i + big];

		if (c < 0x80)
			*at++ = c;
		else
			at += sprintf(at, "\\u%04x", c);
	}
	*size = at - text;
	return text;
}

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

static json_t *parse_utf8(const char *file, const char *text, size_t size, int *lines)
{
	json_error_t error;
	json_t *list;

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
		set_error("%s:%d: %s", file, error.line, error.text);
	json_decref(list);
	return NULL;
}

json_t *listfile_parse(const char *file, const char *bytes, size_t size, int *lines)
{
	json_t *list;
	char *text;

	if (size > MAX_LIST_BYTES) {
		set_error("%s: larger than the limit of 1 MiB", file);
		return NULL;
	}
	if (size >= 3 && !memcmp(bytes, "\xef\xbb\xbf", 3))
		return parse_utf8(file, bytes + 3, size - 3, lines);
	if (size < 2 || (memcmp(bytes, "\xff\xfe", 2) && memcmp(bytes, "\xfe\xff", 2)))
		return parse_utf8(file, bytes, size, lines);

	text = from_utf16((const unsigned char *)bytes, &size);
	list = parse_utf8(file, text, size, lines);
	free(text);
	return list;
}
