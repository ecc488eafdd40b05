// SPDX-License-Identifier: GPL-2.0-only
/*
 * One CPU's events, charged to whoever ran there.
 *
 * A pinned group is led by the software event that counts context switches, with
 * a period of one. So at each switch the kernel writes the outgoing task and every
 * counter's value, and the difference from the last sample is that task's. Switch
 * records name the incoming task, which gets what a read() finds since then.
 */
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>

#include "source/users.h"

#define PROBE_PERIOD_NS	1000000
#define PROBE_WAIT_MS	2000
#define EXIT_WAIT_MS	200

/* The number of counts, the switches so far, and then each event. */
struct values {
	uint64_t n, count[];
};

struct sample {
	struct perf_event_header header;
	int32_t pid, tid;
	uint64_t time;
	struct values values;
	/* And the cgroup's id, if it was asked for. */
};

struct switch_record {
	struct perf_event_header header;
	int32_t next_pid, next_tid;
};

static bool is_known(const struct user *user)
{
	return user->pid >= 0 && user->tid >= 0;
}

static void charge(struct watch *w, const struct user *user, const struct values *v)
{
	uint64_t counts[w->ledger->nr_columns];

	/* A read and a sample take their values one by one, so either can overtake the other. */
	for (int i = 0; i < w->ledger->nr_columns; i++) {
		int at = 1 + w->event_of[i];

		counts[i] = at ? MAX(v->count[at], w->last[at]) - w->last[at] : 0;
	}
	for (uint64_t i = 0; i < v->n; i++)
		w->last[i] = MAX(v->count[i], w->last[i]);
	if (w->started)
		w->ledger->charge(w->ledger, w->cluster, user, counts);
}

/* Says whether there was a sample for each switch up to number @switches. */
static bool none_lost(struct watch *w, uint64_t switches)
{
	if (switches == w->last[0])
		return true;
	w->lost += w->started ? switches - w->last[0] : 0;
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
	user.cgroup = w->ledger->by_cgroup ? s->values.count[s->values.n] : 0;
	return user;
}

/* Takes the records up to switch number @limit. Returns the next sample, if there is one. */
static const struct sample *drain_to(struct watch *w, uint64_t limit)
{
	const struct perf_event_header *record;

	for (; (record = ring_peek(&w->ring)); ring_skip(&w->ring, record)) {
		const struct switch_record *next = (void *)record;
		const struct task_record *gone = (void *)record;
		const struct sample *s = (void *)record;
		struct user user;

		if (record->type == PERF_RECORD_SWITCH_CPU_WIDE) {
			if (record->misc & PERF_RECORD_MISC_SWITCH_OUT) {
				user = (struct user){ next->next_pid, next->next_tid };
				w->current = is_known(&user) ? user : w->ledger->last_exiting;
			}
		} else if (record->type != PERF_RECORD_SAMPLE) {
			if (record->type == PERF_RECORD_EXIT)
				w->ledger->last_exiting = (struct user){ gone->pid, gone->tid };
			if (!w->ledger->by_cgroup || record->type == PERF_RECORD_CGROUP)
				names_note(&w->ledger->names, record);
		} else if (s->values.count[0] > limit) {
			return s;
		} else if (s->values.n == 1U + w->n && s->values.count[0] > w->last[0]) {
			user = user_in(w, s);
			charge(w, none_lost(w, s->values.count[0] - 1) && is_known(&user) ?
			       &user : NULL, &s->values);
			/* Until the switch record, which may have found no room. */
			w->current = (struct user){ -1, -1 };
		}
	}
	return NULL;
}

void watch_drain(struct watch *w)
{
	if (w->nr_open)
		drain_to(w, UINT64_MAX);
}

/*
 * The kernel counts a switch before it writes the records, and a read can fall between.
 * A switch runs with interrupts off, so it has ended when its CPU answers another read.
 */
static void await_switch(struct watch *w)
{
	uint64_t unused[2 + MAX_PARTS];

	if (read(w->fds[0], unused, sizeof(unused)) < 0)
		die("cannot read the counters of CPU %d: %m", w->cpu);
}

/*
 * /proc has no cgroup for a thread that has gone. Such a thread leaves its CPU in a
 * moment, if it has not yet, and the sample of that switch names the cgroup.
 */
static const struct sample *await_exit(struct watch *w, uint64_t switches)
{
	const struct sample *next;

	for (int ms = 0; !(next = drain_to(w, switches)) && ms < EXIT_WAIT_MS; ms++) {
		/* It may only be hidden from us, and run on for ever. */
		if (!kill(w->current.tid, 0) || errno != ESRCH)
			break;
		usleep(1000);
	}
	return next;
}

/* Charges everything up to now. Returns why that was not possible, if so. */
enum gap watch_read(struct watch *w)
{
	uint64_t buffer[2 + MAX_PARTS];
	struct values *v = (void *)buffer;
	const struct sample *next;
	struct user user;
	ssize_t size;
	bool whole;

	if (!w->n) {
		watch_drain(w);
		return cpu_online(w->cpu) ? NO_GAP : GAP_HOTPLUG;
	}
	size = read(w->fds[0], buffer, sizeof(buffer));
	/* A pinned group without room reads as empty, and one of an offline CPU is broken up. */
	if (size <= 0 || v->n != 1U + w->n) {
		watch_drain(w);
		return size <= 0 ? GAP_NO_COUNTER : GAP_HOTPLUG;
	}
	next = drain_to(w, v->count[0]);
	if (w->last[0] < v->count[0] || !is_known(&w->current)) {
		await_switch(w);
		next = drain_to(w, v->count[0]);
	}
	whole = none_lost(w, v->count[0]);
	user = w->current;
	if (w->ledger->by_cgroup && is_known(&user)) {
		user.cgroup = cgroup_id_of_thread(&w->ledger->names, user.tid);
		if (!user.cgroup)
			next = await_exit(w, v->count[0]);
	}
	/* If the task has been switched out since, that sample knows most about it. */
	if (next && next->values.count[0] == v->count[0] + 1)
		user = user_in(w, next);
	else if (!whole)
		user = (struct user){ -1, -1 };
	w->current = user;
	if (!is_known(&user) && whole)
		w->lost += w->started;
	charge(w, whole && is_known(&user) ? &user : NULL, v);
	return NO_GAP;
}

/* A task may never leave its CPU, and then only a sample by the clock can name it. */
static void find_current(struct watch *w)
{
	struct perf_event_attr attr = {
		PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = PROBE_PERIOD_NS, .sample_type = PERF_SAMPLE_TID,
		.wakeup_events = 1,
	};
	struct pollfd ready = { perf_open(&attr, -1, w->cpu, -1, 0), POLLIN };
	const struct sample *s = NULL;
	struct ring ring;

	if (ready.fd < 0)
		return;
	if (!ring_map(&ring, ready.fd, 0) && poll(&ready, 1, PROBE_WAIT_MS) > 0)
		s = (void *)ring_peek(&ring);
	/* If there has been a switch meanwhile, its record will overrule this. */
	if (s && s->header.type == PERF_RECORD_SAMPLE)
		w->current = (struct user){ s->pid, s->tid };
	ring_unmap(&ring);
	close(ready.fd);
}

static int open_member(struct watch *w, struct perf_event_attr *attr)
{
	int fd = perf_open(attr, -1, w->cpu, w->nr_open ? w->fds[0] : -1, 0);

	if (fd < 0)
		return -fd;
	w->fds[w->nr_open++] = fd;
	return 0;
}

/*
 * Returns 0 or an errno: EOPNOTSUPP if the kernel refuses the leader's records, and ENOSPC
 * if the events do not fit. Nothing is charged until the caller sets @started.
 */
int watch_open(struct watch *w)
{
	bool by_cgroup = w->ledger->by_cgroup;
	struct perf_event_attr leader = {
		PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CONTEXT_SWITCHES, .sample_period = 1,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_READ |
			       (by_cgroup ? PERF_SAMPLE_CGROUP : 0),
		.read_format = PERF_FORMAT_GROUP,
		.disabled = 1, .pinned = 1, .context_switch = 1, .sample_id_all = 1,
		.comm = !by_cgroup, .task = 1, .cgroup = by_cgroup,
		.watermark = 1, .wakeup_watermark = w->ledger->ring_size / 4,
	};
	int err;

	/* A task may be born or renamed on a CPU where we count nothing. */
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
	ioctl(w->fds[0], PERF_EVENT_IOC_ENABLE, 0);
	memset(w->last, 0, sizeof(w->last));
	w->current = (struct user){ -1, -1 };
	if (w->n)
		find_current(w);
	return 0;
}

void watch_close(struct watch *w)
{
	ring_unmap(&w->ring);
	while (w->nr_open)
		close(w->fds[--w->nr_open]);
	w->started = false;
}
