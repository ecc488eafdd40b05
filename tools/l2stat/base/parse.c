// SPDX-License-Identifier: GPL-2.0-only
/* Numbers, times and lists such as 0,4-7. */
#include <ctype.h>

#include "base/util.h"

/* Decimal or 0x hexadecimal. A leading zero never means octal. */
int parse_number(const char *text, uint64_t max, uint64_t *value)
{
	const char *digits = text + strspn(text, " \t");
	bool hex = !strncasecmp(digits, "0x", 2);
	size_t n;

	digits += hex ? 2 : 0;
	n = strspn(digits, hex ? "0123456789abcdefABCDEF" : "0123456789");
	if (!n || digits[n + strspn(digits + n, " \t")])
		return set_error("'%.64s' is not a decimal or 0x hexadecimal number", text);
	errno = 0;
	*value = strtoull(digits, NULL, hex ? 16 : 10);
	if (errno || *value > max)
		return set_error("'%.64s' is above the limit of %" PRIu64, text, max);
	return 0;
}

int parse_seconds(const char *text, double *seconds)
{
	char *end;

	*seconds = strtod(text, &end);
	if (!strcasecmp(end, "ms"))
		*seconds /= 1000;
	else if (*end && strcasecmp(end, "s"))
		*seconds = NAN;
	if (!(*seconds >= 0.001 && *seconds <= 86400))
		return set_error("'%.64s' is not a time from 0.001 to 86400 seconds", text);
	return 0;
}

static int parse_range(char *text, uint64_t max, struct range *range)
{
	char *first = strsep(&text, "-");

	if (parse_number(first, max, &range->first) ||
	    parse_number(text ?: first, max, &range->last))
		return -1;
	if (range->first > range->last)
		return set_error("the range %.64s-%.64s runs backwards", first, text);
	return 0;
}

/* Adds to @ranges, so that an option can be repeated. */
int parse_ranges(const char *text, uint64_t max, struct ranges *ranges)
{
	char *copy = must(strdup(text)), *rest = copy;
	int err = 0;

	while (rest && !err) {
		if (ranges->n == ARRAY_SIZE(ranges->range))
			err = set_error("more than %d ranges", ranges->n);
		else
			err = parse_range(strsep(&rest, ","), max, &ranges->range[ranges->n++]);
	}
	free(copy);
	return err;
}

bool in_ranges(const struct ranges *ranges, uint64_t value)
{
	for (int i = 0; i < ranges->n; i++)
		if (value >= ranges->range[i].first && value <= ranges->range[i].last)
			return true;
	return false;
}
