// SPDX-License-Identifier: GPL-2.0-only
/* The user's command, signals, and waiting for either. */
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "l2stat.h"

static sigset_t awaited, old_mask;
static sighandler_t old_sigpipe;
static struct rlimit old_files;
static pid_t child;
static pid_t own_group;	/* of a detached command; it can outlive its leader */
static int status;

/* Signals stay blocked and are fetched, so none can cut a sample in half. */
void process_prepare(void)
{
	static const int stops[] = { SIGINT, SIGTERM, SIGHUP };
	struct sigaction action;

	sigemptyset(&awaited);
	sigaddset(&awaited, SIGCHLD);
	for (int i = 0; i < ARRAY_SIZE(stops); i++)
		if (!sigaction(stops[i], NULL, &action) && action.sa_handler != SIG_IGN)
			sigaddset(&awaited, stops[i]);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &awaited, &old_mask);
	old_sigpipe = signal(SIGPIPE, SIG_IGN);

	getrlimit(RLIMIT_NOFILE, &old_files);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ old_files.rlim_max, old_files.rlim_max });
}

static void become(char **argv, bool detached)
{
	if (detached) {
		int null = open("/dev/null", O_RDWR | O_CLOEXEC);

		setsid();
		dup2(null, STDIN_FILENO);
		dup2(null, STDOUT_FILENO);
	}
	setrlimit(RLIMIT_NOFILE, &old_files);
	signal(SIGPIPE, old_sigpipe);
	sigprocmask(SIG_SETMASK, &old_mask, NULL);
	execvp(argv[0], argv);
}

/*
 * A @detached command has no input or output, and child_kill() ends all of it.
 * Returns 0, or the status that a shell gives for a command that it cannot run.
 */
int child_start(char **argv, bool detached)
{
	int report[2], err;
	bool failed;

	if (pipe2(report, O_CLOEXEC))
		die("cannot make a pipe: %m");
	fflush(NULL);
	child = fork();
	if (child < 0)
		die("cannot fork: %m");
	if (!child) {
		become(argv, detached);
		err = errno;
		_exit(write(report[1], &err, sizeof(err)) < 0 ? EXIT_TROUBLE : 127);
	}
	own_group = detached ? child : 0;
	close(report[1]);
	failed = read(report[0], &err, sizeof(err)) > 0;
	close(report[0]);
	if (!failed)
		return 0;
	note("cannot run %s: %s", argv[0], strerror(err));
	return err == ENOENT ? 127 : 126;
}

static bool reap(int flags)
{
	int raw;

	if (!child || waitpid(child, &raw, flags) != child)
		return false;
	status = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
	child = 0;
	return true;
}

/* A terminal signals the whole job, except that a hangup is for the session's leader. */
static bool reached_command(const siginfo_t *info)
{
	return info->si_code == SI_KERNEL && !(info->si_signo == SIGHUP && getsid(0) == getpid());
}

enum wakeup wait_until(double deadline)
{
	for (;;) {
		double left = fmin(fmax(deadline - now(), 0), 3600);
		struct timespec timeout = { left, (left - (long)left) * 1e9 };
		siginfo_t info;
		int sig = sigtimedwait(&awaited, &info, &timeout);

		if (sig == SIGCHLD && reap(WNOHANG))
			return CHILD_ENDED;
		if (sig > 0 && sig != SIGCHLD) {
			if (child && !own_group && !reached_command(&info))
				kill(child, sig);
			return INTERRUPTED;
		}
		if (now() >= deadline)
			return TIME_UP;
	}
}

void child_kill(void)
{
	if (own_group)
		kill(-own_group, SIGKILL);
	own_group = 0;
	reap(0);
}

/* The command's status as a shell gives it, or 0 if there was none. */
int child_finish(void)
{
	while (child)
		wait_until(INFINITY);
	return status;
}
