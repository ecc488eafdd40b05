// SPDX-License-Identifier: GPL-2.0-only
/* l2stat selftest: check on real silicon what the driver can only assume. */
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include "l2stat.h"
#include "workload.h"

#define FILTER_PARAMETER	"/sys/module/l2cache_pmu/parameters/core_filter"
#define SHORT_PERIOD		8192
#define LONG_PERIOD		(1 << 30)
#define RING_PAGES		4
/* Whatever else runs can only add events, so the least of some tries is the truest. */
#define TRIES			5

enum verdict { PASS, FAIL, SKIP };

static int verdicts[3];

/* One cluster under test. */
struct subject {
	const struct pmu *pmu;
	int cpus[2], nr_cpus;	/* the first that are online */
	uint64_t code;		/* an event that the workload causes */
	real_t expected;	/* how often; 0 if it does not */
};

static void __printf(4, 5) verdict(const struct subject *s, enum verdict v, const char *assumption,
				   const char *fmt, ...)
{
	static const char *const words[] = { "ok", "FAIL", "skip" };
	va_list args;

	printf("%-4s  %s  %s: ", words[v], s->pmu->name, assumption);
	va_start(args, fmt);
	vprintf(fmt, args);
	va_end(args);
	putchar('\n');
	fflush(stdout);
	verdicts[v]++;
}

static struct group start(const struct pmu *pmu, int cpu, uint64_t code, uint64_t period)
{
	struct group g = { .pmu = pmu, .cpu = cpu, .period = period };

	group_add(&g, (struct event){ code }, 0);
	group_must_open(&g);
	group_start(&g);
	return g;
}

static real_t take(struct group *g)
{
	group_read(g);
	if (g->estimated)
		die("something else is using %s; stop it and try again", g->pmu->name);
	return g->members->delta;
}

static real_t count_work(struct group *g, int cpu, double *seconds)
{
	real_t least = INFINITY, n;
	double taken;

	workload_move(cpu);
	for (int i = 0; i < TRIES; i++) {
		take(g);
		taken = workload_run(cpu);
		n = take(g);
		if (seconds && n < least)
			*seconds = taken;
		least = fminl(least, n);
	}
	return least;
}

static void check_cycles(const struct subject *s)
{
	struct group g = start(s->pmu, -1, machine.family->cycles, 0);
	double seconds = 0;
	real_t cycles = count_work(&g, s->cpus[0], &seconds);

	verdict(s, cycles > 0 ? PASS : FAIL, "cycles", "%.0Lf in %.4f s", cycles, seconds);
	group_free(&g);
}

static void check_counting(struct subject *s)
{
	const struct family *f = machine.family;
	bool exact = f->probe_is_exact && !nr_columns, moved;
	struct group g = start(s->pmu, -1, s->code, 0);
	real_t busy, idle = INFINITY;
	double seconds = 0;

	busy = count_work(&g, s->cpus[0], &seconds);
	for (int i = 0; i < TRIES; i++) {
		usleep(seconds * 1e6);
		idle = fminl(idle, take(&g));
	}
	group_free(&g);

	/* The kernel and the other cores add a few; elsewhere the ratio is not published. */
	moved = busy > 2 * idle && busy >= WORKLOAD_LINES / 16;
	if (exact)
		moved &= busy >= WORKLOAD_LINES && busy <= WORKLOAD_LINES * 1.5 + 2 * idle;
	s->expected = moved ? busy : 0;
	if (!moved && f->probe_is_a_guess && !nr_columns)
		verdict(s, SKIP, "counting", "no code is published and Falkor's 0x%" PRIx64
			" does not move; find one with 'l2stat scan' and give it with -e", s->code);
	else
		verdict(s, moved ? PASS : FAIL, "counting",
			"event 0x%" PRIx64 " counted %.0Lf for %d exclusive pairs, %.0Lf idle",
			s->code, busy, WORKLOAD_LINES, idle);
}

static long long irq_count(const struct pmu *pmu)
{
	char *line = NULL, *name = format(" %s\n", pmu->name), *at, *end;
	FILE *file = fopen("/proc/interrupts", "re");
	long long sum = 0, n;
	size_t size = 0;

	if (!file)
		die("/proc/interrupts: %m");
	while (getline(&line, &size, file) > 0) {
		at = strchr(line, ':');
		if (!at || !strstr(line, name))
			continue;
		for (at++; n = strtoll(at, &end, 10), end != at; at = end)
			sum += n;
	}
	fclose(file);
	free(line);
	free(name);
	return sum;
}

static void check_overflow(const struct subject *s)
{
	const char *what = "overflow interrupt";
	uint64_t code = s->expected ? s->code : machine.family->cycles;
	long long before = irq_count(s->pmu), n;
	struct group g;

	if (strcmp(read_line(PMUS "/%s/caps/sample_trigger", s->pmu->name), "overflow")) {
		verdict(s, SKIP, what, "these counters cannot be preloaded");
		return;
	}
	g = start(s->pmu, -1, code, s->expected ? SHORT_PERIOD : 16 * SHORT_PERIOD);
	for (int i = 0; i < s->nr_cpus; i++)
		workload_run(s->cpus[i]);
	group_free(&g);
	n = irq_count(s->pmu) - before;
	/* More than one, since an edge can be lost after the first. */
	verdict(s, n > 1 ? PASS : FAIL, what, "%lld arrived%s", n,
		n > 1 ? "" : "; check the interrupt's number and trigger in the firmware");
}

/* seen[i]: what the driver credits to core i while only core @busy works. */
static void credit_by_counts(const struct subject *s, int busy, real_t *seen)
{
	/* One at a time, so as not to depend on two counters sharing a group. */
	for (int i = 0; i < 2; i++) {
		struct group g = start(&machine.l2core, s->cpus[i], s->code, 0);

		seen[i] = count_work(&g, s->cpus[busy], NULL);
		group_free(&g);
	}
}

/* Without l2core, only samples show the filter at work. */
static void sample_once(const struct subject *s, int busy, real_t *seen)
{
	size_t page = getpagesize(), size = (1 + RING_PAGES) * page;
	struct perf_event_mmap_page *ring;
	struct group g;
	uint64_t head;

	workload_move(s->cpus[busy]);
	g = start(s->pmu, -1, s->code, SHORT_PERIOD);
	/* Writable, so that the kernel stops at the end and never wraps. */
	ring = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, g.members->fd, 0);
	if (ring == MAP_FAILED)
		die("cannot map the samples of %s: %m", s->pmu->name);
	workload_run(s->cpus[busy]);
	usleep(50000);
	head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
	for (uint64_t at = 0; at < head;) {
		const struct {
			struct perf_event_header header;
			int32_t cpu;
		} *record = (void *)((char *)ring + page + at);

		for (int i = 0; i < 2; i++)
			if (record->header.type == PERF_RECORD_SAMPLE && record->cpu == s->cpus[i])
				seen[i] += SHORT_PERIOD;
		at += record->header.size;
	}
	munmap(ring, size);
	group_free(&g);
}

static void credit_by_samples(const struct subject *s, int busy, real_t *seen)
{
	sample_once(s, busy, seen);
	for (int i = 1; i < TRIES; i++) {
		real_t again[2] = {};

		sample_once(s, busy, again);
		if (again[0] + again[1] > 0 && again[0] + again[1] < seen[0] + seen[1])
			memcpy(seen, again, sizeof(again));
	}
}

static void check_filter(const struct subject *s)
{
	bool swapped_now = !strcmp(read_line(FILTER_PARAMETER), "swapped");
	real_t seen[2][2] = {}, own, other;
	const char *remedy = "; load the module with core_filter=off";
	/* Taking samples has the other core run exclusives of its own. */
	real_t margin = machine.l2core.name ? 4 : 1.5;
	bool right;

	for (int busy = 0; busy < 2; busy++)
		(machine.l2core.name ? credit_by_counts : credit_by_samples)(s, busy, seen[busy]);
	own = seen[0][0] + seen[1][1];
	other = seen[0][1] + seen[1][0];
	right = own > margin * other;
	if (machine.l2core.name)
		right &= fminl(seen[0][0], seen[1][1]) >= s->expected / 2;
	if (other > margin * own)
		remedy = swapped_now ? "; load the module with core_filter=on" :
				       "; load the module with core_filter=swapped";
	verdict(s, right ? PASS : FAIL, "which filter bit is which core",
		"%.0Lf credited to the working core, %.0Lf to the idle one%s", own, other,
		right ? "" : remedy);
}

/* A sampling event has a filtered counter for each core, all on one group. */
static void check_shared_group(const struct subject *s)
{
	struct group g = start(s->pmu, -1, s->code, LONG_PERIOD);
	real_t first = count_work(&g, s->cpus[0], NULL);
	real_t second = count_work(&g, s->cpus[1], NULL);
	bool both = fminl(first, second) >= s->expected / 2;

	group_free(&g);
	verdict(s, both ? PASS : FAIL, "two counters on one group", "counted %.0Lf and %.0Lf%s",
		first, second, both ? "" : "; load the module with core_filter=off");
}

static void check_cluster(const struct pmu *pmu)
{
	const struct family *f = machine.family;
	struct subject s = { pmu, .code = f->probes[!cluster_has(pmu, f->probes[0])] };
	const char *obstacle = NULL;

	if (nr_columns)
		s.code = columns->event.config;
	for_each_cpu(cpu, &pmu->cpus)
		if (s.nr_cpus < 2 && cpu_online(cpu))
			s.cpus[s.nr_cpus++] = cpu;
	if (!s.nr_cpus) {
		verdict(&s, SKIP, "everything", "the cluster is offline");
		return;
	}
	check_cycles(&s);
	check_counting(&s);
	check_overflow(&s);
	if (f->layout != MATRIX)
		return;

	if (strcmp(read_line(PMUS "/%s/caps/sample_attribution", pmu->name), "core"))
		obstacle = "the driver does not use the filter";
	else if (s.nr_cpus < 2 || pmu->counters < 2)
		obstacle = "needs two online cores and two counters";
	else if (!s.expected)
		obstacle = "needs an event that counts";
	if (obstacle) {
		verdict(&s, SKIP, "which filter bit is which core", "%s", obstacle);
		verdict(&s, SKIP, "two counters on one group", "%s", obstacle);
		return;
	}
	check_filter(&s);
	check_shared_group(&s);
}

static void print_fact(const char *name, const char *value)
{
	char *text = format("%s", *value ? value : "unknown");

	printf("%-12s %s\n", name, printable(text));
	free(text);
}

int cmd_selftest(void)
{
	struct utsname system;

	machine_require();
	lists_load();
	for (int i = 0; i < opt.nr_events; i++)
		columns_add(opt.events[i]);
	if (nr_columns > 1 || columns->expr || columns->of_cpu ||
	    (nr_columns && columns->event.config == machine.family->cycles))
		die("selftest takes one event of the cluster, other than cycles");

	uname(&system);
	print_fact("kernel", system.release);
	print_fact("machine", *read_line("/sys/class/dmi/id/product_name") ?
		   read_line("/sys/class/dmi/id/product_name") :
		   read_line("/sys/firmware/devicetree/base/model"));
	print_fact("midr", read_line(CPUS "/cpu0/regs/identification/midr_el1"));
	if (machine.family->layout == MATRIX)
		print_fact("core_filter", read_line(FILTER_PARAMETER));
	for_each_cluster(c)
		printf("%-12s %s, CPUs %s, %s counters\n", c->name, c->identifier, c->cpu_list,
		       read_line(PMUS "/%s/caps/counters", c->name));
	putchar('\n');

	workload_prepare();
	for_each_cluster(c)
		check_cluster(c);
	printf("\n%d passed, %d failed, %d skipped\n", verdicts[PASS], verdicts[FAIL],
	       verdicts[SKIP]);
	return verdicts[FAIL] || !verdicts[PASS];
}
