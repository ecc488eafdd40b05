// SPDX-License-Identifier: GPL-2.0-only
/* l2stat while what it watches changes. The machine is as for test_top.c. */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "observe.h"

#define CGROUPS		"/sys/fs/cgroup"
#define MARKED		",,1"

static void cause_in_cgroup(const char *name, int n)
{
	sh("echo $$ >" CGROUPS "%s/cgroup.procs; exec l2work cause %d 0 %d", name, ACCESS, n);
}

static void make_cgroup_again(const char *name)
{
	AWAIT(!rmdir(str(CGROUPS "%s", name)));
	EQUAL(mkdir(str(CGROUPS "%s", name), 0755), 0);
}

/* The CSV's line for that row, with the count of accesses, up to the mark of an estimate. */
static char *exact(const char *scope, const char *id, int count)
{
	return str(",%s,%s,%s,%d,,0", scope, id, access_name(), count);
}

TEST(changes, a_cgroup_is_made_again, ANY, KERNEL)
{
	sh("mkdir " CGROUPS "/service " CGROUPS "/quiet");
	observe("--cgroup /service --cgroup /quiet -e %s", access_name());
	cause_in_cgroup("/service", 1000);
	make_cgroup_again("/service");
	sleep_ms(1000);
	cause_in_cgroup("/service", 20);
	cause_in_cgroup("/quiet", 3);
	HAS(observed(), "/service was made again");
	HAS(csv, str(",cgroup,/service,%s,1020" MARKED, access_name()));
	HAS(csv, exact("cgroup", "/quiet", 3));
}

TEST(changes, a_removed_cgroup_has_no_value, ANY, NEITHER)
{
	sh("mkdir " CGROUPS "/gone");
	observe("--cgroup /gone -i 0.1 -e %s", access_name());
	AWAIT(!rmdir(CGROUPS "/gone"));
	AWAIT(strstr(slurp("/tmp/notes"), "/gone has been removed"));
	observed();
	HAS(csv, str(",cgroup,/gone,%s," MARKED, access_name()));
}

TEST(changes, top_has_one_row_for_a_cgroups_name, ANY, NEITHER)
{
	observe("top --by cgroup -e %s", access_name());
	sh("mkdir " CGROUPS "/twice");
	cause_in_cgroup("/twice", 1000);
	make_cgroup_again("/twice");
	cause_in_cgroup("/twice", 2000);
	observed();
	HAS(csv, exact("cgroup", "/twice", 3000));
}

TEST(changes, a_pid_is_used_again, ANY, KERNEL)
{
	pid_t first;

	observe("top -e %s", access_name());
	first = SPAWN({ prctl(PR_SET_NAME, "hog"); cause(0, ACCESS, 1000); });
	join(first);
	EQUAL(spill(ID(first - 1), "/proc/sys/kernel/ns_last_pid"), 0);
	EQUAL(({
		pid_t second = SPAWN({ prctl(PR_SET_NAME, "innocent"); cause(1, ACCESS, 7); });

		join(second);
		second;
	}), first);
	observed();
	HAS(csv, str("%s,0,hog\n", exact("pid", ID(first), 1000)));
	HAS(csv, str("%s,0,innocent\n", exact("pid", ID(first), 7)));
}

/* The task keeps its CPU from before the first events until after the last. */
TEST(changes, an_exec_begins_a_new_row, ANY, KERNEL)
{
	pid_t child;

	observe("top -e %s", access_name());
	child = SPAWN({
		prctl(PR_SET_NAME, "before");
		pin(1);
		EQUAL(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }), 0);
		burst(ACCESS, 1000);
		execlp("l2work", "l2work", "cause", ID(ACCESS), "1", "7", NULL);
	});
	join(child);
	observed();
	HAS(csv, str("%s,0,before\n", exact("pid", ID(child), 1000)));
	HAS(csv, str("%s,0,l2work\n", exact("pid", ID(child), 7)));
}

/* l2stat is stopped while other new names fill the ring that the exec's record needs. */
TEST(changes, a_lost_name_is_found_again, ANY, NEITHER)
{
	pid_t l2stat, child;

	l2stat = observe("top -i 0.2 -e %s", access_name());
	kill(l2stat, SIGSTOP);
	child = SPAWN({
		pin(1);
		for (int i = 0; i < 4000; i++)
			prctl(PR_SET_NAME, "old");
		execlp("l2work", "l2work", "steady", ID(ACCESS), "1", NULL);
	});
	AWAIT(!strcmp(slurp("/proc/%d/comm", child), "l2work"));
	kill(l2stat, SIGCONT);
	AWAIT(strstr(slurp("/tmp/notes"), "records of some names were lost"));
	AWAIT(strstr(slurp("/tmp/csv"), ",,0,0,l2work\n"));
	observed();
}

static int *stage;

static void *work_when_told(void *unused)
{
	while (!__atomic_load_n(stage, __ATOMIC_RELAXED))
		sleep_ms(200);
	burst(ACCESS, 1000);
	__atomic_add_fetch(&stage[2], 1, __ATOMIC_RELAXED);
	return NULL;
}

static void *stay_idle(void *unused)
{
	for (;;)
		pause();
	return NULL;
}

/* This thread is the last that l2stat finds, so it starts several before it has its events. */
static void *start_workers(void *unused)
{
	pthread_t thread;

	for (; !__atomic_load_n(stage, __ATOMIC_RELAXED); sleep_ms(50)) {
		__atomic_add_fetch(&stage[1], 1, __ATOMIC_RELAXED);
		EQUAL(pthread_create(&thread, NULL, work_when_told, NULL), 0);
	}
	__atomic_store_n(stage, 2, __ATOMIC_RELAXED);
	return NULL;
}

TEST(changes, threads_are_born_while_we_attach, ANY, KERNEL)
{
	pthread_t thread;
	pid_t server;

	stage = shared_memory(3 * sizeof(*stage));
	server = SPAWN({
		for (int i = 0; i < 200; i++)
			EQUAL(pthread_create(&thread, NULL, stay_idle, NULL), 0);
		EQUAL(pthread_create(&thread, NULL, start_workers, NULL), 0);
		stay_idle(NULL);
	});
	AWAIT(__atomic_load_n(&stage[1], __ATOMIC_RELAXED));
	observe("--pid %d -e %s", server, access_name());
	*stage = 1;
	AWAIT(__atomic_load_n(stage, __ATOMIC_RELAXED) == 2 &&
	      __atomic_load_n(&stage[2], __ATOMIC_RELAXED) == stage[1]);
	observed();
	HAS(csv, exact("pid", ID(server), 1000 * stage[1]));
}

TEST(changes, pid_ends_when_its_number_is_used_again, ANY, NEITHER)
{
	pid_t first = SPAWN({ pause(); }), l2stat;

	sh("rm -f /tmp/csv");
	l2stat = SPAWN({
		execlp("l2stat", "l2stat", "-p", ID(first), "-i", "0.1", "-o", "/tmp/csv", NULL);
	});
	AWAIT(exists("/tmp/csv") && *slurp("/tmp/csv"));
	kill(l2stat, SIGSTOP);
	end_process(first);
	EQUAL(spill(ID(first - 1), "/proc/sys/kernel/ns_last_pid"), 0);
	EQUAL(SPAWN({ pause(); }), first);
	kill(l2stat, SIGCONT);
	AWAIT(strstr(slurp("/proc/%d/stat", l2stat), ") Z"));
}

static void check_detached(void)
{
	const char *command = "l2stat --task --csv -e %s -- sh -c 'l2work cause %d 0 5; %s; true'";

	csv = sh(command, access_name(), ACCESS, "/tmp/privileged clrex 0 1");
	HAS(csv, str(",%s,5" MARKED, access_name()));
	HAS(csv, "privileged is not counted, because the kernel detaches events");
	HAS(sh(command, access_name(), ACCESS, "/bin/true"), str(",%s,5,,0", access_name()));
}

TEST(changes, a_privileged_program_loses_its_events, ANY, KERNEL)
{
	port(PORT_INJECTED_ONLY, 1);
	sh("cp $(which l2work) /tmp/privileged; chown 7 /tmp/privileged; chmod "
	   "4755 /tmp/privileged");
	EQUAL(spill("2", "/proc/sys/kernel/perf_event_paranoid"), 0);
	check_detached();
	AS_USER({ check_detached(); });
}

/* CPU 3 is offline at both ends of the one interval. */
TEST(changes, a_cpu_comes_and_goes, ANY, NEITHER)
{
	static const char *const ways[] = { "-e core_%s", "--per-core -e %s", "--cgroup / -e %s" };

	for (int i = !nr_pmus; i < ARRAY_SIZE(ways); i++) {
		pin(0);
		set_online(3, false);
		observe(ways[i], access_name());
		set_online(3, true);
		cause(3, ACCESS, 20);
		pin(0);
		set_online(3, false);
		observed();
		set_online(3, true);
		HAS(csv, MARKED);
	}
}

static char *in_container(const char *flags, const char *command)
{
	pid_t outside = SPAWN({
		for (;; sleep_ms(20))
			cause(1, ACCESS, 1000);
	});
	char *out;

	port(PORT_INJECTED_ONLY, 1);
	out = sh("unshare -p -f -m %s sh -c '%s'", flags, command);
	end_process(outside);
	return out;
}

/* In the outer /proc, pid 2 is kthreadd. */
TEST(changes, top_in_a_container, ANY, KERNEL)
{
	const char *command = "l2work steady 0xa0 2 & sleep 0.5; l2stat top --csv -n 1 -i 0.5";

	for (int i = 0; i < 2; i++) {
		csv = in_container(i ? "--mount-proc" : "", command);
		HAS(csv, ",(outside this container)\n");
		HAS(csv, ",l2work\n");
		CHECK(!strstr(csv, ",idle\n") && !strstr(csv, "kthreadd"));
	}
	csv = in_container("", "l2work steady 0xa0 2 & l2stat -p $! --csv -n 1 -i 0.5");
	CHECK(value_of("pid", "2", ANY_CLUSTER, access_name()) > 0);
}

/* The container's mount has only its own cgroup, which keeps the name that /proc gives it. */
TEST(changes, cgroups_in_a_container, ANY, KERNEL)
{
	const char *command = "echo $$ >" CGROUPS "/box/cgroup.procs; "
		"mount --bind " CGROUPS "/box " CGROUPS "; "
		"%s l2stat top --by cgroup --csv -- sh -c "
		"\"mkdir -p " CGROUPS "/new$$; echo 0 >" CGROUPS "/new$$/cgroup.procs; sleep 0.3; "
		"l2work cause 0xa0 0 7\"";

	sh("mkdir " CGROUPS "/box");
	csv = in_container("--mount-proc", str(command, ""));
	HAS(csv, exact("cgroup", "/box/new1", 7));
	CHECK(value_of("cgroup", "(outside this container)", ANY_CLUSTER, access_name()) >= 1000);

	AWAIT(!rmdir(CGROUPS "/box/new1"));
	csv = in_container("--mount-proc", str(command, "l2work cgroupns"));
	HAS(csv, exact("cgroup", "/new1", 7));
	CHECK(value_of("cgroup", "(outside this container)", ANY_CLUSTER, access_name()) >= 1000);
}

/* Nothing but the cores causes events here, and they do so all the time. */
TEST(changes, other_is_never_negative, ANY, KERNEL)
{
	int frames;

	observe("top -i 0.02 -e %s", access_name());
	for (int cpu = 0; cpu < 2; cpu++)
		SPAWN({
			for (pin(cpu);; spin_ns(MS / 50))
				burst(ACCESS, 1);
		});
	AWAIT(count_text(slurp("/tmp/csv"), ",other,") > 50 * nr_pmus);
	CHECK(!strstr(observed(), "exceed"));
	frames = count_text(csv, ",other,");
	CHECK(frames > 50);
	EQUAL(count_text(csv, str(",%s,-", access_name())), 0);
}

/* Each injection is an access and a refill of the L2 at once, so no access ever hits. */
TEST(changes, a_ratios_events_are_read_together, ANY, KERNEL)
{
	port(PORT_INJECTED_ONLY, 1);
	csv = sh("l2stat --task --csv -e l2_hit -i 0.02 -- l2work loop %d 1 2000000", ACCESS);
	CHECK(count_text(csv, ",l2_hit,0,%,0") > 10);
	CHECK(!strstr(csv, ",l2_hit,-") && !strstr(csv, ",l2_hit,0."));
}

TEST(changes, a_recorded_command_costs_what_a_live_one_does, ANY, NEITHER)
{
	const char *rules = "--fail-if 'llc_access > +5%' --fail-if 'llc_access < -5%'";

	port(PORT_USER_ONLY, 1);
	sh("l2stat record --task -r 3 -o /tmp/base.l2s -- l2work clrex 0 1");
	HAS(sh("l2stat compare --task -r 3 %s /tmp/base.l2s 'l2work \"clrex\" 0 1 </dev/null'",
	       rules),
	    "passed: ");
}
