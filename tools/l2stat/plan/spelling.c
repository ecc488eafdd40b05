// SPDX-License-Identifier: GPL-2.0-only
/*
 * The ways to write an event: ours, NAME or CODE and then any :SETTING=VALUE, and
 * perf's, rCODE and PMU/TERM,TERM/.
 */
#include <ctype.h>
#include <fnmatch.h>

#include "plan/plan.h"

static void read_event(const struct plan *p, struct spelling *s, const char *word)
{
	bool is_code = true;
	char *hex = NULL;

	if (!strncmp(word, "event=", 6) || !strncmp(word, "config=", 7))
		word = strchr(word, '=') + 1;
	s->entry = s->of_cpu ? catalog_find_of_cpu(p->catalog, word) :
			       catalog_find(p->catalog, word);
	if (s->entry)
		return;
	if (!fnmatch("r?(0x)+([0-9a-f])", word, FNM_EXTMATCH))
		hex = format("0x%s", word + (word[2] == 'x' ? 3 : 1));
	else
		is_code = isdigit((unsigned char)*word);
	if (!is_code && catalog_find(p->catalog, word))
		die("%s is the cluster's event, and no list gives the CPU one of that name", word);
	if (is_code ? parse_number(hex ?: word, UINT64_MAX, &s->code) :
		      catalog_unknown(p->catalog, word))
		die("%s", last_error());
	free(hex);
}

/* As in perf, a name without its number stands for all such PMUs. */
static bool names_pmu(const char *word, const char *pmu)
{
	size_t n = strlen(word);

	return pmu && !strncasecmp(word, pmu, n) &&
	       (!pmu[n] || !fnmatch("_+([0-9])", pmu + n, FNM_EXTMATCH));
}

static void read_pmu(const struct plan *p, struct spelling *s, const char *word)
{
	const struct machine *m = p->machine;

	s->of_cpu = !strcmp(word, "cpu");
	for (int i = 0; i < m->nr_cpu_pmus; i++)
		s->of_cpu |= names_pmu(word, m->cpu_pmus[i].name);
	if (s->of_cpu || names_pmu(word, m->l2core.name))
		return;
	for_each_cluster(c, m) {
		if (!names_pmu(word, c->pmu.name))
			continue;
		if (m->nr_clusters > 1 && !strcasecmp(word, c->pmu.name))
			note("%s: every cluster counts the event; for that one alone, add "
			     "--cluster %d", word, c->id);
		return;
	}
	die("no PMU '%.64s' is counted here; see 'l2stat topology'", word);
}

/* perf's terms come in any order. Its name= is only a label, and we have our own. */
static void read_terms(const struct plan *p, struct spelling *s, char *terms)
{
	const char *event = NULL;

	while (terms) {
		const char *term = strsep(&terms, ",");

		term += strspn(term, " ");
		if (!event && *term && !fnmatch("@(event=*|config=*|!(*=*))", term, FNM_EXTMATCH))
			event = term;
		else if (*term && strncmp(term, "name=", 5))
			join_text(&s->settings, ":", term);
	}
	if (!event)
		die("there is no event between the slashes; write PMU/event=CODE/ or PMU/NAME/");
	read_event(p, s, event);
}

/* Up to a comma that is not between slashes, in lower case and without spaces around it. */
static char *take_word(const char **list)
{
	const char *start = *list + strspn(*list, " "), *end = start;
	char *word;

	for (bool within = false; *end && (within || *end != ','); end++)
		within ^= *end == '/';
	*list = *end ? end + 1 : NULL;
	while (end > start && isspace((unsigned char)end[-1]))
		end--;
	if (end == start)
		die("an event's name is empty");
	if (end - start > 4 * MAX_NAME)
		die("an event is longer than %d characters", 4 * MAX_NAME);
	word = must(strndup(start, end - start));
	for (char *at = word; *at; at++)
		*at = tolower((unsigned char)*at);
	return word;
}

struct spelling spelling_take(const struct plan *p, const char **list)
{
	char *word = take_word(list), *rest = word, *terms;
	struct spelling s = {};

	if (strchr(word, '/')) {
		read_pmu(p, &s, strsep(&rest, "/"));
		terms = strsep(&rest, "/");
		if (!rest || *rest)
			die("%s/%s: the event must end at a second '/', with no modifier",
			    word, terms);
		read_terms(p, &s, terms);
	} else {
		read_event(p, &s, strsep(&rest, ":"));
		s.settings = rest ? must(strdup(rest)) : NULL;
	}
	free(word);
	return s;
}
