// SPDX-License-Identifier: GPL-2.0-only
/* The lines of a text file, as some editor or shell saved it. */
#include <ctype.h>

#include "base/files.h"

int lines_open(struct lines *l, const char *path, size_t limit)
{
	*l = (struct lines){ path, strcmp(path, "-") ? fopen(path, "re") : stdin, limit };
	if (!l->file)
		return set_error("%s: %m", path);
	return 0;
}

static void append(struct lines *l, char c)
{
	if (l->length == l->limit)
		die("%s:%ld: the line is longer than the limit of %zu bytes", l->path, l->number,
		    l->limit);
	if (l->length + 1 >= l->room) {
		l->room = 2 * l->room + 64;
		l->buffer = must(realloc(l->buffer, l->room));
	}
	l->buffer[l->length++] = c;
}

/* UTF-16 beyond ASCII becomes JSON's escapes, as in a list. */
static int next_byte(struct lines *l)
{
	int first = getc_unlocked(l->file), second, c;
	char escape[8];

	if (!l->utf16 || first == EOF)
		return first;
	second = getc_unlocked(l->file);
	if (second == EOF)
		return EOF;
	c = l->big_endian ? first << 8 | second : second << 8 | first;
	if (c < 0x80)
		return c;
	snprintf(escape, sizeof(escape), "\\u%04hx", (unsigned short)c);
	for (int i = 0; i < 5; i++)
		append(l, escape[i]);
	return escape[5];
}

static void take_byte_order_mark(struct lines *l)
{
	if (l->length == 2 && !l->utf16) {
		l->big_endian = !memcmp(l->buffer, "\xfe\xff", 2);
		l->utf16 = l->big_endian || !memcmp(l->buffer, "\xff\xfe", 2);
		l->length = l->utf16 ? 0 : 2;
	} else if (l->length == 3 && !memcmp(l->buffer, "\xef\xbb\xbf", 3)) {
		l->length = 0;
	}
}

bool lines_next(struct lines *l)
{
	int c;

	do {
		l->number++;
		l->length = 0;
		while ((c = next_byte(l)) != EOF && c != '\n') {
			append(l, c);
			if (l->length <= 3)
				take_byte_order_mark(l);
		}
		while (l->length && isspace((unsigned char)l->buffer[l->length - 1]))
			l->length--;
	} while (!l->length && c != EOF);
	if (ferror(l->file))
		die("%s: %m", l->path);
	if (l->length)
		l->buffer[l->length] = '\0';
	return l->length;
}

void lines_close(struct lines *l)
{
	if (l->file != stdin)
		fclose(l->file);
	free(l->buffer);
}
