// SPDX-License-Identifier: GPL-2.0-only
/* The PMUs as sysfs describes them, and ways to cause their events. */
#include <sys/utsname.h>

#include "l2test.h"

struct pmu pmus[128], l2core;
int nr_pmus, nr_cpus, nr_codes, cycles_code;
unsigned int abilities;

static const int *codes;

static const struct {
	const char *identifier;
	unsigned int abilities;
	int cycles, nr_codes, codes[16];
} families[] = {
	{ "qcom_falkor_l2-", FALKOR | COLUMNS, 0xfe, 16,
	  { 0x100, 0x101, 0x102, 0x103, 0x104, 0x105, 0x106, 0x107,
	    0x110, 0x111, 0x112, 0x113, 0x114, 0x115, 0x116, 0x117 } },
	{ "qcom_kryo_l2-", KRYO | COLUMNS, 0xfe, 16,
	  { 0x100, 0x101, 0x102, 0x103, 0x104, 0x105, 0x106, 0x107,
	    0x110, 0x111, 0x112, 0x113, 0x114, 0x115, 0x116, 0x117 } },
	{ "arm_dsu-", DSU, 0x11, 16,
	  { 0x500, 0x501, 0x502, 0x510, 0x511, 0x512, 0x62, 0x63,
	    0x64, 0x65, 0xc1, 0xc2, 0xd0, 0x160, 0x161, 0x260 } },
	{ "qcom_sm6115_l2-", SM6115, 0, 4, { 4, 3, 1, 2 } },
};

static void read_pmu(struct pmu *pmu, int id)
{
	char *list;

	*pmu = (struct pmu){ .name = str("l2cache_%d", id), .id = id };
	pmu->type = atoi(slurp(PMUS "/%s/type", pmu->name));
	if (!exists(PMUS "/%s/associated_cpus", pmu->name))
		return;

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

void discover(void)
{
	struct utsname system;

	nr_cpus = sysconf(_SC_NPROCESSORS_CONF);
	nr_pmus = 0;
	for (int id = 0; id < 256; id++)
		if (exists(PMUS "/l2cache_%d", id))
			read_pmu(&pmus[nr_pmus++], id);

	uname(&system);
	abilities = strncmp(system.release, "6.1.", 4) ? NEW_PERF : 0;
	l2core = (struct pmu){ .name = "l2core" };
	if (exists(PMUS "/l2core"))
		l2core.type = atoi(slurp(PMUS "/l2core/type"));
	abilities |= l2core.type ? L2CORE : NO_L2CORE;
	if (!nr_pmus || !A->nr_cpus)
		return;

	abilities |= cap_is("sample_attribution", "core") ? FILTER : NO_FILTER;
	abilities |= cap_is("sample_trigger", "overflow") ? PRELOAD : 0;
	abilities |= cap_is("counts_offline", "1") ? REMOTE : LOCAL;
	for (int i = 0; i < ARRAY_SIZE(families); i++) {
		if (!strstr(slurp(PMUS "/%s/identifier", A->name), families[i].identifier))
			continue;
		abilities |= families[i].abilities;
		cycles_code = families[i].cycles;
		nr_codes = families[i].nr_codes;
		codes = families[i].codes;
	}
}

int code(int n)
{
	WITHIN(n, 0, nr_codes - 1);
	/* It has so few events that loads and stores cause some of these. */
	if (abilities & SM6115 && n > 1)
		port(PORT_INJECTED_ONLY, 1);
	return codes[n];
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
 * Real events cannot lap a counter between an overflow and its interrupt, so
 * after every gigaevent this waits until the flags are cleared.
 */
void burst(int code, uint64_t n)
{
	const uint64_t chunk = LAP / 4;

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
