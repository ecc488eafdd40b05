// SPDX-License-Identifier: GPL-2.0-only
/*
 * l2stat doctor --dump: what l2stat reads from this machine, and what the cores' events count
 * during known work. The tests can replay the file. Documentation/l2stat.rst has the format.
 */
#include <sys/utsname.h>

#include "base/files.h"
#include "cmd/doctor.h"
#include "source/trial.h"
#include "source/workload.h"

#define LARGEST_FILE	4096
#define CPU_FILE	CPUS "/cpu[0-9]*/"

/* Only these files are saved. None has a host name, an address or a serial number. */
static const char *const files[] = {
	CPUS "/online", CPUS "/present", CPUS "/isolated", CPUS "/nohz_full",
	CPU_FILE "online", CPU_FILE "node[0-9]*", CPU_FILE "regs/identification/midr_el1",
	CPU_FILE "topology/physical_package_id", CPU_FILE "topology/cluster_cpus_list",
	CPU_FILE "topology/thread_siblings_list", CPU_FILE "cache/index*/level",
	CPU_FILE "cache/index*/size", CPU_FILE "cache/index*/shared_cpu_list",
	PMUS "/*/type", PMUS "/*/cpus", PMUS "/*/cpumask", PMUS "/*/associated_cpus",
	PMUS "/*/cluster_id", PMUS "/*/cache_level", PMUS "/*/identifier", PMUS "/*/hardware",
	PMUS "/*/device/firmware_node/uid",
	PMUS "/*/blocked", PMUS "/*/caps/*", PMUS "/*/format/*", PMUS "/*/events/*",
	"/sys/bus/platform/devices/*/modalias", "/sys/hypervisor/type",
	"/sys/class/dmi/id/sys_vendor", "/sys/class/dmi/id/product_name",
	"/sys/firmware/devicetree/base/model", "/sys/firmware/devicetree/base/compatible",
	"/sys/module/l2cache_pmu/initstate", "/sys/module/l2cache_pmu/parameters/*",
	"/proc/sys/kernel/perf_event_paranoid", "/proc/sys/kernel/perf_event_max_sample_rate",
};

/* The architecture's events for instructions, cycles, stalls and each level of data cache. */
static const uint64_t candidates[] = {
	0x03, 0x04, 0x08, 0x11, 0x13, 0x16, 0x17, 0x19, 0x24, 0x2a, 0x2b, 0x31, 0x32, 0x33, 0x36,
	0x37, 0x50, 0x52, 0xa0, 0xa2, 0x4005, 0x4009, 0x400b,
};

/* The key is the path without its first slash. A folder is saved as an empty file. */
static void add_file(json_t *saved, const char *path)
{
	FILE *file = fopen(path, "re");
	char text[LARGEST_FILE];

	if (!file)
		return;
	json_object_set_new(saved, path + (*path == '/'),
			    json_stringn(text, fread(text, 1, sizeof(text), file)));
	fclose(file);
}

static void add_link(json_t *saved, const char *path)
{
	char target[LARGEST_FILE] = "";

	if (readlink(path, target, sizeof(target) - 1) > 0)
		json_object_set_new(saved, path + (*path == '/'), json_string(basename(target)));
}

static void add_each(json_t *saved, const char *pattern, void (*add)(json_t *, const char *))
{
	glob_t found = find_paths("%s", pattern);

	for (size_t i = 0; i < found.gl_pathc; i++)
		add(saved, found.gl_pathv[i]);
	globfree(&found);
}

/* Events that the core does not list are counted too, since a listing can be wrong either way. */
static json_t *count_candidates(const struct kind *k, struct trial_work work)
{
	json_t *counts = must(json_object());
	uint64_t count;
	char key[16];

	for (int i = 0; k->pmu && i < ARRAY_SIZE(candidates); i++) {
		snprintf(key, sizeof(key), "0x%02" PRIx64, candidates[i]);
		json_object_set_new(counts, key, trial_count(k, candidates[i], work, &count) ?
						 json_integer(count) : json_null());
	}
	return must(json_pack("{si,si,so}", "bytes", work.lines * WORKLOAD_LINE,
			      "passes", work.passes, "counts", counts));
}

static json_t *describe_kind(const struct kind *k)
{
	const struct trial_work small = { 64, 512 }, large = { 65536, 1 };
	char *cpus = format_cpus(&k->cpus);
	json_t *kind;

	kind = json_pack("{ss?,ss,si,s[ooo]}", "name", k->name, "cpus", cpus,
			 "counters", k->pmu ? k->pmu->all_counters : 0,
			 "trials", count_candidates(k, TRIAL_WORK), count_candidates(k, small),
			 count_candidates(k, large));
	free(cpus);
	return must(kind);
}

void dump_machine(const struct machine *m, const char *path)
{
	json_t *saved = must(json_object()), *links = must(json_object());
	json_t *kinds = must(json_array()), *dump;
	FILE *out = draft_open(path);
	struct utsname system;

	uname(&system);
	for (int i = 0; i < ARRAY_SIZE(files); i++)
		add_each(saved, files[i], add_file);
	add_each(links, "/sys/bus/platform/devices/*/driver", add_link);
	for_each_kind(k, m)
		json_array_append_new(kinds, describe_kind(k));
	dump = must(json_pack("{ss,si,ss,ss,so,so,so}", "format", "l2stat-dump", "version", 1,
			      "l2stat", L2STAT_VERSION, "kernel", system.release, "kinds", kinds,
			      "files", saved, "links", links));
	json_dumpf(dump, out, JSON_INDENT(1));
	fputc('\n', out);
	draft_keep(out, path);
	json_decref(dump);
}
