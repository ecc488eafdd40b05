// SPDX-License-Identifier: GPL-2.0-only
/* Writing a file so that neither a failure nor a second writer damages it. */
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/files.h"

/* Renaming over a device, a pipe or a link would destroy it. */
bool can_replace(const char *path)
{
	struct stat st;

	return lstat(path, &st) || S_ISREG(st.st_mode);
}

/* @temporary gets its name. It has the mode of @path, or else that of a new file. */
static FILE *open_beside(const char *path, char **temporary)
{
	mode_t mask = umask(0);
	struct stat st;
	int fd;

	umask(mask);
	*temporary = format("%s.XXXXXX", path);
	fd = mkostemp(*temporary, O_CLOEXEC);
	if (fd < 0)
		die("cannot create a file beside %s: %m", path);
	/* Some file systems have no modes. */
	fchmod(fd, stat(path, &st) ? 0666 & ~mask : st.st_mode & 0777);
	return must(fdopen(fd, "w+"));
}

/* A file system that has no locks gives another error, and is written all the same. */
void lock_output(int fd, const char *path, bool shared)
{
	if (flock(fd, (shared ? LOCK_SH : LOCK_EX) | LOCK_NB) && errno == EWOULDBLOCK)
		die("another l2stat is writing to %s; choose another file", path);
}

void refuse_locked_output(const char *path)
{
	struct stat st;
	int fd = !stat(path, &st) && S_ISREG(st.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;

	if (fd < 0)
		return;
	lock_output(fd, path, false);
	close(fd);
}

int replace_file(const char *path, const char *text, size_t size, int *held)
{
	char *temporary;
	FILE *file = open_beside(path, &temporary);
	int err = 0, fd = fcntl(fileno(file), F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

	if (!*held)
		refuse_locked_output(path);
	lock_output(fd, path, false);
	if (text && fwrite(text, 1, size, file) != size)
		err = errno;
	if (fclose(file) || (text && !err && rename(temporary, path)))
		err = errno;
	if (err || !text) {
		unlink(temporary);
		close(fd);
	} else {
		if (*held > 0)
			close(*held);
		*held = fd;
	}
	free(temporary);
	return err;
}

/* The draft has no name, so nothing is left of it however we end. */
FILE *draft_open(const char *path)
{
	char *temporary;
	struct stat st;
	FILE *draft;

	if (!path)
		return stdout;
	if (!stat(path, &st) && !S_ISREG(st.st_mode)) {
		draft = fopen(path, "we");
		if (!draft)
			die("%s: %m", path);
		return draft;
	}
	refuse_locked_output(path);
	if (access(path, W_OK) && errno != ENOENT)
		die("%s: %m", path);
	/* A link, such as /dev/stdout, may be in a folder that is not ours. */
	if (!can_replace(path))
		return must(tmpfile());
	draft = open_beside(path, &temporary);
	unlink(temporary);
	free(temporary);
	return draft;
}

static bool copy(FILE *from, FILE *to)
{
	char buffer[1 << 16];
	size_t n;

	rewind(from);
	while ((n = fread(buffer, 1, sizeof(buffer), from)))
		fwrite(buffer, 1, n, to);
	return !(ferror(from) | ferror(to) | fclose(to));
}

void draft_keep(FILE *draft, const char *path)
{
	char *temporary = NULL;
	struct stat st;
	FILE *file;

	if (!path)
		return;
	if (fflush(draft) || ferror(draft) || fstat(fileno(draft), &st))
		die("cannot write to %s: %m", path);
	if (S_ISREG(st.st_mode)) {
		file = can_replace(path) ? open_beside(path, &temporary) : fopen(path, "we");
		if (!file || !copy(draft, file) || (temporary && rename(temporary, path))) {
			set_error("cannot write to %s: %m", path);
			if (temporary)
				unlink(temporary);
			die("%s", last_error());
		}
	}
	fclose(draft);
	free(temporary);
}
