// SPDX-License-Identifier: GPL-2.0-only
/* The part of l2stat doctor that says why one of the kernel's own PMUs is missing. */
#include <sys/utsname.h>

#include "cmd/doctor.h"

static const char platforms[] =
#include "platforms.h"
	;

/* A file of the device tree holds several strings, with a zero byte after each. */
bool file_has(const char *path, const char *wanted, bool whole)
{
	FILE *file = fopen(path, "re");
	bool found = false;
	char *text = NULL;
	size_t size = 0;

	while (file && !found && getdelim(&text, &size, '\0', file) > 0)
		found = whole ? !strcmp(text, wanted) : !!strcasestr(text, wanted);
	if (file)
		fclose(file);
	free(text);
	return found;
}

static bool is_this_machine(json_t *platform)
{
	json_t *pattern, *sign;
	bool found = false;
	size_t i, j;

	json_array_foreach(json_object_get(platform, "Files"), i, pattern) {
		glob_t files = find_paths("%s", json_string_value(pattern));

		for (size_t n = 0; n < files.gl_pathc; n++)
			json_array_foreach(json_object_get(platform, "Contains"), j, sign)
				found |= file_has(files.gl_pathv[n], json_string_value(sign),
						  false);
		globfree(&files);
	}
	return found;
}

/* Only Arm cores have a MIDR, but sysfs may be hidden from us. */
static bool has_arm_cores(const struct machine *m)
{
	struct utsname system;

	uname(&system);
	return !strcmp(system.machine, "aarch64") || (m->nr_kinds && m->kinds->part);
}

void explain_missing_core_events(const struct doctor *d)
{
	json_t *known = json_built_in("platforms.json", platforms), *platform;
	const char *why = "firmware does not describe it, or the kernel lacks CONFIG_ARM_PMUV3";
	const char *remedy = "use a device tree with a node for the cores' PMU, which is safe to "
			     "add, and a kernel with that option; 'dmesg | grep -i pmu' may say "
			     "more";
	bool has_pmu = d->machine->nr_cpu_pmus;
	bool is_arm = has_pmu || d->machine->driver || has_arm_cores(d->machine);
	size_t i;

	if (has_pmu) {
		why = "top, profile and --task cannot work without one";
		remedy = NULL;
	} else if (!is_arm) {
		why = "this is not an arm64 machine";
		remedy = "measure on the arm64 machine; 'l2stat report' and 'compare' can read its "
			 "recordings here";
	}
	json_array_foreach(known, i, platform) {
		if (!is_arm || !is_this_machine(platform))
			continue;
		why = json_string_value(json_object_get(platform, "Why"));
		remedy = json_string_value(json_object_get(platform, "Remedy"));
		break;
	}
	report(d->has_events ? "warning" : "problem",
	       format("%s: %s", has_pmu ? "the core PMU has no cache event" :
					  "there is no core PMU that l2stat can use", why), remedy);
	json_decref(known);
}

void check_server_pmus(const struct doctor *d)
{
	static const char *const mesh_ids[] = { ":ARMHC", ":AMZN0070", "arm,cmn-", NULL };
	const char *remedy, *why;
	struct machine system;
	char *spe = spe_pmu();

	if (spe) {
		report("ok", format("%s lets 'l2stat sharing' name contended data", spe), NULL);
	} else {
		why = why_no_spe(d->machine, &remedy);
		report("note", format("'l2stat sharing' can give only a hint, since there is no "
				      "SPE: %s", why), remedy);
	}
	free(spe);
	if (machine_discover_system(&system, &d->machine->families))
		report("ok", format("%s gives the system cache's misses and the memory bandwidth",
				    system.family.name), NULL);
	else if (firmware_describes(mesh_ids))
		report("warning", format("firmware describes a CMN mesh, but it has no PMU, so "
					 "memory bandwidth is not shown"),
		       "modprobe arm-cmn; a Graviton4's mesh needs Linux 6.12, and a Graviton5's "
		       "7.3");
}
