// SPDX-License-Identifier: GPL-2.0-only
/*
 * rmmod at the worst moments. The plan runs these with freed memory poisoned, so
 * that a pointer which the perf core has kept brings the kernel down.
 */
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "l2test.h"

#define REASON	"/sys/module/l2cache_pmu/parameters/pinned"
#define USERS	"/sys/module/l2cache_pmu/refcnt"

/* The program rmmod would take longer to start than these windows last. */
static bool unloads(void)
{
	return !syscall(SYS_delete_module, "l2cache_pmu", O_NONBLOCK);
}

static void load(void)
{
	sh(INSMOD);
	discover();
}

static pid_t start_sleeper(void)
{
	return SPAWN({ pause(); });
}

/* The module stays for as long as @member is open, and says why. */
static void check_held_by(int member)
{
	CHECK(!unloads());
	sleep_ms(100);
	CHECK(!unloads());
	HAS(slurp(REASON), "software event");
	reading(member);
	enable(member);
	disable(member);
	close(member);
	AWAIT(unloads());
	load();
}

TEST(unload, member_outlives_its_task, L2CORE, KERNEL)
{
	pid_t child = start_sleeper();
	int leader = OPEN(&l2core, code(0), .pid = child);
	int member = OPEN(NULL, PERF_COUNT_SW_TASK_CLOCK, .pid = child, ON(-1), IN(leader));

	end_process(child);
	close(leader);
	check_held_by(member);
}

TEST(unload, member_of_a_living_task, L2CORE, KERNEL)
{
	int member = OPEN(NULL, PERF_COUNT_SW_TASK_CLOCK, .pid = getpid(), ON(-1));

	close(OPEN(&l2core, code(0), IN(member)));
	check_held_by(member);
}

TEST(unload, member_outlives_its_cpu, L2CORE, KERNEL)
{
	int cpu = B->cpus[1], leader = OPEN(&l2core, code(0), ON(cpu));
	int member = OPEN(NULL, PERF_COUNT_SW_CPU_CLOCK, ON(cpu), IN(leader));

	set_online(cpu, false);
	close(leader);
	check_held_by(member);
}

TEST(unload, member_that_has_moved, ANY, KERNEL)
{
	int cpu = server(B), leader = OPEN(B, code(0));
	int member = OPEN(NULL, PERF_COUNT_SW_CPU_CLOCK, ON(cpu), IN(leader));

	set_online(cpu, false);
	close(leader);
	check_held_by(member);
}

TEST(unload, the_reason_is_given_once, ANY, NEITHER)
{
	sh(RMMOD);
	load();
	new_log();
	for (int i = 0; i < 2; i++) {
		int leader = OPEN(A, code(0));
		int member = OPEN(NULL, PERF_COUNT_SW_CPU_CLOCK, ON(server(A)), IN(leader));

		close(leader);
		HAS(sh("l2stat doctor"), "l2cache_pmu cannot be unloaded: a software event");
		close(member);
		AWAIT(!*slurp(REASON));
	}
	EQUAL(count_text(new_log(), "cannot be unloaded: a software event"), 1);
	EQUAL(count_text(sh("l2stat doctor"), "unloaded"), 0);
}

static void *close_one(void *fd)
{
	close((long)fd);
	return NULL;
}

/* A closing tracepoint leaves the group at once, and our context a grace period later. */
TEST(unload, members_still_closing, ANY, KERNEL)
{
	struct pmu tracepoints = { .type = PERF_TYPE_TRACEPOINT };
	int cpu = server(B), leader;
	pthread_t threads[16];
	uint64_t group[32];
	long fd[16];
	glob_t ids;

	/* Each of its wake-ups makes the perf core walk that CPU's contexts. */
	SPAWN({
		pin(cpu);
		OPEN(NULL, PERF_COUNT_SW_PAGE_FAULTS, .pid = getpid(), ON(-1), .attr.pinned = 1);
		for (;;)
			sleep_ms(1);
	});
	EQUAL(glob("/sys/kernel/debug/tracing/events/{timer,cpuhp,module,signal}/*/id", GLOB_BRACE,
		   NULL, &ids), 0);
	CHECK(ids.gl_pathc >= ARRAY_SIZE(fd));
	leader = OPEN(B, code(0), .attr.read_format = PERF_FORMAT_GROUP);
	for (int i = 0; i < ARRAY_SIZE(fd); i++)
		fd[i] = OPEN(&tracepoints, atoi(slurp("%s", ids.gl_pathv[i])), ON(cpu), IN(leader));
	for (int i = 0; i < ARRAY_SIZE(fd); i++)
		EQUAL(pthread_create(&threads[i], NULL, close_one, (void *)fd[i]), 0);
	AWAIT(read(leader, group, sizeof(group)) > 0 && group[0] == 1);
	close(leader);
	AWAIT(unloads());
	for (int i = 0; i < ARRAY_SIZE(fd); i++)
		pthread_join(threads[i], NULL);
	load();
}

static void fork_for_ever(void)
{
	for (;;)
		waitpid(SPAWN({ burst(code(0), 1000); }), NULL, 0);
}

TEST(unload, a_tree_of_tasks_is_killed, L2CORE, KERNEL)
{
	for (int round = 0; round < 3; round++) {
		bool *ready = shared_memory(sizeof(*ready));
		pid_t root = SPAWN({
			int leader = OPEN(NULL, PERF_COUNT_SW_TASK_CLOCK, .pid = getpid(), ON(-1),
					  .attr.inherit = 1);

			OPEN(&l2core, code(0), IN(leader), .attr.inherit = 1);
			OPEN(&l2core, rival(0), .attr.inherit = 1);
			for (int i = 0; i < 3; i++)
				SPAWN({ fork_for_ever(); });
			*ready = true;
			pause();
		});

		AWAIT(__atomic_load_n(ready, __ATOMIC_RELAXED));
		sleep_ms(20 * round);
		kill(root, SIGKILL);
		AWAIT(unloads());
		waitpid(root, NULL, 0);
		load();
	}
}

static int rotation_timers(void)
{
	return count_text(slurp("/proc/timer_list"), "perf_mux_hrtimer_handler");
}

TEST(unload, with_a_rotation_pending, ANY, KERNEL)
{
	int first, second;

	AWAIT(!rotation_timers());
	EQUAL(spill("60000", PMUS "/%s/perf_event_mux_interval_ms", A->name), 0);
	first = OPEN(A, code(0), .attr.exclusive = 1);
	second = OPEN(A, code(1));
	close(second);
	close(first);
	CHECK(rotation_timers() > 0);
	CHECK(unloads());
	EQUAL(rotation_timers(), 0);
	load();
}

/* A new interval arms the timers, even once the PMU has left the perf core's list. */
TEST(unload, while_the_interval_is_written, ANY, KERNEL)
{
	int cpu = server(A);
	pid_t writer;

	AWAIT(!rotation_timers());
	pin(B->cpus[0]);
	writer = SPAWN({
		pin(cpu);
		while (TRY(A, UINT64_MAX, ON(cpu)) != -ENOENT)
			usleep(200);
		spill("60000", PMUS "/%s/perf_event_mux_interval_ms", A->name);
	});
	AWAIT(unloads());
	join(writer);
	EQUAL(rotation_timers(), 0);
	load();
}

TEST(unload, at_once_after_perf, ANY, KERNEL)
{
	char *events = str("-a -e l2cache/event=%d/ -e l2cache/event=%d/", code(0), code(1));

	if (abilities & L2CORE)
		events = str("-e l2core/event=%d/ -e l2core/event=%d/", code(0), rival(0));
	sh("perf stat %s -- sh -c 'true & wait'", events);
	CHECK(unloads());
	load();
	sh(RECORD "-a -e %s/event=%d/ true", A->name, code(0));
	CHECK(unloads());
	load();
}

/* No time passes here, so a reference that is dropped only by polling would show. */
TEST(unload, at_once_after_the_last_close, ANY, KERNEL)
{
	const struct pmu *last[] = { B, abilities & L2CORE ? &l2core : A };

	for (int i = 0; i < ARRAY_SIZE(last); i++) {
		int fd[] = { OPEN(A, code(0)), OPEN(last[i], code(1)), OPEN(last[i], code(2)) };

		for (int k = 0; k < ARRAY_SIZE(fd); k++)
			close(fd[k]);
		CHECK(unloads());
		load();
	}
}

/* The move has events of its own, which hold the module. They must end with it. */
TEST(unload, closed_during_a_move, ANY, KERNEL)
{
	int held = 0;

	pin(A->cpus[0]);
	for (int i = 0; i < 5; i++) {
		int cpu = server(B), fd = OPEN(B, code(0));
		pid_t child = SPAWN({ set_online(cpu, false); });

		while (server(B) == cpu)
			;
		close(fd);
		held += !!atoi(slurp(USERS));
		join(child);
		EQUAL(atoi(slurp(USERS)), 0);
		set_online(cpu, true);
	}
	printf("# the move outlasted the close %d times\n", held);
	CHECK(unloads());
	load();
}
