// SPDX-License-Identifier: GPL-2.0-only
/* l2stat without a command word: sample, print, repeat. */
#include <fcntl.h>
#include <sys/stat.h>

#include "stat.h"

/* Renaming over a device, a pipe or a link would destroy it. */
static bool can_replace(const char *path)
{
	struct stat st;

	return lstat(path, &st) || S_ISREG(st.st_mode);
}

/* Without a sample, only checks that it would work. */
static void replace_file(const struct sample *s)
{
	char *temporary = format("%s.XXXXXX", opt.output);
	int fd = mkostemp(temporary, O_CLOEXEC);
	mode_t mask = umask(0);
	bool failed;
	FILE *file;

	umask(mask);
	if (fd < 0)
		die("cannot create a file beside %s: %m", opt.output);
	file = must(fdopen(fd, "w"));
	if (s)
		print_prometheus(file, s);
	failed = fchmod(fd, 0666 & ~mask) || ferror(file);
	if (fclose(file) || failed || (s ? rename(temporary, opt.output) : unlink(temporary))) {
		note("cannot write %s: %m", opt.output);
		unlink(temporary);
		exit(EXIT_TROUBLE);
	}
	free(temporary);
}

static bool print(FILE *out, const struct sample *s)
{
	static void (*const printers[])(FILE *, const struct sample *) = {
		[TABLE] = print_table, [CSV] = print_csv, [JSON] = print_json,
		[PROMETHEUS] = print_prometheus,
	};

	if (!out) {
		replace_file(s);
		return true;
	}
	printers[opt.style](out, s);
	return output_flush(out);
}

static bool process_is_gone(void)
{
	const char *state = strrchr(read_line("/proc/%" PRIu64 "/stat", opt.pid), ')');
	glob_t threads;
	bool alone;

	if (!state || state[2] != 'Z')
		return !state;
	/* The first thread may end before the others. */
	threads = find_paths("/proc/%" PRIu64 "/task/*", opt.pid);
	alone = threads.gl_pathc <= 1;
	globfree(&threads);
	return alone;
}

int cmd_stat(void)
{
	double interval = opt.interval ?: opt.command && !opt.count ? INFINITY : 1, deadline;
	static struct sample s;
	FILE *out = NULL;
	int failure;

	if (opt.pid && (opt.per_core || opt.clusters.n))
		die("--pid follows a process everywhere, so not with --per-core or --cluster");
	if (opt.top && opt.style == PROMETHEUS)
		die("--top would break Prometheus's series; use topk() in the query");
	machine_require();
	lists_load();
	columns_choose();
	process_prepare();
	rows_open(&s);
	if (opt.style == PROMETHEUS && opt.output && can_replace(opt.output))
		replace_file(NULL);
	else
		out = output_open("we");
	failure = opt.command ? child_start(opt.command, false) : 0;
	if (failure)
		return failure;

	deadline = s.taken_at;
	for (uint64_t n = 0; !opt.count || n < opt.count; n++) {
		enum wakeup why;

		/* After a stall, do not catch up with a burst of empty samples. */
		deadline += interval;
		if (deadline < now())
			deadline = now() + interval;
		/* A command that survives a signal is still worth measuring. */
		do {
			why = wait_until(deadline);
		} while (why == INTERRUPTED && opt.command);

		sample_take(&s);
		if (!n && opt.style == CSV)
			print_csv_header(out);
		if (!print(out, &s) || why != TIME_UP || (opt.pid && process_is_gone()))
			break;
	}
	return child_finish();
}
