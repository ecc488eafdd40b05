/* SPDX-License-Identifier: GPL-2.0-only */
/* Several subjects, each a command or a recording, beside the first of them. */
#ifndef L2STAT_COMPARISON_H
#define L2STAT_COMPARISON_H

#include "derive/derive.h"
#include "derive/statistics.h"

/* Each has a letter. */
#define MAX_SUBJECTS	26

/* One event or metric of one subject. */
struct measure {
	char *name, *unit;
	struct samples samples;
	bool estimated;
	struct change change;	/* from the first subject's */
	const char *broken;	/* the text of a rule */
};

struct subject {
	char *name;
	long nr_samples;
	bool in_stretches;	/* its samples are parts of one run, not whole runs */
	struct measure measures[MAX_COLUMNS + 1];
	int n;
};

/* After comparison_finish(), all subjects have the same measures in the same order. */
struct comparison {
	struct subject *subjects;
	int n;
};

/* As in "l3_miss > +5%". */
struct rule {
	const char *text;
	char name[4 * MAX_NAME + 1];
	bool above, or_equal, relative;
	double limit;
};

/* comparison.c: the total of @v is one sample. @timed adds its length, as duration_time. */
void subject_add(struct subject *s, const struct view *v, bool timed);
struct measure *measure_named(struct subject *s, const char *name);
void comparison_finish(struct comparison *c);

/* rule.c: parsing returns 0, or -1 and sets last_error(). Checking gives an exit status. */
int rule_parse(struct rule *r, const char *text);
int rule_check(const struct rule *r, struct comparison *c);

#endif /* L2STAT_COMPARISON_H */
