// SPDX-License-Identifier: GPL-2.0-only
/* The arithmetic of MetricExpr. A value that is not known is NaN, and spreads. */
#include <ctype.h>

#include "catalog/catalog.h"

/* Each level of nesting can leave a sum, a product and an argument waiting. */
#define MAX_STACK	(3 * (MAX_EXPR_DEPTH + 2))

enum operation { NUMBER, NAME, NEGATE, ADD, SUBTRACT, MULTIPLY, DIVIDE, RATIO, LESSER, GREATER };

struct step {
	enum operation operation;
	int name;
	real_t number;
};

struct parser {
	const char *at;
	int depth;
	struct expr *expr;
};

static int sum(struct parser *p);

static struct step *emit(struct parser *p, enum operation operation)
{
	struct step *step = APPEND(p->expr->steps, p->expr->nr_steps);

	step->operation = operation;
	return step;
}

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

static int call(struct parser *p, const char *name)
{
	bool min = same_name(name, "min"), ratio = same_name(name, "d_ratio");

	if (!min && !ratio && !same_name(name, "max"))
		return set_error("no function '%s'; there are d_ratio, min and max", name);
	if (sum(p) || expect(p, ',') || sum(p) || expect(p, ')'))
		return -1;
	emit(p, ratio ? RATIO : min ? LESSER : GREATER);
	return 0;
}

static int name_index(struct expr *e, const char *name)
{
	for (int i = 0; i < e->nr_names; i++)
		if (same_name(e->names[i], name))
			return i;
	*APPEND(e->names, e->nr_names) = must(strdup(name));
	return e->nr_names - 1;
}

static int named(struct parser *p)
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
	if (take(p, '('))
		return call(p, name);
	emit(p, NAME)->name = name_index(p->expr, name);
	return 0;
}

static int operand(struct parser *p)
{
	real_t number;
	char *end;

	if (take(p, '('))
		return sum(p) ?: expect(p, ')');
	if (isalpha((unsigned char)*p->at) || *p->at == '_' || *p->at == '#')
		return named(p);
	number = strtold(p->at, &end);
	if (end == p->at || !isfinite(number))
		return complain(p, "a number, a name or '('");
	p->at = end;
	emit(p, NUMBER)->number = number;
	return 0;
}

static int factor(struct parser *p)
{
	bool negative = false;

	while (take(p, '-'))
		negative = !negative;
	if (operand(p))
		return -1;
	if (negative)
		emit(p, NEGATE);
	return 0;
}

static int product(struct parser *p)
{
	int err = factor(p);

	while (!err) {
		bool times = take(p, '*');

		if (!times && !take(p, '/'))
			break;
		err = factor(p);
		emit(p, times ? MULTIPLY : DIVIDE);
	}
	return err;
}

static int sum(struct parser *p)
{
	int err;

	if (p->depth++ > MAX_EXPR_DEPTH)
		return set_error("nested more than %d deep", MAX_EXPR_DEPTH);
	err = product(p);
	while (!err) {
		bool plus = take(p, '+');

		if (!plus && !take(p, '-'))
			break;
		err = product(p);
		emit(p, plus ? ADD : SUBTRACT);
	}
	p->depth--;
	return err;
}

struct expr *expr_parse(const char *text)
{
	struct parser p = { text, 0, must(calloc(1, sizeof(struct expr))) };

	if (!sum(&p) && (take(&p, '\0') || !complain(&p, "an operator")))
		return p.expr;
	expr_free(p.expr);
	return NULL;
}

static real_t apply(enum operation operation, real_t a, real_t b)
{
	if (isnan(a) || isnan(b))
		return NAN;
	switch (operation) {
	case ADD:
		return a + b;
	case SUBTRACT:
		return a - b;
	case MULTIPLY:
		return a * b;
	case DIVIDE:
		return b == 0 ? NAN : a / b;
	case RATIO:
		return b == 0 ? 0 : a / b;
	default:
		return (a < b) == (operation == LESSER) ? a : b;
	}
}

real_t expr_eval(const struct expr *e, const real_t *values)
{
	real_t stack[MAX_STACK];
	int n = 0;

	stack[0] = NAN;
	for (const struct step *s = e->steps; s < e->steps + e->nr_steps; s++) {
		if (s->operation == NUMBER || s->operation == NAME) {
			stack[n++] = s->operation == NAME ? values[s->name] : s->number;
		} else if (s->operation == NEGATE) {
			stack[n - 1] = -stack[n - 1];
		} else {
			n--;
			stack[n - 1] = apply(s->operation, stack[n - 1], stack[n]);
		}
	}
	return isfinite((double)stack[0]) ? stack[0] : NAN;
}

void expr_free(struct expr *e)
{
	if (!e)
		return;
	while (e->nr_names)
		free(e->names[--e->nr_names]);
	free(e->names);
	free(e->steps);
	free(e);
}
