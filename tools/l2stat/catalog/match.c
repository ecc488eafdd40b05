// SPDX-License-Identifier: GPL-2.0-only
/* Whether an entry is for this hardware, by its Unit and its Compat. */
#include <fnmatch.h>
#define PCRE2_CODE_UNIT_WIDTH	8
#include <pcre2.h>

#include "catalog/entry.h"

#define MAX_COMPAT	128

static bool is_like(const char *unit, const char *pattern)
{
	return !fnmatch(pattern, unit, FNM_CASEFOLD | FNM_EXTMATCH);
}

/* People call the cluster's PMU after our driver, the kernel's, or the cache. */
enum unit unit_of(const char *unit, const char *identifier)
{
	char *family, *pattern;
	bool ours;

	if (!unit)
		return UNIT_UNSAID;
	if (is_like(unit, "@(cpu|core|default_core|armv[0-9]*)"))
		return UNIT_CPU;
	if (is_like(unit, "@(l2cache*|l2core|cluster|l[23])"))
		return UNIT_CLUSTER;
	/* perf writes a PMU with two numbers in its name as "DIE,UNIT". */
	if (strchr(unit, ','))
		unit = strrchr(unit, ',') + 1;
	family = format("_%.*s_", (int)strcspn(identifier, "-"), identifier);
	pattern = format("_%s_", unit);
	/* A word of the family's name, such as "dsu"; or that name and more, as in arm_dsu_0. */
	ours = strcasestr(family, pattern) || !strncasecmp(pattern, family, strlen(family));
	free(pattern);
	free(family);
	return ours ? UNIT_CLUSTER : UNIT_OTHER;
}

/* In POSIX, "a+?" repeats "a+". PCRE2 would take the second sign for a modifier of the first. */
static void join_repetitions(const char *pattern, char *to)
{
	for (const char *start = to; *pattern; pattern++) {
		if (to > start && strchr("*+?", *pattern) && strchr("*+?", to[-1]))
			to[-1] = to[-1] == *pattern ? *pattern : '*';
		else
			*to++ = *pattern;
	}
	*to = '\0';
}

/*
 * Returns 1 if @pattern matches all of @identifier. The C library's regcomp() can take
 * minutes over a short pattern. PCRE2's DFA matcher never goes back, so it cannot.
 */
int compatible(const char *pattern, const char *identifier)
{
	char text[MAX_COMPAT + 1], why[128];
	int result, workspace[64 * MAX_COMPAT];
	pcre2_match_data *match;
	pcre2_code *code;
	size_t offset;

	if (!pattern)
		return 1;
	if (strlen(pattern) > MAX_COMPAT || strpbrk(pattern, "{\\"))
		return set_error("Compat may have %d characters, and no '{' or '\\'", MAX_COMPAT);
	if (strstr(pattern, "(?") || strstr(pattern, "(*"))
		return set_error("Compat '%s': there is nothing to repeat after '('", pattern);
	join_repetitions(pattern, text);
	code = pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED,
			     PCRE2_CASELESS | PCRE2_ANCHORED | PCRE2_NO_AUTO_POSSESS, &result,
			     &offset, NULL);
	if (code) {
		/* The first match is the longest. */
		match = must(pcre2_match_data_create(1, NULL));
		result = pcre2_dfa_match(code, (PCRE2_SPTR)identifier, PCRE2_ZERO_TERMINATED, 0, 0,
					 match, NULL, workspace, ARRAY_SIZE(workspace));
		offset = pcre2_get_ovector_pointer(match)[1];
		pcre2_match_data_free(match);
		pcre2_code_free(code);
		if (result >= PCRE2_ERROR_NOMATCH)
			return result >= 0 && !identifier[offset];
	}
	pcre2_get_error_message(result, (PCRE2_UCHAR *)why, sizeof(why));
	return set_error("Compat '%s': %s", pattern, why);
}
