// SPDX-License-Identifier: GPL-2.0-only
/* The command that "why" suggests. It is only printed, and never run. */
#include "cmd/why.h"
#include "machine/cgroups.h"
#include "machine/procfs.h"

/* A fifth of one CPU, as cpu.max takes it. */
#define CPU_LIMIT	"20000 100000"

static const char *sudo(void)
{
	return geteuid() || getenv("SUDO_USER") ? "sudo " : "";
}

/* For a command that needs no privilege, but should count what this run has counted. */
static const char *sudo_as_now(void)
{
	return getenv("SUDO_USER") ? "sudo " : "";
}

static bool has_ended(pid_t pid)
{
	return kill(pid, 0) && errno == ESRCH;
}

/* The options of ours that name the same program again. */
static char *target_options(const struct options *opt)
{
	if (opt->cgroups.n)
		return format("--cgroup %s", shell_quote(opt->cgroups.word[0]));
	if (opt->pids.n)
		return format("--pid %s", pid_list(opt, ","));
	return format("-- %s", shell_join(opt->command));
}

static bool is_command(const struct options *opt)
{
	return !opt->pids.n && !opt->cgroups.n;
}

/* A controller's files appear in a cgroup only once every cgroup above it has enabled it. */
static char *set_control(const char *folder, const char *controller, const char *file,
			 const char *value)
{
	char *path = format("%s/%s", folder, file), *files = NULL;
	struct cgroupfs fs = cgroupfs_find();
	char *write = format("echo %s | %stee %s", value, sudo(), shell_quote(path));

	if (!access(path, F_OK))
		return write;
	for (const char *end = folder + strlen(fs.mount); end; end = strchr(end + 1, '/'))
		join_text(&files, " ", shell_quote(format("%.*s/cgroup.subtree_control",
							  (int)(end - folder), folder)));
	return format("echo +%s | %stee %s && %s", controller, sudo(), files, write);
}

static char *folder_of_cgroup(const char *name)
{
	struct cgroupfs fs = cgroupfs_find();
	char *folder = cgroup_folder(&fs, name);

	return strcmp(folder, fs.mount) && cgroup_id(folder) ? folder : NULL;
}

static char *cgroup_of(pid_t pid)
{
	struct procfs procfs = procfs_inspect();
	char *folder = procfs_folder(&procfs, pid, pid);

	return format("%s", folder ? read_keyed("0::", "%s/cgroup", folder) : "");
}

/* The command that confines a cgroup, or else a process, to @cpus. NULL if there is none. */
static char *confine(const char *cgroup, pid_t pid, const char *cpus)
{
	char *folder = cgroup ? folder_of_cgroup(cgroup) : NULL;

	if (cgroup)
		return folder ? set_control(folder, "cpuset", "cpuset.cpus", cpus) : NULL;
	return has_ended(pid) ? NULL : format("%staskset -a -c -p %s %d", sudo(), cpus, pid);
}

static char *online_cpus(const cpu_set_t *cpus, const struct machine *m)
{
	cpu_set_t usable = {};

	for_each_cpu(cpu, cpus)
		if (cpu_online(cpu) && !CPU_ISSET(cpu, &m->isolated))
			CPU_SET(cpu, &usable);
	return CPU_COUNT(&usable) ? format_cpus(&usable) : NULL;
}

/* The neighbour goes to the clusters that the program did not use, or else the program leaves. */
static bool part_them(struct answers *a, const struct neighbourhood *n, const struct options *opt)
{
	const struct row *row = &a->neighbours->row;
	const struct machine *m = &n->setup.machine;
	cpu_set_t unused = {}, elsewhere = {};
	char *cpus;

	for_each_cluster(c, m) {
		if (!n->clusters[c - m->clusters].own)
			CPU_OR(&unused, &unused, &c->cpus);
		if (c->id != row->cluster)
			CPU_OR(&elsewhere, &elsewhere, &c->cpus);
	}
	cpus = online_cpus(&unused, m);
	a->advice = format("Move %s to CPUs that have another cache:", command_of(row));
	a->commands[0] = cpus ? confine(row->kind == ROW_CGROUP ? row->text : NULL, row->id, cpus) :
				NULL;
	cpus = online_cpus(&elsewhere, m);
	if (a->commands[0] || !cpus)
		return a->commands[0];
	a->advice = format("Keep this program on CPUs that have another cache than %s uses most:",
			   command_of(row));
	a->commands[0] = is_command(opt) ?
				 format("taskset -c %s %s", cpus, shell_join(opt->command)) :
				 confine(n->cgroup, opt->pids.n ? *opt->pids.pid : 0, cpus);
	return a->commands[0];
}

/* The neighbour's own cgroup will do, unless the program is in it too. */
static void limit_neighbour(struct answers *a, const struct neighbourhood *n,
			    const struct options *opt)
{
	const struct row *row = &a->neighbours->row;
	const char *own = n->cgroup ?: cgroup_of(opt->pids.n ? *opt->pids.pid : getpid());
	const char *theirs = row->kind == ROW_CGROUP ? row->text : cgroup_of(row->id);
	char *folder = *theirs && !cgroup_is_within(own, theirs) ? folder_of_cgroup(theirs) : NULL;
	char *pid = row->kind == ROW_CGROUP ? format("$(pidof -s %s)", shell_quote(row->command)) :
					      format("%d", row->id);

	a->advice = format("No other CPUs have a cache of their own, so limit %s with cpu.max:",
			   command_of(row));
	if (folder) {
		a->commands[0] = set_control(folder, "cpu", "cpu.max", CPU_LIMIT);
		return;
	}
	a->commands[0] =
		format("(cd %s && echo +cpu | %stee cgroup.subtree_control && %smkdir -p "
		       "limited && echo " CPU_LIMIT " | %stee limited/cpu.max && echo %s | "
		       "%stee limited/cgroup.procs)",
		       shell_quote(cgroupfs_find().mount), sudo(), sudo(), sudo(), pid, sudo());
}

static void prove_a_fix(struct answers *a, const struct options *opt)
{
	const char *user = sudo_as_now();
	const char *rule = shell_quote(format("%s > -10%%", a->event));

	a->advice = format("Touch less data there, or touch it in order. Record the program now, "
			   "and after your change let compare prove the gain:");
	if (is_command(opt)) {
		a->commands[0] = format("%sl2stat record --task -r 5 -o before.l2s %s", user,
					target_options(opt));
		a->commands[1] = format("%sl2stat compare --task --fail-if %s before.l2s %s", user,
					rule, shell_quote(shell_join(opt->command)));
		return;
	}
	a->advice = format("Touch less data there, or touch it in order. Record the program now, "
			   "and again as after.l2s once you have changed it, and compare the two:");
	a->commands[0] =
		format("%sl2stat record %s -n 30 -o before.l2s", user, target_options(opt));
	a->commands[1] = format("l2stat compare before.l2s after.l2s");
}

static void profile_time(struct answers *a, const struct options *opt)
{
	struct words argv = {};

	ADD(&argv, "perf", "record", "-g", "-e", "cycles");
	add_sampled_target(&argv, opt);
	add_sampled_command(&argv, opt);
	a->advice = format("An ordinary profile will show where the time goes:");
	a->commands[0] = format("%s%s && %sperf report", sudo_as_now(), shell_join(argv.word),
				sudo_as_now());
}

void choose_next_step(struct answers *a, const struct neighbourhood *n, const struct options *opt)
{
	if (a->diagnosis.verdict == ELSEWHERE) {
		profile_time(a, opt);
	} else if (a->diagnosis.too_little_work) {
		a->advice = format("Give the program more work, and ask again:");
		a->commands[0] = format("l2stat why %s%s", is_command(opt) ? "" : "--time 30 ",
					target_options(opt));
	} else if (a->may_share_data && !opt->cgroups.n) {
		a->advice = format("Its threads may be fighting over some data. Find out which:");
		a->commands[0] = format("%sl2stat sharing %s", sudo_as_now(), target_options(opt));
	} else if (!neighbours_are_to_blame(a)) {
		prove_a_fix(a, opt);
	} else if (!a->nr_neighbours ||
		   (a->neighbours->row.kind != ROW_CGROUP && has_ended(a->neighbours->row.id))) {
		a->advice = format("No one process that is still running causes the other misses. "
				   "See which service or container does:");
		a->commands[0] = format("%sl2stat top --by cgroup", sudo());
	} else if (!part_them(a, n, opt)) {
		limit_neighbour(a, n, opt);
	}
}
