// SPDX-License-Identifier: GPL-2.0-only
/* The frames of "l2stat top": each cluster's total, and each user's part of it. */
#include "source/source.h"
#include "source/users.h"

/* The CPUs' rings have this much room together, within these bounds for each. */
#define ALL_RINGS	(4 << 20)
#define LARGEST_RING	(512 << 10)
#define SMALLEST_RING	(32 << 10)

/* What one user has caused in one cluster since the last frame. */
struct account {
	uint64_t id;
	uint64_t counts[];
};

struct books {
	void *map;
	struct account **accounts;
	int nr_accounts;
	uint64_t uncharged[MAX_COLUMNS];
	bool counted[MAX_COLUMNS];	/* on at least one CPU */
	enum gap gaps[MAX_COLUMNS];	/* on at least one CPU */
};

struct users {
	struct source source;
	struct ledger ledger;
	const struct plan *plan;
	enum row_kind by;
	struct source *totals;		/* NULL without a cluster PMU */
	struct books *books;		/* for each cluster */
	struct watch *watches;
	int nr_watches;
};

static uint64_t *account_of(struct users *u, struct books *b, const struct user *user)
{
	uint64_t id = u->by == ROW_CGROUP ? user->cgroup :
		      (uint64_t)(u->by == ROW_PID ? user->pid : user->tid);
	struct account *account = map_find(&b->map, id);

	if (account)
		return account->counts;
	account = must(calloc(1, sizeof(*account) + u->plan->schema.n * sizeof(uint64_t)));
	account->id = id;
	map_put(&b->map, account);
	*APPEND(b->accounts, b->nr_accounts) = account;
	return account->counts;
}

static void charge(struct ledger *l, int cluster, const struct user *user, const uint64_t *counts)
{
	struct users *u = container_of(l, struct users, ledger);
	struct books *b = &u->books[cluster];
	uint64_t *to, any = 0;

	for (int i = 0; i < l->nr_columns; i++)
		any |= counts[i];
	if (!any)
		return;
	to = user ? account_of(u, b, user) : b->uncharged;
	for (int i = 0; i < l->nr_columns; i++)
		to[i] += counts[i];
}

static void users_drain(struct source *s)
{
	struct users *u = container_of(s, struct users, source);

	for (int i = 0; i < u->nr_watches; i++) {
		watch_drain(&u->watches[i]);
		/* A group in error would stay ready. The next frame opens it again. */
		if (s->fds[i].revents & ~POLLIN)
			s->fds[i].fd = -1;
	}
}

/* Returns 0 or an errno; ENODEV if the CPU is offline. */
static int open_watch(struct users *u, struct watch *w)
{
	int err = cpu_online(w->cpu) ? watch_open(w) : ENODEV;

	u->source.fds[w - u->watches] = (struct pollfd){ w->nr_open ? w->fds[0] : -1, POLLIN };
	return err;
}

static void start_watch(struct watch *w)
{
	if (w->nr_open)
		watch_read(w);
	w->started = true;
}

static enum gap read_watch(struct users *u, struct watch *w, struct frame *f)
{
	bool was_open = w->nr_open;
	enum gap gap = was_open ? watch_read(w) : cpu_online(w->cpu) ? GAP_HOTPLUG : GAP_OFFLINE;

	if (gap == GAP_NO_COUNTER)
		frame_add_note(f,
			       format("CPU %d: the group cannot run, as other pinned events hold "
				      "the counters; its users' parts are missing", w->cpu));
	if (w->lost)
		frame_add_note(f, format("CPU %d: the records of %" PRIu64 " context switches were "
					 "lost; those tasks' parts are missing", w->cpu, w->lost));
	if (gap) {
		watch_close(w);
		open_watch(u, w);
		start_watch(w);
	}
	gap = gap ?: w->lost ? GAP_LOST : NO_GAP;
	w->lost = 0;
	return gap;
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

static int add_user(struct users *u, struct frame *f, int cluster, uint64_t id)
{
	const struct names *names = &u->ledger.names;
	char unknown[32];

	if (u->by != ROW_CGROUP)
		return frame_add_row(f, u->by, id, cluster, name_of_task(names, id));
	snprintf(unknown, sizeof(unknown), "?%" PRIu64, id);
	return frame_add_row(f, u->by, NO_ID, cluster, name_of_cgroup(names, id) ?: unknown);
}

static void add_cluster(struct users *u, struct frame *f, int index)
{
	const struct cluster *c = &u->plan->machine->clusters[index];
	const struct schema *schema = &u->plan->schema;
	struct books *b = &u->books[index];
	uint64_t cores[MAX_COLUMNS] = {};
	int total = 0, row;

	if (u->totals) {
		total = frame_add_row(f, ROW_CLUSTER, c->id, c->id, c->cpu_list);
		live_read_row(u->totals, index, f, total);
	}
	for (int a = 0; a < b->nr_accounts; a++) {
		row = add_user(u, f, c->id, b->accounts[a]->id);
		for (int i = 0; i < schema->n; i++) {
			add_count(f, row, i, b, b->accounts[a]->counts[i]);
			cores[i] += b->accounts[a]->counts[i];
		}
	}
	if (u->totals) {
		row = frame_add_row(f, ROW_OTHER, NO_ID, c->id, NULL);
		for (int i = 0; i < schema->n; i++) {
			/* Only the cores count such an event, so their sum is its total. */
			if (schema->columns[i].of_cpu)
				add_count(f, total, i, b, cores[i] + b->uncharged[i]);
			else
				add_count(f, row, i, b, b->uncharged[i]);
		}
	}
	map_clear(&b->map);
	*b = (struct books){ .accounts = b->accounts };
}

/* The totals start before the parts and are read after them, so they cover the parts. */
static void users_read(struct source *s, struct frame *f)
{
	struct users *u = container_of(s, struct users, source);
	struct watch *w = u->watches;

	if (u->totals)
		live_begin(u->totals, f);
	else
		frame_begin(f);
	f->by_user = true;
	f->users = u->by;
	for (; w < u->watches + u->nr_watches; w++) {
		enum gap gap = read_watch(u, w, f);

		if (w->cluster != NO_ID)
			close_books(u, w, gap);
	}
	names_settle(&u->ledger.names);
	for (int i = 0; i < u->plan->machine->nr_clusters; i++)
		add_cluster(u, f, i);
	names_forget_the_dead(&u->ledger.names);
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
	u->ledger.ring_size = LARGEST_RING;
	while (u->ledger.ring_size > SMALLEST_RING &&
	       u->ledger.ring_size * u->nr_watches > ALL_RINGS)
		u->ledger.ring_size /= 2;
}

struct source *users_open(const struct plan *p, enum row_kind by)
{
	struct users *u = must(calloc(1, sizeof(*u)));

	*u = (struct users){
		.source = { users_read, users_drain },
		.ledger = { charge, .by_cgroup = by == ROW_CGROUP, .nr_columns = p->schema.n,
			    .last_exiting = { -1, -1 } },
		.plan = p, .by = by,
		.books = must(calloc(p->machine->nr_clusters, sizeof(struct books))),
	};
	plan_watches(u);
	u->source.fds = must(calloc(u->nr_watches + 1, sizeof(struct pollfd)));
	u->source.nr_fds = u->nr_watches;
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

	/* The records are coming by now, so no name can fall between them and this. */
	if (by == ROW_CGROUP)
		names_scan_cgroups(&u->ledger.names);
	else
		names_scan_tasks(&u->ledger.names, by == ROW_TID);
	if (plan_uses(p, on_cluster_pmu))
		u->totals = live_open(p, NULL);
	for (int i = 0; i < u->nr_watches; i++)
		start_watch(&u->watches[i]);
	return &u->source;
}
