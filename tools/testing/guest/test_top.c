// SPDX-License-Identifier: GPL-2.0-only
/*
 * l2stat top. CPUs 0 and 1 are in cluster 0, and CPU 3 in "far-cluster". With
 * "totals=no" the machine has no cluster PMU.
 */
#include <poll.h>
#include <pthread.h>
#include <pty.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "observe.h"

#define FAR_CLUSTER	atoi(expected("far-cluster"))
#define PART(pid, cluster)	value_of("pid", ID(pid), cluster, access_name())

static bool has_totals(void)
{
	return !strcmp(expected("totals"), "yes");
}

static void check_rest(const char *name, int64_t total, int64_t other)
{
	EQUAL(value_of("cluster", "0", 0, name), has_totals() ? total : NO_VALUE);
	EQUAL(value_of("other", "", 0, name), has_totals() ? other : NO_VALUE);
}

static void check_exact(const char *notes)
{
	if (strstr(csv, ",,1,") || strstr(notes, "missing") || strstr(notes, "exceed"))
		fail_at(__FILE__, __LINE__, "%s\n%s", notes, csv);
}

/* It gives way after each step, so the processes of a CPU take turns. */
static pid_t start_user(const char *name, int cpu, int accesses, int refills)
{
	return SPAWN({
		prctl(PR_SET_NAME, name);
		pin(cpu);
		for (int i = 0; i < 100; i++) {
			burst(ACCESS, accesses);
			burst(REFILL, refills);
			usleep(100);
		}
	});
}

TEST(top, three_processes_and_a_device, ANY, BOTH)
{
	/* arm_dsu_pmu loses what is caused while it reloads a counter, so it gets no wrap. */
	int64_t step = has_totals() && !nr_pmus ? 5000000 : 50000000;
	pid_t pids[3];
	char *notes;

	observe("top");
	pids[0] = start_user("first", 0, 1000, 1);
	pids[1] = start_user("second", 0, 20000, 20);
	pids[2] = start_user("third", 1, step, 300);
	cause(1, ACCESS | PORT_INJECT_NO_CORE, 777);
	burst(REFILL | PORT_INJECT_NO_CORE, 55);
	for (int i = 0; i < 3; i++)
		join(pids[i]);
	notes = observed();

	check_exact(notes);
	HAS(notes, "the cores' PMU");
	HAS(csv, str(",pid,%d,%s,100000,,0,0,first\n", pids[0], access_name()));
	HAS(csv, str(",pid,%d,%s,2000000,,0,0,second\n", pids[1], access_name()));
	HAS(csv, str(",pid,%d,%s,%ld,,0,0,third\n", pids[2], access_name(), 100 * step));
	EQUAL(value_of("pid", ID(pids[1]), 0, refill_name()), 2000);
	EQUAL(value_of("pid", ID(pids[1]), 0, "llc_access"), 2000000);
	EQUAL(value_of("pid", ID(pids[1]), 0, "llc_miss"), 2000);
	/* Each row has six columns: the two events under two names each, and two rates. */
	EQUAL(count_text(csv, str(",%s,", access_name())) - count_text(csv, ",pid,") / 6,
	      has_totals() * 2 * atoi(expected("nr-clusters")));
	check_rest("llc_miss", 32155, 55);
	check_rest(access_name(), 100 * step + 2100777, 777);
	check_rest(refill_name(), 32155, 55);
	CHECK(strstr(csv, ",third\n") < strstr(csv, ",second\n"));
}

static void *cause_and_end(void *tid)
{
	*(pid_t *)tid = syscall(SYS_gettid);
	prctl(PR_SET_NAME, "brief");
	burst(ACCESS, 7);
	return NULL;
}

/* A thread reaps itself, so its last switch has no pid. */
static void run_threads(pid_t *tids, int n)
{
	pthread_t thread;

	for (int i = 0; i < n; i++) {
		EQUAL(pthread_create(&thread, NULL, cause_and_end, &tids[i]), 0);
		pthread_join(thread, NULL);
	}
}

TEST(top, brief_and_moving_processes, ANY, BOTH)
{
	pid_t brief[40], tids[40], mover;

	observe("top -i 0.05");
	pin(1);
	for (int i = 0; i < ARRAY_SIZE(brief); i++) {
		brief[i] = SPAWN({ burst(ACCESS, 1 + i); execlp("true", "true", NULL); });
		join(brief[i]);
	}
	run_threads(tids, ARRAY_SIZE(tids));
	mover = SPAWN({
		for (int i = 0; i < 20; i++)
			cause(i % 2 ? 3 : 0, ACCESS, i % 2 ? 5 : 300);
	});
	join(mover);
	check_exact(strstr(observed(), "missing") ?: "");

	for (int i = 0; i < ARRAY_SIZE(brief); i++)
		EQUAL(PART(brief[i], 0), 1 + i);
	EQUAL(PART(getpid(), 0), 7 * ARRAY_SIZE(tids));
	EQUAL(PART(mover, ANY_CLUSTER), 3050);
	EQUAL(PART(mover, FAR_CLUSTER), FAR_CLUSTER ? 50 : 3050);
	CHECK(!strstr(csv, ",true\n"));
	EQUAL(count_text(csv, ",?\n"), 0);
}

/*
 * On a kernel that preempts, this parent reaps its child before the child has finished
 * its exit. Here the kernel's own loads and stores count, and all must have a user.
 */
TEST(top, a_process_reaped_before_its_last_switch, ANY, KERNEL)
{
	SPAWN({
		pin(1);
		EQUAL(sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK,
					 &(struct sched_param){ 1 }), 0);
		for (;; sleep_ms(100))
			join(SPAWN({ sleep_ms(1); }));
	});
	pin(0);
	csv = sh("l2stat top --csv -n 1 -i 1 2>/dev/null");
	check_exact("");
	CHECK(value_of("pid", ANY_ID, 0, access_name()) > 0);
	EQUAL(value_of("pid", ANY_ID, 0, access_name()) + value_of("other", "", 0, access_name()),
	      value_of("cluster", "0", 0, access_name()));
}

/* The kernel counts a switch before it writes the sample, and a read can fall between. */
TEST(top, an_interval_may_end_within_a_switch, ANY, KERNEL)
{
	pid_t partner;

	observe("top -i 0.01");
	pin(1);
	partner = SPAWN({
		for (int i = 0; i < 1500; i++) {
			burst(ACCESS, 1000);
			sched_yield();
		}
	});
	for (int i = 0; i < 1500; i++) {
		burst(ACCESS, 1);
		sched_yield();
	}
	join(partner);
	check_exact(strstr(observed(), "CPU 1: ") ?: "");
	EQUAL(PART(getpid(), 0), 1500);
	EQUAL(PART(partner, 0), 1500000);
}

TEST(top, by_thread, ANY, KERNEL)
{
	pid_t tids[40];

	observe("top --by thread");
	pin(0);
	run_threads(tids, ARRAY_SIZE(tids));
	check_exact(observed());
	for (int i = 0; i < ARRAY_SIZE(tids); i++)
		HAS(csv, str(",tid,%d,%s,7,,0,0,brief\n", tids[i], access_name()));
	check_rest(access_name(), 280, 0);
}

/* It has its CPU from before l2stat starts until after l2stat has ended. */
static pid_t start_hog(int *wanted)
{
	int *ready = shared_memory(sizeof(*ready));
	pid_t hog;

	pin(0);
	EQUAL(spill("-1", "/proc/sys/kernel/sched_rt_runtime_us"), 0);
	/* Linux 6.1 leaves all softirqs to this thread once it is awake, and RCU needs them. */
	if (!(abilities & NEW_PERF))
		EQUAL(sched_setscheduler(atoi(sh("pidof ksoftirqd/1")), SCHED_FIFO,
					 &(struct sched_param){ 2 }), 0);
	hog = SPAWN({
		pin(1);
		EQUAL(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }), 0);
		for (*ready = 1;;)
			port_inject(ACCESS, __atomic_exchange_n(wanted, 0, __ATOMIC_RELAXED));
	});
	AWAIT(__atomic_load_n(ready, __ATOMIC_RELAXED));
	return hog;
}

static void let_hog_cause(int *wanted, int n)
{
	__atomic_store_n(wanted, n, __ATOMIC_RELAXED);
	AWAIT(!__atomic_load_n(wanted, __ATOMIC_RELAXED));
	sleep_ms(100);
}

TEST(top, a_process_that_never_leaves_its_cpu, ANY, KERNEL)
{
	int *wanted = shared_memory(sizeof(*wanted));
	pid_t hog = start_hog(wanted);

	observe("top");
	let_hog_cause(wanted, 12345);
	check_exact(observed());
	EQUAL(PART(hog, 0), 12345);
	check_rest(access_name(), 12345, 0);
}

static void enter_cgroup(const char *path, pid_t pid)
{
	sh("mkdir -p '/sys/fs/cgroup%s' && echo %d >'/sys/fs/cgroup%s/cgroup.procs'", path, pid,
	   path);
}

TEST(top, by_cgroup, ANY, KERNEL)
{
	int *wanted = shared_memory(sizeof(*wanted));
	pid_t hog = start_hog(wanted);

	enter_cgroup("/old/inner", hog);
	observe("top --by cgroup");
	let_hog_cause(wanted, 4000);
	join(SPAWN({ enter_cgroup("/new, one", getpid()); burst(ACCESS, 300); }));
	AWAIT(!rmdir("/sys/fs/cgroup/new, one"));
	burst(ACCESS, 20);
	check_exact(observed());
	EQUAL(value_of("cgroup", "/old/inner", 0, access_name()), 4000);
	EQUAL(value_of("cgroup", "\"/new, one\"", 0, access_name()), 300);
	EQUAL(value_of("cgroup", "/", 0, access_name()), 20);
	check_rest(access_name(), 4320, 0);
}

/* An interval can end on a thread that has gone before l2stat can look up its cgroup. */
TEST(top, the_cgroup_of_a_thread_that_has_just_gone, ANY, KERNEL)
{
	pid_t tids[1500];

	enter_cgroup("/brief", getpid());
	observe("top --by cgroup -i 0.01");
	pin(1);
	run_threads(tids, ARRAY_SIZE(tids));
	check_exact(strstr(observed(), "missing") ?: "");
	EQUAL(value_of("cgroup", "/brief", 0, access_name()), 7 * ARRAY_SIZE(tids));
}

/* Here the kernel's own loads and stores count. */
TEST(top, the_idle_task_is_pid_0, ANY, KERNEL)
{
	csv = sh("l2stat top --csv -n 1 -i 0.2");
	CHECK(PART(0, ANY_CLUSTER) > 0);
	HAS(csv, ",idle\n");
}

TEST(top, lost_records_are_not_shared_out, ANY, KERNEL)
{
	pid_t l2stat = observe("top"), partner;
	char *notes;

	kill(l2stat, SIGSTOP);
	pin(1);
	partner = SPAWN({
		for (;;)
			sched_yield();
	});
	for (int i = 0; i < 10000; i++) {
		burst(ACCESS, 1);
		sched_yield();
	}
	kill(partner, SIGKILL);
	kill(l2stat, SIGCONT);
	notes = observed();
	HAS(notes, "context switches were lost");
	WITHIN(PART(getpid(), 0), 1, 9999);
	EQUAL(PART(partner, 0), NO_VALUE);
	HAS(csv, ",,1,0,l2test\n");
	check_rest(access_name(), 10000, 0);
}

TEST(top, says_if_its_group_cannot_run, ANY, KERNEL)
{
	struct pmu cores = { .type = PERF_TYPE_RAW };

	for (int i = 0; i < 6; i++)
		OPEN(&cores, 0x16, ON(1), .attr.pinned = 1);
	observe("top");
	cause(0, ACCESS, 5);
	HAS(observed(), "CPU 1: the group cannot run");
	HAS(csv, str(",pid,%d,%s,5,,1,", getpid(), access_name()));
}

TEST(top, follows_hotplug, ANY, KERNEL)
{
	observe("top -i 0.1");
	cause(1, ACCESS, 1);
	pin(0);
	set_online(1, false);
	sleep_ms(250);
	set_online(1, true);
	sleep_ms(500);
	cause(1, ACCESS, 20);
	observed();
	EQUAL(PART(getpid(), 0), 21);
}

/* The cores count a store's refill, which this event of the DSU leaves out. */
TEST(top_dsu, parts_may_exceed_the_total, ANY, NEITHER)
{
	observe("top -e l3d_cache_refill_rd");
	cause(0, REFILL + 1, 9);
	HAS(observed(), "the parts of l3d_cache_refill_rd exceed the total");
	EQUAL(value_of("pid", ID(getpid()), 0, "l3d_cache_refill_rd"), 9);
	check_rest("l3d_cache_refill_rd", 0, -9);
}

/* A core's bus_access is of another bus, so it keeps another name beside the cluster's rows. */
TEST(top_dsu, bus_access_has_no_parts, ANY, NEITHER)
{
	int status;

	HAS(sh("l2stat top -n 1 -i 0.1 -e bus_access"), " core_bus_access ");
	HAS(sh_status(&status, "l2stat top -n 1 -e bus_access_rd"),
	    "only the whole cluster counts it");
	EQUAL(status, 125);
}

TEST(top_dsu, names_stay_text, ANY, NEITHER)
{
	const char *top = "l2stat top %s -- /tmp/?* cause %d 0 5 2>/dev/null";

	port(PORT_INJECTED_ONLY, 1);
	sh("rm -rf /tmp/*; cp $(which l2work) \"/tmp/$(printf '=a,\"\\\\\\033[2J\\377')\"");
	HAS(sh(top, "--csv", ACCESS), ",l3d_cache,5,,0,0,\"'=a,\"\"\\?[2J?\"\n");
	HAS(sh(top, "--json", ACCESS), "\"cluster\":0,\"command\":\"=a,\\\"\\\\?[2J?\"}");
	HAS(sh(top, "--prometheus", ACCESS),
	    "command=\"=a,\\\"\\\\?[2J?\",name=\"l3d_cache\",unit=\"\"} 5\n");
	HAS(sh(top, "", ACCESS), "=a,\"\\");
	CHECK(!strchr(sh(top, "", ACCESS), '\033'));
	sh("rm /tmp/*");
}

/* What the terminal is sent, until it has @wanted. */
static char *await_screen(int terminal, const char *wanted)
{
	char *text = calloc(1, 1 << 16);
	size_t size = 0;

	while (!strstr(text, wanted)) {
		ssize_t n = -1;

		if (poll(&(struct pollfd){ terminal, POLLIN }, 1, 20000) > 0)
			n = read(terminal, text + size, (1 << 16) - 1 - size);
		if (n <= 0)
			fail_at(__FILE__, __LINE__, "no '%s' in: %s", wanted, text);
		size += n;
	}
	return text;
}

/*
 * A change of size makes ncurses clear the screen and send all of it again. What
 * comes before that belongs to the old size, however late it arrives.
 */
static char *whole_screen(int terminal, int rows, int columns)
{
	const char *clear = "\033[H\033[J";
	char *text;

	sleep_ms(300);
	tcflush(terminal, TCIFLUSH);
	ioctl(terminal, TIOCSWINSZ, &(struct winsize){ rows, columns });
	text = await_screen(terminal, "q quit");
	HAS(text, clear);
	return strstr(text, clear);
}

TEST(top_dsu, the_screen_fits_and_sorts, ANY, NEITHER)
{
	int terminal;
	char *screen;
	pid_t top;

	port(PORT_INJECTED_ONLY, 1);
	top = forkpty(&terminal, NULL, NULL, &(struct winsize){ 24, 100 });
	if (!top) {
		setenv("TERM", "vt100", 1);
		execlp("l2stat", "l2stat", "top", "-c", "0", "-i", "4", NULL);
	}
	await_screen(terminal, "Counting");
	for (int i = 0; i < 3; i++)
		SPAWN({
			prctl(PR_SET_NAME, i ? i == 1 ? "middle" : "missing" : "busy");
			cause(0, ACCESS, 900 - 400 * i);
			burst(REFILL, 10 + 40 * i);
		});
	screen = await_screen(terminal, "q quit");
	HAS(screen, "*llc_miss ");
	HAS(screen, "missing");
	HAS(strstr(screen, "missing"), "busy");

	/* Room for the total, "other" and two processes. */
	EQUAL(write(terminal, "<", 1), 1);
	screen = whole_screen(terminal, 9, 100);
	HAS(screen, "*llc_access");
	HAS(screen, "busy");
	HAS(screen, "(other)");
	HAS(screen, "1 process not shown");
	CHECK(!strstr(screen, "missing"));

	/* The names stay, and the columns that do not rank the rows go. */
	screen = whole_screen(terminal, 9, 50);
	HAS(screen, "busy");
	CHECK(!strstr(screen, "llc_miss_rate  "));

	/* The last row comes into view, and then the filter leaves only one process. */
	EQUAL(write(terminal, "\033OB\033OB\033OB\033OB", 12), 12);
	HAS(whole_screen(terminal, 9, 80), "missing");
	EQUAL(write(terminal, "/midd\n", 6), 6);
	screen = whole_screen(terminal, 24, 80);
	HAS(screen, "middle");
	CHECK(!strstr(screen, "busy"));
	EQUAL(write(terminal, "?", 1), 1);
	await_screen(terminal, "any key to go back");
	EQUAL(write(terminal, " ", 1), 1);
	EQUAL(write(terminal, "q", 1), 1);
	join(top);
}

TEST(top_dsu, containers_have_names_at_80_columns, ANY, NEITHER)
{
	const char *slice = "/sys/fs/cgroup/system.slice";
	int terminal;
	char *screen;
	pid_t top;

	port(PORT_INJECTED_ONLY, 1);
	for (int i = 1; i <= 2; i++)
		sh("mkdir -p %s/docker-%d%063d.scope", slice, i, 0);
	top = forkpty(&terminal, NULL, NULL, &(struct winsize){ 24, 80 });
	if (!top) {
		setenv("TERM", "vt100", 1);
		execlp("l2stat", "l2stat", "top", "--by", "cgroup", "-c", "0", "-i", "2", NULL);
	}
	await_screen(terminal, "Counting");
	for (int i = 1; i <= 2; i++)
		SPAWN({
			CHECK(!spill("0", "%s/docker-%d%063d.scope/cgroup.procs", slice, i, 0));
			prctl(PR_SET_NAME, i == 1 ? "redis" : "nginx");
			for (;; sleep_ms(1))
				cause(0, REFILL, 1000 / i);
		});
	screen = await_screen(terminal, "q quit");
	HAS(strstr(screen, "redis") ?: "", "docker-100000000000");
	HAS(strstr(screen, "nginx") ?: "", "docker-200000000000");

	EQUAL(write(terminal, "\n", 1), 1);
	await_screen(terminal, "processes of");
	screen = whole_screen(terminal, 25, 80);
	HAS(screen, "the processes of");
	CHECK(!strstr(screen, "nginx"));
	EQUAL(write(terminal, "q", 1), 1);
	join(top);
}

/* Where the cluster's own counters can tell the cores apart. */
TEST(l2stat, top_from_l2core, L2CORE, BOTH)
{
	const char *name = str("0x%x", code(0));
	pid_t child;

	observe("top -e %s", name);
	child = SPAWN({ cause(A->cpus[0], code(0), 300); cause(B->cpus[1], code(0), 4000); });
	join(child);
	cause(A->cpus[1], code(0) | PORT_INJECT_NO_CORE, 20);
	check_exact(observed());
	EQUAL(value_of("pid", ID(child), A->id, name), 300);
	EQUAL(value_of("pid", ID(child), B->id, name), 4000);
	EQUAL(value_of("other", "", A->id, name), 20);
}
