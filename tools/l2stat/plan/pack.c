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

	while (events[j].config != events[i].config)
		j++;
	return j;
}

/*
 * Sets group[i] for each event, and returns the number of groups. No fewer will
 * do than the fullest column has codes, or than the counters allow; dealing
 * the codes out in turn, column by column, needs no more.
 */
int pack(const struct family *f, int counters, bool cycle_counter, const struct event *events,
	 int n, int *group)
{
	int in_column[NR_COLUMNS] = {}, nr_groups = !!n, dealt = 0, codes = 0;

	if (f->fixed_counters)
		return pack_fixed(f, events, n, group);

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
