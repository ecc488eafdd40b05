// SPDX-License-Identifier: GPL-2.0-only
/*
 * l2test SUITE[.TEST]... [NAME=VALUE]...
 *
 * Runs, each in its own process, those of the named tests that the machine has
 * the abilities for, and reports in KTAP. Nothing is skipped silently: the test
 * "machine.abilities" compares the abilities with those expected.
 */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "l2test.h"

static int timeout_s = 120;

static struct test {
	const char *name;
	unsigned int needs;
	void (*run)(void);
} tests[256];
static int nr_tests;
static char **arguments;

void add_test(const char *name, unsigned int needs, void (*run)(void))
{
	CHECK(nr_tests < ARRAY_SIZE(tests));
	tests[nr_tests++] = (struct test){ name, needs, run };
}

const char *expected(const char *name)
{
	size_t n = strlen(name);

	for (char **arg = arguments; *arg; arg++)
		if (!strncmp(*arg, name, n) && (*arg)[n] == '=')
			return *arg + n + 1;
	fail_at(__FILE__, __LINE__, "this test needs the argument %s=", name);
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

int main(int argc, char **argv)
{
	const struct test *plan[ARRAY_SIZE(tests) * 2];
	int planned = 0, failed = 0;

	arguments = argv + 1;
	setlinebuf(stdout);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 65536, 65536 });
	discover();

	for (char **arg = arguments; *arg; arg++) {
		bool known = strchr(*arg, '=');

		if (!strncmp(*arg, "timeout=", 8))
			timeout_s = atoi(*arg + 8);

		for (const struct test *test = tests; test < tests + nr_tests; test++) {
			if (!is_named(test, *arg))
				continue;
			known = true;
			if (!(test->needs & ~abilities) && planned < ARRAY_SIZE(plan))
				plan[planned++] = test;
		}
		if (!known)
			fail_at(__FILE__, __LINE__, "no test is called %s", *arg);
	}

	printf("KTAP version 1\n1..%d\n", planned);
	for (int i = 0; i < planned; i++) {
		uint64_t start = now_ns();
		bool ok = run_test(plan[i]);

		printf("%s %d %s # %llu ms\n", ok ? "ok" : "not ok", i + 1, plan[i]->name,
		       (now_ns() - start) / MS);
		failed += !ok;
	}
	return failed || !planned;
}
