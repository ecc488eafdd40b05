/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading and replacing the user's files. */
#ifndef L2STAT_FILES_H
#define L2STAT_FILES_H

#include "base/util.h"

/* lines.c */
struct lines {
	const char *path;
	FILE *file;
	size_t limit;		/* of a line's length */
	char *buffer;		/* the line, without the white space at its end */
	size_t length, room;
	long number;
	bool utf16, big_endian;
};

/* "-" is standard input. Returns 0, or -1 and sets errno and last_error(). */
int lines_open(struct lines *l, const char *path, size_t limit);
/* Passes over empty lines. Returns false at the end. */
bool lines_next(struct lines *l);
void lines_close(struct lines *l);

/* replace.c */
bool can_replace(const char *path);
/* Atomically. Without @text, only checks that it would work. Returns 0 or an errno. */
int replace_file(const char *path, const char *text, size_t size);
/* Output that takes the place of @path only at draft_keep(). A NULL @path is standard output. */
FILE *draft_open(const char *path);
void draft_keep(FILE *draft, const char *path);

#endif /* L2STAT_FILES_H */
