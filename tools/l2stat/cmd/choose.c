// SPDX-License-Identifier: GPL-2.0-only
/* Options that several commands read in the same way. */
#include <sys/stat.h>

#include "cmd/cmd.h"

/* Users are ranked by their misses, or by their accesses where misses cannot be told. */
struct ranking choose_ranking(const struct schema *s, bool by_user, const struct options *opt)
{
	int misses = shown_column(s, LLC_MISS), accesses = shown_column(s, LLC_ACCESS);
	struct ranking r = {
		.column = (opt->top || by_user) && shows_anything(s) ? next_shown(s, -1) : -1,
		.most = opt->top, .second = accesses,
	};

	if (by_user && (misses >= 0 || accesses >= 0))
		r.column = misses >= 0 ? misses : accesses;
	if (!opt->sort)
		return r;
	r.column = shown_column(s, opt->sort);
	if (r.column < 0 && s->system && shown_column(s->system, opt->sort) >= 0)
		die("--sort: %s belongs to the whole machine, so it cannot rank rows", opt->sort);
	if (r.column < 0)
		die("--sort: no column '%.64s' is shown; add it with -e", opt->sort);
	return r;
}

enum scope choose_scope(const struct options *opt)
{
	if (!!opt->pids.n + opt->task + !!opt->cgroups.n > 1)
		die("choose one of --pid, --task and --cgroup");
	if ((opt->pids.n || opt->task) && (opt->per_core || opt->clusters.n))
		die("--%s follows a process everywhere, so not with --per-core or --cluster; "
		    "--per-kind splits it by kind of core", opt->task ? "task" : "pid");
	if (opt->per_kind && (opt->per_core || opt->cgroups.n || opt->clusters.n))
		die("--per-kind does not go with --per-core, --cgroup or --cluster");
	if (opt->cgroups.n && opt->per_core)
		die("--cgroup gives one row for each cgroup, so not with --per-core");
	return opt->pids.n || opt->task ? ONE_TASK : opt->cgroups.n ? ONE_CGROUP :
	       opt->per_core || opt->per_kind ? EACH_CORE : EACH_CLUSTER;
}

/* Returns whether @s has the column. If not, the names that it has are added to @names. */
static bool reveal(struct schema *s, const char *name, char **names)
{
	for (int i = 0; s && i < s->n; i++) {
		if (same_name(s->columns[i].name, name)) {
			s->columns[i].shown = true;
			return true;
		}
		join_text(names, ", ", s->columns[i].name);
	}
	return false;
}

void show_column(struct schema *s, const char *name, const char *file)
{
	char *names = NULL;
	bool found = reveal(s, name, &names);

	if (!reveal(s->system, without_system_prefix(name), &names) && !found)
		die("%s has no '%.64s'; it has %s", file, name, names);
	free(names);
}

/* For a recording, -e chooses among what is there. */
void show_chosen_columns(struct schema *s, const struct options *opt, const char *file)
{
	s->system = s->system ? schema_copy(s->system) : NULL;
	for (struct schema *each = s; each; each = each->system) {
		each->by_default = !opt->events.n;
		for (int i = 0; i < each->n && opt->events.n; i++)
			each->columns[i].shown = false;
	}
	for (int i = 0; i < opt->events.n; i++) {
		char *copy = must(strdup(opt->events.word[i])), *rest = copy, *name;

		while ((name = strsep(&rest, ", ")))
			if (*name)
				show_column(s, name, file);
		free(copy);
	}
	if (!shows_anything(s) && !shows_anything(s->system))
		die("an event's name is empty");
}

/* Leaves a recording's defaults as a live table has them. */
void hide_details(struct schema *s)
{
	for (int i = 0; i < s->n; i++)
		s->columns[i].shown &= !s->columns[i].detail;
}

void refuse_to_overwrite(const struct options *opt, const char *input)
{
	struct stat in, out;

	if (opt->output && !stat(opt->output, &out) && S_ISREG(out.st_mode) &&
	    !(strcmp(input, "-") ? stat(input, &in) : fstat(STDIN_FILENO, &in)) &&
	    in.st_dev == out.st_dev && in.st_ino == out.st_ino)
		die("-o %s would overwrite the recording", opt->output);
}
