/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of this folder share. */
#ifndef L2CACHE_COUNTERS_INTERNAL_H
#define L2CACHE_COUNTERS_INTERNAL_H

#include "counters.h"

/* layout.c */

/* Equal keys imply equal columns, but a column's code may be a setting outside the key. */
static inline bool same_selector(const struct l2c_selector *a, const struct l2c_selector *b)
{
	return a->key == b->key && a->cpu == b->cpu && a->column_code == b->column_code;
}

/* The counters that keep the selector's column set to another code. */
static inline u32 layout_conflicts(const struct l2c_layout *layout, const struct l2c_selector *sel)
{
	if (sel->column == L2C_NO_COLUMN || layout->column[sel->column].code == sel->column_code)
		return 0;
	return layout->column[sel->column].counters & layout->used;
}

/* Mark a counter, given as a mask, as used. It must have the selector already. */
static inline void layout_use(struct l2c_layout *layout, u32 counter,
			      const struct l2c_selector *sel)
{
	if (sel->column != L2C_NO_COLUMN)
		layout->column[sel->column].code = sel->column_code;
	layout->used |= counter;
}

static inline void layout_select(struct l2c_layout *layout, unsigned int counter,
				 const struct l2c_selector *sel)
{
	if (layout->selected & 1U << counter && layout->selector[counter].column != L2C_NO_COLUMN)
		layout->column[layout->selector[counter].column].counters &= ~(1U << counter);
	if (sel->column != L2C_NO_COLUMN)
		layout->column[sel->column].counters |= 1U << counter;
	layout->selected |= 1U << counter;
	layout->selector[counter] = *sel;
	layout_use(layout, 1U << counter, sel);
}

/* count.c */

/* Add to the totals what the counters have counted. Call check_wraps() next. */
static inline void read_values(struct l2c_counters *ctrs, u32 counters)
{
	u64 (*read)(struct l2c_hw *hw, int counter) = ctrs->ops->read;
	struct l2c_hw *hw = ctrs->hw;

	l2c_for_each_counter(i, counters) {
		struct l2c_counter *c = &ctrs->counter[i];
		u64 value = read(hw, i);
		struct l2c_counter old = *c;

		c->last = value;
		c->before = old.last;
		c->total = old.total + ((value - old.last) & old.max);
	}
}

void l2c_add_wraps(struct l2c_counters *ctrs, u32 wrapped);

/* This leaves the overflow flags set, so that the interrupt still comes. */
static inline void check_wraps(struct l2c_counters *ctrs, u32 counters)
{
	u32 wrapped = ctrs->ops->overflows(ctrs->hw) & counters & ~ctrs->wraps_added;

	if (wrapped)
		l2c_add_wraps(ctrs, wrapped);
}

void l2c_preload(struct l2c_counters *ctrs, unsigned int counter);

/* Program and preload counters that are used, but not running. */
static inline void prepare_counters(struct l2c_counters *ctrs, u32 counters)
{
	u32 preloaded = counters & ~ctrs->layout.shareable;

	l2c_for_each_counter(i, counters)
		ctrs->ops->program(ctrs->hw, i, &ctrs->layout.selector[i]);
	l2c_for_each_counter(i, preloaded)
		l2c_preload(ctrs, i);
	if (ctrs->zeroes)
		l2c_for_each_counter(i, counters)
			ctrs->counter[i].last = 0;
}

/* sched.c. A group is passed as its first request. */

/* Chain a group that is on a list, and return its last member. */
static inline struct l2c_request *chain_members(struct l2c_request *group)
{
	struct l2c_request *r = group;

	while ((r->next = r->member))
		r = r->next;
	return r;
}

static inline void enqueue(struct l2c_counters *ctrs, struct l2c_request *r, bool leads, u64 now)
{
	r->state = r->cannot_wait ? L2C_PREEMPTED : L2C_WAITING;
	r->leads = leads;
	r->since = r->since ?: now;
	ctrs->nr_waiting += leads && !r->cannot_wait;
	list_add_tail(&r->node, &ctrs->list[r->state]);
}

/* Take one request off its list, and keep the rest of its group together there. */
static inline void take_off_list(struct l2c_counters *ctrs, struct l2c_request *r)
{
	if (!r->leads)
		container_of(r->node.prev, struct l2c_request, node)->member = r->member;
	else if (r->member)
		r->member->leads = true;
	else if (r->state == L2C_WAITING)
		ctrs->nr_waiting--;
	list_del(&r->node);
}

static inline bool keeps_its_leader(const struct l2c_request *r)
{
	return READ_ONCE(*r->leader_now) == r->leader;
}

static inline bool is_exclusive(const struct l2c_request *r)
{
	return r->exclusive && keeps_its_leader(r);
}

/*
 * Add the wait that ends at @now to the request's missed time. A @now of 0 adds nothing. If
 * another CPU read @now before the wait began, the wait's length is unknown. One nanosecond is
 * added then, so that the event does not seem to have counted throughout.
 */
static inline void end_wait(struct l2c_request *r, u64 now)
{
	if (now > r->since)
		r->waited += now - r->since;
	else if (now && now < r->since)
		r->waited++;
	r->since = 0;
}

/**
 * struct l2c_obstacle - why a group did not fit
 * @sel: the selector of the claim that found no counter; NULL if an exclusive group is the
 *	cause
 * @conflicts: the counters that keep that selector's column set to another code
 * @wanted: the counters that the group's other claims would have used
 */
struct l2c_obstacle {
	const struct l2c_selector *sel;
	u32 conflicts;
	u32 wanted;
};

bool l2c_sched_in(struct l2c_counters *ctrs, struct l2c_request *group, u64 now,
		  struct l2c_obstacle *obstacle);
void l2c_sched_out(struct l2c_counters *ctrs, struct l2c_request *chain);

#endif /* L2CACHE_COUNTERS_INTERNAL_H */
