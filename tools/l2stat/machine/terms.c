// SPDX-License-Identifier: GPL-2.0-only
/* Where a term goes in an event. That depends on the driver and its names, so sysfs is asked. */
#include "machine/machine.h"

struct term {
	int word;	/* 0 for config, 1 for config1 and 2 for config2 */
	unsigned int shift;
	uint64_t max;	/* 0 if there is no such term */
};

static struct term find_term(const struct pmu *pmu, const char *name)
{
	unsigned int low, high;
	const char *text = pmu->name && !strchr(name, '/') ?
			   read_line(PMUS "/%s/format/%s", pmu->name, name) : "";
	int word, found;

	if (sscanf(text, "config%1d:", &word) != 1)
		word = 0;
	found = sscanf(text, "%*[^:]:%u-%u", &low, &high);
	if (found == 1)
		high = low;
	if (found < 1 || word > 2 || low > high || high > 63)
		return (struct term){};
	return (struct term){ word, low, UINT64_MAX >> (63 - (high - low)) };
}

static void put_term(struct event *e, struct term t, uint64_t value)
{
	uint64_t *word = t.word == 2 ? &e->config2 : t.word ? &e->config1 : &e->config;

	*word = (*word & ~(t.max << t.shift)) | value << t.shift;
}

bool term_exists(const struct pmu *pmu, const char *name)
{
	return find_term(pmu, name).word;
}

/* Returns -1, and sets last_error(), if there is no such term or @value does not fit. */
int term_set(const struct pmu *pmu, struct event *e, const char *name, const char *value)
{
	struct term t = find_term(pmu, name);
	uint64_t number;

	if (!t.word)
		return set_error("the event has no setting '%s'", name);
	if (parse_number(value, t.max, &number))
		return -1;
	put_term(e, t, number);
	return 0;
}

/* The config of an event that sysfs gives as a list of terms, or NO_CODE. */
uint64_t code_of_terms(const struct pmu *pmu, const char *event)
{
	char *copy = must(strdup(read_line(PMUS "/%s/events/%s", pmu->name, event))), *rest = copy;
	struct event e = {};
	uint64_t number;

	while (rest && e.config != NO_CODE) {
		char *value = strsep(&rest, ","), *name = strsep(&value, "=");
		struct term t = find_term(pmu, name);

		if (!value || !t.max || t.word || parse_number(value, t.max, &number))
			e.config = NO_CODE;
		else
			put_term(&e, t, number);
	}
	free(copy);
	return e.config;
}

struct event bits_of_terms(const struct pmu *pmu, json_t *names)
{
	struct event bits = {};
	json_t *name;
	size_t i;

	json_array_foreach(names, i, name) {
		struct term t = find_term(pmu, json_string_value(name));

		put_term(&bits, t, t.max);
	}
	return bits;
}
