/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of l2stat compare. */
#ifndef L2STAT_COMPARE_H
#define L2STAT_COMPARE_H

#include "cmd/cmd.h"

/* What a run's counts depend on, besides the program. An unknown text is empty. */
struct conditions {
	const char *side;		/* the label of the subject */
	enum row_kind scope;
	bool user_mode_only;
	cpu_set_t cpus;
	long online;
	char *cores, *model, *hardware;
};

struct compare {
	const struct options *opt;
	struct comparison comparison;
	struct recording *recordings[MAX_SUBJECTS];	/* NULL for a command */
	struct conditions first;			/* of the first run that was seen */
	bool per_second;				/* events are compared as rates */
	bool for_table;					/* of the defaults, only a table's */
	bool recorded_shell, recorded_program;		/* what recorded commands began with */
	struct looks looks;
};

/* conditions.c: @machine is as describe_machine() gives it. This dies if a rule is at stake. */
void check_conditions(struct compare *c, int subject, json_t *machine, enum row_kind scope,
		      bool user_mode_only);

/* samples.c */
void take_view(struct compare *c, int subject, const struct view *v, bool timed);
bool has_command(const struct recording *r);
void take_recording(struct compare *c, int subject);

/* runs.c: returns false if it was interrupted. */
bool take_commands(struct compare *c, struct setup *s);

#endif /* L2STAT_COMPARE_H */
