// SPDX-License-Identifier: GPL-2.0-only
/* The checks of selftest for the filters that tell a cluster's cores apart. */
#include "cmd/selftest.h"

#define LONG_PERIOD	(1 << 30)
#define RING_SIZE	(16 << 10)

/* seen[i]: what the driver credits to core i while only core @busy works. */
static void credit_by_counts(struct specimen *s, int busy, real_t *seen)
{
	/* One at a time, so as not to depend on two counters sharing a group. */
	for (int i = 0; i < 2; i++) {
		struct group g = start_code(s, s->cpus[i], s->code, 0);

		seen[i] = count_work(s, &g, s->cpus[busy], NULL);
		group_free(&g);
	}
}

/* Without l2core, only samples show the filter at work. */
static void sample_once(struct specimen *s, int busy, real_t *seen)
{
	struct ring ring;
	struct group g;

	move_to_cpu(s, s->cpus[busy]);
	g = start_code(s, -1, s->code, SHORT_PERIOD);
	if (ring_map(&ring, g.members->fd, RING_SIZE)) {
		s->trouble = s->trouble ?: "no room for samples; raise kernel.perf_event_mlock_kb";
		group_free(&g);
		return;
	}
	work_on_cpu(s, s->cpus[busy]);
	usleep(50000);
	ring_refresh(&ring);
	for_each_record(record, &ring)
		for (int i = 0; i < 2; i++)
			if (record->type == PERF_RECORD_SAMPLE &&
			    *(const int32_t *)(record + 1) == s->cpus[i])
				seen[i] += SHORT_PERIOD;
	ring_unmap(&ring);
	group_free(&g);
}

static void credit_by_samples(struct specimen *s, int busy, real_t *seen)
{
	sample_once(s, busy, seen);
	for (int i = 1; i < TRIES; i++) {
		real_t again[2] = {};

		sample_once(s, busy, again);
		if (again[0] + again[1] > 0 && again[0] + again[1] < seen[0] + seen[1])
			memcpy(seen, again, sizeof(again));
	}
}

void check_filter(struct specimen *s)
{
	bool swapped_now = !strcmp(read_line(FILTER_PARAMETER), "swapped");
	real_t seen[2][2] = {}, own, other;
	const char *remedy = "; load the module with core_filter=off";
	/* Taking samples has the other core run exclusives of its own. */
	real_t margin = s->machine->l2core.name ? 4 : 1.5;
	bool right;

	for (int busy = 0; busy < 2; busy++)
		(s->machine->l2core.name ? credit_by_counts : credit_by_samples)(s, busy,
										 seen[busy]);
	own = seen[0][0] + seen[1][1];
	other = seen[0][1] + seen[1][0];
	right = own > margin * other;
	if (s->machine->l2core.name)
		right &= fminl(seen[0][0], seen[1][1]) >= s->expected / 2;
	if (other > margin * own)
		remedy = swapped_now ? "; load the module with core_filter=on" :
				       "; load the module with core_filter=swapped";
	verdict(s, right ? PASS : FAIL, "which filter bit is which core",
		"%.0Lf credited to the working core, %.0Lf to the idle one%s", own, other,
		right ? "" : remedy);
}

/* A sampling event has a filtered counter for each core, all on one group. */
void check_shared_group(struct specimen *s)
{
	struct group g = start_code(s, -1, s->code, LONG_PERIOD);
	real_t first = count_work(s, &g, s->cpus[0], NULL);
	real_t second = count_work(s, &g, s->cpus[1], NULL);
	bool both = fminl(first, second) >= s->expected / 2;

	group_free(&g);
	verdict(s, both ? PASS : FAIL, "two counters on one group", "counted %.0Lf and %.0Lf%s",
		first, second, both ? "" : "; load the module with core_filter=off");
}

/* The one bit of the unit's bitmap that lets @cpu's work through, or -1. */
static int bit_of_cpu(struct specimen *s, int cpu)
{
	struct event event = { s->code };
	int found = -1;

	for (int bit = 0; bit < 64; bit++) {
		char *value = format("%llu", 1ULL << bit);
		int err = term_set(s->pmu, &event, s->machine->family.core_bitmap, value);
		struct group g;
		bool counted;

		free(value);
		if (err)
			break;
		move_to_cpu(s, cpu);
		g = start_event(s, -1, event, 0);
		take_count(s, &g);
		work_on_cpu(s, cpu);
		counted = take_count(s, &g) >= s->expected / 2;
		group_free(&g);
		if (counted && found >= 0)
			return -1;
		found = counted ? bit : found;
	}
	return found;
}

void check_bitmap(struct specimen *s)
{
	const char *what = "which filter bit is which core";
	char *text = NULL, *part;
	bool all = true;

	if (!s->expected) {
		verdict(s, SKIP, what, "needs an event that counts");
		return;
	}
	for_each_cpu(cpu, &s->cluster->cpus) {
		int bit;

		if (!cpu_online(cpu) || !workload_move(cpu))
			continue;
		bit = bit_of_cpu(s, cpu);
		all &= bit >= 0;
		part = format(bit < 0 ? "CPU %d has no one bit" : "CPU %d is bit %d", cpu, bit);
		join_text(&text, ", ", part);
		free(part);
	}
	verdict(s, all ? PASS : FAIL, what, "in %s, %s", s->machine->family.core_bitmap,
		text ?: "no CPU is left");
	free(text);
}
