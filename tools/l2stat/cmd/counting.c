// SPDX-License-Identifier: GPL-2.0-only
/* The checks of selftest that every cluster gets: it counts, and its interrupt arrives. */
#include "cmd/selftest.h"

void check_cycles(struct specimen *s)
{
	struct group g = start_code(s, -1, s->machine->family.cycles, 0);
	double seconds = 0;
	real_t cycles = count_work(s, &g, s->cpus[0], &seconds);

	verdict(s, cycles > 0 ? PASS : FAIL, "cycles", "%.0Lf in %.4f s", cycles, seconds);
	group_free(&g);
}

void check_counting(struct specimen *s)
{
	const struct family *f = &s->machine->family;
	bool exact = f->probe_is_exact && !s->test->chosen, moved;
	struct group g = start_code(s, -1, s->code, 0);
	real_t busy, idle = INFINITY;
	double seconds = 0;

	busy = count_work(s, &g, s->cpus[0], &seconds);
	for (int i = 0; i < TRIES; i++) {
		usleep(seconds * 1e6);
		idle = fminl(idle, take_count(s, &g));
	}
	group_free(&g);

	/* The kernel and the other cores add a few; elsewhere the ratio is not published. */
	moved = busy > 2 * idle && busy >= WORKLOAD_LINES / 16;
	if (exact)
		moved &= busy >= WORKLOAD_LINES && busy <= WORKLOAD_LINES * 1.5 + 2 * idle;
	s->expected = moved && !s->trouble ? busy : 0;
	if (!moved && f->probe_is_a_guess && !s->test->chosen)
		verdict(s, SKIP, "counting", "no code is published, and the guess 0x%" PRIx64
			" does not move; find one with 'l2stat scan' and give it with -e", s->code);
	else
		verdict(s, moved ? PASS : FAIL, "counting",
			"event 0x%" PRIx64 " counted %.0Lf for %d exclusive pairs, %.0Lf idle",
			s->code, busy, WORKLOAD_LINES, idle);
}

void check_overflow(struct specimen *s)
{
	const char *what = "overflow interrupt";
	uint64_t code = s->expected ? s->code : s->machine->family.cycles;
	long long before = interrupts_named(s->pmu->name), n;
	struct group g;

	if (s->machine->driver != OUR_DRIVER) {
		verdict(s, SKIP, what, "the kernel's driver cannot sample");
		return;
	}
	if (strcmp(read_line(PMUS "/%s/caps/sample_trigger", s->pmu->name), "overflow")) {
		verdict(s, SKIP, what, "these counters cannot be preloaded");
		return;
	}
	if (before < 0 || code == NO_CODE || !cluster_has(s->test->plan, s->cluster, code)) {
		verdict(s, SKIP, what, before < 0 ? "/proc/interrupts cannot be read" :
						    "needs an event that counts");
		return;
	}
	g = start_code(s, -1, code, s->expected ? SHORT_PERIOD : 16 * SHORT_PERIOD);
	for (int i = 0; i < s->nr_cpus; i++)
		work_on_cpu(s, s->cpus[i]);
	group_free(&g);
	n = interrupts_named(s->pmu->name) - before;
	/* More than one, since an edge can be lost after the first. */
	verdict(s, n > 1 ? PASS : FAIL, what, "%lld arrived%s", n,
		n > 1 ? "" : "; check the interrupt's number and trigger in the firmware");
}
