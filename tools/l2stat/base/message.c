// SPDX-License-Identifier: GPL-2.0-only
/* Messages on standard error. */
#include "base/terminal.h"

char *note_text(const char *message)
{
	char *line = printable(format("l2stat: %s", message)), *text;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	put_wrapped(out, line, 2, terminal_width(STDERR_FILENO));
	fclose(out);
	free(line);
	return text;
}

void note(const char *fmt, ...)
{
	char *text = FORMATTED(fmt), *line = note_text(text);

	fputs(line, stderr);
	free(line);
	free(text);
}

void die(const char *fmt, ...)
{
	note("%s", FORMATTED(fmt));
	exit(EXIT_TROUBLE);
}
