// SPDX-License-Identifier: GPL-2.0-only
/*
 * How many counters the cores have, and whether the events that they list really count.
 * A trial counts only our own thread in user mode, so it needs no privilege. A trial that
 * cannot be made changes nothing, and the real measurement then reports the error.
 */
#include <sys/ioctl.h>

#include "source/group.h"
#include "source/trial.h"
#include "source/workload.h"

/* The architecture allows no more. */
#define MOST_COUNTERS	31
/* SW_INCR, which takes an ordinary counter on every core. */
#define HARMLESS_EVENT	0x00

/* An event runs only on its own kind of core. We never leave the CPUs that the user gave us. */
static bool move_to(const cpu_set_t *cpus, cpu_set_t *before)
{
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof(*before), before))
		return false;
	CPU_AND(&allowed, before, cpus);
	return CPU_COUNT(&allowed) && !sched_setaffinity(0, sizeof(allowed), &allowed);
}

static void move_back(const cpu_set_t *before)
{
	sched_setaffinity(0, sizeof(*before), before);
}

/* When the kernel checks whether a group fits, it skips a disabled leader without this flag. */
static int open_own(const struct pmu *pmu, uint64_t code, int leader, bool pinned)
{
	struct perf_event_attr attr = {
		.type = pmu->type, .config = code, .exclude_kernel = 1,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled = leader < 0, .enable_on_exec = leader < 0, .pinned = pinned,
	};

	return perf_open(&attr, 0, -1, leader, 0);
}

/* A pinned group that found no room reads as empty. */
static bool has_run(int leader, struct counts *counts)
{
	return read(leader, counts, sizeof(*counts)) == sizeof(*counts) && counts->running;
}

/* Opens up to @n ordinary events as one group, and returns how many the kernel accepted. */
static int open_group(const struct pmu *pmu, int *fds, int n, bool pinned)
{
	for (int i = 0; i < n; i++) {
		fds[i] = open_own(pmu, HARMLESS_EVENT, i ? *fds : -1, pinned && !i);
		if (fds[i] < 0)
			return i;
	}
	return n;
}

static void close_group(int *fds, int n)
{
	while (n)
		close(fds[--n]);
}

static bool group_runs(const struct pmu *pmu, int n, bool with_cycles, bool pinned)
{
	int fds[MOST_COUNTERS + 1], opened = open_group(pmu, fds, n, pinned);
	struct counts counts;
	bool runs;

	if (opened == n && with_cycles) {
		fds[n] = open_own(pmu, CPU_CYCLES, *fds, false);
		opened += fds[n] >= 0;
	}
	runs = opened == n + with_cycles && !ioctl(*fds, PERF_EVENT_IOC_ENABLE, 0) &&
	       has_run(*fds, &counts);
	close_group(fds, opened);
	return runs;
}

/* If no group runs just now, the plan assumes that the other users will go away. */
static void measure(struct pmu *pmu, bool pinned)
{
	int fds[MOST_COUNTERS];
	cpu_set_t before;

	pmu->all_counters = open_group(pmu, fds, MOST_COUNTERS, false);
	pmu->counters = pmu->all_counters;
	close_group(fds, pmu->all_counters);
	if (!move_to(&pmu->cpus, &before))
		return;
	for (int n = pmu->all_counters; n; n--) {
		pmu->cycle_counter = group_runs(pmu, n, true, pinned);
		if (pmu->cycle_counter || group_runs(pmu, n, false, pinned)) {
			pmu->counters = n;
			break;
		}
	}
	move_back(&before);
}

/*
 * A task's events get only the counters that all events of the CPU leave free. Any other
 * events of ours give way only to pinned ones, as a pinned group of a task does.
 */
void trial_measure_counters(struct machine *m, bool for_a_task)
{
	for (int i = 0; i < m->nr_cpu_pmus; i++)
		measure(&m->cpu_pmus[i], !for_a_task);
}

/* Counts one event during @work on a core of kind @k. Returns false if that was not possible. */
bool trial_count(const struct kind *k, uint64_t code, struct trial_work work, uint64_t *count)
{
	struct counts counts = {};
	bool counted = false;
	cpu_set_t before;
	char *lines;
	int fd;

	if (!move_to(&k->cpus, &before))
		return false;
	lines = workload_prepare(work.lines);
	fd = open_own(k->pmu, code, -1, true);
	if (fd >= 0) {
		workload_evict(lines, work.lines);
		ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
		workload_walk(lines, work.lines, work.passes);
		counted = has_run(fd, &counts);
		close(fd);
	}
	free(lines);
	move_back(&before);
	*count = counts.count;
	return counted;
}

static void reject(struct kind *k, uint64_t code, char *finding)
{
	k->misleading |= 1ULL << code;
	join_text(&k->finding, "; ", finding);
	free(finding);
}

static const char *name_of(const struct kind *k, uint64_t code)
{
	return kind_event_name(k, code) ?: "its miss event";
}

/* Equal counts of accesses and misses prove nothing: a program that streams has those too. */
static void check_choice(struct kind *k, const struct llc_choice *choice)
{
	static const char cause[] = "as when firmware leaves EXTLLC clear";
	uint64_t accesses, misses, own, some = 4 * TRIAL_WORK.lines;

	if (choice->miss == NO_CODE || !trial_count(k, choice->access, TRIAL_WORK, &accesses))
		return;
	if (!accesses) {
		if (trial_count(k, choice->miss, TRIAL_WORK, &misses) && misses)
			reject(k, choice->access,
			       format("%s stays at 0 while %s moves", name_of(k, choice->access),
				      name_of(k, choice->miss)));
		return;
	}
	if (choice->check == NO_CODE || !kind_has(k, choice->check) ||
	    !trial_count(k, choice->check, TRIAL_WORK, &own))
		return;
	if (!own && trial_count(k, choice->miss, TRIAL_WORK, &misses) && misses)
		reject(k, choice->miss, format("%s stays at 0 while %s moves, %s",
					       name_of(k, choice->check), name_of(k, choice->miss),
					       cause));
	/* Only the first pass leaves the private L2, so a shared cache cannot see this many. */
	else if (own > some && own > 4 * accesses)
		reject(k, choice->miss, format("%s and %s count the core's own L2, %s",
					       name_of(k, choice->check), name_of(k, choice->miss),
					       cause));
}

/* Each rejection makes llc_choice_of() pass on to the core's next choice. */
void trial_check_events(struct machine *m)
{
	for (struct kind *k = m->kinds; k < m->kinds + m->nr_kinds; k++) {
		bool checked[MAX_CHOICES] = {};
		uint64_t stalls;

		/* The first pass waits for memory. A stall event at 0 would clear any program. */
		while (stall_code_of(k) != NO_CODE &&
		       trial_count(k, stall_code_of(k), (struct trial_work){ TRIAL_WORK.lines, 1 },
				   &stalls) && !stalls)
			k->silent_stalls++;
		for_each_cpu(cpu, &k->cpus) {
			const struct llc_choice *choice;

			while ((choice = llc_choice_of(m, cpu)) &&
			       !checked[choice - k->type.choices]) {
				checked[choice - k->type.choices] = true;
				check_choice(k, choice);
			}
		}
	}
}
