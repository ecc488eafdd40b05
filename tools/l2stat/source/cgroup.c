// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counting cgroups by name. perf's events belong to one cgroup, and a service that restarts gets
 * a new cgroup of the same name. So the events are opened again whenever that happens.
 */
#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/stat.h>

#include "machine/cgroups.h"
#include "source/live.h"

struct followed {
	char *name, *folder;
	int fd;
	uint64_t id;		/* 0 while there is no such cgroup */
	struct live *live;
	struct frame counted;	/* the readings so far of this interval */
	bool made_again;	/* in this interval */
};

struct cgroups {
	struct source source;
	const struct plan *plan;
	struct cgroupfs fs;
	struct arrivals arrivals;
	struct pollfd inotify;
	struct followed *all;
	int n;
};

/* Any folder on the way may be made again too. Without inotify, each frame still looks. */
static void watch_parents(struct cgroups *c, const char *folder)
{
	char *parent = must(strdup(folder));

	while (strlen(parent) > strlen(c->fs.mount)) {
		*strrchr(parent, '/') = '\0';
		inotify_add_watch(c->inotify.fd, parent, IN_CREATE | IN_ONLYDIR);
	}
	free(parent);
}

static void open_cgroup(struct cgroups *c, struct followed *g, bool must_work)
{
	struct stat st;

	watch_parents(c, g->folder);
	g->fd = open(g->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (g->fd < 0 && must_work)
		die("--cgroup: %s: %m", g->folder);
	g->id = g->fd < 0 || fstat(g->fd, &st) ? 0 : st.st_ino;
	g->live = g->id ? live_start(c->plan, &c->arrivals, g->fd, must_work) : NULL;
}

static void follow(struct cgroups *c, struct followed *g)
{
	if (g->id && cgroup_id(g->folder) == g->id)
		return;
	if (g->live) {
		live_read_row(g->live, 0, &g->counted, 0);
		live_free(g->live);
		close(g->fd);
	}
	open_cgroup(c, g, false);
	g->made_again |= !!g->live;
}

static void cgroups_drain(struct source *s)
{
	struct cgroups *c = container_of(s, struct cgroups, source);
	char buffer[4096] __aligned(8);
	ssize_t size;

	while ((size = read(c->inotify.fd, buffer, sizeof(buffer))) > 0) {
		const struct inotify_event *e;

		for (char *at = buffer; at < buffer + size; at += sizeof(*e) + e->len) {
			e = (void *)at;
			/* The new cgroup may have gone again by now. */
			for (struct followed *g = c->all; g < c->all + c->n; g++)
				g->made_again |= e->len && !strcmp(e->name, basename(g->folder)) &&
						 cgroup_id(g->folder) != (g->id ?: UINT64_MAX);
		}
	}
	for (int i = 0; i < c->n; i++)
		follow(c, &c->all[i]);
}

static void add_row(struct cgroups *c, struct followed *g, struct frame *f)
{
	int row = frame_add_row(f, ROW_CGROUP, NO_ID, NO_ID, g->name);

	if (g->live)
		live_read_row(g->live, 0, &g->counted, 0);
	for (int i = 0; i < g->counted.nr_readings; i++) {
		*APPEND(f->readings, f->nr_readings) = g->counted.readings[i];
		f->readings[f->nr_readings - 1].row = row;
	}
	if (g->made_again || !g->counted.nr_readings)
		frame_add_gaps(f, row, c->source.schema, GAP_LOST);
	if (g->made_again)
		frame_add_note(f, format("the cgroup %s was made again; its first moments were not "
					 "counted", f->rows[row].text));
	else if (!g->counted.nr_readings)
		frame_add_note(f, format("the cgroup %s has been removed; it is counted again if "
					 "it comes back", f->rows[row].text));
	g->made_again = false;
	frame_empty(&g->counted);
}

static enum arrival cgroups_read(struct source *s, struct frame *f)
{
	struct cgroups *c = container_of(s, struct cgroups, source);

	arrivals_begin_frame(&c->arrivals, f);
	note_cpus_without_pmu(c->plan->machine, f);
	cgroups_drain(s);
	for (int i = 0; i < c->n; i++)
		add_row(c, &c->all[i], f);
	return FRAME;
}

static void add_cgroup(struct cgroups *c, const char *typed)
{
	char *folder = cgroup_folder(&c->fs, typed);
	struct followed *g;

	for (int i = 0; i < c->n; i++) {
		if (!strcmp(c->all[i].folder, folder)) {
			free(folder);
			return;
		}
	}
	g = APPEND(c->all, c->n);
	*g = (struct followed){ cgroup_name(&c->fs, folder), folder };
	open_cgroup(c, g, true);
}

struct source *cgroups_open(const struct plan *p, char **names, int n)
{
	struct cgroups *c = must(calloc(1, sizeof(*c)));

	c->source = (struct source){
		cgroups_read, cgroups_drain, .schema = &p->schema, .fds = &c->inotify, .nr_fds = 1,
	};
	c->plan = p;
	c->fs = cgroupfs_find();
	c->inotify = (struct pollfd){ inotify_init1(IN_NONBLOCK | IN_CLOEXEC), POLLIN };
	arrivals_init(&c->arrivals, p->machine);
	for (int i = 0; i < n; i++)
		add_cgroup(c, names[i]);
	return &c->source;
}
