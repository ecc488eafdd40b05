// SPDX-License-Identifier: GPL-2.0-only
/* The rules of --fail-if. */
#include <ctype.h>

#include "derive/comparison.h"

#define BLANKS	" \t\r\n"

int rule_parse(struct rule *r, const char *text)
{
	const char *at = text + strspn(text, BLANKS);
	size_t n = strcspn(at, "<>" BLANKS);
	char *end, sign = 0;

	*r = (struct rule){ text };
	snprintf(r->name, sizeof(r->name), "%.*s", (int)n, at);
	at += n + strspn(at + n, BLANKS);
	if (!n || n >= sizeof(r->name) || strchr(r->name, ',') || (*at != '<' && *at != '>'))
		return set_error("'%.64s' is not like 'l3_miss > +5%%'; a shell needs the quotes",
				 text);
	r->above = *at++ == '>';
	r->or_equal = *at == '=';
	at += r->or_equal;
	at += strspn(at, BLANKS);
	if (*at == '+' || *at == '-')
		sign = *at++;
	at += strspn(at, BLANKS);
	r->limit = strtod(at, &end);
	end += strspn(end, BLANKS);
	r->relative = *end == '%';
	end += r->relative;
	if (!(isdigit((unsigned char)*at) || (*at == '.' && isdigit((unsigned char)at[1]))) ||
	    !isfinite(r->limit) || end[strspn(end, BLANKS)])
		return set_error("'%.64s' must end in a number, such as +5%% or -0.5", text);
	/* "l3_miss > 5%" could as well be about the miss rate itself. */
	if (!sign && r->limit)
		return set_error("'%.64s': the limit is a change from the first, so give it + or -",
				 text);
	r->limit *= sign == '-' ? -1 : 1;
	return 0;
}

static bool is_beyond(const struct rule *r, double change)
{
	return change == r->limit ? r->or_equal : (change > r->limit) == r->above;
}

/* Any growth from zero is more than any percentage. */
static double size_of(const struct rule *r, const struct change *c)
{
	if (!r->relative || !c->difference.value)
		return c->difference.value;
	return isnan(c->percent.value) ? copysign(INFINITY, c->difference.value) : c->percent.value;
}

/* A change that is within the noise counts as none, so that noise alone fails no build. */
int rule_check(const struct rule *r, struct comparison *c)
{
	int status = 0;

	for (struct subject *s = c->subjects + 1; s < c->subjects + c->n; s++) {
		struct measure *m = measure_named(s, r->name);
		double size;

		if (!m || m->change.finding == UNDECIDED) {
			note("cannot judge '%s' for %s: %s", r->text, s->name,
			     m ? "each side needs two values or more" : "that was not compared");
			status = EXIT_TROUBLE;
			continue;
		}
		size = size_of(r, &m->change);
		if (is_beyond(r, m->change.finding == NO_DIFFERENCE ? 0 : size)) {
			note("failed: '%s' holds for %s, at %+.4g%s%s", r->text, s->name, size,
			     r->relative ? "%" : "",
			     m->change.finding == NO_DIFFERENCE ? ", which is no difference" : "");
			m->broken = m->broken ?: r->text;
			status = status ?: 1;
		} else if (is_beyond(r, size)) {
			note("'%s' may hold for %s, but the noise hides it; use more runs", r->text,
			     s->name);
		}
	}
	return status;
}
