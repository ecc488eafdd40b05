// SPDX-License-Identifier: GPL-2.0-only
/* Dividing events among the fewest groups that each fit the hardware. */
#include "plan/plan.h"

#define NR_COLUMNS	16

/* Fixed counters never run out, so each pair of thresholds takes one group. */
static int pack_fixed(const struct family *f, const struct event *events, int n, int *group)
{
	int nr_groups = !!n;

	for (int i = 0; i < n; i++) {
		group[i] = 0;
		for (int j = 0; j < i; j++) {
			if (group[j] == group[i] && events_conflict(f, &events[i], &events[j])) {
				group[i]++;
				j = -1;
			}
		}
		nr_groups = MAX(nr_groups, group[i] + 1);
	}
	return nr_groups;
}

static int first_equal(const struct event *events, int i)
{
	int j = 0;

	while (memcmp(&events[j], &events[i], sizeof(*events)))
		j++;
	return j;
}

/*
 * No fewer groups will do than the fullest column has codes, or than the counters
 * allow; dealing the codes out in turn, column by column, needs no more.
 */
static int deal(const struct family *f, int counters, bool cycle_counter,
		const struct event *events, int n, int *group)
{
	int in_column[NR_COLUMNS] = {}, nr_groups = !!n, dealt = 0, codes = 0;

	for (int i = 0; i < n; i++) {
		int column = column_of(f, events[i].config);

		group[i] = 0;
		if (first_equal(events, i) < i || (cycle_counter && events[i].config == f->cycles))
			continue;
		group[i] = -1;
		nr_groups = MAX(nr_groups, codes / counters + 1);
		codes++;
		if (column >= 0 && ++in_column[column] > nr_groups)
			nr_groups++;
	}
	for (int column = -1; column < NR_COLUMNS; column++)
		for (int i = 0; i < n; i++)
			if (group[i] < 0 && column_of(f, events[i].config) == column)
				group[i] = dealt++ % nr_groups;
	for (int i = 0; i < n; i++)
		group[i] = group[first_equal(events, i)];
	return nr_groups;
}

/* Sets group[i] for each event, and returns the number of groups. */
int pack(const struct family *f, int counters, bool cycle_counter, const struct event *events,
	 int n, int *group)
{
	int place[MAX_COLUMNS], within[MAX_COLUMNS], nr_groups = 0;
	struct event alike[MAX_COLUMNS];
	bool done[MAX_COLUMNS] = {};

	if (f->fixed_counters)
		return pack_fixed(f, events, n, group);

	/* Each setting of the unit's own filter has its own groups. */
	for (int first = 0; first < n; first++) {
		int nr_alike = 0, more;

		if (done[first])
			continue;
		for (int i = first; i < n; i++) {
			if (filters_differ(f, &events[first], &events[i]))
				continue;
			done[i] = true;
			place[nr_alike] = i;
			alike[nr_alike++] = events[i];
		}
		more = deal(f, counters, cycle_counter, alike, nr_alike, within);
		for (int i = 0; i < nr_alike; i++)
			group[place[i]] = nr_groups + within[i];
		nr_groups += more;
	}
	return nr_groups;
}
