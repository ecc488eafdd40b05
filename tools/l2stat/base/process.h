/* SPDX-License-Identifier: GPL-2.0-only */
/* The user's command, signals, and waiting for either. */
#ifndef L2STAT_PROCESS_H
#define L2STAT_PROCESS_H

#include <poll.h>
#include <signal.h>
#include <sys/resource.h>

#include "base/util.h"

enum wakeup { TIME_UP, READY, RESIZED, INTERRUPTED, CHILD_ENDED };

struct process {
	sigset_t old_mask;
	sighandler_t old_sigpipe;
	struct rlimit old_files;
	int signals;		/* a signalfd */
	bool told_to_stop;
	enum wakeup put_off;	/* what happened during a write, or TIME_UP */
	pid_t child;
	pid_t own_group;	/* of a detached command; it can outlive its leader */
	int output;		/* for the command's standard output, or 0 to leave it ours */
	int go, failure;	/* pipes to and from the child, until it has run the command */
	int status;
};

void process_prepare(struct process *p);
void process_listen(struct process *p);
/* From now on a signal has its usual effect again. */
void process_stop_listening(struct process *p);
/* The first of @fds is for this function to fill in. */
enum wakeup process_poll(struct process *p, double deadline, struct pollfd *fds, int n);
enum wakeup process_wait(struct process *p, double deadline);
int process_write(struct process *p, int fd, const char *text, size_t size);

/* @where is a file to add to, "stderr", "null", or NULL for our own standard output. */
void child_set_output(struct process *p, const char *where);
void child_fork(struct process *p, char **argv, bool detached);
int child_release(struct process *p, const char *name);
bool child_await_stop(struct process *p);
void child_kill(struct process *p);
int child_finish(struct process *p);
int child_run(struct process *p, char **argv, bool detached);
/* Whether execvp() would find the program. */
bool can_run(const char *name);

/* helper.c */
struct helper {
	pid_t pid;
	int input, output;	/* pipes */
	FILE *messages;
};

/* A helper that runs @apart gets no signal from the terminal. */
void helper_start(struct helper *h, const struct process *p, char **argv, bool apart);
/* Closes its input and waits. Returns 0, or -1 and sets last_error() from its messages. */
int helper_finish(struct helper *h, const char *name);

#endif /* L2STAT_PROCESS_H */
