/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading and replacing the user's files. */
#ifndef L2STAT_FILES_H
#define L2STAT_FILES_H

#include "base/util.h"

/*
 * encoding.c: opens a text file for reading as UTF-8, whether it was saved so or as UTF-16.
 * "-" is standard input. Returns NULL, and sets errno and last_error(), if that fails.
 */
FILE *text_open(const char *path);
/* The program that would decompress a file which begins with these bytes, or NULL. */
const char *decompressor_for(const char *start, size_t size);

/* lines.c */
struct lines {
	const char *path;
	FILE *file;
	size_t limit;		/* of a line's length */
	char *buffer;		/* the line, without the white space at its end */
	size_t length, room;
	long number;
};

/* Returns 0, or fails as text_open() does and returns -1. */
int lines_open(struct lines *l, const char *path, size_t limit);
/* Passes over empty lines. Returns false at the end. */
bool lines_next(struct lines *l);
void lines_close(struct lines *l);

/* replace.c */
bool can_replace(const char *path);
/* Dies if another l2stat is writing to the file. Writers that pass @shared accept each other. */
void lock_output(int fd, const char *path, bool shared);
void refuse_locked_output(const char *path);
/*
 * Replaces the file atomically. Returns 0 or an errno. @held keeps the new file open and locked
 * until the next call, and starts as 0. Without @text, this only checks that it would work.
 */
int replace_file(const char *path, const char *text, size_t size, int *held);
/* Output that takes the place of @path only at draft_keep(). A NULL @path is standard output. */
FILE *draft_open(const char *path);
void draft_keep(FILE *draft, const char *path);

/* backup.c: the earlier contents of an output file, kept until the new run has succeeded. */
bool backup_make(const char *path);
void backup_restore(const char *path);
/* Deletes one backup. The newest has @number 1. */
void backup_drop(const char *path, int number);
void backup_announce(const char *path);

#endif /* L2STAT_FILES_H */
