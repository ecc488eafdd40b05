// SPDX-License-Identifier: GPL-2.0-only
/* The user's command, signals, and waiting for either. */
#include <fcntl.h>
#include <limits.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "base/process.h"

/* After a signal to stop, a reader gets this many seconds to take more output. */
#define LAST_CHANCE	1

void process_prepare(struct process *p)
{
	*p = (struct process){ .signals = -1, .old_sigpipe = signal(SIGPIPE, SIG_IGN) };
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, NULL, &p->old_mask);
	getrlimit(RLIMIT_NOFILE, &p->old_files);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ p->old_files.rlim_max, p->old_files.rlim_max });
}

/*
 * From now on signals stay blocked and are fetched, so none can cut a frame in
 * half. Whatever can block must then go through process_poll().
 */
void process_listen(struct process *p)
{
	static const int stops[] = { SIGINT, SIGTERM, SIGHUP };
	struct sigaction action;
	sigset_t awaited;

	if (p->signals >= 0)
		return;
	sigemptyset(&awaited);
	sigaddset(&awaited, SIGCHLD);
	sigaddset(&awaited, SIGWINCH);
	for (int i = 0; i < ARRAY_SIZE(stops); i++)
		if (!sigaction(stops[i], NULL, &action) && action.sa_handler != SIG_IGN)
			sigaddset(&awaited, stops[i]);
	sigprocmask(SIG_BLOCK, &awaited, NULL);
	p->signals = signalfd(-1, &awaited, SFD_CLOEXEC);
	if (p->signals < 0)
		die("cannot listen for signals: %m");
}

void process_stop_listening(struct process *p)
{
	struct signalfd_siginfo taken;

	if (p->signals < 0)
		return;
	/* The Ctrl-C that ended a recording must not end its report too. */
	while (poll(&(struct pollfd){ p->signals, POLLIN }, 1, 0) > 0 &&
	       read(p->signals, &taken, sizeof(taken)) > 0)
		;
	close(p->signals);
	p->signals = -1;
	sigprocmask(SIG_SETMASK, &p->old_mask, NULL);
}

void child_set_output(struct process *p, const char *where)
{
	if (!where)
		return;
	p->output = same_name(where, "stderr") ? STDERR_FILENO :
		    open(same_name(where, "null") ? "/dev/null" : where,
			 O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	if (p->output < 0)
		die("%s: %m", where);
}

static void become(struct process *p, char **argv, bool detached)
{
	if (detached) {
		int null = open("/dev/null", O_RDWR | O_CLOEXEC);

		setsid();
		dup2(null, STDIN_FILENO);
		dup2(null, STDOUT_FILENO);
	}
	if (p->output)
		dup2(p->output, STDOUT_FILENO);
	setrlimit(RLIMIT_NOFILE, &p->old_files);
	signal(SIGPIPE, p->old_sigpipe);
	sigprocmask(SIG_SETMASK, &p->old_mask, NULL);
	execvp(argv[0], argv);
}

/*
 * The child waits for child_release(), so that events can be opened on it first.
 * A @detached command has no input or output, and child_kill() ends all of it.
 */
void child_fork(struct process *p, char **argv, bool detached)
{
	int go[2], failure[2], err;
	char byte;

	if (pipe2(go, O_CLOEXEC) || pipe2(failure, O_CLOEXEC))
		die("cannot make a pipe: %m");
	fflush(NULL);
	p->child = fork();
	if (p->child < 0)
		die("cannot fork: %m");
	if (!p->child) {
		close(go[1]);
		/* If we die of an error, the command is not left running unmeasured. */
		prctl(PR_SET_PDEATHSIG, SIGTERM);
		if (read(go[0], &byte, 1) != 1)
			_exit(EXIT_TROUBLE);
		become(p, argv, detached);
		err = errno;
		_exit(write(failure[1], &err, sizeof(err)) < 0 ? EXIT_TROUBLE : 127);
	}
	close(go[0]);
	close(failure[1]);
	p->go = go[1];
	p->failure = failure[0];
	p->own_group = detached ? p->child : 0;
}

/* Returns 0, or the status that a shell gives for a command that it cannot run. */
int child_release(struct process *p, const char *name)
{
	int err;
	bool failed = write(p->go, "", 1) == 1 && read(p->failure, &err, sizeof(err)) > 0;

	close(p->go);
	close(p->failure);
	if (!failed)
		return 0;
	note("cannot run %s: %s", name, strerror(err));
	return err == ENOENT ? 127 : 126;
}

static bool reap(struct process *p, int flags)
{
	int raw;

	if (!p->child || waitpid(p->child, &raw, flags) != p->child)
		return false;
	p->status = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
	p->child = 0;
	return true;
}

/* A terminal signals the whole job, except that a hangup is for the session's leader. */
static bool reached_command(const struct signalfd_siginfo *info)
{
	return info->ssi_code == SI_KERNEL && !(info->ssi_signo == SIGHUP && getsid(0) == getpid());
}

/* Returns TIME_UP if the signal means nothing. */
static enum wakeup take_signal(struct process *p)
{
	struct signalfd_siginfo info;

	if (read(p->signals, &info, sizeof(info)) != sizeof(info))
		return TIME_UP;
	if (info.ssi_signo == SIGCHLD)
		return reap(p, WNOHANG) ? CHILD_ENDED : TIME_UP;
	if (info.ssi_signo == SIGWINCH)
		return RESIZED;
	if (p->child && !p->own_group && !reached_command(&info))
		kill(p->child, info.ssi_signo);
	p->told_to_stop = true;
	return INTERRUPTED;
}

enum wakeup process_poll(struct process *p, double deadline, struct pollfd *fds, int n)
{
	enum wakeup why = p->put_off;

	p->put_off = TIME_UP;
	fds[0] = (struct pollfd){ p->signals, POLLIN };
	while (why == TIME_UP) {
		double left = fmin(fmax(deadline - now(), 0), 3600);
		struct timespec timeout = { left, (left - (long)left) * 1e9 };
		int ready = ppoll(fds, n, &timeout, NULL);

		if (ready > 0)
			why = fds[0].revents ? take_signal(p) : READY;
		if (why == TIME_UP && now() >= deadline)
			break;
	}
	return why;
}

enum wakeup process_wait(struct process *p, double deadline)
{
	struct pollfd signals;
	enum wakeup why;

	do {
		why = process_poll(p, deadline, &signals, 1);
	} while (why == RESIZED);
	return why;
}

/* Returns 0 or an errno; EINTR if we were told to stop while the reader takes nothing. */
int process_write(struct process *p, int fd, const char *text, size_t size)
{
	enum wakeup put_off = p->put_off;
	int err = 0;

	p->put_off = TIME_UP;
	while (size && !err) {
		struct pollfd fds[2] = { {}, { fd, POLLOUT } };
		enum wakeup why;
		ssize_t n;

		why = process_poll(p, p->told_to_stop ? now() + LAST_CHANCE : INFINITY, fds, 2);
		if (why == TIME_UP) {
			err = EINTR;
		} else if (why != READY) {
			put_off = MAX(put_off, why);
		} else {
			/* A pipe that is ready has room for this much. */
			n = write(fd, text, MIN(size, PIPE_BUF));
			err = n < 0 && errno != EAGAIN ? errno : 0;
			text += MAX(n, 0);
			size -= MAX(n, 0);
		}
	}
	p->put_off = put_off;
	return err;
}

/* For a child that stops itself. Returns false if it has ended instead. */
bool child_await_stop(struct process *p)
{
	siginfo_t info = {};

	waitid(P_PID, p->child, &info, WSTOPPED | WEXITED | WNOWAIT);
	return info.si_code == CLD_STOPPED;
}

void child_kill(struct process *p)
{
	if (p->own_group)
		kill(-p->own_group, SIGKILL);
	reap(p, 0);
	/* If we are a subreaper, the rest of the group are our children now. */
	while (p->own_group && waitpid(-p->own_group, NULL, 0) > 0)
		;
	p->own_group = 0;
}

/* The command's status as a shell gives it, or 0 if there was none. */
int child_finish(struct process *p)
{
	while (p->child)
		process_wait(p, INFINITY);
	return p->status;
}

/* Runs a command to its end, and returns its status. */
int child_run(struct process *p, char **argv, bool detached)
{
	int failure;

	child_fork(p, argv, detached);
	failure = child_release(p, *argv);
	while (p->child && !(detached && p->told_to_stop))
		process_wait(p, INFINITY);
	/* What it has left running stays, since it may have been started for the next command. */
	if (p->child)
		child_kill(p);
	p->own_group = 0;
	return failure ?: p->status;
}

bool can_run(const char *name)
{
	char *folders = must(strdup(getenv("PATH") ?: "/bin:/usr/bin")), *rest = folders;
	bool found = strchr(name, '/') && !access(name, X_OK);

	while (rest && *name && !found && !strchr(name, '/')) {
		const char *folder = strsep(&rest, ":");
		char *path = format("%s/%s", *folder ? folder : ".", name);

		found = !access(path, X_OK);
		free(path);
	}
	free(folders);
	return found;
}
