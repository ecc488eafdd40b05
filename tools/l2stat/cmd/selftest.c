// SPDX-License-Identifier: GPL-2.0-only
/* l2stat selftest: check on real silicon what the driver can only assume. */
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include "cmd/cmd.h"
#include "machine/bus.h"
#include "machine/describe.h"
#include "source/group.h"
#include "source/workload.h"

#define FILTER_PARAMETER	"/sys/module/l2cache_pmu/parameters/core_filter"
#define SHORT_PERIOD		8192
#define LONG_PERIOD		(1 << 30)
#define RING_PAGES		4
/* Whatever else runs can only add events, so the least of some tries is the truest. */
#define TRIES			5
/* The event that counts the beats of reads, where the hardware's list has it. */
#define READ_BEATS		"bus_access_rd"
/* How far the beats may be from those of a bus whose width is a power of two. */
#define BEAT_TOLERANCE		0.15

enum verdict { PASS, FAIL, SKIP };

struct test {
	const struct machine *machine;
	const struct plan *plan;
	const struct column *chosen;	/* the event that the user gave, or NULL */
	char *lines;
	int verdicts[3];
	uint64_t bus_width;		/* as measured, or 0 */
	bool widths_differ;
};

/* One cluster under test. */
struct target {
	struct test *test;
	const struct machine *machine;
	const struct cluster *cluster;
	const struct pmu *pmu;
	int cpus[2], nr_cpus;	/* the first that we can run on */
	uint64_t code;		/* an event that the workload causes */
	real_t expected;	/* how often; 0 if it does not */
	const char *trouble;	/* what has made the present check worthless */
};

static void __printf(4, 5) verdict(struct target *s, enum verdict v, const char *assumption,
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

/* On the cluster's PMU, or with a @cpu on l2core. */
static struct group start_event(struct target *s, int cpu, struct event event, uint64_t period)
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

static struct group start(struct target *s, int cpu, uint64_t code, uint64_t period)
{
	return start_event(s, cpu, (struct event){ code }, period);
}

static real_t take(struct target *s, struct group *g)
{
	const struct counts *gained = &g->members->gained;

	if (!g->nr_open || !group_read(g))
		s->trouble = s->trouble ?: "a CPU went offline";
	else if (gained->running < gained->enabled)
		s->trouble = "something else is using the counters; stop it and try again";
	return gained->count;
}

static void move(struct target *s, int cpu)
{
	if (!workload_move(cpu))
		s->trouble = "a CPU went offline";
}

static double work(struct target *s, int cpu)
{
	move(s, cpu);
	return workload_run(s->test->lines);
}

static real_t count_work(struct target *s, struct group *g, int cpu, double *seconds)
{
	real_t least = INFINITY, n;
	double taken;

	move(s, cpu);
	for (int i = 0; i < TRIES; i++) {
		take(s, g);
		taken = work(s, cpu);
		n = take(s, g);
		if (seconds && n < least)
			*seconds = taken;
		least = fminl(least, n);
	}
	return least;
}

static void check_cycles(struct target *s)
{
	struct group g = start(s, -1, s->machine->family.cycles, 0);
	double seconds = 0;
	real_t cycles = count_work(s, &g, s->cpus[0], &seconds);

	verdict(s, cycles > 0 ? PASS : FAIL, "cycles", "%.0Lf in %.4f s", cycles, seconds);
	group_free(&g);
}

static void check_counting(struct target *s)
{
	const struct family *f = &s->machine->family;
	bool exact = f->probe_is_exact && !s->test->chosen, moved;
	struct group g = start(s, -1, s->code, 0);
	real_t busy, idle = INFINITY;
	double seconds = 0;

	busy = count_work(s, &g, s->cpus[0], &seconds);
	for (int i = 0; i < TRIES; i++) {
		usleep(seconds * 1e6);
		idle = fminl(idle, take(s, &g));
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

/* Each line comes over the bus exactly once, since no cache has it at the start. */
static real_t count_beats(struct target *s, uint64_t code)
{
	struct group g = start(s, -1, code, 0);
	real_t least = INFINITY;

	move(s, s->cpus[0]);
	for (int i = 0; i < TRIES; i++) {
		workload_evict(s->test->lines, WORKLOAD_LINES);
		take(s, &g);
		workload_read(s->test->lines);
		least = fminl(least, take(s, &g));
	}
	group_free(&g);
	return least;
}

static void check_bus_width(struct target *s, uint64_t code)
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

/* Returns false if the user asked to save a width, and there is none. */
static bool conclude_bus_width(const struct test *t, bool save)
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

static long long irq_count(const struct pmu *pmu)
{
	char *line = NULL, *name = format(" %s\n", pmu->name), *at, *end;
	FILE *file = fopen("/proc/interrupts", "re");
	long long sum = 0, n;
	size_t size = 0;

	if (!file) {
		free(name);
		return -1;
	}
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

static void check_overflow(struct target *s)
{
	const char *what = "overflow interrupt";
	uint64_t code = s->expected ? s->code : s->machine->family.cycles;
	long long before = irq_count(s->pmu), n;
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
	g = start(s, -1, code, s->expected ? SHORT_PERIOD : 16 * SHORT_PERIOD);
	for (int i = 0; i < s->nr_cpus; i++)
		work(s, s->cpus[i]);
	group_free(&g);
	n = irq_count(s->pmu) - before;
	/* More than one, since an edge can be lost after the first. */
	verdict(s, n > 1 ? PASS : FAIL, what, "%lld arrived%s", n,
		n > 1 ? "" : "; check the interrupt's number and trigger in the firmware");
}

/* seen[i]: what the driver credits to core i while only core @busy works. */
static void credit_by_counts(struct target *s, int busy, real_t *seen)
{
	/* One at a time, so as not to depend on two counters sharing a group. */
	for (int i = 0; i < 2; i++) {
		struct group g = start(s, s->cpus[i], s->code, 0);

		seen[i] = count_work(s, &g, s->cpus[busy], NULL);
		group_free(&g);
	}
}

/* Without l2core, only samples show the filter at work. */
static void sample_once(struct target *s, int busy, real_t *seen)
{
	size_t page = getpagesize(), size = (1 + RING_PAGES) * page;
	struct perf_event_mmap_page *ring;
	struct group g;
	uint64_t head;

	move(s, s->cpus[busy]);
	g = start(s, -1, s->code, SHORT_PERIOD);
	/* Writable, so that the kernel stops at the end and never wraps. */
	ring = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, g.members->fd, 0);
	if (ring == MAP_FAILED) {
		s->trouble = s->trouble ?: "no room for samples; raise kernel.perf_event_mlock_kb";
		group_free(&g);
		return;
	}
	work(s, s->cpus[busy]);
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

static void credit_by_samples(struct target *s, int busy, real_t *seen)
{
	sample_once(s, busy, seen);
	for (int i = 1; i < TRIES; i++) {
		real_t again[2] = {};

		sample_once(s, busy, again);
		if (again[0] + again[1] > 0 && again[0] + again[1] < seen[0] + seen[1])
			memcpy(seen, again, sizeof(again));
	}
}

static void check_filter(struct target *s)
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
static void check_shared_group(struct target *s)
{
	struct group g = start(s, -1, s->code, LONG_PERIOD);
	real_t first = count_work(s, &g, s->cpus[0], NULL);
	real_t second = count_work(s, &g, s->cpus[1], NULL);
	bool both = fminl(first, second) >= s->expected / 2;

	group_free(&g);
	verdict(s, both ? PASS : FAIL, "two counters on one group", "counted %.0Lf and %.0Lf%s",
		first, second, both ? "" : "; load the module with core_filter=off");
}

/* The one bit of the unit's bitmap that lets @cpu's work through, or -1. */
static int bit_of_cpu(struct target *s, int cpu)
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
		move(s, cpu);
		g = start_event(s, -1, event, 0);
		take(s, &g);
		work(s, cpu);
		counted = take(s, &g) >= s->expected / 2;
		group_free(&g);
		if (counted && found >= 0)
			return -1;
		found = counted ? bit : found;
	}
	return found;
}

static void check_bitmap(struct target *s)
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

static void check_cluster(struct test *t, const struct cluster *c)
{
	const struct family *f = &t->machine->family;
	const struct entry *beats = catalog_find(t->plan->catalog, READ_BEATS);
	const struct pmu *pmu = &c->pmu;
	struct target s = { t, t->machine, c, pmu };
	const char *obstacle = NULL;
	bool online = false;

	s.code = t->chosen ? t->chosen->event.config :
			     f->probes[!cluster_has(t->plan, c, f->probes[0])];
	for_each_cpu(cpu, &c->cpus) {
		online |= cpu_online(cpu);
		if (s.nr_cpus < 2 && cpu_online(cpu) && workload_move(cpu))
			s.cpus[s.nr_cpus++] = cpu;
	}
	if (!pmu->name || !s.nr_cpus) {
		verdict(&s, SKIP, "everything", !pmu->name ? "there is no cluster PMU" :
			online ? "this process may run on none of its CPUs" :
				"the cluster is offline");
		return;
	}
	if (f->cycles == NO_CODE || !cluster_has(t->plan, c, f->cycles))
		verdict(&s, SKIP, "cycles", "the hardware names no such event");
	else
		check_cycles(&s);
	if (s.code == NO_CODE)
		verdict(&s, SKIP, "counting", "give an event that exclusives cause with -e");
	else
		check_counting(&s);
	check_overflow(&s);
	if (beats && !beats->expr && !beats->of_cpu)
		check_bus_width(&s, beats->code);
	if (f->core_bitmap)
		check_bitmap(&s);
	if (!f->core_filter)
		return;

	if (strcmp(read_line(PMUS "/%s/caps/sample_attribution", pmu->name), "core"))
		obstacle = "the driver does not use the filter";
	else if (s.nr_cpus < 2 || pmu->counters < 2)
		obstacle = "needs two cores to run on, and two counters";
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

int cmd_selftest(struct setup *s, const struct options *opt)
{
	const struct schema *schema = &s->plan.schema;
	struct test t = { &s->machine, &s->plan };
	struct utsname system;

	setup_machine(s, opt);
	setup_lists(s, opt, EACH_CLUSTER);
	for (int i = 0; i < opt->nr_events; i++)
		columns_add(&s->plan, opt->events[i]);
	t.chosen = schema->n ? schema->columns : NULL;
	if (schema->n > 1 || (t.chosen && (t.chosen->formula || t.chosen->of_cpu ||
					   t.chosen->event.config == s->machine.family.cycles)))
		die("selftest takes one event of the cluster, other than cycles");

	uname(&system);
	print_fact("kernel", system.release);
	print_fact("machine", machine_model());
	print_fact("midr", read_line(CPUS "/cpu0/regs/identification/midr_el1"));
	if (s->machine.family.core_filter)
		print_fact("core_filter", read_line(FILTER_PARAMETER));
	for_each_cluster(c, &s->machine)
		if (c->pmu.name)
			printf("%-12s %s, CPUs %s, %d counters\n", c->pmu.name,
			       c->identifier ?: s->machine.identifier, c->cpu_list,
			       c->pmu.counters);
	putchar('\n');

	t.lines = workload_prepare(WORKLOAD_LINES);
	for_each_cluster(c, &s->machine)
		check_cluster(&t, c);
	printf("\n%d passed, %d failed, %d skipped\n", t.verdicts[PASS], t.verdicts[FAIL],
	       t.verdicts[SKIP]);
	return !conclude_bus_width(&t, opt->save) || t.verdicts[FAIL] || !t.verdicts[PASS];
}
