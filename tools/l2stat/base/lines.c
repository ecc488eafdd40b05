// SPDX-License-Identifier: GPL-2.0-only
/* The lines of a text file, as some editor or shell saved it. */
#include <ctype.h>

#include "base/files.h"

/* A line is read in pieces, so that a file with no line end is refused before it fills memory. */
#define PIECE	4096

int lines_open(struct lines *l, const char *path, size_t limit)
{
	*l = (struct lines){ path, text_open(path), limit };
	return l->file ? 0 : -1;
}

/*
 * Returns false at the end of the line. A crash can leave null bytes in a file, and fgets() does
 * not say how much it has read. So the room is filled first, and the last null byte is the end.
 */
static bool read_piece(struct lines *l)
{
	char *piece;

	if (l->length + PIECE > l->room) {
		l->room = 2 * l->room + PIECE;
		l->buffer = must(realloc(l->buffer, l->room));
	}
	piece = memset(l->buffer + l->length, '\n', PIECE);
	if (!fgets_unlocked(piece, PIECE, l->file))
		return false;
	l->length = (char *)memrchr(piece, '\0', PIECE) - l->buffer;
	if (l->length > l->limit + (l->buffer[l->length - 1] == '\n'))
		die("%s:%ld: the line is longer than the limit of %zu bytes", l->path, l->number,
		    l->limit);
	return l->buffer[l->length - 1] != '\n';
}

bool lines_next(struct lines *l)
{
	do {
		l->number++;
		l->length = 0;
		while (read_piece(l))
			;
		/* Each of several files that cat has joined may have a byte order mark. */
		if (l->length >= 3 && !memcmp(l->buffer, "\xef\xbb\xbf", 3)) {
			l->length -= 3;
			memmove(l->buffer, l->buffer + 3, l->length);
		}
		while (l->length && isspace((unsigned char)l->buffer[l->length - 1]))
			l->length--;
	} while (!l->length && !feof(l->file) && !ferror(l->file));
	if (ferror(l->file))
		die("%s: %m", l->path);
	l->buffer[l->length] = '\0';
	return l->length;
}

void lines_close(struct lines *l)
{
	fclose(l->file);
	free(l->buffer);
}
