// SPDX-License-Identifier: GPL-2.0-only
/* Applying each rule to each subject, and saying in words what came of it. */
#include "derive/comparison.h"

#define ROUNDS_TO_ZERO	0.0000000005

/* More runs of one side are pointless once it has less than this share of the variance. */
#define WORTH_MORE_RUNS	0.05
#define HOPELESS_RUNS	100000

char *number_text(const char *before, double value)
{
	int decimals = value ? 3 - floor(log10(fabs(value))) : 0;

	if (!isfinite(value))
		return format("-");
	if (fabs(value) < ROUNDS_TO_ZERO)
		return format("%s0", before);
	return format("%s%.*f", before, MIN(MAX(decimals, 0), 9), value);
}

/* A small percentage gets more decimals, so that a change never reads as zero. */
char *change_text(double value, bool percent)
{
	int decimals = value ? ceil(-log10(fabs(value))) : 1;

	if (isinf(value))
		return format("any");
	if (!percent)
		return number_text(value > -ROUNDS_TO_ZERO ? "+" : "", value);
	return decimals > 9 ? format("+0.0%%") : format("%+.*f%%", MAX(decimals, 1), value + 0.0);
}

/* Why no number of runs like these can decide, or NULL. */
static const char *obstacle(const struct subject *s, const struct measure *m)
{
	if (s->is_one_run)
		return "has only one run, which cannot show how runs differ; about 5 runs of each "
		       "would decide, so use 'l2stat record -r 5'";
	if (m->samples.n < 2)
		return "has only one value, and each side needs two values or more; about 5 runs "
		       "of each would decide";
	if (m->incomplete)
		return "was not counted completely in every run; see the warnings";
	return NULL;
}

static double share_of_variance(const struct measure *own, const struct measure *other)
{
	double mine = pow(standard_deviation(&own->samples), 2) / own->samples.n;

	return mine / (mine + pow(standard_deviation(&other->samples), 2) / other->samples.n);
}

static char *explain_result(const struct judgement *j, const struct measure *a,
			    const struct measure *b)
{
	double change = b->samples.mean - a->samples.mean;
	bool percent = j->rule->relative && a->samples.mean;
	char *text = change_text(percent ? 100 * change / fabs(a->samples.mean) : change, percent);
	char *reason;

	if (j->result != INCONCLUSIVE)
		reason = format("the change is %s", text);
	else if (j->runs_needed < HOPELESS_RUNS)
		reason = format("the change is %s, but the noise hides which side of the limit "
				"that is on; about %.0f runs of each would decide",
				text, j->runs_needed);
	else
		reason = format("the change is %s, which is too near the limit; more than %d runs "
				"of each would be needed", text, HOPELESS_RUNS);
	free(text);
	return reason;
}

static void judge(struct comparison *c, struct judgement *j, const struct looks *looks)
{
	struct subject *sides[2] = { c->subjects, &c->subjects[j->subject] };
	const struct measure *m[2];

	for (int i = 0; i < 2 && !j->reason; i++) {
		m[i] = measure_named(sides[i], j->rule->name);
		if (!m[i] || !m[i]->samples.n)
			j->reason = format("%s has no value of %s", sides[i]->label, j->rule->name);
		else if (strcmp(m[i]->unit, m[0]->unit) ||
			 (j->rule->unit && strcasecmp(j->rule->unit, m[i]->unit)))
			j->reason = format("%s has %s in another unit, '%s'", sides[i]->label,
					   j->rule->name, m[i]->unit);
	}
	j->has_values = !j->reason;
	for (int i = 0; i < 2 && !j->reason; i++)
		if (obstacle(sides[i], m[i]))
			j->reason = format("%s %s", sides[i]->label, obstacle(sides[i], m[i]));
	if (j->reason)
		return;

	j->result = rule_judge(j->rule, &m[0]->samples, &m[1]->samples, looks);
	if (j->result == INCONCLUSIVE) {
		j->runs_needed = rule_runs_needed(j->rule, &m[0]->samples, &m[1]->samples);
		for (int i = 0; i < 2; i++)
			j->more_runs_help |= sides[i]->can_run_again &&
					     share_of_variance(m[i], m[!i]) > WORTH_MORE_RUNS;
	}
	j->reason = explain_result(j, m[0], m[1]);
}

enum result comparison_judge(struct comparison *c, const struct rule *rules, int n,
			     struct looks looks)
{
	enum result worst = PASSED;

	while (c->nr_judgements)
		free(c->judgements[--c->nr_judgements].reason);
	looks.nr_judgements = n * (c->n - 1);
	for (const struct rule *r = rules; r && r < rules + n; r++) {
		for (int subject = 1; subject < c->n; subject++) {
			struct judgement *j = APPEND(c->judgements, c->nr_judgements);

			*j = (struct judgement){ r, subject, INCONCLUSIVE, .runs_needed = NAN };
			judge(c, j, &looks);
			worst = MAX(worst, j->result);
		}
	}
	return worst;
}
