/* SPDX-License-Identifier: GPL-2.0-only */
/* The rules of --fail-if, and what samples say about them. */
#ifndef L2STAT_RULE_H
#define L2STAT_RULE_H

#include "derive/statistics.h"

#define DEFAULT_MAX_RUNS	100

/* As in "llc_miss > +5%". */
struct rule {
	const char *text;
	const char *name;
	const char *unit;	/* if it followed the name, as in the table; or NULL */
	bool above, or_equal, relative;
	double limit;
};

/* The worst comes last. */
enum result { PASSED, INCONCLUSIVE, FAILED };

/* Returns 0, or -1 and sets last_error(). */
int rule_parse(struct rule *r, const char *text);
const char *result_name(enum result result);

/*
 * While a rule is inconclusive, the runs are doubled and the rule is judged again. Each such look
 * is a further chance to be wrong, so the later looks get only a small risk each.
 */
struct looks {
	long first, most;	/* numbers of runs */
	long runs;		/* that the present look is based on */
	int nr_judgements;	/* at each look; any one of them can fail the comparison */
};

/* Raises @runs for the next look. Returns false if there is none. */
bool looks_advance(struct looks *l);
/* Both need two samples or more on each side. */
enum result rule_judge(const struct rule *r, const struct samples *a, const struct samples *b,
		       const struct looks *l);
/* About how many runs of each side would decide. It can be infinite. */
double rule_runs_needed(const struct rule *r, const struct samples *a, const struct samples *b);

#endif /* L2STAT_RULE_H */
