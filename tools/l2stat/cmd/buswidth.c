// SPDX-License-Identifier: GPL-2.0-only
/* The part of selftest that measures the width of a cluster's bus. */
#include "cmd/selftest.h"
#include "machine/bus.h"

/* How far the beats may be from those of a bus whose width is a power of two. */
#define BEAT_TOLERANCE		0.15

/* Each line comes over the bus exactly once, since no cache has it at the start. */
static real_t count_beats(struct specimen *s, uint64_t code)
{
	struct group g = start_code(s, -1, code, 0);
	real_t least = INFINITY;

	move_to_cpu(s, s->cpus[0]);
	for (int i = 0; i < TRIES; i++) {
		workload_evict(s->test->lines, WORKLOAD_LINES);
		take_count(s, &g);
		workload_read(s->test->lines);
		least = fminl(least, take_count(s, &g));
	}
	group_free(&g);
	return least;
}

void check_bus_width(struct specimen *s, uint64_t code)
{
	const char *what = "bytes per beat";
	const int bytes = WORKLOAD_LINES * WORKLOAD_LINE;
	double beats = count_beats(s, code), width = exp2(round(log2(bytes / fmax(beats, 1))));
	struct test *t = s->test;

	if (s->trouble || width < 1 || width > MAX_BEAT ||
	    fabs(beats * width / bytes - 1) > BEAT_TOLERANCE) {
		verdict(s, SKIP, what, "%.0f beats for %d bytes fit no width; is the machine idle?",
			beats, bytes);
		return;
	}
	verdict(s, PASS, what, "%.0f, from %.0f beats for %d bytes", width, beats, bytes);
	t->widths_differ |= t->bus_width && t->bus_width != width;
	t->bus_width = width;
}

bool conclude_bus_width(const struct test *t, bool save)
{
	uint64_t kept = t->plan->schema.bytes_per_beat;
	bool known = t->bus_width && !t->widths_differ;

	if (t->widths_differ)
		puts("The clusters' buses differ in width; give --cluster and --bytes-per-beat.");
	if (!known && save)
		note("no one width was measured, so %s is unchanged", BUS_FILE);
	if (!known)
		return !save;
	if (save) {
		bus_width_save(t->bus_width);
		printf("%s now says %" PRIu64 ", so l2stat shows MB/s.\n", BUS_FILE, t->bus_width);
	} else if (kept != t->bus_width) {
		printf("%s %s; 'l2stat selftest --save' writes %" PRIu64 " there.\n", BUS_FILE,
		       kept ? "has another width" : "is needed for MB/s", t->bus_width);
	}
	return true;
}
