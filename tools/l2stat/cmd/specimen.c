// SPDX-License-Identifier: GPL-2.0-only
/* The cluster that selftest is checking: its events, its workload and its results. */
#include <stdarg.h>

#include "cmd/selftest.h"

void __printf(4, 5) verdict(struct specimen *s, enum verdict v, const char *assumption,
			    const char *fmt, ...)
{
	static const char *const words[] = { "ok", "FAIL", "skip" };
	va_list args;

	v = s->trouble ? SKIP : v;
	printf("%-4s  %s  %s: ", words[v], s->pmu->name ?: s->cluster->cpu_list, assumption);
	va_start(args, fmt);
	if (s->trouble)
		fputs(s->trouble, stdout);
	else
		vprintf(fmt, args);
	va_end(args);
	putchar('\n');
	fflush(stdout);
	s->test->verdicts[v]++;
	s->trouble = NULL;
}

struct group start_event(struct specimen *s, int cpu, struct event event, uint64_t period)
{
	struct group g = {
		cpu < 0 ? s->pmu : &s->machine->l2core, cpu < 0 ? s->cluster : NULL, cpu,
		.period = period,
	};
	int err;

	if (period && term_exists(g.pmu, "sample"))
		term_set(g.pmu, &event, "sample", "1");
	group_add(&g, event, 0);
	err = group_open(&g);
	if (err == ENODEV)
		s->trouble = "a CPU went offline";
	else if (err == EOPNOTSUPP && period)
		s->trouble = "this kernel is too old for such samples";
	else if (err)
		perf_die(g.pmu->name, err);
	else
		group_start(&g);
	return g;
}

struct group start_code(struct specimen *s, int cpu, uint64_t code, uint64_t period)
{
	return start_event(s, cpu, (struct event){ code }, period);
}

real_t take_count(struct specimen *s, struct group *g)
{
	const struct counts *gained = &g->members->gained;

	if (!g->nr_open || !group_read(g))
		s->trouble = s->trouble ?: "a CPU went offline";
	else if (gained->running < gained->enabled)
		s->trouble = "something else is using the counters; stop it and try again";
	return gained->count;
}

void move_to_cpu(struct specimen *s, int cpu)
{
	if (!workload_move(cpu))
		s->trouble = "a CPU went offline";
}

double work_on_cpu(struct specimen *s, int cpu)
{
	move_to_cpu(s, cpu);
	return workload_run(s->test->lines);
}

real_t count_work(struct specimen *s, struct group *g, int cpu, double *seconds)
{
	real_t least = INFINITY, n;
	double taken;

	move_to_cpu(s, cpu);
	for (int i = 0; i < TRIES; i++) {
		take_count(s, g);
		taken = work_on_cpu(s, cpu);
		n = take_count(s, g);
		if (seconds && n < least)
			*seconds = taken;
		least = fminl(least, n);
	}
	return least;
}
