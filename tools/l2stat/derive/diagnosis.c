// SPDX-License-Identifier: GPL-2.0-only
/* Is the cache the problem? */
#include "derive/diagnosis.h"

/* These thresholds are ours, since none is published. They are percentages of the cycles. */
#define MUCH_STALL	20
#define LITTLE_STALL	10
/* So are these: about the most cycles that a miss in the L2 or in the shared cache can cost. */
#define L2_MISS_CYCLES	50
#define LLC_MISS_CYCLES	300
/* AWS's Graviton performance runbook flags more refills than this in the L2 and the last level. */
#define MANY_MISSES	10
/* That runbook takes retries as the sign of saturated memory. This percentage of them is ours. */
#define MANY_RETRIES	10
/* Ours too: lines lost to other cores, for each thousand instructions. */
#define MANY_LOST_LINES	1

static const struct column *column_named(const struct schema *s, const char *name)
{
	for (int i = 0; i < s->n; i++)
		if (same_name(s->columns[i].name, name))
			return &s->columns[i];
	return NULL;
}

double value_named(const struct view *v, const struct line *line, const char *name)
{
	const struct column *c = column_named(v->schema, name);

	if (!c)
		return NAN;
	return line->cells[c - v->schema->columns].value * c->scale *
	       (c->per_second ? v->frame->seconds : 1);
}

struct evidence evidence_of(const struct view *v, const struct line *line)
{
	const struct column *stall = column_named(v->schema, MEMORY_STALL);

	return (struct evidence){
		value_named(v, line, "inst_retired"), value_named(v, line, "ipc"),
		value_named(v, line, MEMORY_STALL), stall && stall->upper_bound,
		{ value_named(v, line, "l1_mpki"), value_named(v, line, "l2_mpki"),
		  value_named(v, line, "llc_mpki") },
		value_named(v, line, "inval_pki"),
	};
}

/* The level whose misses are above the published threshold, the last first; or -1. */
static int busiest_level(const struct evidence *e)
{
	return e->mpki[LAST_LEVEL] > MANY_MISSES ? LAST_LEVEL :
	       e->mpki[LEVEL_2] > MANY_MISSES ? LEVEL_2 : -1;
}

static char *too_many_misses(const struct evidence *e, int level)
{
	return format("The %s has %.1f misses per 1,000 instructions; AWS's Graviton runbook calls "
		      "more than %d high.", level == LAST_LEVEL ? "shared cache" : "L2 cache",
		      e->mpki[level], MANY_MISSES);
}

static struct diagnosis by_stalls(const struct evidence *e)
{
	int level = busiest_level(e);

	if (e->stall < LITTLE_STALL)
		return (struct diagnosis){ ELSEWHERE, {
			format("%s%.1f%% of the cycles wait for the cache or memory; our own "
			       "threshold is %d%%.",
			       e->stall_is_bound ? "At most " : "Only ", e->stall,
			       LITTLE_STALL) } };
	if (e->stall >= MUCH_STALL || level >= 0)
		return (struct diagnosis){ CACHE, {
			format("%.0f%% of the cycles wait for the cache or memory; our own "
			       "threshold is %d%%.",
			       e->stall, e->stall >= MUCH_STALL ? MUCH_STALL : LITTLE_STALL),
			level >= 0 ? too_many_misses(e, level) : NULL } };
	return (struct diagnosis){ UNSURE, {
		format("%.0f%% of the cycles wait for the cache or memory, which is between our "
		       "own thresholds of %d%% and %d%%.", e->stall, LITTLE_STALL, MUCH_STALL) } };
}

/* With no exact stall event, only very many or very few misses decide. */
static struct diagnosis by_misses(const struct evidence *e)
{
	double cost = (e->mpki[LAST_LEVEL] * LLC_MISS_CYCLES + e->mpki[LEVEL_2] * L2_MISS_CYCLES) *
		      e->ipc / 10;
	char *stalls = isnan(e->stall) ?
		       format("The cycles that wait for memory could not be counted here.") :
		       format("These cores count all stalls together, so %.0f%% is only an upper "
			      "bound.", e->stall);

	if (e->mpki[LAST_LEVEL] > MANY_MISSES && !(e->stall < MUCH_STALL))
		return (struct diagnosis){ CACHE, { too_many_misses(e, LAST_LEVEL), stalls } };
	if (cost < LITTLE_STALL)
		return (struct diagnosis){ ELSEWHERE, {
			format("By our own estimate, so few misses can cost at most %.0f%% of the "
			       "cycles.", ceil(cost)), stalls } };
	return (struct diagnosis){ UNSURE, {
		stalls, format(isnan(cost) ? "The counts do not show what the misses may cost." :
			       "The misses are neither so many nor so few that they decide.") } };
}

char *sign_of_saturation(const struct view *system)
{
	for (int i = 0; system && i < system->nr_lines; i++) {
		double retried = value_named(system, &system->lines[i], MEMORY_RETRY_RATE);

		if (retried > MANY_RETRIES)
			return format("Memory is saturated: it turns away %.0f%% of the machine's "
				      "requests, and our own threshold is %d%%.", retried,
				      MANY_RETRIES);
	}
	return NULL;
}

/* Where the cores cannot count lost lines, stalls that the misses do not explain are the sign. */
char *sign_of_sharing(const struct evidence *e)
{
	if (e->lost_lines > MANY_LOST_LINES)
		return format("Its cores lose %.1f lines per 1,000 instructions to other cores; "
			      "our own threshold is %d.", e->lost_lines, MANY_LOST_LINES);
	if (isnan(e->lost_lines) && !e->stall_is_bound && e->stall >= MUCH_STALL &&
	    e->mpki[LAST_LEVEL] < 1)
		return format("Its threads wait although the shared cache seldom misses.");
	return NULL;
}

struct diagnosis diagnose(const struct evidence *e)
{
	if (e->instructions < ENOUGH_INSTRUCTIONS)
		return (struct diagnosis){ UNSURE, {
			format("Only %.0f instructions ran, which is too little work to judge.",
			       e->instructions) }, true };
	if (e->stall < LITTLE_STALL || (!isnan(e->stall) && !e->stall_is_bound))
		return by_stalls(e);
	return by_misses(e);
}
