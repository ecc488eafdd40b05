// SPDX-License-Identifier: GPL-2.0-only
/*
 * Commands that are given as one argument, and so need a shell to split them.
 *
 * "l2stat record -- ./app" runs no shell, so a shell's start must not be counted when compare runs
 * './app' either. The shell stops itself first, and counting begins as it runs the program.
 */
#include <fnmatch.h>

#include "cmd/cmd.h"

#define BLANKS	" \t"

char **shell_words(const char *command)
{
	const char *words[5] = { "/bin/sh", "-c", "--", command, NULL };

	return memcpy(must(malloc(sizeof(words))), words, sizeof(words));
}

int run_preparation(struct process *p, const char *command)
{
	char **argv = shell_words(command);
	int status = child_run(p, argv, true);

	free(argv);
	if (status && !p->told_to_stop)
		note("--prepare: %s failed with status %d", command, status);
	return status;
}

/* The end of the word at @at, or NULL if it has an operator of the shell or runs a command. */
static const char *end_of_word(const char *at)
{
	char quote = 0, last = 0;

	for (; *at && (quote || !strchr(BLANKS, *at)); last = *at++) {
		if (*at == '\\' && quote != '\'' && at[1])
			at++;
		else if (strchr("'\"", *at) && (!quote || quote == *at))
			quote ^= *at;
		else if (quote != '\'' && (*at == '`' || (*at == '(' && last == '$')))
			return NULL;
		else if (!quote &&
			 (strchr(";|()\n", *at) || (*at == '&' && last != '<' && last != '>')))
			return NULL;
	}
	return at;
}

/* The first word that is no assignment, without its quotes. @start gets its place. */
static char *program_of(const char *command, const char **start)
{
	const char *end = command;
	char *word = NULL, *to;

	do {
		free(word);
		*start = end + strspn(end, BLANKS);
		end = end_of_word(*start);
		word = must(strndup(*start, end ? end - *start : 0));
	} while (!fnmatch("[A-Za-z_]*([A-Za-z0-9_])=*", word, FNM_EXTMATCH));
	to = word;
	for (const char *from = word; *from; from++)
		if (!strchr("'\"\\", *from))
			*to++ = *from;
	*to = '\0';
	return word;
}

char *shell_stop_before(const char *command)
{
	const char *start, *at = command;
	char *program = program_of(command, &start);
	bool is_program = *program && (strchr(program, '/') || can_run(program));

	free(program);
	while (at && *at)
		at = end_of_word(at + strspn(at, BLANKS));
	if (!at || !is_program)
		return NULL;
	return format("kill -STOP $$; %.*s exec %s", (int)(start - command), command, start);
}

bool starts_with_shell(const char *command)
{
	const char *start;
	char *program = program_of(command, &start);
	bool is_shell = !fnmatch("?(a|ba|da|k|z)sh", basename(program), FNM_EXTMATCH);

	free(program);
	return is_shell;
}
