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

/* The counters that keep the event's group set to another code. */
static u32 conflicts(const struct l2c_alloc *alloc, const struct l2c_selector *sel)
{
	if (sel->group == L2C_NO_GROUP || alloc->group[sel->group].code == sel->group_code)
		return 0;
	return alloc->group[sel->group].counters;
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
	if (group != L2C_NO_GROUP)
		alloc->group[group].counters &= ~BIT(counter);
}

/**
 * l2c_alloc_get() - find a counter for an event
 * @alloc: the unit's state
 * @present: the counters that exist
 * @sel: the event
 * @shareable: it may use the same counter as other shareable events
 *
 * Return: the counter, or -EAGAIN with nothing changed.
 */
int l2c_alloc_get(struct l2c_alloc *alloc, u32 present, const struct l2c_selector *sel,
		  bool shareable)
{
	u32 able = sel->counters & present, same = able & alloc->used & ~alloc->unshared;
	int group = sel->group, counter;

	if (conflicts(alloc, sel))
		return -EAGAIN;
	if (group != L2C_NO_GROUP)
		same &= alloc->group[group].counters;
	counter = shareable ? find_same(alloc, same, sel) : -ENOENT;
	if (counter >= 0)
		return counter;
	if (!(able & ~alloc->used))
		return -EAGAIN;

	counter = pick_free(alloc, able & ~alloc->used, sel);
	alloc->used |= BIT(counter);
	alloc->seen |= BIT(counter);
	if (!shareable)
		alloc->unshared |= BIT(counter);
	alloc->selector[counter] = *sel;
	if (group != L2C_NO_GROUP) {
		alloc->group[group].code = sel->group_code;
		alloc->group[group].counters |= BIT(counter);
	}
	return counter;
}

static void take(struct l2c_alloc *alloc, struct l2c_spare *spare, u32 counters)
{
	l2c_for_each_counter(i, counters)
		l2c_alloc_put(alloc, i);
	spare->counters &= ~counters;
	spare->taken |= counters;
}

/**
 * l2c_alloc_take() - l2c_alloc_get(), taking as few spare counters as will do
 * @alloc: the unit's state; for trials, since a failure may leave it changed
 * @present: the counters that exist
 * @sel: the event
 * @shareable: it may use the same counter as other shareable events
 * @spare: updated with the outcome
 *
 * Return: the counter, or -EAGAIN.
 */
int l2c_alloc_take(struct l2c_alloc *alloc, u32 present, const struct l2c_selector *sel,
		   bool shareable, struct l2c_spare *spare)
{
	u32 able;
	int counter;

	if (conflicts(alloc, sel) & ~spare->counters)
		return -EAGAIN;
	take(alloc, spare, conflicts(alloc, sel));

	counter = l2c_alloc_get(alloc, present, sel, shareable);
	able = spare->counters & sel->counters;
	if (counter < 0 && able) {
		counter = __ffs(able);
		l2c_for_each_counter(i, able)
			if (spare->rank[i] > spare->rank[counter])
				counter = i;
		take(alloc, spare, BIT(counter));
		counter = l2c_alloc_get(alloc, present, sel, shareable);
	}
	if (counter >= 0)
		spare->counters &= ~BIT(counter);
	return counter;
}
