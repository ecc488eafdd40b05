// SPDX-License-Identifier: GPL-2.0-only
/* Programs that we run for our own needs, such as perf, beside the user's command. */
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/process.h"

void helper_start(struct helper *h, const struct process *p, char **argv, bool apart)
{
	int input[2], output[2];

	if (pipe2(input, O_CLOEXEC) || pipe2(output, O_CLOEXEC))
		die("cannot make a pipe: %m");
	*h = (struct helper){ 0, input[1], output[0], tmpfile() };
	if (!h->messages)
		die("cannot make a temporary file: %m");
	fflush(NULL);
	h->pid = fork();
	if (h->pid < 0)
		die("cannot fork: %m");
	if (!h->pid) {
		/* A Ctrl-C is for the user's command, and we end the helper afterwards. */
		if (apart)
			setpgid(0, 0);
		prctl(PR_SET_PDEATHSIG, SIGTERM);
		dup2(input[0], STDIN_FILENO);
		dup2(output[1], STDOUT_FILENO);
		dup2(fileno(h->messages), STDERR_FILENO);
		signal(SIGPIPE, SIG_DFL);
		sigprocmask(SIG_SETMASK, &p->old_mask, NULL);
		execvp(argv[0], argv);
		dprintf(STDERR_FILENO, "%s: %m\n", argv[0]);
		_exit(127);
	}
	close(input[0]);
	close(output[1]);
}

/* perf begins a message with a line that says only "Error:". */
static char *first_message(FILE *messages)
{
	char *line = NULL;
	size_t room = 0;

	rewind(messages);
	while (getline(&line, &room, messages) > 0) {
		*strchrnul(line, '\n') = '\0';
		if (strchr(line, ' '))
			return line;
	}
	free(line);
	return format("it gave no reason");
}

int helper_finish(struct helper *h, const char *name)
{
	char *message;
	int status;

	close(h->input);
	while (waitpid(h->pid, &status, 0) < 0 && errno == EINTR)
		;
	if (h->output >= 0)
		close(h->output);
	message = first_message(h->messages);
	fclose(h->messages);
	if (status)
		set_error("%s failed: %s", name, WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) :
									message);
	free(message);
	return status ? -1 : 0;
}
