/* SPDX-License-Identifier: GPL-2.0-only */
/* Running "perf record", for the commands that need samples. */
#ifndef L2STAT_SAMPLING_H
#define L2STAT_SAMPLING_H

#include "cmd/cmd.h"

/* For how many seconds a process or a cgroup is watched, unless the user says. */
#define DEFAULT_TIME	5

#define ADD(words, ...)	add_words(words, (const char *[]){ __VA_ARGS__, NULL })

/* The list always has a NULL after its last word. */
void add_words(struct words *words, const char *const *more);
/* Adds the events that stand for @column on each PMU. Returns whether they leave out the kernel. */
bool add_sampled_event(struct words *argv, const struct plan *p, int column);
/* Adds the options for the user's --pid or --cgroup. They must follow the events. */
void add_sampled_target(struct words *argv, const struct options *opt);
/* Adds the user's command, or else one that waits for as long as the user wants to watch. */
void add_sampled_command(struct words *argv, const struct options *opt);
/* Dies unless there is a command, a process or a cgroup. Returns the scope that it has. */
enum scope require_target(const struct options *opt, const char *command);
char *pid_list(const struct options *opt, const char *separator);
/* In words, such as "process 12". */
char *describe_target(const struct options *opt);
const char *how_to_install_perf(void);
/*
 * Prints and runs the command, which writes @data, and keeps earlier data if that fails. Returns
 * its status, and exits if it wrote nothing.
 */
int run_perf_record(struct process *p, const struct options *opt, struct words *argv,
		    const char *data, FILE *echo);

#endif /* L2STAT_SAMPLING_H */
