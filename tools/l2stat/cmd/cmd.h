/* SPDX-License-Identifier: GPL-2.0-only */
/* The commands. Only they read the options. */
#ifndef L2STAT_CMD_H
#define L2STAT_CMD_H

#include "sink/sink.h"
#include "source/recording.h"
#include "source/source.h"

struct options {
	char **events, **lists, **cpu_lists;
	int nr_events, nr_lists, nr_cpu_lists;
	char **words;		/* arguments before "--" */
	int nr_words;
	char **command;		/* after it, or NULL */
	const char *output, *identifier, *cgroup, *sort, *command_output, *dump;
	struct ranges clusters, codes;
	double interval, time;
	uint64_t count, top, pid, bytes_per_beat, runs, warmup, frequency;
	struct rule *rules;
	int nr_rules;
	enum style style;
	enum row_kind by;
	bool per_core, per_kind, task, call_graph, append, rate, has_warmup, save;
};

/* All that is known of the machine, and what is to be counted on it. */
struct setup {
	struct machine machine;
	struct catalog catalog;
	struct plan plan;
};

/* setup.c */
void setup_clusters(struct setup *s, const struct options *opt);
void setup_machine(struct setup *s, const struct options *opt);
void setup_lists(struct setup *s, const struct options *opt, enum scope scope);
void setup_cores(struct setup *s);
void setup_columns(struct setup *s, const struct options *opt);
json_t *describe_run(const struct setup *s, const struct options *opt);
void require_cluster_pmu(const struct setup *s, const char *command);

/* choose.c */
struct ranking choose_ranking(const struct schema *s, bool by_user, const struct options *opt);
enum scope choose_scope(const struct options *opt);
void show_column(struct schema *s, const char *name, const char *file);
void show_chosen_columns(struct schema *s, const struct options *opt, const char *file);
void hide_details(struct schema *s);
void refuse_to_overwrite(const struct options *opt, const char *input);

int cmd_stat(struct setup *s, const struct options *opt);
int cmd_top(struct setup *s, const struct options *opt);
int cmd_compare(struct setup *s, const struct options *opt);
int cmd_record(struct setup *s, const struct options *opt);
int cmd_report(struct setup *s, const struct options *opt);
int cmd_profile(struct setup *s, const struct options *opt);
int cmd_list(struct setup *s, const struct options *opt);
int cmd_topology(struct setup *s, const struct options *opt);
int cmd_encode(struct setup *s, const struct options *opt);
int cmd_doctor(struct setup *s, const struct options *opt);
int cmd_scan(struct setup *s, const struct options *opt);
int cmd_selftest(struct setup *s, const struct options *opt);

#endif /* L2STAT_CMD_H */
