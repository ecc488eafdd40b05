/* SPDX-License-Identifier: GPL-2.0-only */
/* Several subjects, each a command or a recording, beside the first of them. */
#ifndef L2STAT_COMPARISON_H
#define L2STAT_COMPARISON_H

#include "derive/derive.h"
#include "derive/rule.h"

/* Each has a letter. */
#define MAX_SUBJECTS	26

/* One event or metric of one subject. */
struct measure {
	char *name, *unit;
	struct samples samples;
	bool estimated;
	bool incomplete;	/* some run's value leaves out a part of the work */
	struct change change;	/* from the first subject's */
};

struct subject {
	char *name;		/* the command or the file */
	char *label;		/* the user's name for it, or else its letter */
	long nr_samples;
	bool can_run_again;
	bool in_stretches;	/* its samples are parts of one run, not whole runs */
	bool is_one_run;	/* and that was a run of a command */
	struct measure measures[2 * MAX_COLUMNS + 1];
	int n;
};

/* What one rule says about one subject. */
struct judgement {
	const struct rule *rule;
	int subject;
	enum result result;
	bool has_values;
	bool more_runs_help;
	double runs_needed;	/* or NaN */
	char *reason;
};

/* After comparison_finish(), all subjects have the same measures in the same order. */
struct comparison {
	struct subject *subjects;
	struct judgement *judgements;
	char **warnings;
	const char *scope;	/* what the first subject counted, in words */
	int n, nr_judgements, nr_warnings;
};

/* comparison.c: the total of @v is one sample. @timed adds its length, as duration_time. */
void subject_add(struct subject *s, const struct view *v, bool timed);
struct measure *measure_named(struct subject *s, const char *name);
/* Takes @allocated over, and keeps only one of equal warnings. */
void comparison_warn(struct comparison *c, char *allocated);
void comparison_finish(struct comparison *c);

/* judge.c: this replaces the earlier judgements, and returns the worst result. */
enum result comparison_judge(struct comparison *c, const struct rule *rules, int n,
			     struct looks looks);
/* A change with its sign, in percent or else in the measure's own unit. */
char *change_text(double value, bool percent);
/* At least four digits, and no exponent. */
char *number_text(const char *before, double value);

#endif /* L2STAT_COMPARISON_H */
