// SPDX-License-Identifier: GPL-2.0-only
/* l2stat doctor: why there is no PMU or no permission, and what to do. */
#include <fnmatch.h>

#include "cmd/doctor.h"
#include "source/group.h"

#define PARAMETERS	"/sys/module/l2cache_pmu/parameters"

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
		if (match && !cluster_exists(m, id) && !strncmp(match->pmu.name, "l2cache_", 8))
			report(d, "warning",
			       format("there is no l2cache_%d: %s, which matches %s",
				      id, "perf takes that for a wildcard", match->pmu.name),
			       "use only the ids that 'l2stat topology' shows");
	}
}

static void check_missing(struct doctor *d)
{
	char *cpus = format_cpus(&d->machine->missing);

	if (CPU_COUNT(&d->machine->missing))
		report(d, "warning",
		       format("a cluster is missing: CPUs %s have no PMU, so totals leave them out",
			      cpus),
		       "update the firmware; 'dmesg | grep l2cache' says what is wrong with it");
	free(cpus);
}

static void offer_kernels_names(struct doctor *d)
{
	const char *theirs = d->machine->family.kernel_pmu;

	if (theirs && fnmatch(theirs, d->machine->clusters->pmu.name, FNM_EXTMATCH) &&
	    strncmp(theirs, "l2cache", 7))
		report(d, "ok", format("for tools that know only the kernel's names, load the "
				       "module with names=kernel"), NULL);
}

static void check_old_kernel(struct doctor *d)
{
	if (*read_line(PMUS "/%s/caps/sample_task", d->machine->clusters->pmu.name) == '0')
		report(d, "warning", format("this kernel would give a cluster's samples the wrong "
					    "task, so perf record cannot take them"),
		       "use l2stat profile, or Linux 6.1 or later");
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
	check_missing(&d);
	if (s->machine.driver == OUR_DRIVER) {
		check_gaps(&d);
		check_old_kernel(&d);
		offer_kernels_names(&d);
	}
	return !!d.problems;
}
