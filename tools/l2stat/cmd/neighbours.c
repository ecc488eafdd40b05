// SPDX-License-Identifier: GPL-2.0-only
/* Who shares the program's cache, and how many of the misses there are theirs? */
#include "cmd/why.h"
#include "machine/cgroups.h"
#include "machine/procfs.h"

/* A neighbour is named if it has this share of the misses. */
#define NOTABLE_SHARE	0.1
/* The program shares a cluster's cache if it had this part of its own misses there. */
#define RAN_THERE	0.1

static const char *obstacle(struct setup *s, const struct options *opt)
{
	if (!may_count_machine())
		return "Neighbours can be counted only with privilege, so run this with sudo.";
	setup_quietly(s, EACH_USER);
	for (int i = 0; i < s->machine.nr_cpu_pmus; i++)
		if (s->machine.cpu_pmus[i].all_counters && s->machine.cpu_pmus[i].counters < 2)
			return "Other users hold so many counters that none is left "
			       "for neighbours.";
	if (!plan_can_count(&s->plan, LLC_MISS) && !plan_can_count(&s->plan, LLC_ACCESS))
		return "These cores have no event for the shared cache.";
	return NULL;
}

void neighbourhood_open(struct neighbourhood *n, const struct options *opt, pid_t child,
			struct answers *a)
{
	struct plan *p = &n->setup.plan;
	struct procfs procfs = procfs_inspect();
	struct cgroupfs fs;

	a->own_share = NAN;
	a->why_no_neighbours = obstacle(&n->setup, opt);
	if (a->why_no_neighbours)
		return;
	columns_add(p, plan_can_count(p, LLC_MISS) ? LLC_MISS : LLC_ACCESS);
	setup_system(&n->setup);
	if (n->setup.system && plan_can_count(&n->setup.system->plan, MEMORY_RETRY_RATE))
		columns_add(&n->setup.system->plan, MEMORY_BANDWIDTH "," MEMORY_RETRY_RATE);
	setup_finish_system(&n->setup);
	columns_finish(p);
	if (n->setup.machine.driver && !plan_uses(p, UNIT_PMUS))
		join_clusters_by_cache(&n->setup.machine);
	if (opt->cgroups.n) {
		fs = cgroupfs_find();
		n->cgroup = cgroup_name(&fs, cgroup_folder(&fs, opt->cgroups.word[0]));
	}
	n->source = users_open(p, n->cgroup ? ROW_CGROUP : ROW_PID);
	users_set_relation(n->source, getpid(), OUR_OWN);
	if (child)
		users_set_relation(n->source, child, opt->pids.n || n->cgroup ? OUR_OWN : WATCHED);
	for (int i = 0; i < opt->pids.n; i++)
		users_set_relation(n->source, procfs_process_of(&procfs, opt->pids.pid[i]),
				   WATCHED);
}

static bool is_own(const struct neighbourhood *n, const struct row *row)
{
	return n->cgroup ? cgroup_is_within(row->text, n->cgroup) : row->watched;
}

static struct share_of_cluster *cluster_of_row(const struct neighbourhood *n, const struct row *row)
{
	int index = 0;

	while (n->setup.machine.clusters[index].id != row->cluster)
		index++;
	return &n->clusters[index];
}

/* A process that ran in several of the program's clusters is one neighbour. */
static void add_neighbour(struct answers *a, const struct row *row, double count, double all)
{
	struct neighbour *n = a->neighbours;

	while (n && n < a->neighbours + a->nr_neighbours &&
	       (n->row.id != row->id || strcmp(n->row.text, row->text)))
		n++;
	if (!n || n == a->neighbours + a->nr_neighbours)
		n = APPEND(a->neighbours, a->nr_neighbours);
	if (count > n->count) {
		n->row = *row;
		n->count = count;
	}
	n->share += count / all;
}

static int largest_first(const void *a, const void *b)
{
	const struct neighbour *x = a, *y = b;

	return (x->share < y->share) - (x->share > y->share);
}

static void find_neighbours(struct neighbourhood *n, struct answers *a, double own)
{
	const struct view *v = &n->view;
	double all = 0, own_there = 0;

	for (int i = 0; i < n->setup.machine.nr_clusters; i++) {
		if (n->clusters[i].own < RAN_THERE * own / n->setup.machine.nr_clusters)
			n->clusters[i].own = 0;
		own_there += n->clusters[i].own;
		all += n->clusters[i].own ? n->clusters[i].own + n->clusters[i].others : 0;
	}
	a->own_share = own_there / all;
	for (const struct line *line = v->lines; line < v->lines + v->nr_lines; line++)
		if (is_user(v, line) && line->row->id && !is_own(n, line->row) &&
		    cluster_of_row(n, line->row)->own && line->cells->value > all / 1000)
			add_neighbour(a, line->row, line->cells->value, all);
	if (a->nr_neighbours)
		qsort(a->neighbours, a->nr_neighbours, sizeof(*a->neighbours), largest_first);
	while (a->nr_neighbours && a->neighbours[a->nr_neighbours - 1].share < NOTABLE_SHARE)
		a->nr_neighbours--;
}

void neighbourhood_read(struct neighbourhood *n, struct answers *a)
{
	const struct view *v = &n->view;
	double own = 0;

	if (!n->source)
		return;
	n->source->read(n->source, &n->frame);
	derive(&n->view, n->source->schema, &n->frame);
	n->clusters = must(calloc(n->setup.machine.nr_clusters, sizeof(*n->clusters)));
	for (const struct line *line = v->lines; line < v->lines + v->nr_lines; line++) {
		struct share_of_cluster *c = cluster_of_row(n, line->row);

		if (!is_user(v, line) || isnan(line->cells->value))
			continue;
		*(is_own(n, line->row) ? &c->own : &c->others) += line->cells->value;
		own += is_own(n, line->row) ? line->cells->value : 0;
	}
	if (own)
		find_neighbours(n, a, own);
	else
		a->why_no_neighbours = "The program had no miss that could be counted.";
}
