// SPDX-License-Identifier: GPL-2.0-only
/* Counter allocation: plain logic over plain data, with no lock or register. */
#include <linux/bitops.h>
#include <linux/errno.h>

#include "alloc.h"

/* The group follows from the code, and the caller has compared its setting. */
static int find_same(const struct l2c_alloc *alloc, u32 counters, const struct l2c_selector *sel)
{
	l2c_for_each_counter(i, counters)
		if (alloc->selector[i].code == sel->code && alloc->selector[i].cpu == sel->cpu)
			return i;
	return -ENOENT;
}

/* A counter that is still set up for the event saves register writes. */
static int pick_free(const struct l2c_alloc *alloc, u32 free, const struct l2c_selector *sel)
{
	int counter;

	if (free & BIT(L2C_CYCLE_COUNTER))
		return L2C_CYCLE_COUNTER;
	counter = find_same(alloc, free & alloc->seen, sel);
	return counter >= 0 ? counter : __ffs(free & ~alloc->seen ?: free);
}

static int pick_spare(const struct l2c_room *room, u32 spare)
{
	int counter = __ffs(spare);

	l2c_for_each_counter(i, spare)
		if (room->rank[i] > room->rank[counter])
			counter = i;
	return counter;
}

/**
 * l2c_alloc_put() - free a counter, and its group with the last one
 * @alloc: the unit's state
 * @counter: a used counter
 */
void l2c_alloc_put(struct l2c_alloc *alloc, int counter)
{
	int group = alloc->selector[counter].group;

	alloc->used &= ~BIT(counter);
	alloc->unshared &= ~BIT(counter);
	if (group == L2C_NO_GROUP)
		return;
	alloc->group[group].counters &= ~BIT(counter);
	if (!alloc->group[group].counters)
		alloc->groups &= ~BIT(group);
}

/**
 * l2c_alloc_get() - find a counter for an event
 * @alloc: the unit's state
 * @room: which counters to consider; updated with the outcome
 * @sel: the event
 * @shareable: it may use the same counter as other shareable events
 *
 * Return: the counter, or -EAGAIN with nothing changed.
 */
int l2c_alloc_get(struct l2c_alloc *alloc, struct l2c_room *room,
		  const struct l2c_selector *sel, bool shareable)
{
	u32 able = sel->counters & room->present;
	u32 same = able & alloc->used & ~alloc->unshared;
	int group = sel->group, counter;
	u32 victims = 0, free;

	if (group != L2C_NO_GROUP) {
		if (alloc->groups & BIT(group) && alloc->group[group].code != sel->group_code)
			victims = alloc->group[group].counters;
		if (victims & ~room->spare)
			return -EAGAIN;
		same &= alloc->group[group].counters & ~victims;
	}

	counter = shareable ? find_same(alloc, same, sel) : -ENOENT;
	if (counter >= 0) {
		room->spare &= ~BIT(counter);
		return counter;
	}

	free = able & (~alloc->used | victims);
	if (free) {
		counter = pick_free(alloc, free, sel);
	} else if (able & room->spare) {
		counter = pick_spare(room, able & room->spare);
		victims |= BIT(counter);
	} else {
		return -EAGAIN;
	}

	l2c_for_each_counter(i, victims)
		l2c_alloc_put(alloc, i);
	room->spare &= ~victims;
	room->evicted |= victims;
	room->fresh |= BIT(counter);

	alloc->used |= BIT(counter);
	alloc->seen |= BIT(counter);
	if (!shareable)
		alloc->unshared |= BIT(counter);
	alloc->selector[counter] = *sel;
	if (group != L2C_NO_GROUP) {
		alloc->groups |= BIT(group);
		alloc->group[group].code = sel->group_code;
		alloc->group[group].counters |= BIT(counter);
	}
	return counter;
}
