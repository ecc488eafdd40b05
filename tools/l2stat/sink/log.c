// SPDX-License-Identifier: GPL-2.0-only
/* Adding to a file that earlier runs have written, and that logrotate may empty at any moment. */
#include <ctype.h>

#include "sink/sink.h"
#include "source/recording.h"

#define RECORDING_START	"{\"format\":\"" RECORDING_FORMAT "\",\"version\":%d,\"users\":%s"

/* Whether @line is, or was on its way to be, the first line of such a log. */
static bool begins_log(const struct sink *s, const char *line)
{
	const char *start = s->style == CSV ? csv_header(s->users) : "{\"time\":";
	size_t n = strcspn(line, "\r\n");
	char header[128], users[16] = "null";

	if (s->style == TABLE)
		return isdigit((unsigned char)*line);
	if (s->style == RECORDING) {
		if (s->users)
			snprintf(users, sizeof(users), "\"%s\"", scope_name(s->users));
		snprintf(header, sizeof(header), RECORDING_START, RECORDING_VERSION, users);
		start = header;
	}
	if (s->style == CSV && line[n] && n != strlen(start))
		return false;
	return !strncasecmp(line, start, MIN(n, strlen(start)));
}

/* Refuses to mix formats, and ends a line that a crash has left open. */
void log_check(const struct sink *s)
{
	FILE *file = fopen(s->path, "re");
	char line[256];

	/* A log may be ours to write, but not to read. */
	if (!file)
		return;
	if (fgets(line, sizeof(line), file)) {
		if (!begins_log(s, line + (strncmp(line, "\xef\xbb\xbf", 3) ? 0 : 3)))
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
