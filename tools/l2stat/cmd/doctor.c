// SPDX-License-Identifier: GPL-2.0-only
/* l2stat doctor: why there is no PMU or no permission, and what to do. */
#include <sys/utsname.h>

#include "cmd/cmd.h"
#include "source/group.h"

#define DEVICE_TREE_ROOT	"/sys/firmware/devicetree/base/compatible"
#define PARAMETERS		"/sys/module/l2cache_pmu/parameters"

struct doctor {
	const struct machine *machine;
	bool cores_will_do;	/* their own PMU has cache events */
	int problems;
};

/* Frees @what. */
static void report(struct doctor *d, const char *level, char *what, const char *remedy)
{
	printf("%s: %s\n", level, printable(what));
	if (remedy)
		printf("  remedy: %s\n", remedy);
	d->problems += !strcmp(level, "problem");
	free(what);
}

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

/* On these chips the PMU is open to Linux, and only the board's device tree leaves it out. */
static bool has_overlay(const struct families *families)
{
	FILE *file = fopen(DEVICE_TREE_ROOT, "re");
	char *compatible = NULL;
	bool found = false;
	size_t size = 0, i;
	json_t *chip;

	while (file && getdelim(&compatible, &size, '\0', file) > 0)
		for_each_family(f, families)
			json_array_foreach(f->overlay_for, i, chip)
				found |= !strcmp(compatible, json_string_value(chip));
	if (file)
		fclose(file);
	free(compatible);
	return found;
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

static void check_devices(struct doctor *d)
{
	glob_t devices = find_paths("/sys/bus/platform/devices/*");
	bool loaded = *read_line("/sys/module/l2cache_pmu/initstate");
	bool ours = d->machine->driver == OUR_DRIVER;
	const struct family *held = NULL;
	int found = 0, unbound = 0;

	for (size_t i = 0; i < devices.gl_pathc; i++) {
		const char *device = devices.gl_pathv[i];
		const struct family *f = family_of_device(&d->machine->families, device);
		char *driver = f ? driver_of(device) : NULL;

		found += !!f;
		unbound += f && !driver;
		if (driver && strcmp(driver, f->name) && held != f) {
			report(d, "problem", format("the kernel's driver %s holds the device %s",
						    driver, basename(device)),
			       f->remedy ?: "unload that driver, then load l2cache_pmu again");
			held = f;
		}
		free(driver);
	}
	globfree(&devices);

	if (!found && !ours)
		explain_no_device(d);
	else if (!loaded && !ours)
		report(d, "problem", format("the module l2cache_pmu is not loaded"),
		       "modprobe l2cache_pmu, or insmod l2cache_pmu.ko where you built it");
	else if (unbound || (!held && !ours))
		report(d, ours ? "warning" : "problem",
		       format("the module is loaded, but has not taken %d of %d devices",
			      unbound, found),
		       "rmmod l2cache_pmu; modprobe l2cache_pmu; if that does not help, "
		       "'dmesg | grep l2cache' has the reason");
}

/*
 * Opening an event resets the unit, which hangs a DSU whose firmware traps writes.
 * The driver refuses exclude_host after the checks of privilege, and before that.
 */
static int permission_error(const struct machine *m)
{
	const struct cluster *c = m->clusters;
	struct perf_event_attr attr = {
		c->pmu.type, .config = m->family.cycles, .disabled = 1, .exclude_host = 1,
	};
	int fd;

	/* Other drivers leave the question to the perf core, so any event will do. */
	if (m->driver != OUR_DRIVER || m->family.cycles == NO_CODE)
		attr = (struct perf_event_attr){ PERF_TYPE_SOFTWARE,
						 .config = PERF_COUNT_SW_DUMMY };
	fd = perf_open(&attr, -1, m->driver == OUR_DRIVER ? serving_cpu(c) : sched_getcpu(), -1, 0);
	if (fd < 0)
		return fd == -EOPNOTSUPP ? 0 : -fd;
	close(fd);
	return 0;
}

static void check_permission(struct doctor *d)
{
	int paranoid = atoi(read_line("/proc/sys/kernel/perf_event_paranoid"));
	int err = permission_error(d->machine);

	if (!err) {
		report(d, "ok", format("this user may count whole clusters"), NULL);
		return;
	}
	if (err != EACCES && err != EPERM) {
		report(d, "problem", format("cannot open an event: %s", strerror(err)), NULL);
		return;
	}
	report(d, "problem", format("no permission: counting a cluster needs CAP_PERFMON"),
	       geteuid() ? "use sudo, or as root: setcap cap_perfmon=ep \"$(command -v l2stat)\"" :
			   "give this container CAP_PERFMON, and allow it perf_event_open");
	if (paranoid > 2)
		report(d, "problem", format("perf_event_paranoid is %d, %s", paranoid,
					    "at which some kernels refuse even CAP_PERFMON"),
		       "sysctl kernel.perf_event_paranoid=2");
	if (paranoid > 1 && d->machine->l2core.name)
		report(d, "warning", format("perf_event_paranoid is %d, %s", paranoid,
					    "so --pid cannot count even your own lock events"),
		       "sysctl kernel.perf_event_paranoid=1");
	else if (paranoid <= 2 && d->cores_will_do && !d->machine->l2core.name)
		report(d, "ok", format("this user may still use --task and profile"), NULL);
}

static bool cluster_exists(const struct machine *m, int id)
{
	for_each_cluster(c, m)
		if (c->id == id)
			return true;
	return false;
}

/* perf takes the name of a PMU that is not there for the start of a name. */
static void check_gaps(struct doctor *d)
{
	const struct machine *m = d->machine;

	for (int id = 1; id <= m->clusters[m->nr_clusters - 1].id / 10; id++) {
		const struct cluster *match = NULL;

		for_each_cluster(c, m)
			for (int start = c->id / 10; start && !match; start /= 10)
				match = start == id ? c : NULL;
		if (match && !cluster_exists(m, id))
			report(d, "warning",
			       format("there is no l2cache_%d: %s, which matches %s",
				      id, "perf takes that for a wildcard", match->pmu.name),
			       "use only the ids that 'l2stat topology' shows");
	}
}

static void check_pinned(struct doctor *d)
{
	const char *reason = read_line(PARAMETERS "/pinned");

	if (*reason)
		report(d, "warning", format("l2cache_pmu cannot be unloaded: %s", reason), NULL);
}

/* A module cannot read the sysctl, so the driver has a limit of its own. */
static void check_sample_rate(struct doctor *d)
{
	long ours = atol(read_line(PARAMETERS "/max_sample_rate"));
	long kernels = atol(read_line("/proc/sys/kernel/perf_event_max_sample_rate"));
	char *remedy = format("echo %ld > " PARAMETERS "/max_sample_rate", kernels);

	if (kernels && kernels < ours)
		report(d, "warning", format("perf_event_max_sample_rate is %ld, but l2cache_pmu "
					    "takes up to %ld samples a second", kernels, ours),
		       remedy);
	free(remedy);
}

/* The cache events that can be told apart by core, or NULL. Users' lists play no part. */
static char *events_by_core(struct setup *s)
{
	struct plan *p = &s->plan;
	char *names = NULL;

	lists_add_built_in(&s->catalog, s->machine.identifier);
	lists_finish(&s->catalog, &s->machine.family);
	*p = (struct plan){ &s->machine, &s->catalog, EACH_USER };
	for_each_entry(e, &s->catalog)
		if (e->by_default && !e->expr && (!e->of_cpu || e->cache_level) &&
		    !entry_obstacle(p, e))
			join_text(&names, ", ", e->name);
	return names;
}

static void say_what_works(struct doctor *d, const char *by_core)
{
	const struct machine *m = d->machine;
	const char *plural = m->nr_clusters == 1 ? "" : "s";

	if (m->driver == OUR_DRIVER)
		report(d, "ok", format("%d cluster%s of %s, %s l2core", m->nr_clusters, plural,
				       m->identifier, m->l2core.name ? "with" : "without"), NULL);
	else if (m->driver)
		report(d, "ok", format("l2stat counts %d cluster%s through the kernel's driver",
				       m->nr_clusters, plural), NULL);
	if (by_core)
		report(d, "ok",
		       format("%stop, profile, --task, --pid, --cgroup and --per-core work%s, "
			      "with %s", m->driver ? "" : "l2stat, ",
			      m->l2core.name ? "" : " from the cores' own PMU", by_core), NULL);
	else
		report(d, m->driver ? "warning" : "problem",
		       format("the cores' PMU has no cache event, so top and profile cannot work"),
		       NULL);
	if (m->guess)
		report(d, "warning", format("%s", m->guess), NULL);
}

int cmd_doctor(struct setup *s, const struct options *opt)
{
	struct doctor d = { &s->machine };
	char *by_core = NULL;

	machine_discover(&s->machine);
	if (s->machine.nr_clusters)
		by_core = events_by_core(s);
	d.cores_will_do = by_core;
	check_devices(&d);
	check_pinned(&d);
	check_sample_rate(&d);
	if (!s->machine.nr_clusters)
		return 1;
	say_what_works(&d, by_core);
	check_permission(&d);
	if (s->machine.driver == OUR_DRIVER)
		check_gaps(&d);
	return !!d.problems;
}
