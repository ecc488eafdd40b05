// SPDX-License-Identifier: GPL-2.0-only
/* l2stat doctor: why there is no PMU or no permission, and what to do. */
#include <sys/syscall.h>
#include <sys/utsname.h>

#include "l2stat.h"

static int problems;

/* Frees @what. */
static void report(const char *level, char *what, const char *remedy)
{
	printf("%s: %s\n", level, printable(what));
	if (remedy)
		printf("  remedy: %s\n", remedy);
	problems += !strcmp(level, "problem");
	free(what);
}

/* A modalias is acpi:ID:ID: or of:NnameTtypeCcompatibleCcompatible. */
static const struct family *family_of_device(const char *device)
{
	const char *alias = read_line("%s/modalias", device);

	for (const struct family *f = families; f->name; f++) {
		for (const char *const *id = f->firmware_ids; *id; id++) {
			const char *at = strstr(alias, *id);

			if (at && at > alias && strchr(":C", at[-1]) &&
			    strchr(":C", at[strlen(*id)]))
				return f;
		}
	}
	return NULL;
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
		"/sys/class/dmi/id/product_name", "/sys/firmware/devicetree/base/compatible",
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

static void explain_no_device(void)
{
	struct utsname system;
	const char *sign;

	uname(&system);
	if (strncmp(system.machine, "aarch64", 7)) {
		report("problem", format("this is %s; the driver is for arm64", system.machine),
		       "run l2stat on the arm64 machine");
		return;
	}
	report("problem", format("no firmware node describes a supported PMU"),
	       "on a board, apply its device tree overlay; with ACPI, the firmware must "
	       "describe QCOM8130 or ARMHD500");
	sign = guest_sign();
	if (sign)
		report("problem", format("this is a virtual machine (%s)", sign),
		       "measure on the host: hypervisors do not pass these PMUs to guests");
}

static void check_devices(void)
{
	glob_t devices = find_paths("/sys/bus/platform/devices/*");
	bool loaded = *read_line("/sys/module/l2cache_pmu/initstate");
	const struct family *held = NULL;
	int found = 0, unbound = 0;

	for (size_t i = 0; i < devices.gl_pathc; i++) {
		const char *device = devices.gl_pathv[i];
		const struct family *f = family_of_device(device);
		char *driver = f ? driver_of(device) : NULL;

		found += !!f;
		unbound += f && !driver;
		if (driver && strcmp(driver, f->name) && held != f) {
			report("problem", format("the kernel's driver %s holds the device %s",
						 driver, basename(device)),
			       f->remedy ?: "unload that driver, then load l2cache_pmu again");
			held = f;
		}
		free(driver);
	}
	globfree(&devices);

	if (!found && !machine.nr_clusters)
		explain_no_device();
	else if (!loaded && !machine.nr_clusters)
		report("problem", format("the module l2cache_pmu is not loaded"),
		       "modprobe l2cache_pmu, or insmod l2cache_pmu.ko where you built it");
	else if (unbound || (!held && !machine.nr_clusters))
		report(machine.nr_clusters ? "warning" : "problem",
		       format("the module is loaded, but has not taken %d of %d devices",
			      unbound, found),
		       "rmmod l2cache_pmu; modprobe l2cache_pmu; if that does not help, "
		       "'dmesg | grep l2cache' has the reason");
}

/*
 * Opening an event resets the unit, which hangs a DSU whose firmware traps writes.
 * The driver refuses exclude_host after the checks of privilege, and before that.
 */
static int permission_error(const struct pmu *cluster)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = cluster->type,
		.config = machine.family->cycles,
		.disabled = 1,
		.exclude_host = 1,
	};
	int fd = syscall(SYS_perf_event_open, &attr, -1, serving_cpu(cluster), -1,
			 PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		return errno == EOPNOTSUPP ? 0 : errno;
	close(fd);
	return 0;
}

static void check_permission(void)
{
	int paranoid = atoi(read_line("/proc/sys/kernel/perf_event_paranoid"));
	const struct pmu *c = machine.clusters;
	int err = permission_error(c);

	if (!err) {
		report("ok", format("this user may count whole clusters"), NULL);
		return;
	}
	if (err != EACCES && err != EPERM) {
		report("problem", format("cannot open %s: %s", c->name, strerror(err)), NULL);
		return;
	}
	report("problem", format("no permission: counting a cluster needs CAP_PERFMON"),
	       geteuid() ? "use sudo, or as root: setcap cap_perfmon=ep \"$(command -v l2stat)\"" :
			   "give this container CAP_PERFMON, and allow it perf_event_open");
	if (paranoid > 2)
		report("problem", format("perf_event_paranoid is %d, %s", paranoid,
					 "at which some kernels refuse even CAP_PERFMON"),
		       "sysctl kernel.perf_event_paranoid=2");
	if (paranoid > 1 && machine.l2core.name)
		report("warning", format("perf_event_paranoid is %d, %s", paranoid,
					 "so --pid cannot count even your own lock events"),
		       "sysctl kernel.perf_event_paranoid=1");
}

static bool cluster_exists(int id)
{
	for_each_cluster(c)
		if (c->id == id)
			return true;
	return false;
}

/* perf takes the name of a PMU that is not there for the start of a name. */
static void check_gaps(void)
{
	for (int id = 1; id <= machine.clusters[machine.nr_clusters - 1].id / 10; id++) {
		const struct pmu *match = NULL;

		for_each_cluster(c)
			for (int start = c->id / 10; start && !match; start /= 10)
				match = start == id ? c : NULL;
		if (match && !cluster_exists(id))
			report("warning",
			       format("there is no l2cache_%d: %s, which matches %s",
				      id, "perf takes that for a wildcard", match->name),
			       "use only the ids that 'l2stat topology' shows");
	}
}

static void check_pinned(void)
{
	const char *reason = read_line("/sys/module/l2cache_pmu/parameters/pinned");

	if (*reason)
		report("warning", format("l2cache_pmu cannot be unloaded: %s", reason), NULL);
}

int cmd_doctor(void)
{
	machine_discover();
	check_devices();
	check_pinned();
	if (!machine.nr_clusters)
		return 1;
	report("ok", format("%d cluster%s of %s, %s l2core", machine.nr_clusters,
			    machine.nr_clusters == 1 ? "" : "s", machine.identifier,
			    machine.l2core.name ? "with" : "without"), NULL);
	if (machine.family)
		check_permission();
	else
		report("problem", format("l2stat does not know this hardware"), "update l2stat");
	check_gaps();
	return !!problems;
}
