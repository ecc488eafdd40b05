// SPDX-License-Identifier: GPL-2.0-only
/* The times that report takes. They are local, unless they end in Z or in an offset. */
#include "cmd/cmd.h"

struct moment {
	double time;
	int precision;		/* the seconds that the text stands for, such as 60 for 03:10 */
	bool has_date;
};

static double in_zone(struct tm tm, bool has_zone, int days)
{
	long offset = tm.tm_gmtoff;

	tm.tm_mday += days;
	tm.tm_isdst = -1;
	return has_zone ? timegm(&tm) - offset : mktime(&tm);
}

/* A time of day means its first occurrence that ends after @after. */
static struct moment parse_moment(const char *option, const char *text, double start, double after)
{
	static const struct {
		const char *format;
		int precision;
	} forms[] = {
		{ "%F %T", 1 }, { "%FT%T", 1 }, { "%F %R", 60 }, { "%FT%R", 60 }, { "%F", 86400 },
		{ "%T", 1 }, { "%R", 60 },
	};
	time_t day = after;
	double fraction;
	char *end;

	fraction = strtod(text, &end);
	if (*text == '+' && end > text && fraction >= 0 &&
	    (!*end || (!end[1] && strchr("smh", *end))))
		return (struct moment){
			start + fraction * (*end == 'h' ? 3600 : *end == 'm' ? 60 : 1), 1
		};
	for (int i = 0; i < ARRAY_SIZE(forms); i++) {
		struct moment m = { 0, forms[i].precision, forms[i].format[1] == 'F' };
		struct tm tm;
		bool has_zone;

		localtime_r(&day, &tm);
		tm = (struct tm){
			.tm_year = tm.tm_year, .tm_mon = tm.tm_mon, .tm_mday = tm.tm_mday,
		};
		end = strptime(text, forms[i].format, &tm);
		fraction = end && *end == '.' ? strtod(end, &end) : 0;
		has_zone = end && *end;
		if (has_zone)
			end = strptime(end, "%z", &tm);
		if (!end || *end)
			continue;
		m.time = in_zone(tm, has_zone, m.has_date ? 0 : -1) + fraction;
		for (int days = 0; !m.has_date && m.time + m.precision <= after; days++)
			m.time = in_zone(tm, has_zone, days) + fraction;
		return m;
	}
	die("--%s: '%.64s' is no time; write 03:10, '2027-01-15 03:10:30', or +90 for seconds "
	    "after the start", option, text);
}

struct time_range choose_time_range(const struct options *opt, double start)
{
	struct time_range r = { -INFINITY, INFINITY };
	struct moment from = {};

	if (opt->at) {
		from = parse_moment("at", opt->at, start, start);
		return (struct time_range){ from.time, from.time + from.precision };
	}
	if (opt->from) {
		from = parse_moment("from", opt->from, start, start);
		r.from = from.time;
	}
	if (opt->to)
		r.to = parse_moment("to", opt->to, start, from.has_date ? from.time : start).time;
	/* 02:00 to 04:00 means the present night, even if the recording began at 03:00. */
	if (opt->from && r.from >= r.to && !from.has_date && *opt->from != '+')
		r.from = parse_moment("from", opt->from, start, r.to - 86400).time;
	if (r.from >= r.to)
		die("--from must be before --to");
	return r;
}
