// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's PMU for the Statistical Profiling Extension, and why it may be absent. */
#include "machine/machine.h"

static const char *const spe_ids[] = { "arm,spe-v1", "statistical-profiling", NULL };

/* Returns its name, or NULL. perf records from only one such PMU at a time. */
char *spe_pmu(void)
{
	glob_t found = find_paths(PMUS "/arm_spe_[0-9]*");
	char *name = found.gl_pathc ? must(strdup(basename(found.gl_pathv[0]))) : NULL;

	globfree(&found);
	return name;
}

const char *why_no_spe(const struct machine *m, const char **remedy)
{
	bool all_lack_it = m->nr_kinds;

	for_each_kind(k, m)
		all_lack_it &= k->type.lacks_spe;
	*remedy = NULL;
	if (!firmware_describes(spe_ids)) {
		if (all_lack_it)
			return "these cores do not have it";
		*remedy = "use a bare-metal server, since a guest never has SPE, and look for an "
			  "SPE setting in its firmware";
		return "firmware or a hypervisor hides it, or these cores do not have it";
	}
	if (access("/sys/bus/platform/drivers/arm_spe_pmu", F_OK)) {
		*remedy = "modprobe arm_spe_pmu (Ubuntu has it in linux-modules-extra)";
		return "its driver is not loaded";
	}
	*remedy = "boot with kpti=off, since mitigations=off does not undo the isolation that "
		  "KASLR turns on; 'dmesg | grep -i spe' gives the driver's reason";
	return "its driver refused it, as it does under page table isolation";
}
