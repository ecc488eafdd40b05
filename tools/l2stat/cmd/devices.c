// SPDX-License-Identifier: GPL-2.0-only
/* The part of l2stat doctor that looks at firmware's devices, and at who has taken them. */
#include <sys/utsname.h>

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
	FILE *file = fopen(DEVICE_TREE_ROOT, "re");
	char *compatible = NULL;
	bool found = false;
	size_t size = 0, i;
	json_t *chip;

	while (file && getdelim(&compatible, &size, '\0', file) > 0)
		json_array_foreach(chips, i, chip)
			found |= !strcmp(compatible, json_string_value(chip));
	if (file)
		fclose(file);
	free(compatible);
	return found;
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

static const char *guest_sign(void)
{
	static const char *const files[] = {
		"/sys/hypervisor/type", "/sys/class/dmi/id/sys_vendor",
		"/sys/class/dmi/id/product_name", DEVICE_TREE_ROOT,
	};
	static const char *const signs[] = {
		"KVM", "QEMU", "Xen", "VMware", "Parallels", "Virtual", "dummy-virt",
		"Cloud Hypervisor", "Google Compute Engine",
	};

	for (int i = 0; i < ARRAY_SIZE(files); i++) {
		const char *text = read_line("%s", files[i]);

		for (int j = 0; j < ARRAY_SIZE(signs); j++)
			if (strcasestr(text, signs[j]))
				return text;
	}
	return NULL;
}

static void explain_no_device(struct doctor *d)
{
	const char *level = d->cores_will_do ? "warning" : "problem", *sign;
	struct utsname system;

	uname(&system);
	if (strncmp(system.machine, "aarch64", 7) && !d->machine->nr_cpu_pmus) {
		report(d, "problem", format("this is %s; the driver is for arm64", system.machine),
		       "run l2stat on the arm64 machine");
		return;
	}
	/* A node for a DSU whose firmware traps its PMU can hang the machine. */
	report(d, level, format("no firmware node describes a supported PMU"),
	       has_overlay(&d->machine->families) ?
	       "apply this board's device tree overlay, from Documentation/devicetree/overlays" :
	       "none is safe: only the firmware's maker can open a cluster's PMU to Linux");
	sign = guest_sign();
	if (sign)
		report(d, level, format("this is a virtual machine (%s)", sign),
		       "measure on the host: hypervisors do not pass these PMUs to guests");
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

static void check_writes(struct doctor *d, const struct family *f)
{
	const char *risk = trap_risk(f);

	if (risk && has_been_written(d->machine))
		report(d, "ok", format("writes to the PMU are allowed: this boot has made some"),
		       NULL);
	else if (risk)
		report(d, "warning", format("%s; the first event may hang the machine", risk),
		       "if the kernel's own driver has ever loaded here, with this firmware and "
		       "command line, writes are allowed; if not, try on a machine that may crash");
}

struct survey {
	const struct family *family, *held;
	int found, unbound;
};

static void look_at(struct doctor *d, struct survey *s, const char *device, bool loaded)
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
		report(d, "problem", format("the kernel's driver %s holds the device %s", driver,
					    basename(device)),
		       f->remedy ?: "unload that driver, then load l2cache_pmu again");
		s->held = f;
	}
	free(driver);
}

void check_devices(struct doctor *d)
{
	glob_t devices = find_paths("/sys/bus/platform/devices/*");
	bool loaded = *read_line("/sys/module/l2cache_pmu/initstate");
	bool ours = d->machine->driver == OUR_DRIVER;
	struct survey s = {};

	for (size_t i = 0; i < devices.gl_pathc; i++)
		look_at(d, &s, devices.gl_pathv[i], loaded);
	globfree(&devices);

	if (!s.found && !ours)
		explain_no_device(d);
	else if (!ours && !strcmp(read_line("/sys/hypervisor/type"), "xen"))
		report(d, "problem", format("Xen faults on these registers, even in dom0"),
		       "boot without Xen to measure the clusters");
	else if (!loaded && !ours)
		report(d, "problem", format("the module l2cache_pmu is not loaded"),
		       "modprobe l2cache_pmu, or insmod l2cache_pmu.ko where you built it");
	else if (s.unbound || (!s.held && !ours))
		report(d, ours ? "warning" : "problem",
		       format("the module is loaded, but has not taken %d of %d devices",
			      s.unbound, s.found),
		       "rmmod l2cache_pmu; modprobe l2cache_pmu; if that does not help, "
		       "'dmesg | grep l2cache' has the reason");
	if (s.family && s.family->traps_on)
		check_writes(d, s.family);
}
