/* SPDX-License-Identifier: GPL-2.0-only */
/* The commands. Only they read the options. */
#ifndef L2STAT_CMD_H
#define L2STAT_CMD_H

#include "cmd/options.h"
#include "source/recording.h"
#include "source/source.h"

/* All that is known of the machine, and what is to be counted on it. */
struct setup {
	struct machine machine;
	struct catalog catalog;
	struct plan plan;
	struct setup *system;	/* the same for a mesh's PMUs, or NULL */
};

/* setup.c */
void setup_clusters(struct setup *s, const struct options *opt);
void setup_machine(struct setup *s, const struct options *opt);
void setup_lists(struct setup *s, const struct options *opt, enum scope scope);
/* The machine, its built-in lists and its cores, for a second plan beside the first. */
void setup_quietly(struct setup *s, enum scope scope);
void setup_cores(struct setup *s);
void setup_columns(struct setup *s, const struct options *opt);
json_t *describe_run(const struct setup *s, const struct options *opt);
void require_cluster_pmu(const struct setup *s, const char *command);

/* systemplan.c: for the system's rows, a command calls the first before setup_columns(). */
void setup_system(struct setup *s);
bool is_system_entry(const struct entry *e);
/* Adds each event to the plans that have it. Returns the last column, unless it is the system's. */
struct column *setup_add_events(struct setup *s, const struct options *opt, const char *list);
void setup_system_defaults(struct setup *s, const struct options *opt);
void setup_finish_system(struct setup *s);

/* choose.c */
struct ranking choose_ranking(const struct schema *s, bool by_user, const struct options *opt);
enum scope choose_scope(const struct options *opt);
void show_column(struct schema *s, const char *name, const char *file);
void show_chosen_columns(struct schema *s, const struct options *opt, const char *file);
void hide_details(struct schema *s);
void refuse_to_overwrite(const struct options *opt, const char *input);

/* advice.c */
bool may_count_machine(void);
void require_privilege(const struct options *opt, enum scope scope);

/* range.c: the frames that --from, --to and --at choose. */
struct time_range choose_time_range(const struct options *opt, double start);

/* shell.c: commands that the user gave as one argument. */
char **shell_words(const char *command);
/* Returns the status, and says so if that is a failure. */
int run_preparation(struct process *p, const char *command);
/*
 * A command for the shell that stops it, and then replaces it with the program of @command.
 * NULL if the shell has more to do than to start one program.
 */
char *shell_stop_before(const char *command);
/* Whether the first word of @command is a shell. */
bool starts_with_shell(const char *command);

int cmd_stat(struct setup *s, const struct options *opt);
int cmd_why(struct setup *s, const struct options *opt);
int cmd_top(struct setup *s, const struct options *opt);
int cmd_compare(struct setup *s, const struct options *opt);
int cmd_record(struct setup *s, const struct options *opt);
int cmd_report(struct setup *s, const struct options *opt);
int cmd_profile(struct setup *s, const struct options *opt);
int cmd_sharing(struct setup *s, const struct options *opt);
int cmd_list(struct setup *s, const struct options *opt);
int cmd_topology(struct setup *s, const struct options *opt);
int cmd_encode(struct setup *s, const struct options *opt);
int cmd_doctor(struct setup *s, const struct options *opt);
int cmd_scan(struct setup *s, const struct options *opt);
int cmd_selftest(struct setup *s, const struct options *opt);

#endif /* L2STAT_CMD_H */
