/* SPDX-License-Identifier: GPL-2.0-only */
/* From figures to a verdict. Documentation/how-to/reading-results.rst explains the thresholds. */
#ifndef L2STAT_DIAGNOSIS_H
#define L2STAT_DIAGNOSIS_H

#include "derive/derive.h"

/* Fewer instructions are little more than the start of a program. */
#define ENOUGH_INSTRUCTIONS	1e6

enum level { LEVEL_1, LEVEL_2, LAST_LEVEL, NR_LEVELS };

/* What is not known is NaN. */
struct evidence {
	double instructions, ipc;
	double stall;			/* in percent of the cycles */
	bool stall_is_bound;
	double mpki[NR_LEVELS];
	double lost_lines;		/* to other cores, for each thousand instructions */
};

struct diagnosis {
	enum { UNSURE, CACHE, ELSEWHERE } verdict;
	char *reasons[6];		/* sentences; NULL after the last */
	bool too_little_work;
};

/* The value of the column @name, shown or not, or NaN. */
double value_named(const struct view *v, const struct line *line, const char *name);
struct evidence evidence_of(const struct view *v, const struct line *line);
struct diagnosis diagnose(const struct evidence *e);
/* Each of these gives a sentence, or NULL if there is no such sign. @system may be NULL. */
char *sign_of_saturation(const struct view *system);
char *sign_of_sharing(const struct evidence *e);

/* summary.c: the findings of a whole recording, as an array of sentences. */
json_t *summarise(const struct view *v, int ranked_by);

#endif /* L2STAT_DIAGNOSIS_H */
