// SPDX-License-Identifier: GPL-2.0-only
#include "oracle.h"

struct event events[MAX_SLOTS];
int nr_slots;
long exact_checks, bounded_checks, turn_checks, loss_checks;

/* Whether its group, with it, could be counted on an empty cluster. */
bool oracle_fits(const struct event *joining)
{
	const struct pmu *unit = joining->pmu == &l2core ? A : joining->pmu;
	const struct event *group[MAX_SLOTS + 1] = { joining };
	int n = 1, counters = 0;

	for_each_event(e)
		if (e->fd && e->leader == joining->leader && !e->software)
			group[n++] = e;

	for (int i = 0; i < n; i++) {
		const struct event *e = group[i];
		bool shares = false;

		for (int k = 0; k < i; k++) {
			if (group[k]->code != e->code) {
				if (abilities & COLUMNS && !((group[k]->code ^ e->code) & 0xf))
					return false;
			} else if (abilities & TIMER || (!group[k]->sampling && !e->sampling)) {
				shares = true;
			}
		}
		if (e->sampling && abilities & FILTER && e->pmu != &l2core)
			counters += unit->nr_cpus;
		else
			counters += !shares;
	}
	return counters <= unit->counters;
}

static bool sees(const struct event *e, int cpu, bool by_core, bool in_child)
{
	if (e->pmu == &l2core)
		return by_core && (e->cpu < 0 ? !in_child || e->inherit : e->cpu == cpu);
	for (int i = 0; i < e->pmu->nr_cpus; i++)
		if (e->pmu->cpus[i] == cpu)
			return true;
	return false;
}

/*
 * If the host holds a CPU up, we can inject over half a wrap between the read and the
 * reload of a sampling counter, as no hardware could. Those then count as a whole wrap.
 */
static uint64_t most_seen(const struct event *e, uint64_t n)
{
	return e->sampling && n > WRAP / 4 ? 2 * n : n;
}

void oracle_caused(int cpu, int code, uint64_t n, bool in_child)
{
	for_each_event(e) {
		if (!e->fd || e->software || e->ended || !e->enabled || !e->leader->enabled ||
		    e->code != (code & PORT_INJECT_CODE) ||
		    !sees(e, cpu, !(code & PORT_INJECT_NO_CORE), in_child))
			continue;
		e->caused += most_seen(e, n);
		e->unsampled += most_seen(e, n);
		e->forked |= in_child && e->inherit;
	}
}

/* A pinned group that did not fit reads as empty, and its clocks stand still. */
static bool read_unless_failed(struct event *e, struct reading *r)
{
	ssize_t n = read(e->fd, r, sizeof(*r));

	if (n > 0)
		return true;
	CHECK(n == 0 && e->leader->pinned);
	for_each_event(member)
		member->failed |= member->leader == e->leader;
	return false;
}

void oracle_check(struct event *e)
{
	struct reading r;
	bool whole;

	if (e->leader != e && e->leader->pinned)
		read_unless_failed(e->leader, &r);
	if (!read_unless_failed(e, &r) || e->software)
		return;

	whole = ran_between(&e->last, &r) && !e->sampling && !e->failed;
	if (r.count - e->last.count > e->caused || (whole && r.count - e->last.count < e->caused))
		fail_at(__FILE__, __LINE__,
			"slot %td (%s, CPU %d, code %#x, leader %td) gained %ld of %lu, and ran %lu of %lu ns",
			e - events, e->pmu->name, e->cpu, e->code, e->leader - events,
			r.count - e->last.count, e->caused, r.running - e->last.running,
			r.enabled - e->last.enabled);
	if (e->caused)
		++*(whole ? &exact_checks : &bounded_checks);
	e->last = r;
	e->caused = 0;
	e->failed = false;
}

/* Before anything that could take the group out of its error state. */
void oracle_check_group(const struct event *leader)
{
	for_each_event(e)
		if (e->fd && e->leader == leader)
			oracle_check(e);
}

/* Just after a check and a reset. */
void oracle_reset(struct event *e)
{
	struct reading r;

	if (!read_unless_failed(e, &r)) {
		e->caused += e->last.count;
		e->last.count = 0;
	} else if (!e->software) {
		WITHIN(r.count, 0, e->forked ? e->last.count + e->caused : 0);
		e->last.count = r.count;
	}
}

void oracle_check_samples(struct event *e)
{
	for_each_sample(s, e->ring) {
		WITHIN(s.period, 1, e->unsampled);
		e->unsampled -= s.period;
	}
}

/* Unless pinned groups may be in its way, a cluster's event must soon get a turn. */
void oracle_check_turn(struct event *e)
{
	uint64_t before;

	for_each_event(other)
		if (other->fd && other->leader->pinned)
			return;
	if (e->pmu == &l2core || e->ended || e->leader->ended || !e->enabled || !e->leader->enabled)
		return;
	/* The perf core offers it to no PMU until something else makes it reschedule. */
	if (e->leader->stranded)
		return;
	before = reading(e->fd).running;
	AWAIT(reading(e->fd).running > before);
	turn_checks++;
}

/* Whatever turns it gets, a sampler's samples and losses hold all but its last period. */
void oracle_check_losses(const struct pmu *pmu, uint64_t period, int fd,
			 struct perf_event_mmap_page *ring)
{
	int counters = abilities & FILTER ? pmu->nr_cpus : 1;
	uint64_t weight;
	struct reading r;

	disable(fd);
	r = reading(fd);
	weight = ring_weight(ring);
	/* An old kernel cannot report a loss, and there the next sample would have had it. */
	WITHIN(r.count - weight - r.lost * period, 0,
	       abilities & RECORDS ? counters * (period - 1) : r.count);
	loss_checks += r.count >= period;
}

/* Its members go on alone. */
void oracle_closed(struct event *closed)
{
	for_each_event(e) {
		if (e->leader != closed)
			continue;
		e->leader = e;
		e->ended |= e->software;
		e->stranded = closed->stranded || closed->pinned || !closed->enabled;
	}
	*closed = (struct event){};
}

void oracle_offline(int cpu)
{
	for_each_event(e)
		e->ended |= e->fd && e->cpu == cpu;
}
