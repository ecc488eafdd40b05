// SPDX-License-Identifier: GPL-2.0-only
/* Reading a rule, and judging it. Documentation/l2stat-compare.rst explains the method. */
#include <ctype.h>

#include "derive/rule.h"

#define BLANKS	" \t\r\n"
/* The chances of a wrong pass. With room for noise that is not normal, they stay below 5%. */
#define FIRST_LOOK_RISK		0.025
#define LATER_LOOKS_RISK	0.01
/* In standard errors: a margin that decides a rule at the first look four times in five. */
#define DECISIVE_MARGIN		2.8

static char *trimmed(const char *start, const char *end)
{
	start += strspn(start, BLANKS);
	while (end > start && strchr(BLANKS, end[-1]))
		end--;
	return must(strndup(start, MAX(end - start, 0)));
}

/* The table puts a unit after the name, as in bandwidth(MB/s). */
static int parse_name(struct rule *r, const char *end)
{
	char *name = trimmed(r->text, end), *open = strchr(name, '(');

	r->name = name;
	if (open && name[strlen(name) - 1] == ')') {
		r->unit = trimmed(open + 1, name + strlen(name) - 1);
		r->name = trimmed(name, open);
		free(name);
	}
	/* Only perf's spelling, PMU/TERM,TERM/, has a comma within one event. */
	return *r->name && !strpbrk(r->name, "<>" BLANKS) &&
	       (!strchr(r->name, ',') || strchr(r->name, '/')) ? 0 : -1;
}

/* A table shortens numbers, as in 1.5M. */
static int parse_limit(struct rule *r, const char *at)
{
	static const char prefixes[] = "kMGT";
	const char *prefix;
	char *end;

	if (!isdigit((unsigned char)at[*at == '.']))
		return -1;
	r->limit = strtod(at, &end);
	end += strspn(end, BLANKS);
	prefix = *end ? strchr(prefixes, *end == 'K' ? 'k' : *end) : NULL;
	if (prefix)
		r->limit *= pow(1000, prefix - prefixes + 1);
	r->relative = *end == '%';
	end += prefix || r->relative;
	return isfinite(r->limit) && !end[strspn(end, BLANKS)] ? 0 : -1;
}

int rule_parse(struct rule *r, const char *text)
{
	const char *less = strrchr(text, '<'), *more = strrchr(text, '>');
	const char *at = less && (!more || less > more) ? less : more;
	char sign = 0;

	*r = (struct rule){ text };
	if (!at || parse_name(r, at))
		return set_error("'%.64s' is not like 'llc_miss > +5%%'; a shell needs the quotes",
				 text);
	r->above = *at++ == '>';
	r->or_equal = *at == '=';
	at += r->or_equal;
	at += strspn(at, BLANKS);
	if (*at == '+' || *at == '-')
		sign = *at++;
	if (parse_limit(r, at + strspn(at, BLANKS)))
		return set_error("'%.64s' must end in a number, such as +5%%, -0.5 or +20k", text);
	/* "llc_miss_rate > 5%" could as well be about the miss rate itself. */
	if (!sign && r->limit)
		return set_error("'%.64s': the limit is a change from the first, so give it + or -",
				 text);
	r->limit *= sign == '-' ? -1 : 1;
	return 0;
}

const char *result_name(enum result result)
{
	return result == PASSED ? "passed" : result == FAILED ? "failed" : "inconclusive";
}

bool looks_advance(struct looks *l)
{
	if (l->runs >= l->most)
		return false;
	l->runs = MIN(2 * l->runs, l->most);
	return true;
}

static double risk_of(const struct looks *l)
{
	if (l->runs <= l->first)
		return FIRST_LOOK_RISK;
	return LATER_LOOKS_RISK / ceil(log2((double)l->most / l->first));
}

/* The first side's samples, moved to the limit. Both sides are turned so that higher is worse. */
static void place_limit(const struct rule *r, struct samples *a, struct samples *b)
{
	double factor = r->relative ? 1 + r->limit / 100 * (a->mean < 0 ? -1 : 1) : 1;
	int sign = r->above ? 1 : -1;

	*a = samples_transform(a, sign * factor, r->relative ? 0 : sign * r->limit);
	*b = samples_transform(b, sign, 0);
}

/*
 * A pass needs the mean of @b within the limit, and a failure needs it beyond. So making a run of
 * @b worse can never turn a failure into a pass.
 */
enum result rule_judge(const struct rule *r, const struct samples *a, const struct samples *b,
		       const struct looks *l)
{
	double risk = risk_of(l), to_fail = risk / l->nr_judgements;
	struct samples limit = *a, found = *b;

	place_limit(r, &limit, &found);
	/* Counts without noise can be exactly at the limit, which rounding must not decide. */
	if (!a->squares && !b->squares && fabs(found.mean - limit.mean) <= fabs(limit.mean) / 1e13)
		return r->or_equal ? FAILED : PASSED;
	if (mean_is_above(&found, &limit, risk))
		return PASSED;
	if (mean_is_above(&limit, &found, to_fail * 2 / 3) ||
	    lowest_runs_are_above(&limit, &found, to_fail / 3))
		return FAILED;
	return INCONCLUSIVE;
}

double rule_runs_needed(const struct rule *r, const struct samples *a, const struct samples *b)
{
	struct samples limit = *a, found = *b;
	double spread;

	place_limit(r, &limit, &found);
	spread = hypot(standard_deviation(&limit), standard_deviation(&found));
	/* Two more make up for the uncertain spread of few runs. */
	return fmax(ceil(pow(DECISIVE_MARGIN * spread / (found.mean - limit.mean), 2)) + 2,
		    MIN(a->n, b->n) + 1);
}
