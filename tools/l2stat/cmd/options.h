/* SPDX-License-Identifier: GPL-2.0-only */
/* What the user asked for on the command line. */
#ifndef L2STAT_OPTIONS_H
#define L2STAT_OPTIONS_H

#include "sink/sink.h"

enum command_id {
	STAT, WHY, TOP, PROFILE, SHARING, COMPARE, RECORD, REPORT, LIST, TOPOLOGY, ENCODE, DOCTOR,
	SCAN, SELFTEST, NR_COMMANDS
};

/* The values of an option that may be repeated. */
struct words {
	char **word;
	int n;
};

struct pids {
	pid_t *pid;
	int n;
};

struct rules {
	struct rule *rule;
	int n;
};

struct options {
	char **arguments;	/* all, as they were typed */
	struct words words;	/* the arguments before "--" */
	char **command;		/* those after it, or NULL */
	struct words events, lists, cpu_lists, cgroups, names, prepare, processes;
	struct pids pids;
	struct rules rules;
	struct ranges clusters, codes;
	const char *output, *identifier, *sort, *command_output, *dump, *from, *to, *at;
	double interval, time;
	uint64_t count, top, bytes_per_beat, runs, max_runs, warmup, frequency, period;
	enum style style;
	enum row_kind by;
	bool per_core, per_kind, task, call_graph, append, rate, has_warmup, save;
	bool allow_inconclusive, help, version;
	/* Each option that was given has a bit here. */
	uint64_t given;
};

void options_parse(struct options *opt, int argc, char **argv);
/* The first given option that @command does not take, or NULL. @takers has a bit for each ID. */
const char *options_find_misfit(const struct options *opt, enum command_id command,
				unsigned int *takers);
void options_print_help(enum command_id command);

#endif /* L2STAT_OPTIONS_H */
