// SPDX-License-Identifier: GPL-2.0-only
/* The frames of "l2stat top": each cluster's total, and each task's or cgroup's part of it. */
#include "source/live.h"
#include "source/users.h"

/* The CPUs' rings have this much room together, within these bounds for each. */
#define ALL_RINGS	(4 << 20)
#define LARGEST_RING	(512 << 10)
#define SMALLEST_RING	(32 << 10)

/* What one task has caused in one cluster and cgroup since the last frame. */
struct account {
	struct account *next;	/* of the same owner */
	struct owner *owner;
	const struct owner *cgroup;	/* NULL unless cgroups were asked for */
	int id, cluster;
	bool inexact;		/* it shares a slice with the other side of an exec */
	uint64_t counts[];
};

struct books {
	struct account **accounts;
	int nr_accounts;
	uint64_t uncharged[MAX_COLUMNS];
	bool counted[MAX_COLUMNS];	/* on at least one CPU */
	enum gap gaps[MAX_COLUMNS];	/* on at least one CPU */
	uint64_t before[MAX_COLUMNS];	/* the totals just before the cores were read */
	uint64_t held[MAX_COLUMNS];	/* of the totals, for the next frame */
};

struct users {
	struct source source;
	struct ledger ledger;
	const struct plan *plan;
	struct arrivals arrivals;
	struct live *totals;		/* NULL without a cluster PMU */
	struct live *system;		/* NULL without a PMU for the system */
	struct books *books;		/* for each cluster */
	struct watch *watches;
	int nr_watches;
	bool inexact_execs;		/* in this frame */
	char *entered;			/* the cgroup whose processes are the rows, or NULL */
	int weighty;			/* the column that decides a cgroup's main command */
};

static struct account *account_of(struct users *u, const struct account *like)
{
	struct books *b = &u->books[like->cluster];
	struct account *a;

	for (a = like->owner->accounts; a; a = a->next)
		if (a->cluster == like->cluster && a->cgroup == like->cgroup)
			return a;
	a = must(calloc(1, sizeof(*a) + u->plan->schema.n * sizeof(*a->counts)));
	*a = *like;
	a->next = a->owner->accounts;
	a->owner->accounts = a;
	*APPEND(b->accounts, b->nr_accounts) = a;
	return a;
}

static uint64_t *counts_for(struct users *u, const struct watch *w, const struct slice *s)
{
	struct names *n = &u->ledger.names;
	struct account key = {
		.id = n->by == ROW_TID ? s->user->tid : s->user->pid, .cluster = w->cluster,
	};
	struct account *a;

	key.owner = owners_find(&n->tasks, key.id, s->start) ?: names_add_task(n, s->user, key.id);
	if (n->by == ROW_CGROUP)
		key.cgroup = owners_find(&n->cgroups, s->user->cgroup, UINT64_MAX) ?:
			     names_add_cgroup(n, s->user->cgroup);
	a = account_of(u, &key);
	if (!w->sees_execs) {
		key.owner = owners_find(&n->tasks, key.id, s->end);
		if (key.owner != a->owner && strcmp(key.owner->name, a->owner->name)) {
			account_of(u, &key)->inexact = true;
			a->inexact = true;
		}
	}
	return a->counts;
}

static void charge(struct watch *w, const struct slice *s)
{
	struct users *u = container_of(w->ledger, struct users, ledger);
	uint64_t *to = s->user ? counts_for(u, w, s) : u->books[w->cluster].uncharged;

	for (int i = 0; i < u->plan->schema.n; i++)
		if (w->event_of[i] >= 0)
			to[i] += s->counts[w->event_of[i]];
}

/* The names are read after the samples are, so that every sample's task is known. */
static void users_drain(struct source *s)
{
	struct users *u = container_of(s, struct users, source);

	for (int i = 0; i < u->nr_watches; i++)
		ring_refresh(&u->watches[i].ring);
	names_update(&u->ledger.names);
	for (int i = 0; i < u->nr_watches; i++)
		watch_drain(&u->watches[i]);
}

/* Returns 0 or an errno; ENODEV if the CPU is offline. */
static int open_watch(struct users *u, struct watch *w)
{
	struct feed *feed = &u->ledger.names.feeds[w - u->watches];
	struct pollfd *fds = &u->source.fds[2 * (w - u->watches)];
	int err = cpu_online(w->cpu) ? names_listen(&u->ledger.names, feed, w->cpu) : ENODEV;

	err = err ?: watch_open(w);
	fds[0] = (struct pollfd){ err ? -1 : w->fds[0], POLLIN };
	fds[1] = (struct pollfd){ err ? -1 : feed->fd, POLLIN };
	return err;
}

static void start_watch(struct watch *w)
{
	if (w->nr_open) {
		watch_take_snapshot(w);
		watch_settle(w);
	}
	w->started = true;
}

static enum gap settle_watch(struct users *u, struct watch *w, struct frame *f)
{
	enum gap gap = w->nr_open ? watch_settle(w) : arrivals_gap(&u->arrivals, w->cpu);

	if (gap == GAP_NO_COUNTER)
		frame_add_note(f, format("CPU %d: the group cannot run, as other pinned events "
					 "hold the counters; its tasks' parts are missing",
					 w->cpu));
	if (w->lost)
		frame_add_note(f, format("CPU %d: the records of %" PRIu64 " context switches were "
					 "lost; those tasks' parts are missing", w->cpu, w->lost));
	if (gap) {
		watch_close(w);
		if (gap != GAP_NO_COUNTER)
			names_stop_listening(&u->ledger.names.feeds[w - u->watches]);
		if (open_watch(u, w))
			arrivals_watch(&u->arrivals, w->cpu);
		/* Tasks may have been born there since the CPU came online. */
		else if (gap == GAP_HOTPLUG)
			names_scan(&u->ledger.names);
		start_watch(w);
	}
	gap = gap ?: w->lost || u->ledger.names.lost ? GAP_LOST : NO_GAP;
	w->lost = 0;
	return gap ?: u->arrivals.strangers ? GAP_HOTPLUG : NO_GAP;
}

static void close_books(struct users *u, struct watch *w, enum gap gap)
{
	struct books *b = &u->books[w->cluster];

	for (int i = 0; i < u->plan->schema.n; i++) {
		enum gap own = w->event_of[i] < 0 && gap != GAP_OFFLINE ? GAP_LACKING : gap;

		if (u->plan->schema.columns[i].formula)
			continue;
		b->counted[i] |= own == NO_GAP || own == GAP_LOST || own == GAP_HOTPLUG;
		if (!b->gaps[i] || b->gaps[i] == GAP_OFFLINE)
			b->gaps[i] = own ?: b->gaps[i];
	}
}

static void add_count(struct frame *f, int row, int column, const struct books *b, uint64_t count)
{
	if (b->counted[column])
		frame_add(f, row, column, (struct counts){ count }, b->gaps[column]);
	else if (b->gaps[column])
		frame_add_gap(f, row, column, b->gaps[column]);
}

static int by_task(const void *a, const void *b)
{
	const struct account *x = *(struct account *const *)a, *y = *(struct account *const *)b;

	return x->id - y->id ?: strcmp(x->owner->name, y->owner->name);
}

static int by_cgroup(const void *a, const void *b)
{
	const struct account *x = *(struct account *const *)a, *y = *(struct account *const *)b;

	return strcmp(x->cgroup->name, y->cgroup->name);
}

/* Adds one row for @n accounts, and adds their counts to @sums. */
static void add_row(struct users *u, struct frame *f, int cluster, struct account **accounts, int n,
		    uint64_t *sums)
{
	const struct schema *schema = &u->plan->schema;
	const struct account *main = *accounts;
	bool of_cgroup = f->users == ROW_CGROUP, inexact = false;
	uint64_t counts[schema->n];
	int row;

	memset(counts, 0, sizeof(counts));
	for (struct account **a = accounts; a < accounts + n; a++) {
		for (int i = 0; i < schema->n; i++)
			counts[i] += (*a)->counts[i];
		if (!main->id || ((*a)->id && (*a)->counts[u->weighty] > main->counts[u->weighty]))
			main = *a;
		inexact |= (*a)->inexact && !of_cgroup;
	}
	row = frame_add_row(f, f->users, of_cgroup ? NO_ID : main->id, cluster,
			    (of_cgroup ? main->cgroup : main->owner)->name);
	frame_set_command(f, row, of_cgroup ? main->owner->name : NULL);
	f->rows[row].watched = main->owner->relation == WATCHED;
	for (int i = 0; i < schema->n; i++) {
		add_count(f, row, i, &u->books[main->cluster], counts[i]);
		sums[i] += counts[i];
	}
	if (inexact)
		frame_add_gaps(f, row, schema, GAP_LOST);
	u->inexact_execs |= inexact;
}

static bool has_row(const struct users *u, const struct account *a)
{
	return a->owner->relation != OUR_OWN &&
	       (!u->entered || !strcmp(a->cgroup->name, u->entered));
}

/* Owners that a reader could not tell apart, such as a cgroup that was made again, share a row. */
static void add_accounts(struct users *u, struct frame *f, int cluster, struct books *b,
			 uint64_t *sums)
{
	comparison_fn_t order = f->users == ROW_CGROUP ? by_cgroup : by_task;
	struct account **shown = must(calloc(b->nr_accounts + 1, sizeof(*shown)));
	int n = 0;

	for (int at = 0; at < b->nr_accounts; at++) {
		if (has_row(u, b->accounts[at]))
			shown[n++] = b->accounts[at];
		else
			for (int i = 0; i < u->plan->schema.n; i++)
				b->uncharged[i] += b->accounts[at]->counts[i];
	}
	qsort(shown, n, sizeof(*shown), order);
	for (int first = 0, end = 1; first < n; end++) {
		if (end < n && !order(&shown[first], &shown[end]))
			continue;
		add_row(u, f, cluster, shown + first, end - first, sums);
		first = end;
	}
	free(shown);
}

/*
 * A total cannot be read at the very moment when its parts are. It is read just before and just
 * after, so its true value lies between the two. The frame gets the earliest value in that range
 * that covers the parts, and the rest is held for the next frame. Then the parts exceed a total
 * only if the cores really count more than the cluster does.
 */
static void align_total(struct books *b, struct reading *r, uint64_t parts)
{
	uint64_t after = b->held[r->column] + r->gained.count;
	uint64_t before = MIN(b->held[r->column] + b->before[r->column], after);
	bool exact = r->counted && !r->gap && r->gained.running == r->gained.enabled;

	if (!r->counted)
		return;
	r->gained.count = exact ? MIN(MAX(parts, before), after) : after;
	b->held[r->column] = after - r->gained.count;
}

static void add_cluster(struct users *u, struct frame *f, int index)
{
	const struct cluster *c = &u->plan->machine->clusters[index];
	const struct schema *schema = &u->plan->schema;
	int total = 0, other, first = f->nr_readings, last;
	struct books *b = &u->books[index];
	uint64_t parts[MAX_COLUMNS] = {};

	if (u->totals) {
		total = frame_add_row(f, ROW_CLUSTER, c->id, c->id, c->cpu_list);
		live_read_row(u->totals, index, f, total);
	}
	last = f->nr_readings;
	add_accounts(u, f, c->id, b, parts);
	if (u->totals) {
		for (struct reading *r = f->readings + first; r < f->readings + last; r++)
			if (!c->nr_siblings)
				align_total(b, r, parts[r->column] + b->uncharged[r->column]);
		other = frame_add_row(f, ROW_OTHER, NO_ID, c->id, NULL);
		for (int i = 0; i < schema->n; i++) {
			/* Only the cores count such an event, so their sum is its total. */
			if (schema->columns[i].pmus & CORE_PMUS)
				add_count(f, total, i, b, parts[i] + b->uncharged[i]);
			else
				add_count(f, other, i, b, b->uncharged[i]);
		}
	}
	for (int i = 0; i < b->nr_accounts; i++) {
		b->accounts[i]->owner->accounts = NULL;
		free(b->accounts[i]);
	}
	b->nr_accounts = 0;
	memset(b->uncharged, 0, sizeof(b->uncharged));
	memset(b->counted, 0, sizeof(b->counted));
	memset(b->gaps, 0, sizeof(b->gaps));
}

static void take_snapshots(struct users *u)
{
	for (int i = NO_ID; i < u->plan->machine->nr_clusters; i++) {
		if (u->totals && i != NO_ID)
			live_peek_row(u->totals, i, u->books[i].before);
		for (struct watch *w = u->watches; w < u->watches + u->nr_watches; w++)
			if (w->cluster == i && w->nr_open)
				watch_take_snapshot(w);
	}
}

static void add_notes(struct users *u, struct frame *f)
{
	const struct names *n = &u->ledger.names;

	if (u->totals)
		note_cpus_without_pmu(u->plan->machine, f);
	if (n->lost)
		frame_add_note(f, format("the records of some names were lost, so counts may be "
					 "under an earlier name"));
	if (u->inexact_execs)
		frame_add_note(f, format("the first moment after an exec is counted under the "
					 "earlier name; run l2stat as root to separate them"));
	u->inexact_execs = false;
	for (int i = 0; i < f->nr_rows && n->procfs.in_container; i++) {
		if (f->rows[i].kind != ROW_CLUSTER && !f->rows[i].id) {
			frame_add_note(f, format("in a container, pid 0 stands for all tasks "
						 "outside it, and for the CPUs' time with "
						 "no task"));
			break;
		}
	}
}

static enum arrival users_read(struct source *s, struct frame *f)
{
	struct users *u = container_of(s, struct users, source);

	arrivals_begin_frame(&u->arrivals, f);
	f->by_user = true;
	f->aligned = true;
	f->users = u->entered ? ROW_PID : u->ledger.names.by;
	live_read_system(u->system, f);
	take_snapshots(u);
	names_update(&u->ledger.names);
	for (struct watch *w = u->watches; w < u->watches + u->nr_watches; w++) {
		enum gap gap = settle_watch(u, w, f);

		if (w->cluster != NO_ID)
			close_books(u, w, gap);
	}
	for (int i = 0; i < u->plan->machine->nr_clusters; i++)
		add_cluster(u, f, i);
	add_notes(u, f);
	names_end_frame(&u->ledger.names);
	return FRAME;
}

static void plan_watch(const struct plan *p, struct watch *w)
{
	struct share s, own;

	share_of_l2core(p, &s);
	share_of_cpu(p, w->cpu, &own);
	if (s.n && own.n)
		die("top cannot count events of l2core and of the cores' PMU together; "
		    "choose one kind");
	if (own.n)
		s = own;

	w->pmu = s.pmu;
	memset(w->event_of, -1, sizeof(w->event_of));
	for (int i = 0; i < s.n; i++) {
		int at = 0;

		while (at < w->n && memcmp(&w->events[at], &s.events[i], sizeof(struct event)))
			at++;
		if (at == MAX_PARTS)
			die("top takes at most %d events", MAX_PARTS);
		w->events[at] = s.events[i];
		w->event_of[s.columns[i]] = at;
		w->n = MAX(w->n, at + 1);
	}
}

static void plan_watches(struct users *u)
{
	const struct machine *m = u->plan->machine;
	cpu_set_t cpus = parse_cpus(read_line(CPUS "/present"));

	for_each_cluster(c, m)
		CPU_OR(&cpus, &cpus, &c->cpus);
	for_each_cpu(cpu, &cpus) {
		struct watch *w = APPEND(u->watches, u->nr_watches);
		const struct cluster *c = cluster_of(m, cpu);

		*w = (struct watch){ &u->ledger, cpu, c ? c - m->clusters : NO_ID };
		if (c)
			plan_watch(u->plan, w);
	}
	/* Anyone but root may lock only about that much for each CPU, names included. */
	u->ledger.ring_size = geteuid() ? LARGEST_RING / 2 : LARGEST_RING;
	while (u->ledger.ring_size > SMALLEST_RING &&
	       u->ledger.ring_size * u->nr_watches > ALL_RINGS)
		u->ledger.ring_size /= 2;
}

struct source *users_open(const struct plan *p, enum row_kind by)
{
	struct users *u = must(calloc(1, sizeof(*u)));

	*u = (struct users){
		.source = { users_read, users_drain, .schema = &p->schema },
		.ledger = { charge, .exec_tracepoint = exec_tracepoint(),
			    .last_exiting = { -1, -1 } },
		.plan = p,
		.weighty = MAX(shown_column(&p->schema, LLC_MISS), 0),
		.books = must(calloc(p->machine->nr_clusters, sizeof(struct books))),
	};
	arrivals_init(&u->arrivals, p->machine);
	u->system = live_start_system(p, &u->arrivals);
	plan_watches(u);
	names_init(&u->ledger.names, by, u->nr_watches);
	u->source.nr_fds = 2 * u->nr_watches;
	u->source.fds = must(calloc(u->source.nr_fds + 1, sizeof(struct pollfd)));
	for (struct watch *w = u->watches; w < u->watches + u->nr_watches; w++) {
		int err = open_watch(u, w);

		if (err == EOPNOTSUPP && by == ROW_CGROUP)
			die("--by cgroup needs a kernel that was built with CONFIG_CGROUP_PERF");
		if (err == ENOSPC)
			die("top needs all of its events on %s at once, and they do not fit; "
			    "choose fewer", w->pmu->name);
		if (err && err != ENODEV)
			perf_die(w->n ? w->pmu->name : "the software PMU", err);
	}
	names_start(&u->ledger.names);
	/* The totals start before the parts, so that they cover the parts. */
	if (plan_uses(p, UNIT_PMUS))
		u->totals = live_start(p, &u->arrivals, 0, true);
	for (int i = 0; i < u->nr_watches; i++)
		start_watch(&u->watches[i]);
	live_skip(u->system);
	return &u->source;
}

void users_enter_cgroup(struct source *s, const char *cgroup)
{
	struct users *u = container_of(s, struct users, source);

	free(u->entered);
	u->entered = cgroup ? must(strdup(cgroup)) : NULL;
}

void users_set_relation(struct source *s, pid_t pid, enum relation relation)
{
	struct names *n = &container_of(s, struct users, source)->ledger.names;
	struct owner *owner = owners_find(&n->tasks, pid, UINT64_MAX) ?:
			      names_add_task(n, &(struct user){ pid, pid }, pid);

	owner->relation = relation;
}
