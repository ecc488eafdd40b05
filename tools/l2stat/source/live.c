// SPDX-License-Identifier: GPL-2.0-only
/* Counting on fixed CPUs: a row for each cluster or core, or one for a cgroup. */
#include "source/group.h"
#include "source/live.h"

/* perf gives each group a turn within a few ticks, if it can ever have one. */
#define FIRST_TURN	0.03
#define EACH_TURN	0.012

struct live_row {
	struct row row;
	struct group *groups;
	int nr_groups;
	/* What is not counted on some cluster or core of the row. */
	enum gap gaps[MAX_COLUMNS];
	/* Offline CPUs hide their model, so some events cannot be chosen for these. */
	cpu_set_t unknown;
	bool parted;		/* a metric's events never ran together, and now run singly */
};

struct live {
	struct source source;
	const struct plan *plan;
	struct arrivals *arrivals;
	struct live_row *rows;
	int nr_rows;
	int cgroup;
	struct live *system;
};

static void add_groups(struct live_row *row, const struct share *s, struct group like)
{
	int first = row->nr_groups;

	like.pmu = s->pmu;
	for (int i = 0; i < s->nr_groups; i++)
		*APPEND(row->groups, row->nr_groups) = like;
	for (int i = 0; i < s->n; i++)
		group_add(&row->groups[first + s->groups[i]], s->events[i], s->columns[i]);
}

/* Of the columns on @pmus, those outside @s have that gap. Returns whether any is. */
static bool mark_gaps(const struct plan *p, struct live_row *row, const struct share *s,
		      unsigned int pmus, enum gap gap)
{
	bool any = false;

	for (int i = 0, next = 0; i < p->schema.n; i++) {
		if (next < s->n && s->columns[next] == i) {
			next++;
		} else if (p->schema.columns[i].pmus & pmus) {
			row->gaps[i] = row->gaps[i] ?: gap;
			any = true;
		}
	}
	return any;
}

static void plan_cpu(struct live *l, struct live_row *row, const struct cluster *c, int cpu)
{
	struct group like = { .cpu = cpu, .cgroup = l->cgroup };
	const struct plan *p = l->plan;
	bool online = cpu_online(cpu);
	struct share s;

	share_of_l2core(p, &s);
	share_pack(p, &s, counters_for_a_core(p, c));
	add_groups(row, &s, like);

	share_of_cpu(p, cpu, &s);
	if (mark_gaps(p, row, &s, ANY_CORE_PMU, online ? GAP_LACKING : GAP_OFFLINE) && !online)
		CPU_SET(cpu, &row->unknown);
	/* Each read would interrupt the CPU, and nobody has asked for that. */
	if (p->by_default && p->scope == EACH_CLUSTER && CPU_ISSET(cpu, &p->machine->isolated)) {
		while (s.n)
			row->gaps[s.columns[--s.n]] = GAP_ISOLATED;
	}
	share_pack(p, &s, 0);
	add_groups(row, &s, like);
}

static struct live_row *new_row(struct live *l, enum row_kind kind, int id, int cluster,
				const char *text)
{
	struct live_row *row = APPEND(l->rows, l->nr_rows);

	row->row = (struct row){ kind, id, cluster, (char *)text };
	return row;
}

static void plan_unit(const struct plan *p, struct live_row *row, const struct cluster *unit)
{
	struct share s;

	share_of_cluster(p, unit, &s);
	mark_gaps(p, row, &s, UNIT_PMUS, GAP_LACKING);
	share_pack(p, &s, unit->pmu.counters);
	add_groups(row, &s, (struct group){ .cluster = unit, .cpu = -1 });
}

static void plan_cluster(struct live *l, const struct cluster *c)
{
	const struct machine *m = l->plan->machine;
	const struct plan *p = l->plan;
	struct live_row *row = l->rows;

	if (p->scope == EACH_CLUSTER || p->scope == EACH_USER) {
		row = m->family.system_pmu ? new_row(l, ROW_SYSTEM, c->id, NO_ID, c->pmu.name) :
					     new_row(l, ROW_CLUSTER, c->id, c->id, c->cpu_list);
		plan_unit(p, row, c);
		for (int i = 0; i < c->nr_siblings; i++)
			plan_unit(p, row, &c->siblings[i]);
	}
	if (p->scope == EACH_USER)
		return;
	for_each_cpu(cpu, &c->cpus) {
		const struct kind *k = kind_of(m, cpu);

		if (p->per_kind)
			row = &l->rows[k - m->kinds];
		else if (p->scope == EACH_CORE)
			row = new_row(l, ROW_CPU, cpu, c->id, m->nr_kinds > 1 ? k->name : NULL);
		plan_cpu(l, row, c, cpu);
	}
}

/* Into its bundles, or into single events if it is one bundle. The parts are not open. */
static void split(const struct schema *schema, struct live_row *row, int index)
{
	struct group whole = row->groups[index];
	struct group like = {
		.pmu = whole.pmu, .cluster = whole.cluster, .cpu = whole.cpu,
		.cgroup = whole.cgroup,
	};
	int part[MAX_COLUMNS], first = schema->columns[whole.uses->column].bundle;
	bool one_bundle = true;

	for (int i = 0; i < whole.nr_uses; i++)
		one_bundle &= schema->columns[whole.uses[i].column].bundle == first;
	row->parted |= one_bundle;
	memset(part, -1, sizeof(part));
	for (int i = 0; i < whole.nr_uses; i++) {
		const struct use *u = &whole.uses[i];
		int *to = &part[one_bundle ? u->member : schema->columns[u->column].bundle];

		if (*to < 0) {
			*to = i ? row->nr_groups : index;
			*(i ? APPEND(row->groups, row->nr_groups) : &row->groups[index]) = like;
		}
		group_add(&row->groups[*to], whole.members[u->member].event, u->column);
	}
	group_free(&whole);
}

/* Opens and starts what is closed. A CPU that is offline is tried again later. */
static void open_row(struct live *l, struct live_row *row, bool must_work)
{
	for (int i = 0; i < row->nr_groups; i++) {
		struct group *g = &row->groups[i];
		int err;

		if (g->nr_open || (g->cpu >= 0 && !cpu_online(g->cpu)))
			continue;
		err = group_open(g);
		if (!err)
			group_start(g);
		/* The kernel's own drivers do not say how many counters they have. */
		else if (err == EINVAL && g->n > 1)
			split(&l->plan->schema, row, i--);
		else if (err != ENODEV && must_work)
			perf_die(g->pmu->name, err);
	}
}

/* Other users' pinned events may leave too few counters for the whole of it. */
static bool is_starved(const struct live_row *row, const struct group *g, struct counts c)
{
	return g->nr_open && g->n > 1 && !c.running &&
	       c.enabled / 1e9 > FIRST_TURN + EACH_TURN * row->nr_groups;
}

/* Reads every group, and says whether one of several events has yet to have a turn. */
static bool is_unsettled(struct live *l)
{
	bool waiting = false;

	for (struct live_row *row = l->rows; row < l->rows + l->nr_rows; row++) {
		for (int i = 0; i < row->nr_groups; i++) {
			struct group *g = &row->groups[i];

			if (!g->nr_open || !group_read(g) || g->cgroup || g->n == 1 ||
			    g->members->total.running)
				continue;
			waiting = true;
			if (is_starved(row, g, g->members->total)) {
				split(&l->plan->schema, row, i);
				open_row(l, row, true);
			}
		}
	}
	return waiting;
}

/* Why a group that was not open has no count. */
static enum gap gap_of_closed(const struct live *l, const struct group *g)
{
	cpu_set_t ran;

	if (!g->cluster)
		return arrivals_gap(l->arrivals, g->cpu);
	CPU_AND(&ran, &l->arrivals->ran, &g->cluster->cpus);
	return serving_cpu(g->cluster) < 0 && !CPU_COUNT(&ran) ? GAP_OFFLINE : GAP_HOTPLUG;
}

static void add_lasting_gaps(const struct live *l, const struct live_row *row, struct frame *f,
			     int to)
{
	const struct plan *p = l->plan;
	bool stranger = l->arrivals->strangers && row->row.kind != ROW_CPU;
	cpu_set_t ran;

	CPU_AND(&ran, &l->arrivals->ran, &row->unknown);
	for (int i = 0; i < p->schema.n; i++) {
		if (row->gaps[i])
			frame_add_gap(f, to, i, row->gaps[i]);
		if ((row->gaps[i] == GAP_OFFLINE && CPU_COUNT(&ran)) ||
		    (stranger && p->schema.columns[i].pmus & ANY_CORE_PMU))
			frame_add_gap(f, to, i, GAP_HOTPLUG);
	}
}

void live_read_row(struct live *l, int index, struct frame *f, int to)
{
	struct live_row *row = &l->rows[index];
	int planned = row->nr_groups;
	bool reopen = false;

	add_lasting_gaps(l, row, f, to);
	for (int i = 0; i < planned; i++) {
		struct group *g = &row->groups[i];
		bool was_open = g->nr_open, alive = was_open && group_read(g);
		enum gap gap = alive ? NO_GAP : was_open ? GAP_HOTPLUG : gap_of_closed(l, g);

		for (const struct use *u = g->uses; u < g->uses + g->nr_uses; u++) {
			const struct counts *gained = &g->members[u->member].gained;

			if (alive || (was_open && gained->running))
				frame_add(f, to, u->column, *gained, gap);
			else
				frame_add_gap(f, to, u->column, gap);
		}
		if (!alive && g->cpu >= 0)
			arrivals_watch(l->arrivals, g->cpu);
		if (!alive)
			group_close(g);
		else if (is_starved(row, g, g->members->gained))
			split(&l->plan->schema, row, i);
		reopen |= !row->groups[i].nr_open;
	}
	if (reopen)
		open_row(l, row, false);
}

void live_peek_row(struct live *l, int index, uint64_t *counts)
{
	const struct live_row *row = &l->rows[index];
	uint64_t gained[MAX_COLUMNS];

	memset(counts, 0, l->plan->schema.n * sizeof(*counts));
	for (const struct group *g = row->groups; g < row->groups + row->nr_groups; g++)
		if (group_peek(g, gained))
			for (const struct use *u = g->uses; u < g->uses + g->nr_uses; u++)
				counts[u->column] += gained[u->member];
}

static void read_rows(struct live *l, struct frame *f)
{
	for (int i = 0; i < l->nr_rows; i++) {
		const struct row *row = &l->rows[i].row;

		live_read_row(l, i, f,
			      frame_add_row(f, row->kind, row->id, row->cluster, row->text));
	}
}

void live_read_system(struct live *l, struct frame *f)
{
	bool parted = false;

	if (!l)
		return;
	read_rows(l, frame_begin_system(f));
	for (int i = 0; i < l->nr_rows; i++)
		parted |= l->rows[i].parted;
	if (parted)
		frame_add_note(f, format("%s cannot run two events at once, so each of the "
					 "system's ratios comes from events that took turns",
					 l->plan->machine->family.name));
}

static enum arrival live_read(struct source *s, struct frame *f)
{
	struct live *l = container_of(s, struct live, source);

	arrivals_begin_frame(l->arrivals, f);
	note_cpus_without_pmu(l->plan->machine, f);
	live_read_system(l->system, f);
	read_rows(l, f);
	return FRAME;
}

/* A code that the unit lacks just counts nothing. Only an open unit shows its generation. */
static void warn_of_generation(const struct plan *p, const struct entry *e)
{
	for_each_cluster(c, p->machine) {
		const char *found = cluster_generation(p->machine, c);

		if (found && !strcasecmp(found, e->generation))
			continue;
		note("%s is known only on the %s, and cluster %d %s%s; a zero may mean nothing",
		     e->name, e->generation, c->id, found ? "is a " : "may be another",
		     found ?: "");
		return;
	}
}

struct live *live_start(const struct plan *p, struct arrivals *a, int cgroup, bool must_work)
{
	struct live *l = must(calloc(1, sizeof(*l)));

	*l = (struct live){ { live_read, .schema = &p->schema }, p, a, .cgroup = cgroup };
	if (cgroup)
		new_row(l, ROW_CGROUP, NO_ID, NO_ID, NULL);
	for (int i = 0; p->per_kind && i < p->machine->nr_kinds; i++)
		new_row(l, ROW_CORE_KIND, NO_ID, NO_ID, p->machine->kinds[i].name ?: "unknown");
	for_each_cluster(c, p->machine)
		plan_cluster(l, c);
	for (int i = 0; i < l->nr_rows; i++)
		open_row(l, &l->rows[i], must_work);
	for (const struct column *c = p->schema.columns; c < p->schema.columns + p->schema.n; c++)
		if (c->entry && c->entry->generation && c->pmus & UNIT_PMUS)
			warn_of_generation(p, c->entry);
	/* The last of these reads is where the first interval begins. */
	while (is_unsettled(l))
		usleep(EACH_TURN * 1e6 / 3);
	return l;
}

struct live *live_start_system(const struct plan *p, struct arrivals *a)
{
	return p->system ? live_start(p->system, a, 0, true) : NULL;
}

void live_skip(struct live *l)
{
	if (l)
		is_unsettled(l);
}

void live_free(struct live *l)
{
	for (struct live_row *row = l->rows; row < l->rows + l->nr_rows; row++) {
		for (int i = 0; i < row->nr_groups; i++)
			group_free(&row->groups[i]);
		free(row->groups);
	}
	free(l->rows);
	free(l);
}

struct source *live_open(const struct plan *p)
{
	struct arrivals *a = must(malloc(sizeof(*a)));
	struct live *system, *l;

	arrivals_init(a, p->machine);
	system = live_start_system(p, a);
	l = live_start(p, a, 0, true);
	l->system = system;
	live_skip(system);
	return &l->source;
}
