// SPDX-License-Identifier: GPL-2.0-only
/* Where a term goes in an event. That depends on the driver and its names, so sysfs is asked. */
#include "machine/machine.h"

struct term {
	int word;	/* 1 or 2, for config1 or config2; 0 if there is no such term */
	unsigned int shift;
	uint64_t max;
};

static struct term find_term(const struct pmu *pmu, const char *name)
{
	unsigned int low, high;
	int word, found = 0;

	if (pmu->name && !strchr(name, '/'))
		found = sscanf(read_line(PMUS "/%s/format/%s", pmu->name, name),
			       "config%1d:%u-%u", &word, &low, &high);
	if (found == 2)
		high = low;
	if (found < 2 || word < 1 || word > 2 || low > high || high > 63)
		return (struct term){};
	return (struct term){ word, low, UINT64_MAX >> (63 - (high - low)) };
}

static void put_term(struct event *e, struct term t, uint64_t value)
{
	uint64_t *word = t.word == 1 ? &e->config1 : &e->config2;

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
