// SPDX-License-Identifier: GPL-2.0-only
/*
 * l2test [OPTION]... SUITE[.TEST]... [NAME=VALUE]...
 *
 * Runs each test in its own process, and reports in KTAP. Of a suite, it runs the
 * tests that the machine has the abilities for; "machine.abilities" compares those
 * with what is expected. A test that is named in full must be able to run.
 *
 *   --model=NAME=VALUE  a live option of the model,
 *   --param=NAME=VALUE  a parameter of the module, or
 *   --no-load           no module, for these tests only
 *   --varies=MASK       only the tests that vary with all of this (enum varies)
 *   timeout=SECONDS     for each test
 */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "l2test.h"

static int timeout_s;

static struct test {
	const char *name;
	unsigned int needs;
	enum varies varies;
	void (*run)(void);
} tests[512];
static int nr_tests;
static char **arguments;

void add_test(const char *name, unsigned int needs, enum varies varies, void (*run)(void))
{
	CHECK(nr_tests < ARRAY_SIZE(tests));
	tests[nr_tests++] = (struct test){ name, needs, varies, run };
}

/* What follows @start in @arg, or NULL. */
static const char *after(const char *arg, const char *start)
{
	return strncmp(arg, start, strlen(start)) ? NULL : arg + strlen(start);
}

/* The last one wins. */
static const char *argument(const char *start)
{
	const char *value = NULL;

	for (char **arg = arguments; *arg; arg++)
		value = after(*arg, start) ?: value;
	return value;
}

const char *expected(const char *name)
{
	const char *value = argument(str("%s=", name)) ?: machine_says(str("expect %s=", name));

	if (!value)
		fail_at(__FILE__, __LINE__, "this test needs the argument %s=", name);
	return value;
}

static bool is_named(const struct test *test, const char *arg)
{
	size_t n = strlen(arg);

	return !strncmp(test->name, arg, n) && (!test->name[n] || test->name[n] == '.');
}

/* Undo what a test may have changed, also if it failed half-way. */
static void tidy_up(const char *online, const char *paranoid)
{
	port(PORT_ACCESS_EVENT, PORT_OFF);
	port(PORT_STEADY, PORT_OFF);
	port(PORT_USER_ONLY, 0);
	port(PORT_INJECTED_ONLY, 0);
	port(PORT_FREE_LINE, PORT_ALL_CLUSTERS);
	spill(paranoid, "/proc/sys/kernel/perf_event_paranoid");
	if (strcmp(online, slurp("/sys/devices/system/cpu/online")))
		for (int cpu = 0; cpu < nr_cpus; cpu++)
			spill("1", "/sys/devices/system/cpu/cpu%d/online", cpu);
}

static bool run_test(const struct test *test)
{
	char *paranoid = slurp("/proc/sys/kernel/perf_event_paranoid");
	char *online = slurp("/sys/devices/system/cpu/online");
	pid_t pid = fork_child();
	int status;

	if (!pid) {
		setpgid(0, 0);
		alarm(timeout_s);
		discover();
		if (test->needs & ~abilities)
			fail_at(__FILE__, __LINE__, "the machine lacks the abilities %#x",
				test->needs & ~abilities);
		test->run();
		fflush(stdout);
		_exit(0);
	}
	waitpid(pid, &status, 0);
	kill(-pid, SIGKILL);
	/* We are the subreaper, so this waits until their events are closed. */
	while (wait(NULL) > 0)
		;
	if (WIFSIGNALED(status))
		printf("# %s\n", WTERMSIG(status) == SIGALRM ? "timed out" :
							       strsignal(WTERMSIG(status)));
	tidy_up(online, paranoid);
	return !status;
}

/* The hardware never changes under a loaded driver. */
static void unload(void)
{
	int status;

	AWAIT(!exists("/sys/module/l2cache_pmu") || (sh_status(&status, RMMOD), !status));
}

static void set_stage(void)
{
	const char *parameters = "", *value;

	unload();
	for (char **arg = arguments; *arg; arg++) {
		value = after(*arg, "--model=");
		if (value && port_at(PORT_OPTION, strlen(value), (uintptr_t)value))
			fail_at(__FILE__, __LINE__, "%s is no live option", value);
		value = after(*arg, "--param=");
		if (value)
			parameters = str("%s %s", parameters, value);
	}
	if (!argument("--no-load"))
		sh(INSMOD "%s", parameters);
}

static void clear_stage(bool load)
{
	unload();
	port(PORT_RESET_OPTIONS, 0);
	if (load)
		sh(INSMOD);
}

static int choose_tests(const struct test **plan, int room)
{
	enum varies varies = atoi(argument("--varies=") ?: "0");
	int planned = 0;

	for (char **arg = arguments; *arg; arg++) {
		bool known = **arg == '-' ? after(*arg, "--model=") || after(*arg, "--param=") ||
					    after(*arg, "--varies=") || !strcmp(*arg, "--no-load") :
					    !!strchr(*arg, '=');

		for (const struct test *test = tests; test < tests + nr_tests; test++) {
			if (!is_named(test, *arg))
				continue;
			known = true;
			if (varies & ~test->varies ||
			    (test->needs & ~abilities && strcmp(test->name, *arg)))
				continue;
			CHECK(planned < room);
			plan[planned++] = test;
		}
		if (!known)
			fail_at(__FILE__, __LINE__, "no test or option is called %s", *arg);
	}
	return planned;
}

int main(int argc, char **argv)
{
	bool staged, was_loaded = exists("/sys/module/l2cache_pmu");
	const struct test *plan[ARRAY_SIZE(tests) * 2];
	int planned, failed = 0;

	arguments = argv + 1;
	setlinebuf(stdout);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 65536, 65536 });
	timeout_s = atoi(argument("timeout=") ?: "120");
	staged = argument("--model=") || argument("--param=") || argument("--no-load");
	if (staged)
		set_stage();
	discover();
	planned = choose_tests(plan, ARRAY_SIZE(plan));

	printf("KTAP version 1\n1..%d\n", planned);
	for (int i = 0; i < planned; i++) {
		uint64_t start = now_ns();
		bool ok = run_test(plan[i]);

		printf("%s %d %s # %llu ms\n", ok ? "ok" : "not ok", i + 1, plan[i]->name,
		       (now_ns() - start) / MS);
		failed += !ok;
	}
	if (staged)
		clear_stage(was_loaded);
	return failed || !planned;
}
