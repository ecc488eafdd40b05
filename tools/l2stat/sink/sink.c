// SPDX-License-Identifier: GPL-2.0-only
/* Delivering each view to its file, pipe or terminal, and its notes to standard error. */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "sink/sink.h"

/* A note is said once, unless so many others have been said since. */
#define NOTES_REMEMBERED	256

/* Renaming over a device, a pipe or a link would destroy it. */
static bool can_replace(const char *path)
{
	struct stat st;

	return lstat(path, &st) || S_ISREG(st.st_mode);
}

/* Without @text, only checks that it would work. Returns 0 or an errno. */
static int replace_file(const char *path, const char *text, size_t size)
{
	char *temporary = format("%s.XXXXXX", path);
	int fd = mkostemp(temporary, O_CLOEXEC), err = 0;
	mode_t mask = umask(0);
	FILE *file;

	umask(mask);
	if (fd < 0)
		die("cannot create a file beside %s: %m", path);
	file = must(fdopen(fd, "w"));
	if (fchmod(fd, 0666 & ~mask) || (text && fwrite(text, 1, size, file) != size))
		err = errno;
	if (fclose(file) || (text && !err && rename(temporary, path)))
		err = errno;
	if (err || !text)
		unlink(temporary);
	free(temporary);
	return err;
}

void sink_open(struct sink *s)
{
	s->fd = STDOUT_FILENO;
	if (s->path && s->style == PROMETHEUS && can_replace(s->path)) {
		s->fd = -1;
		errno = replace_file(s->path, NULL, 0);
		if (errno)
			die("cannot write %s: %m", s->path);
		return;
	}
	if (s->path)
		s->fd = open(s->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	if (s->fd < 0)
		die("%s: %m", s->path);
	s->terminal = isatty(s->fd);
	s->redraws = s->terminal && s->may_redraw && s->style == TABLE &&
		     strcmp(getenv("TERM") ?: "", "dumb");
}

static void print(struct sink *s, FILE *out, const struct view *v)
{
	struct winsize size = {};

	if (s->style == CSV) {
		if (!s->views)
			print_csv_header(out, v);
		print_csv(out, v);
	} else if (s->style == JSON) {
		print_json(out, v);
	} else if (s->style == PROMETHEUS) {
		print_prometheus(out, v);
	} else if (s->redraws) {
		ioctl(s->fd, TIOCGWINSZ, &size);
		s->lines = print_in_place(out, v, size.ws_col, size.ws_row, s->lines);
	} else {
		fputs(s->views ? "\n" : "", out);
		print_title(out, v);
		print_table(out, v, s->terminal, v->nr_shown, -1);
	}
}

static bool is_new(struct sink *s, const char *note)
{
	for (int i = 0; i < s->nr_said; i++)
		if (!strcmp(s->said[i], note))
			return false;
	if (s->nr_said == NOTES_REMEMBERED)
		while (s->nr_said)
			free(s->said[--s->nr_said]);
	*APPEND(s->said, s->nr_said) = must(strdup(note));
	return true;
}

/* Standard error can block too, so this does not use note(). */
static void say(struct sink *s, const char *note)
{
	char *text = format("l2stat: %s\n", note);

	process_write(s->process, STDERR_FILENO, text, strlen(text));
	free(text);
}

/* Returns 0, EPIPE if the reader has gone away, which is no error, or another errno. */
int sink_put(struct sink *s, const struct view *v)
{
	char *text;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));
	int err;

	print(s, out, v);
	if (fclose(out))
		die("out of memory");
	err = s->fd < 0 ? replace_file(s->path, text, size) :
			  process_write(s->process, s->fd, text, size);
	free(text);
	s->views++;

	for (int i = 0; i < v->nr_notes && !err && !s->redraws; i++)
		if (is_new(s, v->notes[i]))
			say(s, v->notes[i]);
	if (err && err != EPIPE) {
		text = format("cannot write to %s: %s", s->path ?: "the output",
			      err == EINTR ? "nobody is reading it" : strerror(err));
		say(s, printable(text));
		free(text);
	}
	return err;
}
