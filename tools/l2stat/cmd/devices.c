// SPDX-License-Identifier: GPL-2.0-only
/* The part of l2stat doctor that looks at firmware's devices, and at who has taken them. */
#include "cmd/doctor.h"

#define DEVICE_TREE_ROOT	"/sys/firmware/devicetree/base/compatible"

/* A modalias is acpi:ID:ID: or of:NnameTtypeCcompatibleCcompatible. */
static const struct family *family_of_device(const struct families *families, const char *device)
{
	const char *alias = read_line("%s/modalias", device);
	json_t *id;
	size_t i;

	for_each_family(f, families) {
		json_array_foreach(f->firmware_ids, i, id) {
			const char *at = strstr(alias, json_string_value(id));

			if (at && at > alias && strchr(":C", at[-1]) &&
			    strchr(":C", at[json_string_length(id)]))
				return f;
		}
	}
	return NULL;
}

static bool chip_is_among(json_t *chips)
{
	json_t *chip;
	size_t i;

	json_array_foreach(chips, i, chip)
		if (file_has(DEVICE_TREE_ROOT, json_string_value(chip), true))
			return true;
	return false;
}

/* On these chips the PMU is open to Linux, and only the board's device tree leaves it out. */
static bool has_overlay(const struct families *families)
{
	for_each_family(f, families)
		if (chip_is_among(f->overlay_for))
			return true;
	return false;
}

static char *driver_of(const char *device)
{
	char *link = format("%s/driver", device), target[4096] = "";
	bool bound = readlink(link, target, sizeof(target) - 1) > 0;

	free(link);
	return bound ? format("%s", basename(target)) : NULL;
}

/* A node for a DSU whose firmware traps its PMU can hang the machine, so we never suggest one. */
static void explain_no_device(const struct doctor *d)
{
	if (has_overlay(&d->machine->families))
		report(d->has_events ? "note" : "problem",
		       format("no firmware node describes the clusters' PMUs, which this chip has"),
		       "apply this board's device tree overlay, from "
		       "Documentation/devicetree/overlays");
	else if (d->machine->nr_cpu_pmus)
		report("note", format("no firmware node describes a cluster's PMU, so the module "
				      "l2cache_pmu would add nothing here"), NULL);
}

/* Why a write to the unit may hang this machine, or NULL. */
static const char *trap_risk(const struct family *f)
{
	const char *line = read_line("/proc/cmdline");

	if (strcasestr(line, "kvm-arm.mode=nvhe") || strcasestr(line, "kvm_arm.mode=nvhe") ||
	    strcasestr(line, "arm.mode=protected"))
		return "kvm-arm.mode puts the kernel at EL1, where writes to the PMU probably trap";
	if (chip_is_among(f->traps_on))
		return "firmware traps writes to the PMU if this chip is fused for production";
	return NULL;
}

/* The kernel's driver writes when it loads. Ours measures the counters with its first writes. */
static bool has_been_written(const struct machine *m)
{
	for_each_cluster(c, m)
		if (m->driver == OUR_DRIVER && cluster_generation(m, c))
			return true;
	return m->driver == KERNELS_DRIVER;
}

/*
 * Only these four bytes are read, since reading all fuses causes bus errors on some kernels.
 * A fuse that the kernel hides reads as 0, so only a fuse that is set proves anything.
 */
static const char *fuse_advice(const struct family *f)
{
	FILE *file = fopen(json_string_value(json_object_get(f->fuse, "File")), "re");
	off_t offset = json_code(json_object_get(f->fuse, "Offset"), 0);
	bool known = false;
	uint32_t fuse;

	if (file) {
		known = pread(fileno(file), &fuse, sizeof(fuse), offset) == sizeof(fuse);
		fclose(file);
	}
	if (!known)
		return "the production fuse cannot be read; try again as root, and until you know "
		       "that it is clear, do not set allow_dsu_writes";
	if (fuse)
		return "the production fuse is set, so a write would crash this machine; never set "
		       "allow_dsu_writes, and never load arm_dsu_pmu";
	return "the production fuse reads as clear, as on a developer kit, but that is no proof; "
	       "if this machine may crash, try: modprobe l2cache_pmu allow_dsu_writes=1";
}

static void check_writes(const struct doctor *d, const struct family *f)
{
	const char *risk = d->machine->blocked ?: trap_risk(f);
	const char *advice = "if the kernel's own driver has ever loaded here, with this firmware "
			     "and command line, writes are allowed and allow_dsu_writes=1 is safe; "
			     "if not, try it only on a machine that may crash";

	if (!risk)
		return;
	if (f->fuse && chip_is_among(f->traps_on))
		advice = fuse_advice(f);
	if (has_been_written(d->machine))
		report("ok", format("writes to the PMU are allowed: this boot has made some"),
		       NULL);
	else if (d->machine->driver)
		report("warning", format("%s; the first event may hang the machine", risk), advice);
	else
		report("note", format("the clusters' PMUs are not used: %s", risk), advice);
}

struct survey {
	const struct family *family, *held;
	int found, unbound;
};

static void look_at(const struct doctor *d, struct survey *s, const char *device, bool loaded)
{
	const struct family *f = family_of_device(&d->machine->families, device);
	char *driver = f ? driver_of(device) : NULL;
	bool theirs = driver && strcmp(driver, f->driver);

	/* Sysfs does not say what such a device watches, so only its PMU shows a cache. */
	if (f && f->ids_are_shared && (theirs ? d->machine->driver != KERNELS_DRIVER :
						!driver && loaded))
		f = NULL;
	if (f) {
		s->family = f;
		s->found++;
		s->unbound += !driver;
	}
	if (f && theirs && s->held != f) {
		report(d->has_events ? "note" : "problem",
		       format("the kernel's driver %s holds the device %s; l2cache_pmu would add "
			      "shared counters and perf record", driver, basename(device)),
		       f->remedy ?: "unload that driver, then load l2cache_pmu again");
		s->held = f;
	}
	free(driver);
}

void check_devices(const struct doctor *d)
{
	glob_t devices = find_paths("/sys/bus/platform/devices/*");
	bool loaded = *read_line("/sys/module/l2cache_pmu/initstate");
	bool ours = d->machine->driver == OUR_DRIVER || d->machine->blocked;
	const char *level = d->has_events ? "warning" : "problem";
	struct survey s = {};

	for (size_t i = 0; i < devices.gl_pathc; i++)
		look_at(d, &s, devices.gl_pathv[i], loaded);
	globfree(&devices);

	if (!s.found && !ours && !d->machine->driver)
		explain_no_device(d);
	else if (!ours && !strcmp(read_line("/sys/hypervisor/type"), "xen"))
		report(level, format("Xen faults on these registers, even in dom0"),
		       "boot without Xen to measure the clusters");
	else if (!loaded && !ours && s.unbound)
		report(d->has_events ? "note" : "problem",
		       format("the module l2cache_pmu is not loaded; it would add the clusters' "
			      "own events"),
		       "modprobe l2cache_pmu, or insmod l2cache_pmu.ko where you built it");
	else if (s.unbound)
		report(level,
		       format("the module is loaded, but has not taken %d of %d devices",
			      s.unbound, s.found),
		       "rmmod l2cache_pmu; modprobe l2cache_pmu; if that does not help, "
		       "'dmesg | grep l2cache' has the reason");
	if (s.family && s.family->traps_on)
		check_writes(d, s.family);
}
