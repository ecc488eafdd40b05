// SPDX-License-Identifier: GPL-2.0-only
/* Text that fits a terminal. */
#include <sys/ioctl.h>
#include <wchar.h>

#include "base/terminal.h"

int terminal_width(int fd)
{
	struct winsize size;

	return ioctl(fd, TIOCGWINSZ, &size) ? 0 : size.ws_col ?: USUAL_WIDTH;
}

int text_width(const char *text)
{
	size_t bytes = 0, n;
	wchar_t *wide;
	int width;

	while (text[bytes] && !(text[bytes] & 0x80))
		bytes++;
	if (!text[bytes])
		return bytes;
	bytes = strlen(text);
	wide = must(calloc(bytes + 1, sizeof(*wide)));
	n = mbstowcs(wide, text, bytes);
	width = n <= bytes ? wcswidth(wide, n) : -1;
	free(wide);
	return width < 0 ? (int)bytes : width;
}

/* A word that is wider than the terminal stays whole. */
void put_wrapped(FILE *out, const char *text, int indent, int width)
{
	int column = 0;

	while (*text) {
		int spaces = strspn(text, " "), length = strcspn(text + spaces, " ");

		if (width && column > indent && column + spaces + length > width) {
			column = fprintf(out, "\n%*s", indent, "") - 1;
			text += spaces;
			spaces = 0;
		}
		column += fwrite(text, 1, spaces + length, out);
		text += spaces + length;
	}
	fputc('\n', out);
}

/* The length of a word of the shell, whose quotes may hold spaces. */
static int word_length(const char *word)
{
	const char *at = word;

	for (bool quoted = false; *at && (quoted || *at != ' '); at++) {
		if (!quoted && *at == '\\' && at[1])
			at++;
		else
			quoted ^= *at == '\'';
	}
	return at - word;
}

void put_command(FILE *out, const char *prompt, const char *command, int width)
{
	int start = fprintf(out, "%s", prompt), column = start;

	for (const char *at = command; *at;) {
		int length = word_length(at);

		if (at > command && width && column + length + (at[length] ? 3 : 1) > width)
			column = fprintf(out, " \\\n%*s", start + 2, "") - 3;
		else if (at > command)
			column += fprintf(out, " ");
		column += fwrite(at, 1, length, out);
		at += length + strspn(at + length, " ");
	}
	fputc('\n', out);
}

struct wrapper {
	FILE *terminal;
	char *line;
};

static ssize_t write_wrapped(void *cookie, const char *text, size_t size)
{
	char *copy = must(strndup(text, size)), *rest = copy;
	struct wrapper *w = cookie;

	while (rest) {
		join_text(&w->line, "", strsep(&rest, "\n"));
		if (!rest)
			break;
		put_wrapped(w->terminal, w->line, strspn(w->line, " ") + 4,
			    terminal_width(STDOUT_FILENO));
		*w->line = '\0';
	}
	free(copy);
	return fflush(w->terminal) ? 0 : size;
}

void wrap_standard_output(void)
{
	struct wrapper *w;

	if (!terminal_width(STDOUT_FILENO))
		return;
	w = must(malloc(sizeof(*w)));
	*w = (struct wrapper){ stdout };
	stdout = must(fopencookie(w, "w", (cookie_io_functions_t){ .write = write_wrapped }));
	setlinebuf(stdout);
}
