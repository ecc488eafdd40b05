// SPDX-License-Identifier: GPL-2.0-only
/* Delivering each view to its file, pipe or terminal, and its notes to standard error. */
#include <fcntl.h>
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

const struct format *format_of(enum style style)
{
	static const struct format *const formats[] = {
		[TABLE] = &table_format, [CSV] = &csv_format, [JSON] = &json_format,
		[PROMETHEUS] = &prometheus_format, [RECORDING] = &recording_format,
		[HTML] = &html_format, [TRACE] = &trace_format,
	};

	return formats[style];
}

static void open_file(struct sink *s, struct stat *st)
{
	s->fd = open(s->path, O_WRONLY | O_CREAT | O_CLOEXEC | (s->append ? O_APPEND : 0), 0666);
	if (s->fd < 0 || fstat(s->fd, st))
		die("%s: %m", s->path);
	s->regular = S_ISREG(st->st_mode);
	if (s->regular)
		lock_output(s->fd, s->path, s->append && !s->format->one_writer);
}

/* A name such as /dev/stdout leads to a file that the shell has already emptied. */
static void keep_earlier_contents(struct sink *s, const struct stat *before)
{
	char *real = realpath(s->path, NULL);
	int earlier = s->fd;
	struct stat st;

	if (!real || !strncmp(s->path, "/dev/", 5) || !backup_make(real)) {
		free(real);
		return;
	}
	s->backed_up = real;
	open_file(s, &st);
	close(earlier);
	/* Only root may give the new file to the earlier one's owner. */
	if (fchown(s->fd, before->st_uid, before->st_gid) && !geteuid())
		note("cannot keep the owner of %s: %m", s->path);
	fchmod(s->fd, before->st_mode & 0777);
}

/* What is in the file is not lost before sink_start(). */
void sink_open(struct sink *s, bool may_fail)
{
	struct stat st;

	s->fd = STDOUT_FILENO;
	if (s->path && s->format->replaces)
		s->full_name = full_name(s->path);
	if (s->path && s->format->replaces && can_replace(s->path)) {
		s->fd = -1;
		errno = replace_file(s->path, NULL, 0, &s->held);
		if (errno)
			die("cannot write %s: %m", s->path);
		return;
	}
	if (s->path)
		open_file(s, &st);
	s->append &= s->regular;
	if (s->append)
		log_check(s);
	else if (s->regular && may_fail)
		keep_earlier_contents(s, &st);
	s->terminal = isatty(s->fd);
	s->redraws = s->terminal && s->may_redraw && s->format == &table_format &&
		     strcmp(getenv("TERM") ?: "", "dumb");
}

/* Once it is sure that there will be something to write. */
void sink_start(struct sink *s)
{
	if (s->regular && !s->append && !s->views && ftruncate(s->fd, 0))
		die("cannot write to %s: %m", s->path);
}

void sink_end_run(struct sink *s)
{
	s->views_of_run = 0;
	if (s->stream && s->format->pause)
		s->format->pause(s, s->stream);
}

void sink_close(struct sink *s, bool failed)
{
	if (!s->backed_up)
		return;
	if (!s->views)
		backup_restore(s->backed_up);
	else if (failed)
		backup_announce(s->backed_up);
	else
		backup_drop(s->backed_up, 1);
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
	char *text = note_text(note);

	if (s->process)
		process_write(s->process, STDERR_FILENO, text, strlen(text));
	else if (!fflush(s->stream) || errno != EPIPE)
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
		s->format->put(s, s->stream, v, at_start);
		return 0;
	}
	out = must(open_memstream(&text, &size));
	s->format->put(s, out, v, at_start);
	if (fclose(out))
		die("out of memory");
	if (s->fd < 0)
		err = replace_file(s->path, text, size, &s->held);
	else if (s->append)
		err = log_write(s->fd, text, size, at_start);
	else
		err = process_write(s->process, s->fd, text, size);
	free(text);
	return err;
}

/* Two writers that share a log take turns, so that only one of them finds it empty. */
static int deliver_to_log(struct sink *s, const struct view *v)
{
	int err;

	fcntl(s->fd, F_OFD_SETLKW, &(struct flock){ .l_type = F_WRLCK });
	err = deliver(s, v, !lseek(s->fd, 0, SEEK_END));
	if (err == LOG_EMPTIED)
		err = deliver(s, v, true);
	fcntl(s->fd, F_OFD_SETLK, &(struct flock){ .l_type = F_UNLCK });
	return err;
}

/* Returns 0, EPIPE if the reader has gone away, which is no error, or another errno. */
int sink_put(struct sink *s, const struct view *v)
{
	int err = s->append ? deliver_to_log(s, v) : deliver(s, v, !s->views);
	char *text;

	s->views++;
	s->views_of_run++;

	/* On a terminal, the table comes first. */
	if (s->origins && !err && !s->redraws && is_new(s, s->origins))
		say(s, s->origins);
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
