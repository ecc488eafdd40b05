// SPDX-License-Identifier: GPL-2.0-only
/* The PMUs as sysfs describes them, and ways to cause their events. */
#include <glob.h>
#include <libgen.h>
#include <sys/utsname.h>

#include "l2test.h"

struct pmu pmus[128], l2core;
int nr_pmus, nr_cpus, nr_codes;
uint64_t cycles_code;
unsigned int abilities;

static int codes[16], quiet_codes;

char *machine_says(const char *start)
{
	static char *text;
	char *at;

	text = text ?: str("\n%s\n", slurp("/l2vm/machine"));
	at = strstr(text, str("\n%s", start));
	if (!at)
		return NULL;
	at += 1 + strlen(start);
	return strndup(at, strcspn(at, "\n"));
}

static void read_machine_file(void)
{
	static const struct {
		const char *name;
		enum ability ability;
	} traits[] = {
		{ "columns", COLUMNS }, { "falkor", FALKOR }, { "kryo", KRYO }, { "dsu", DSU },
		{ "sm6115", SM6115 },
	};
	char *words = str(" %s ", machine_says("traits ") ?: "");

	for (int i = 0; i < ARRAY_SIZE(traits); i++)
		if (strstr(words, str(" %s ", traits[i].name)))
			abilities |= traits[i].ability;

	words = machine_says("codes ");
	CHECK(words);
	for (nr_codes = 0; *words && nr_codes < ARRAY_SIZE(codes);)
		codes[nr_codes++] = strtol(words, &words, 0);
	if (machine_says("cycles ") && exists(PMUS "/%s/events/cycles", A->name)) {
		cycles_code = strtoull(machine_says("cycles "), NULL, 0);
		abilities |= CYCLES;
	}
	quiet_codes = atoi(machine_says("quiet-codes ") ?: "16");
}

static void read_pmu(struct pmu *pmu, char *name)
{
	char *list;

	*pmu = (struct pmu){ .name = name, .type = atoi(slurp(PMUS "/%s/type", name)) };
	if (!exists(PMUS "/%s/cluster_id", name))
		return;

	pmu->id = atoi(slurp(PMUS "/%s/cluster_id", name));
	pmu->counters = atoi(slurp(PMUS "/%s/caps/counters", pmu->name));
	list = slurp(PMUS "/%s/associated_cpus", pmu->name);
	for (char *range = strtok(list, ","); range; range = strtok(NULL, ",")) {
		char *dash = strchr(range, '-');

		for (int cpu = atoi(range); cpu <= atoi(dash ? dash + 1 : range); cpu++)
			pmu->cpus[pmu->nr_cpus++] = cpu;
	}
}

static bool cap_is(const char *name, const char *value)
{
	return !strcmp(slurp(PMUS "/%s/caps/%s", A->name, name), value);
}

static int by_id(const void *a, const void *b)
{
	return ((const struct pmu *)a)->id - ((const struct pmu *)b)->id;
}

void discover(void)
{
	struct utsname system;
	glob_t found;

	nr_cpus = sysconf(_SC_NPROCESSORS_CONF);
	nr_pmus = 0;
	/* Ours by any name, or the kernel's one for Centriq. */
	if (!glob(PMUS "/*/cluster_id", 0, NULL, &found))
		for (size_t i = 0; i < found.gl_pathc; i++)
			read_pmu(&pmus[nr_pmus++], basename(dirname(found.gl_pathv[i])));
	else if (exists(PMUS "/l2cache_0"))
		read_pmu(&pmus[nr_pmus++], "l2cache_0");
	qsort(pmus, nr_pmus, sizeof(*pmus), by_id);

	uname(&system);
	if (atoi(system.release) < 6)
		abilities = OLD_KERNEL;
	else
		abilities = RECORDS | (strncmp(system.release, "6.1.", 4) ? NEW_PERF : 0);
	if (strncmp(system.release, "6.12.95", 7))
		abilities |= MIGRATES_ALL;
	l2core = (struct pmu){ .name = "l2core" };
	if (exists(PMUS "/l2core"))
		l2core.type = atoi(slurp(PMUS "/l2core/type"));
	abilities |= l2core.type ? L2CORE : 0;
	if (!nr_pmus || !A->nr_cpus)
		return;

	abilities |= cap_is("shim", "1") ? SHIM | UNLOADS : PLAIN;
	abilities |= atoi(system.release) > 6 ? UNLOADS : 0;
	abilities |= cap_is("sample_attribution", "core") ? FILTER : NO_FILTER;
	abilities |= cap_is("sample_trigger", "overflow") ? PRELOAD : TIMER;
	abilities |= cap_is("counts_offline", "1") ? REMOTE : LOCAL;
	read_machine_file();
}

int code(int n)
{
	WITHIN(n, 0, nr_codes - 1);
	/* A family may have so few events that loads and stores cause some of these. */
	if (n >= quiet_codes)
		port(PORT_INJECTED_ONLY, 1);
	return codes[n];
}

/* Even when idle, that kernel makes as many loads and stores as a short workload. */
void mute_debug_kernel(void)
{
	if (exists("/sys/kernel/debug/kmemleak"))
		port(PORT_USER_ONLY, 1);
}

int server(const struct pmu *pmu)
{
	char *text = slurp(PMUS "/%s/cpumask", pmu->name);
	int cpu = atoi(text);

	free(text);
	return cpu;
}

/* A CPU of the cluster other than the serving one. */
int sibling(const struct pmu *pmu)
{
	CHECK(pmu->nr_cpus > 1);
	return pmu->cpus[pmu->cpus[0] == server(pmu)];
}

void set_cluster_online(const struct pmu *pmu, bool online)
{
	for (int i = 0; i < pmu->nr_cpus; i++)
		set_online(pmu->cpus[i], online);
}

/* The cluster's line of /proc/interrupts. */
static char *irq_line(const struct pmu *pmu)
{
	char *text = str("%s\n", slurp("/proc/interrupts"));
	char *name = strstr(text, str(" %s\n", pmu->name));

	CHECK(name);
	*name = '\0';
	return strrchr(text, '\n') + 1;
}

int irq_number(const struct pmu *pmu)
{
	return atoi(irq_line(pmu));
}

long irq_count(const struct pmu *pmu)
{
	char *at = strchr(irq_line(pmu), ':') + 1, *end;
	long sum = 0, n;

	for (; n = strtol(at, &end, 10), end != at; at = end)
		sum += n;
	return sum;
}

int irq_cpu(const struct pmu *pmu)
{
	return atoi(slurp("/proc/irq/%d/effective_affinity_list", irq_number(pmu)));
}

/*
 * Real events cannot wrap a counter between an overflow and its interrupt, so
 * after every gigaevent this waits until the flags are cleared.
 */
void burst(int code, uint64_t n)
{
	const uint64_t chunk = WRAP / 4;

	for (; n > chunk; n -= chunk) {
		uint64_t give_up = now_ns() + 100 * MS;

		port_inject(code, chunk);
		while (port(PORT_UNANSWERED, PORT_ALL_CLUSTERS) && now_ns() < give_up + 2000 * MS)
			if (now_ns() > give_up)
				sleep_ms(1);
	}
	port_inject(code, n);
}

void cause(int cpu, int code, uint64_t n)
{
	pin(cpu);
	burst(code, n);
}

/* One event of each of the first @codes codes for every microsecond of @ms. */
void cause_steadily(int codes, int ms)
{
	uint64_t start = now_ns(), done = 0, due;

	while (done < ms * 1000ULL) {
		due = (now_ns() - start) / 1000;
		if (due > ms * 1000ULL)
			due = ms * 1000ULL;
		for (int i = 0; i < codes; i++)
			port_inject(code(i), due - done);
		done = due;
	}
}
