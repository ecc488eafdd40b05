// SPDX-License-Identifier: GPL-2.0-only
/* The arithmetic of MetricExpr. A value that is not known is NaN, and spreads. */
#include <ctype.h>

#include "util.h"

struct parser {
	const char *at;
	int depth;
	lookup_fn lookup;
	void *data;
};

static int sum(struct parser *p, real_t *value);

static bool take(struct parser *p, char c)
{
	p->at += strspn(p->at, " \t\r\n");
	if (*p->at != c)
		return false;
	p->at += !!c;
	return true;
}

static int complain(struct parser *p, const char *what)
{
	if (!*p->at)
		return set_error("expected %s at the end", what);
	return set_error("expected %s at '%.20s'", what, p->at);
}

static int expect(struct parser *p, char c)
{
	return take(p, c) ? 0 : complain(p, (char[]){ '\'', c, '\'', '\0' });
}

static real_t divide(real_t a, real_t b)
{
	return b == 0 ? NAN : a / b;
}

static int call(struct parser *p, const char *name, real_t *value)
{
	bool min = same_name(name, "min"), ratio = same_name(name, "d_ratio");
	real_t a, b;

	if (!min && !ratio && !same_name(name, "max"))
		return set_error("no function '%s'; there are d_ratio, min and max", name);
	if (sum(p, &a) || expect(p, ',') || sum(p, &b) || expect(p, ')'))
		return -1;
	if (isnan(a) || isnan(b))
		*value = NAN;
	else if (ratio)
		*value = b == 0 ? 0 : a / b;
	else
		*value = (a < b) == min ? a : b;
	return 0;
}

static int named(struct parser *p, real_t *value)
{
	char name[MAX_NAME + 1];
	int n = 0;

	do {
		if (n == MAX_NAME)
			return set_error("a name is longer than %d characters", MAX_NAME);
		p->at += *p->at == '\\';
		name[n++] = *p->at++;
	} while (isalnum((unsigned char)*p->at) || *p->at == '_' || *p->at == '.' ||
		 !strncmp(p->at, "\\-", 2));
	name[n] = '\0';
	return take(p, '(') ? call(p, name, value) : p->lookup(name, p->data, value);
}

static int operand(struct parser *p, real_t *value)
{
	char *end;

	if (take(p, '('))
		return sum(p, value) ?: expect(p, ')');
	if (isalpha((unsigned char)*p->at) || *p->at == '_' || *p->at == '#')
		return named(p, value);
	*value = strtold(p->at, &end);
	if (end == p->at || !isfinite(*value))
		return complain(p, "a number, a name or '('");
	p->at = end;
	return 0;
}

static int factor(struct parser *p, real_t *value)
{
	bool negative = false;

	while (take(p, '-'))
		negative = !negative;
	if (operand(p, value))
		return -1;
	if (negative)
		*value = -*value;
	return 0;
}

static int product(struct parser *p, real_t *value)
{
	int err = factor(p, value);

	while (!err) {
		bool times = take(p, '*');
		real_t right = 0;

		if (!times && !take(p, '/'))
			break;
		err = factor(p, &right);
		*value = times ? *value * right : divide(*value, right);
	}
	return err;
}

static int sum(struct parser *p, real_t *value)
{
	int err;

	if (p->depth++ > MAX_EXPR_DEPTH)
		return set_error("nested more than %d deep", MAX_EXPR_DEPTH);
	err = product(p, value);
	while (!err) {
		bool plus = take(p, '+');
		real_t right = 0;

		if (!plus && !take(p, '-'))
			break;
		err = product(p, &right);
		*value += plus ? right : -right;
	}
	p->depth--;
	return err;
}

/* Calls @lookup for every name, whatever the values are. */
int expr_eval(const char *text, lookup_fn lookup, void *data, real_t *value)
{
	struct parser p = { text, 0, lookup, data };

	if (sum(&p, value))
		return -1;
	if (!isfinite((double)*value))
		*value = NAN;
	return take(&p, '\0') ? 0 : complain(&p, "an operator");
}
