// SPDX-License-Identifier: GPL-2.0-only
/*
 * The ways to write an event: ours, NAME or CODE and then any :SETTING=VALUE, and
 * perf's, rCODE and PMU/TERM,TERM/.
 */
#include <ctype.h>
#include <fnmatch.h>

#include "plan/plan.h"

/* Without a PMU's name, a word means the cluster's event if that can be counted. */
static void find_entry(const struct plan *p, struct spelling *s, const char *word)
{
	const struct entry *named = catalog_find(p->catalog, word);
	bool has_cluster_rows = p->scope == EACH_CLUSTER || p->scope == EACH_USER;

	if (s->of_cluster)
		s->entry = named && (!named->of_cpu || named->expr) ? named : NULL;
	else if (s->of_cpu || !named)
		s->entry = catalog_find_of_cpu(p->catalog, word);
	else
		s->entry = entry_or_twin(p, named);
	if (s->of_cluster && named && !s->entry)
		die("%s is an event of the cores, and the cluster's PMU has none of that name",
		    word);
	/* In a cluster's row, the cluster's name for an event never labels the cores' count. */
	if (s->entry && s->entry != named && !s->of_cpu &&
	    (!named || named->portable || !has_cluster_rows))
		s->label = must(strdup(named ? named->name : word));
}

static void read_event(const struct plan *p, struct spelling *s, const char *word)
{
	bool is_code = true;
	char *hex = NULL;

	if (!strncmp(word, "event=", 6) || !strncmp(word, "config=", 7))
		word = strchr(word, '=') + 1;
	find_entry(p, s, word);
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

static void read_pmu(const struct plan *p, struct spelling *s, const char *word)
{
	const struct machine *m = p->machine;
	int cores = 0, clusters = 0;

	for (int i = 0; i < m->nr_cpu_pmus; i++)
		cores += names_pmu(word, m->cpu_pmus[i].name);
	for_each_cluster(c, m)
		clusters += names_pmu(word, c->pmu.name);
	s->of_cpu = cores || !strcmp(word, "cpu");
	s->of_cluster = clusters || names_pmu(word, m->l2core.name);
	if (!s->of_cpu && !s->of_cluster)
		die("no PMU '%.64s' is counted here; see 'l2stat topology'", word);
	if ((cores && cores < m->nr_cpu_pmus) || (clusters && clusters < m->nr_clusters))
		s->pmu = must(strdup(word));
	if (clusters && p->scope != EACH_CLUSTER && (s->pmu || !m->l2core.name))
		die("%s counts a whole cluster, and cannot tell its cores or tasks apart; "
		    "give the event's name without the PMU", word);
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
char *spelling_take_word(const char **list)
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
	char *word = spelling_take_word(list), *rest = word, *terms;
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
