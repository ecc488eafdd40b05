// SPDX-License-Identifier: GPL-2.0-only
/*
 * The encodings in which editors and shells save text. iconv() is of no use here, because a
 * static program cannot load its converter for UTF-16.
 */
#include "base/files.h"

#define LONGEST_MARK	6

struct utf16 {
	FILE *file;
	bool big_endian;
	char pending[8];	/* what is left of the last character */
	const char *next;
};

const char *decompressor_for(const char *start, size_t size)
{
	static const char *const marks[][2] = {
		{ "\x1f\x8b", "zcat" }, { "\x28\xb5\x2f\xfd", "zstdcat" },
		{ "\xfd\x37\x7a\x58\x5a", "xzcat" }, { "BZh", "bzcat" },
	};

	for (int i = 0; i < ARRAY_SIZE(marks); i++)
		if (size >= strlen(marks[i][0]) && !memcmp(start, marks[i][0], strlen(marks[i][0])))
			return marks[i][1];
	return NULL;
}

/* Characters beyond ASCII become JSON's escapes, which leaves surrogates to the JSON parser. */
static ssize_t read_utf16(void *cookie, char *to, size_t size)
{
	struct utf16 *u = cookie;
	size_t n = 0;

	while (n < size && (!n || to[n - 1] != '\n')) {
		int first, second, c;

		if (*u->next) {
			to[n++] = *u->next++;
			continue;
		}
		first = getc_unlocked(u->file);
		second = getc_unlocked(u->file);
		if (second == EOF)
			break;
		c = u->big_endian ? first << 8 | second : second << 8 | first;
		if (c < 0x80) {
			to[n++] = c;
		} else if (c != 0xfeff) {
			snprintf(u->pending, sizeof(u->pending), "\\u%04hx", (unsigned short)c);
			u->next = u->pending;
		}
	}
	return ferror(u->file) ? -1 : (ssize_t)n;
}

static int close_utf16(void *cookie)
{
	FILE *file = ((struct utf16 *)cookie)->file;

	free(cookie);
	return fclose(file);
}

static FILE *open_utf16(FILE *file, bool big_endian)
{
	struct utf16 *u = must(malloc(sizeof(*u)));

	*u = (struct utf16){ file, big_endian, .next = "" };
	return must(fopencookie(u, "r",
				(cookie_io_functions_t){ read_utf16, .close = close_utf16 }));
}

FILE *text_open(const char *path)
{
	FILE *file = strcmp(path, "-") ? fopen(path, "re") : stdin;
	char start[LONGEST_MARK] = {};
	size_t size = file ? fread(start, 1, sizeof(start), file) : 0, mark = 0;
	const char *program = decompressor_for(start, size);

	if (!file || ferror(file) || program) {
		int err = program ? EINVAL : errno;

		if (program)
			set_error("%s: the file is compressed; unpack it with %s first", path,
				  program);
		else
			set_error("%s: %m", path);
		if (file)
			fclose(file);
		errno = err;
		return NULL;
	}
	if (!memcmp(start, "\xef\xbb\xbf", 3))
		mark = 3;
	else if (!memcmp(start, "\xff\xfe", 2) || !memcmp(start, "\xfe\xff", 2))
		mark = 2;
	while (size > mark)
		ungetc((unsigned char)start[--size], file);
	return mark == 2 ? open_utf16(file, *start == '\xfe') : file;
}
