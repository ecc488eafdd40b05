// SPDX-License-Identifier: GPL-2.0-only
/*
 * One CPU's events, charged to whoever ran there.
 *
 * A pinned group is led by the software event that counts context switches, with
 * a period of one. So at each switch the kernel writes the outgoing task and every
 * counter's value, and the difference from the last sample is that task's. Switch
 * records name the incoming task, which gets what a read() finds since then.
 * A tracepoint in the group writes such a sample at each exec too.
 */
#include <poll.h>
#include <sys/ioctl.h>

#include "source/users.h"

#define PROBE_PERIOD_NS	1000000
#define PROBE_WAIT_MS	2000
/* How often we wait a millisecond for the sample of an exec that a read has already counted. */
#define EXEC_WAITS	3

#define UNKNOWN_USER	((struct user){ -1, -1 })

struct sample {
	struct perf_event_header header;
	int32_t pid, tid;
	uint64_t time;
	uint64_t n, count[];
	/* And the cgroup's id, if it was asked for. */
};

struct switch_record {
	struct perf_event_header header;
	int32_t next_pid, next_tid;
};

static bool by_cgroup(const struct watch *w)
{
	return w->ledger->names.by == ROW_CGROUP;
}

static bool is_known(const struct user *user)
{
	return user->pid >= 0 && user->tid >= 0;
}

/* How many samples the kernel had taken when the group had these counts. */
static uint64_t samples_at(const struct watch *w, const uint64_t *count)
{
	return count[0] + (w->sees_execs ? count[1 + w->n] : 0);
}

static void charge(struct watch *w, const struct user *user, const uint64_t *count, uint64_t time)
{
	struct slice slice;
	uint64_t any = 0;

	/* A read and a sample take their values one by one, so either can overtake the other. */
	for (int i = 0; i < w->n; i++) {
		slice.counts[i] = count[1 + i] > w->last[1 + i] ? count[1 + i] - w->last[1 + i] : 0;
		w->last[1 + i] += slice.counts[i];
		any |= slice.counts[i];
	}
	w->last[0] = MAX(count[0], w->last[0]);
	if (w->sees_execs)
		w->last[1 + w->n] = MAX(count[1 + w->n], w->last[1 + w->n]);
	slice.user = user;
	slice.start = w->last_time;
	slice.end = MAX(time, w->last_time);
	w->last_time = slice.end;
	if (any && w->started)
		w->ledger->charge(w, &slice);
}

/* Says whether we have seen each sample up to number @samples. */
static bool none_lost(struct watch *w, uint64_t samples)
{
	uint64_t seen = samples_at(w, w->last);

	if (samples == seen)
		return true;
	w->lost += w->started ? samples - seen : 0;
	return false;
}

/*
 * A task that has been reaped has no id any more, so its last switch carries -1.
 * It is the one that was switched in. If it had lost its id by then, as it can on a
 * kernel that preempts, it is taken to be the one that was last seen to exit.
 */
static struct user user_in(struct watch *w, const struct sample *s)
{
	struct user user = { s->pid, s->tid };

	if (!is_known(&user)) {
		if (is_known(&w->current))
			w->ledger->last_exiting = w->current;
		user = w->ledger->last_exiting;
	}
	user.cgroup = by_cgroup(w) ? s->count[s->n] : 0;
	return user;
}

static void take_sample(struct watch *w, const struct sample *s, uint64_t number)
{
	bool is_switch = s->count[0] > w->last[0];
	struct user user = user_in(w, s);

	charge(w, none_lost(w, number - 1) && is_known(&user) ? &user : NULL, s->count, s->time);
	/* The record that names the next task may have found no room. */
	w->current = is_switch ? UNKNOWN_USER : user;
}

/* Takes the records up to sample number @limit. Returns the next sample, if there is one. */
static const struct sample *drain_to(struct watch *w, uint64_t limit)
{
	for_each_record(record, &w->ring) {
		const struct switch_record *next = (void *)record;
		const struct task_record *gone = (void *)record;
		const struct sample *s = (void *)record;

		if (record->type == PERF_RECORD_SWITCH_CPU_WIDE) {
			struct user user = { next->next_pid, next->next_tid };

			if (record->misc & PERF_RECORD_MISC_SWITCH_OUT)
				w->current = is_known(&user) ? user : w->ledger->last_exiting;
		} else if (record->type == PERF_RECORD_SAMPLE && s->n == (uint64_t)w->nr_open) {
			uint64_t number = samples_at(w, s->count);

			if (number > limit)
				return s;
			if (number > samples_at(w, w->last))
				take_sample(w, s, number);
		} else if (record->type == PERF_RECORD_EXIT) {
			w->ledger->last_exiting = (struct user){ gone->pid, gone->tid };
		}
	}
	return NULL;
}

void watch_drain(struct watch *w)
{
	drain_to(w, UINT64_MAX);
	ring_refresh(&w->ring);
}

static const struct sample *catch_up(struct watch *w, uint64_t limit)
{
	ring_refresh(&w->ring);
	return drain_to(w, limit);
}

/*
 * The kernel counts a switch before it writes the records, and a read can fall between.
 * A switch runs with interrupts off, so it has ended when its CPU answers another read.
 */
static const struct sample *await_records(struct watch *w, uint64_t limit)
{
	const struct sample *next;
	struct values unused;

	if (read(w->fds[0], &unused, sizeof(unused)) < 0)
		die("cannot read the counters of CPU %d: %m", w->cpu);
	next = catch_up(w, limit);
	for (int i = 0; i < EXEC_WAITS && !next && w->sees_execs &&
	     samples_at(w, w->last) + 1 == limit; i++) {
		usleep(1000);
		next = catch_up(w, limit);
	}
	return next;
}

/* A task may never leave its CPU, and then only a sample by the clock can name it. */
static struct user probe(const struct watch *w)
{
	struct perf_event_attr attr = {
		PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = PROBE_PERIOD_NS, .wakeup_events = 1,
		.sample_type = PERF_SAMPLE_TID | (by_cgroup(w) ? PERF_SAMPLE_CGROUP : 0),
	};
	struct pollfd ready = { perf_open(&attr, -1, w->cpu, -1, 0), POLLIN };
	const struct {
		struct perf_event_header header;
		struct user user;
	} *s = NULL;
	struct user user = UNKNOWN_USER;
	struct ring ring;

	if (ready.fd < 0)
		return user;
	if (!ring_map(&ring, ready.fd, 0) && poll(&ready, 1, PROBE_WAIT_MS) > 0) {
		ring_refresh(&ring);
		s = (void *)ring_peek(&ring);
	}
	if (s && s->header.type == PERF_RECORD_SAMPLE)
		user = (struct user){ s->user.pid, s->user.tid, by_cgroup(w) ? s->user.cgroup : 0 };
	ring_unmap(&ring);
	close(ready.fd);
	return user;
}

void watch_take_snapshot(struct watch *w)
{
	ssize_t size = w->n ? read(w->fds[0], &w->snapshot, sizeof(w->snapshot)) : 0;

	/* A pinned group without room reads as empty, and one of an offline CPU is broken up. */
	if (!w->n)
		w->snapshot_gap = NO_GAP;
	else if (size <= 0)
		w->snapshot_gap = GAP_NO_COUNTER;
	else
		w->snapshot_gap = w->snapshot.n == (uint64_t)w->nr_open ? NO_GAP : GAP_HOTPLUG;
}

enum gap watch_settle(struct watch *w)
{
	uint64_t limit = samples_at(w, w->snapshot.count);
	const struct sample *next;
	struct user user;
	bool whole;

	if (!w->n || w->snapshot_gap) {
		ring_refresh(&w->ring);
		watch_drain(w);
		return w->n || cpu_online(w->cpu) ? w->snapshot_gap : GAP_HOTPLUG;
	}
	next = catch_up(w, limit);
	if (samples_at(w, w->last) < limit || !is_known(&w->current))
		next = await_records(w, limit);
	whole = none_lost(w, limit);
	user = w->current;
	/* /proc does not show a thread that has just ended, or one outside our container. */
	if (by_cgroup(w) && whole && !next && is_known(&user)) {
		user.cgroup = names_cgroup_of(&w->ledger->names, &user) ?: probe(w).cgroup;
		next = catch_up(w, limit);
	}
	/* If the task has been switched out since, that sample knows most about it. */
	if (next && samples_at(w, next->count) == limit + 1)
		user = user_in(w, next);
	else if (!whole || next)
		user = whole && !by_cgroup(w) ? user : UNKNOWN_USER;
	w->current = user;
	if (!is_known(&user) && whole)
		w->lost += w->started;
	/* Without samples at execs, only the names' records show that time has passed. */
	charge(w, whole && is_known(&user) ? &user : NULL, w->snapshot.count,
	       whole && w->sees_execs ? 0 : w->ledger->names.latest);
	ring_refresh(&w->ring);
	return NO_GAP;
}

static int open_member(struct watch *w, struct perf_event_attr *attr)
{
	int fd = perf_open(attr, -1, w->cpu, w->nr_open ? w->fds[0] : -1, 0);

	if (fd < 0)
		return -fd;
	w->fds[w->nr_open++] = fd;
	return 0;
}

static void watch_execs(struct watch *w, const struct perf_event_attr *leader)
{
	struct perf_event_attr attr = {
		PERF_TYPE_TRACEPOINT, .config = w->ledger->exec_tracepoint, .sample_period = 1,
		.sample_type = leader->sample_type, .read_format = leader->read_format,
		.sample_id_all = 1,
	};

	w->sees_execs = attr.config && w->n && !open_member(w, &attr);
	if (w->sees_execs && ioctl(w->fds[w->nr_open - 1], PERF_EVENT_IOC_SET_OUTPUT, w->fds[0]))
		die("cannot join the records of CPU %d: %m", w->cpu);
}

/*
 * Returns 0 or an errno: EOPNOTSUPP if the kernel refuses the leader's records, and ENOSPC
 * if the events do not fit. Nothing is charged until the caller sets @started.
 */
int watch_open(struct watch *w)
{
	struct perf_event_attr leader = {
		PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CONTEXT_SWITCHES, .sample_period = 1,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_READ |
			       (by_cgroup(w) ? PERF_SAMPLE_CGROUP : 0),
		.read_format = PERF_FORMAT_GROUP,
		.disabled = 1, .pinned = 1, .context_switch = 1, .sample_id_all = 1, .task = 1,
		.watermark = 1, .wakeup_watermark = w->ledger->ring_size / 4,
	};
	int err;

	/* A task may exit on a CPU where we count nothing. */
	if (!w->n) {
		leader.config = PERF_COUNT_SW_DUMMY;
		leader.context_switch = 0;
	}
	err = open_member(w, &leader);
	for (int i = 0; i < w->n && !err; i++)
		err = open_member(w, &(struct perf_event_attr){
			w->pmu->type, .config = w->events[i].config,
			.config1 = w->events[i].config1, .config2 = w->events[i].config2,
		});
	if (err == EINVAL && w->nr_open != 1)
		err = w->nr_open ? ENOSPC : EOPNOTSUPP;
	if (err) {
		watch_close(w);
		return err;
	}
	if (ring_map(&w->ring, w->fds[0], w->ledger->ring_size))
		die("cannot map the records of CPU %d: %m; raise kernel.perf_event_mlock_kb",
		    w->cpu);
	watch_execs(w, &leader);
	ioctl(w->fds[0], PERF_EVENT_IOC_ENABLE, 0);
	memset(w->last, 0, sizeof(w->last));
	/* If there is a switch meanwhile, its record will overrule this. */
	w->current = w->n ? probe(w) : UNKNOWN_USER;
	return 0;
}

void watch_close(struct watch *w)
{
	ring_unmap(&w->ring);
	while (w->nr_open)
		close(w->fds[--w->nr_open]);
	w->started = false;
}
