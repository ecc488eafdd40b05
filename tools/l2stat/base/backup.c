// SPDX-License-Identifier: GPL-2.0-only
/*
 * A mistyped command must not cost the user an earlier result. So that result becomes FILE.old
 * while the command runs, and stays there if the command fails. Each further failure moves the
 * backups on, to FILE.old.2 and so on, which lets a good result outlast several mistakes.
 */
#include <sys/stat.h>

#include "base/files.h"

#define BACKUPS	9

/* The file itself has number 0. */
static char *backup_name(const char *path, int number)
{
	if (number < 2)
		return format("%s%s", path, number ? ".old" : "");
	return format("%s.old.%d", path, number);
}

static bool move(const char *path, int from, int to)
{
	char *old = backup_name(path, from), *new = backup_name(path, to);
	bool moved = !rename(old, new);

	free(old);
	free(new);
	return moved;
}

static void close_gap(const char *path, int number)
{
	for (; number < BACKUPS; number++)
		move(path, number + 1, number);
}

/* Returns whether there was a file to keep. @path does not exist afterwards if there was. */
bool backup_make(const char *path)
{
	struct stat st;

	if (lstat(path, &st) || !S_ISREG(st.st_mode) || !st.st_size)
		return false;
	for (int number = BACKUPS; number > 1; number--)
		move(path, number - 1, number);
	return move(path, 0, 1);
}

void backup_restore(const char *path)
{
	close_gap(path, 0);
}

void backup_drop(const char *path, int number)
{
	char *name = backup_name(path, number);

	unlink(name);
	free(name);
	close_gap(path, number);
}

void backup_announce(const char *path)
{
	note("the command failed, so what %s held before is kept as %s.old", path, path);
}
