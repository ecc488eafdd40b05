// SPDX-License-Identifier: GPL-2.0-only
/*
 * Choosing a counter. A free counter remembers what it counted last, which saves
 * register writes and searches. No two shareable counters have the same selector.
 */
#include <linux/errno.h>

#include "internal.h"

void l2c_layout_init(struct l2c_layout *layout)
{
	layout->used = 0;
	layout->shareable = 0;
	layout->selected = 0;
	for (int i = 0; i < L2C_MAX_COLUMNS; i++) {
		layout->column[i].code = 0;
		layout->column[i].counters = 0;
	}
}

static u32 find_same(const struct l2c_layout *layout, u32 counters, const struct l2c_selector *sel)
{
	l2c_for_each_counter(i, counters)
		if (same_selector(&layout->selector[i], sel))
			return BIT(i);
	return 0;
}

/**
 * l2c_layout_get() - find a counter for a selector
 * @layout: the unit's
 * @present: the counters that exist
 * @sel: what is to be counted
 * @alone: the counter must not be shared
 *
 * Return: the counter, or -EAGAIN with nothing changed.
 */
int l2c_layout_get(struct l2c_layout *layout, u32 present, const struct l2c_selector *sel,
		   bool alone)
{
	u32 able = sel->counters & present, free = able & ~layout->used, same = 0;
	int counter;

	if (layout_conflicts(layout, sel))
		return -EAGAIN;
	if (!alone)
		same = find_same(layout, able & layout->shareable, sel);
	if (same & layout->used)
		return __ffs(same);
	if (!free)
		return -EAGAIN;

	if (free & BIT(L2C_CYCLE_COUNTER))
		counter = L2C_CYCLE_COUNTER;
	else
		counter = __ffs(same ?: free & ~layout->shareable ?: free);
	layout->shareable &= ~(same | BIT(counter));
	layout->shareable |= (u32)!alone << counter;
	layout_select(layout, counter, sel);
	return counter;
}
