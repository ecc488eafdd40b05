// SPDX-License-Identifier: GPL-2.0-only
/*
 * Noticing that the kernel has taken our events from a process.
 *
 * It does so when the process runs a program that changes its privileges, such as sudo, and the
 * counts then simply stop. The only sign is in perf's records: an exec is followed by an exit,
 * without the mapping of the new program that always comes between the two.
 */
#include <sys/ioctl.h>

#include "source/task.h"

#define RING_SIZE	(64 << 10)
/* Without privilege, each thread needs an event on each CPU. Later threads get none beyond this. */
#define MOST_EVENTS	4096

struct step {
	uint64_t time;
	uint32_t type;
	pid_t pid, parent;
	char comm[COMM_SIZE];
};

struct process_state {
	uint64_t pid;
	int target;
	bool in_exec;
	char comm[COMM_SIZE];
};

static struct process_state *add_process(struct detach_watch *w, pid_t pid, int target)
{
	struct process_state *p = must(malloc(sizeof(*p)));

	*p = (struct process_state){ pid, target };
	map_put(&w->processes, p);
	return p;
}

static void take_step(struct detach_watch *w, const struct step *s)
{
	struct process_state *p = map_find(&w->processes, s->pid), *parent;

	if (s->type == PERF_RECORD_FORK) {
		parent = map_find(&w->processes, s->parent);
		if (parent)
			add_process(w, s->pid, parent->target);
		else if (p)
			map_delete(&w->processes, p);
		return;
	}
	if (!p && (w->sees_all_tasks || s->type != PERF_RECORD_COMM))
		return;
	p = p ?: add_process(w, s->pid, NO_ID);
	if (s->type != PERF_RECORD_EXIT) {
		p->in_exec = s->type == PERF_RECORD_COMM;
		memcpy(p->comm, s->comm, COMM_SIZE);
		return;
	}
	if (p->in_exec) {
		struct detached *d = APPEND(w->detached, w->nr_detached);

		*d = (struct detached){ s->pid, p->target };
		memcpy(d->comm, p->comm, COMM_SIZE);
	}
	map_delete(&w->processes, p);
}

static void note_record(struct detach_watch *w, const struct perf_event_header *record)
{
	const struct task_record *task = (void *)record;
	const struct comm_record *comm = (void *)record;
	struct step s = { record_time(record), record->type };

	if (s.type == PERF_RECORD_FORK || s.type == PERF_RECORD_EXIT) {
		s.pid = task->pid == task->tid ? task->pid : 0;
		s.parent = task->parent_pid;
	} else if (s.type == PERF_RECORD_MMAP) {
		s.pid = comm->pid;
	} else if (s.type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC) {
		s.pid = comm->pid;
		strncpy(s.comm, comm->comm, COMM_SIZE - 1);
	}
	if (s.pid > 0)
		*APPEND(w->steps, w->nr_steps) = s;
}

/* Returns the time of the latest record that is waiting. */
static uint64_t gather(struct detach_watch *w)
{
	uint64_t latest = 0;

	for (struct ring *r = w->rings; r < w->rings + w->nr_rings; r++) {
		ring_refresh(r);
		for_each_record(record, r)
			note_record(w, record);
		ring_refresh(r);
	}
	for (int i = 0; i < w->nr_steps; i++)
		latest = MAX(latest, w->steps[i].time);
	return latest;
}

/* Only after a second look at all CPUs is it sure that no earlier record is missing. */
void detach_watch_drain(struct detach_watch *w)
{
	uint64_t complete_until = gather(w);
	int done = 0;

	gather(w);
	if (!w->nr_steps)
		return;
	qsort(w->steps, w->nr_steps, sizeof(*w->steps), by_first_number);
	while (done < w->nr_steps && w->steps[done].time <= complete_until)
		take_step(w, &w->steps[done++]);
	w->nr_steps -= done;
	memmove(w->steps, w->steps + done, w->nr_steps * sizeof(*w->steps));
}

static int open_event(struct detach_watch *w, pid_t tid, int cpu)
{
	struct perf_event_attr attr = {
		PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY, .sample_type = PERF_SAMPLE_TIME,
		.inherit = tid > 0, .exclude_kernel = 1, .mmap = 1, .comm = 1, .task = 1,
		.watermark = 1, .sample_id_all = 1, .wakeup_watermark = RING_SIZE / 4,
	};
	int fd = perf_open(&attr, tid, cpu, -1, 0);

	if (fd >= 0)
		*APPEND(w->events, w->nr_events) = fd;
	return fd;
}

static void add_ring(struct detach_watch *w, int fd)
{
	int n = w->nr_rings;

	ring_map(APPEND(w->rings, w->nr_rings), fd, RING_SIZE);
	*APPEND(w->fds, n) = (struct pollfd){ fd, POLLIN };
}

/* An event for the whole CPU adds nothing to the cost of a fork, but it needs privilege. */
static void watch_cpu(struct detach_watch *w, int cpu, int most, const struct target *targets,
		      int n)
{
	int first = open_event(w, -1, cpu);

	if (first >= 0) {
		w->sees_all_tasks = true;
		add_ring(w, first);
		return;
	}
	for (const struct target *t = targets; t < targets + n; t++) {
		for (int i = 0; i < t->nr_threads && (!i || i < most / n); i++) {
			int fd = open_event(w, t->threads[i].tid, cpu);

			if (fd >= 0 && first >= 0) {
				ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, first);
			} else if (fd >= 0) {
				first = fd;
				add_ring(w, fd);
			}
		}
	}
}

void detach_watch_open(struct detach_watch *w, const struct machine *m,
		       const struct target *targets, int n)
{
	cpu_set_t cpus = {};

	*w = (struct detach_watch){};
	for (int i = 0; i < n; i++)
		add_process(w, targets[i].pid, i);
	for_each_kind(k, m)
		CPU_OR(&cpus, &cpus, &k->cpus);
	for_each_cpu(cpu, &cpus)
		watch_cpu(w, cpu, MOST_EVENTS / CPU_COUNT(&cpus), targets, n);
}

void detach_watch_close(struct detach_watch *w)
{
	for (int i = 0; i < w->nr_rings; i++)
		ring_unmap(&w->rings[i]);
	for (int i = 0; i < w->nr_events; i++)
		close(w->events[i]);
	map_clear(&w->processes);
	free(w->fds);
	free(w->rings);
	free(w->events);
	free(w->steps);
	free(w->detached);
}
