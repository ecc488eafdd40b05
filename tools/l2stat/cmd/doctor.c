// SPDX-License-Identifier: GPL-2.0-only
/* l2stat doctor: what works on this machine, why the rest does not, and what to do. */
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

static bool may_count_own_tasks(const struct doctor *d)
{
	struct perf_event_attr attr = {
		PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY, .exclude_kernel = 1,
	};
	int fd;

	if (!d->cores_will_do || d->machine->l2core.name)
		return false;
	fd = perf_open(&attr, 0, -1, -1, 0);
	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

/* @err is from permission_error(), and @level says how much it matters. */
static void check_permission(const struct doctor *d, int err, const char *level)
{
	int paranoid = atoi(read_line("/proc/sys/kernel/perf_event_paranoid"));

	/* Debian's default is 3 and Ubuntu's is 4. Above 2, their kernels want CAP_SYS_ADMIN. */
	if (paranoid > 2)
		report(err ? level : "warning",
		       format("perf_event_paranoid is %d, so on Debian and Ubuntu only root may "
			      "count; ordinary users and the l2stat service need it at 2 or lower",
			      paranoid),
		       "sudo sysctl kernel.perf_event_paranoid=2, and put that setting into "
		       "/etc/sysctl.d to keep it");
	if (err == EACCES || err == EPERM)
		report(level, format("no permission: counting a cluster needs CAP_PERFMON"),
		       geteuid() ?
		       "use sudo, or as root: setcap cap_perfmon=ep \"$(command -v l2stat)\"" :
		       "give this container CAP_PERFMON, and allow it perf_event_open");
	else if (err)
		report(level, format("cannot open an event: %s", strerror(err)), NULL);
	if (err && paranoid > 1 && d->machine->l2core.name)
		report("warning", format("perf_event_paranoid is %d, %s", paranoid,
					 "so --pid cannot count even your own lock events"),
		       "sysctl kernel.perf_event_paranoid=1");
}

static bool cluster_exists(const struct machine *m, int id)
{
	for_each_cluster(c, m)
		if (c->id == id)
			return true;
	return false;
}

/* perf takes the name of a PMU that is not there for the start of a name. */
static void check_gaps(const struct doctor *d)
{
	const struct machine *m = d->machine;

	for (int id = 1; id <= m->clusters[m->nr_clusters - 1].id / 10; id++) {
		const struct cluster *match = NULL;

		for_each_cluster(c, m)
			for (int start = c->id / 10; start && !match; start /= 10)
				match = start == id ? c : NULL;
		if (match && !cluster_exists(m, id) && !strncmp(match->pmu.name, "l2cache_", 8))
			report("warning",
			       format("there is no l2cache_%d: %s, which matches %s",
				      id, "perf takes that for a wildcard", match->pmu.name),
			       "use only the ids that 'l2stat topology' shows");
	}
}

static void check_missing(const struct doctor *d)
{
	char *cpus = format_cpus(&d->machine->missing);

	if (CPU_COUNT(&d->machine->missing))
		report("warning",
		       format("a cluster is missing: CPUs %s have no PMU, so totals leave them out",
			      cpus),
		       "update the firmware; 'dmesg | grep l2cache' says what is wrong with it");
	free(cpus);
}

static void offer_kernels_names(const struct doctor *d)
{
	const char *theirs = d->machine->family.kernel_pmu;

	if (theirs && fnmatch(theirs, d->machine->clusters->pmu.name, FNM_EXTMATCH) &&
	    strncmp(theirs, "l2cache", 7))
		report("ok", format("for tools that know only the kernel's names, load the "
				    "module with names=kernel"), NULL);
}

static void check_old_kernel(const struct doctor *d)
{
	if (*read_line(PMUS "/%s/caps/sample_task", d->machine->clusters->pmu.name) == '0')
		report("warning", format("this kernel would give a cluster's samples the wrong "
					 "task, so perf record cannot take them"),
		       "use l2stat profile, or Linux 6.1 or later");
}

static void check_plain_build(const struct doctor *d)
{
	if (*read_line(PMUS "/%s/caps/shim", d->machine->clusters->pmu.name) == '0')
		report("note", format("this is the plain build of l2cache_pmu, which has no "
				      "l2core, no signals or BPF programs at an overflow, and a "
				      "pause in counting during CPU hotplug"),
		       "for the full build, run make with CONFIG_L2CACHE_PMU_SHIM=y");
}

static void check_pinned(void)
{
	const char *reason = read_line(PARAMETERS "/pinned");

	if (*reason)
		report("warning", format("l2cache_pmu cannot be unloaded: %s", reason), NULL);
}

/* A module cannot read the sysctl, so the driver has a limit of its own. */
static void check_sample_rate(void)
{
	long ours = atol(read_line(PARAMETERS "/max_sample_rate"));
	long kernels = atol(read_line("/proc/sys/kernel/perf_event_max_sample_rate"));
	char *remedy = format("echo %ld > " PARAMETERS "/max_sample_rate", kernels);

	if (kernels && kernels < ours)
		report("warning", format("perf_event_max_sample_rate is %ld, but l2cache_pmu "
					 "takes up to %ld samples a second", kernels, ours),
		       remedy);
	free(remedy);
}

/* The portable names that a task's row has here, or NULL. Users' lists play no part. */
static char *names_for_tasks(struct setup *s)
{
	struct plan *p = &s->plan;
	char *names = NULL;

	lists_add_built_in(&s->catalog, s->machine.identifier);
	lists_finish(&s->catalog, &s->machine.family);
	*p = (struct plan){ &s->machine, &s->catalog, EACH_USER };
	setup_cores(s);
	if (entry_obstacle(p, input_of_metric(p, LLC_ACCESS)))
		return NULL;
	for_each_entry(e, &s->catalog)
		if (e->portable && e->by_default && !entry_obstacle(p, entry_or_twin(p, e)))
			join_text(&names, ", ", e->name);
	return names;
}

static void say_what_works(const struct doctor *d, const char *names, bool privileged)
{
	const struct machine *m = d->machine;
	const char *plural = m->nr_clusters == 1 ? "" : "s";

	if (names)
		report("ok", format("%s work%s, with %s", privileged ?
				    "l2stat, top, profile, --task, --pid, --cgroup and --per-core" :
				    "for this user's own programs, --task, --pid and profile",
				    m->l2core.name ? "" : " from the cores' own PMU", names), NULL);
	if (!privileged)
		return;
	if (m->driver == OUR_DRIVER)
		report("ok", format("%d cluster%s of %s, %s l2core", m->nr_clusters, plural,
				    m->identifier, m->l2core.name ? "with" : "without"), NULL);
	else if (m->driver)
		report("ok", format("l2stat counts %d cluster%s through the kernel's driver",
				    m->nr_clusters, plural), NULL);
	report("ok", format("this user may count whole clusters"), NULL);
}

static void check_kind(const struct machine *m, const struct kind *k)
{
	const struct llc_choice *choice = llc_choice_of(m, next_cpu(&k->cpus, -1));
	const char *name = k->name ?: "core";
	const struct pmu *pmu = k->pmu;

	if (choice && pmu->all_counters)
		report("ok", format("each %s has %d counters, of which %d are free", name,
				    pmu->all_counters, pmu->counters), NULL);
	if (k->finding)
		report("warning", format("on each %s, %s; l2stat does not use those events", name,
					 k->finding),
		       "please send us the file that 'l2stat doctor --dump FILE' writes");
	if (choice && choice->miss == NO_CODE)
		report("warning", format("a %s cannot tell the shared cache's misses here, so top "
					 "and profile rank by %s", name, LLC_ACCESS), NULL);
	else if (choice && k->type.caveat)
		report("note", format("%s", k->type.caveat), NULL);
	if (choice && k->part && !k->type.name)
		report("note", format("l2stat does not know the core %s, so it goes by the events "
				      "that sysfs lists", name), NULL);
}

int cmd_doctor(struct setup *s, const struct options *opt)
{
	const struct machine *m = &s->machine;
	struct doctor d = { m };
	char *names = NULL;
	bool works;
	int err;

	machine_discover(&s->machine);
	if (m->nr_clusters)
		names = names_for_tasks(s);
	d.cores_will_do = names || m->l2core.name;
	d.has_events = names || m->driver;
	err = d.has_events ? permission_error(m) : 0;
	works = d.has_events && (!err || may_count_own_tasks(&d));

	if (works)
		say_what_works(&d, names, !err);
	for_each_kind(k, m)
		check_kind(m, k);
	if (d.has_events)
		check_permission(&d, err, works ? "warning" : "problem");
	if (!d.cores_will_do)
		explain_missing_core_events(&d);
	if (d.has_events && m->guess)
		report("note", format("%s", m->guess), NULL);
	check_devices(&d);
	check_pinned();
	if (works)
		check_server_pmus(&d);
	check_sample_rate();
	check_missing(&d);
	if (m->driver == OUR_DRIVER) {
		check_gaps(&d);
		check_old_kernel(&d);
		check_plain_build(&d);
		offer_kernels_names(&d);
	}
	if (opt->dump) {
		dump_machine(m, opt->dump);
		report("ok", format("%s describes this machine, without its name or any serial "
				    "number", opt->dump), NULL);
	}
	return !works;
}
