// SPDX-License-Identifier: GPL-2.0-only
/* Adding to a file that earlier runs have written, and that logrotate may empty at any moment. */
#include "sink/sink.h"

/* The start of a line that is this long says what kind of output it is. */
#define TELLING	128

bool log_begins_with(const char *line, const char *start)
{
	return !strncasecmp(line, start, MIN(strlen(line), strlen(start)));
}

/* Refuses to mix formats, and ends a line that a crash has left open. */
void log_check(const struct sink *s)
{
	FILE *file = fopen(s->path, "re");
	char line[TELLING];

	/* A log may be ours to write, but not to read. */
	if (!file)
		return;
	if (fgets(line, sizeof(line), file)) {
		line[strcspn(line, "\r\n")] = '\0';
		if (!s->format->begins_log(s, line + (strncmp(line, "\xef\xbb\xbf", 3) ? 0 : 3)))
			die("--append: %s holds another kind of output; choose another file",
			    s->path);
		if (!fseek(file, -1, SEEK_END) && getc(file) != '\n' && write(s->fd, "\n", 1) < 0)
			die("cannot write to %s: %m", s->path);
	}
	fclose(file);
}

/*
 * One write, so that a copy of the file has whole samples. Returns 0, an errno, or
 * LOG_EMPTIED if @text has no header and yet came first. The file is then empty again.
 */
int log_write(int fd, const char *text, size_t size, bool at_start)
{
	for (size_t done = 0; done < size;) {
		ssize_t n = write(fd, text + done, size - done);

		if (n < 0)
			return errno;
		done += n;
	}
	if (at_start || !size || lseek(fd, 0, SEEK_CUR) != (off_t)size)
		return 0;
	return ftruncate(fd, 0) ? errno : LOG_EMPTIED;
}
