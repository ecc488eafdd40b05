// SPDX-License-Identifier: GPL-2.0-only
/* Delivering each view to its file, pipe or terminal, and its notes to standard error. */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "base/files.h"
#include "sink/sink.h"

/* A note is said once, unless so many others have been said since. */
#define NOTES_REMEMBERED	256

/* With the folder in full, so that it is the same wherever we were started. */
static char *full_name(const char *path)
{
	const char *name = basename(path);
	char *folder = format("%.*s.", (int)(name - path), path), *real = realpath(folder, NULL);
	char *full = format("%s/%s", real ? strcmp(real, "/") ? real : "" : folder, name);

	free(folder);
	free(real);
	return printable(full);
}

/* What is in the file stays there until sink_start(). */
void sink_open(struct sink *s)
{
	struct stat st;

	s->fd = STDOUT_FILENO;
	if (s->path && s->style == PROMETHEUS)
		s->full_name = full_name(s->path);
	if (s->path && s->style == PROMETHEUS && can_replace(s->path)) {
		s->fd = -1;
		errno = replace_file(s->path, NULL, 0);
		if (errno)
			die("cannot write %s: %m", s->path);
		return;
	}
	if (s->path) {
		s->fd = open(s->path, O_WRONLY | O_CREAT | O_CLOEXEC | (s->append ? O_APPEND : 0),
			     0666);
		if (s->fd < 0 || fstat(s->fd, &st))
			die("%s: %m", s->path);
		s->regular = S_ISREG(st.st_mode);
	}
	s->append &= s->regular;
	if (s->append)
		log_check(s);
	s->terminal = isatty(s->fd);
	s->redraws = s->terminal && s->may_redraw && s->style == TABLE &&
		     strcmp(getenv("TERM") ?: "", "dumb");
}

/* Once it is sure that there will be something to write. */
void sink_start(struct sink *s)
{
	if (s->regular && !s->append && ftruncate(s->fd, 0))
		die("cannot write to %s: %m", s->path);
}

static void print(struct sink *s, FILE *out, const struct view *v, bool at_start)
{
	struct winsize size = {};

	if (s->style == CSV) {
		if (at_start)
			fprintf(out, "%s\n", csv_header(v->frame->by_user));
		print_csv(out, v);
	} else if (s->style == JSON) {
		print_json(out, v);
	} else if (s->style == PROMETHEUS) {
		print_prometheus(out, v, json_object_get(s->about, "machine"), s->full_name);
	} else if (s->style == RECORDING) {
		if (at_start || !s->views)
			print_recording_header(out, v, s->about);
		print_recording_frame(out, v->frame);
	} else if (s->redraws) {
		ioctl(s->fd, TIOCGWINSZ, &size);
		s->lines = print_in_place(out, v, size.ws_col, size.ws_row, s->lines);
	} else if (s->style == TABLE) {
		fputs(at_start ? "" : "\n", out);
		print_title(out, v);
		print_table(out, v, s->terminal, v->nr_shown, -1, 0);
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

	if (s->process)
		process_write(s->process, STDERR_FILENO, text, strlen(text));
	else
		fputs(text, stderr);
	free(text);
}

/* @at_start: nothing comes before it in the file. */
static int deliver(struct sink *s, const struct view *v, bool at_start)
{
	char *text;
	size_t size;
	FILE *out;
	int err;

	if (s->stream) {
		print(s, s->stream, v, at_start);
		return 0;
	}
	out = must(open_memstream(&text, &size));
	print(s, out, v, at_start);
	if (fclose(out))
		die("out of memory");
	if (s->fd < 0)
		err = replace_file(s->path, text, size);
	else if (s->append)
		err = log_write(s->fd, text, size, at_start);
	else
		err = process_write(s->process, s->fd, text, size);
	free(text);
	return err;
}

/* Returns 0, EPIPE if the reader has gone away, which is no error, or another errno. */
int sink_put(struct sink *s, const struct view *v)
{
	int err = deliver(s, v, s->append ? !lseek(s->fd, 0, SEEK_END) : !s->views);
	char *text;

	if (err == LOG_EMPTIED)
		err = deliver(s, v, true);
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
