/* SPDX-License-Identifier: GPL-2.0-only */
/* What the bank's files share. */
#ifndef L2CACHE_BANK_INTERNAL_H
#define L2CACHE_BANK_INTERNAL_H

#include "bank.h"

/* layout.c */

/* Equal keys have equal columns, but a column's code may be a setting apart from the key. */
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

/* The counter, given as a mask, has the selector already. */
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

/* Call check_laps() next. */
static inline void read_values(struct l2c_bank *bank, u32 counters)
{
	u64 (*read)(struct l2c_unit *unit, int counter) = bank->ops->read;
	struct l2c_unit *unit = bank->unit;

	l2c_for_each_counter(i, counters) {
		struct l2c_counter *c = &bank->counter[i];
		u64 value = read(unit, i);
		struct l2c_counter old = *c;

		c->last = value;
		c->before = old.last;
		c->total = old.total + ((value - old.last) & old.max);
	}
}

void l2c_credit_laps(struct l2c_bank *bank, u32 wrapped);

/* A flag stays set, so that the interrupt still comes. */
static inline void check_laps(struct l2c_bank *bank, u32 counters)
{
	u32 wrapped = bank->ops->overflows(bank->unit) & counters & ~bank->credited;

	if (wrapped)
		l2c_credit_laps(bank, wrapped);
}

void l2c_preload(struct l2c_bank *bank, unsigned int counter);

/* Program and preload counters that are used, but not running. */
static inline void prepare_counters(struct l2c_bank *bank, u32 counters)
{
	u32 alarmed = counters & ~bank->layout.shareable;

	l2c_for_each_counter(i, counters)
		bank->ops->program(bank->unit, i, &bank->layout.selector[i]);
	l2c_for_each_counter(i, alarmed)
		l2c_preload(bank, i);
	if (bank->zeroes)
		l2c_for_each_counter(i, counters)
			bank->counter[i].last = 0;
}

/* seat.c. A group is named by its first request. */

/* Chain a group that is on a list, and return its last member. */
static inline struct l2c_request *chain_members(struct l2c_request *group)
{
	struct l2c_request *r = group;

	while ((r->next = r->member))
		r = r->next;
	return r;
}

static inline void enqueue(struct l2c_bank *bank, struct l2c_request *r, bool leads, u64 now)
{
	r->standing = r->cannot_wait ? L2C_OUSTED : L2C_WAITING;
	r->leads = leads;
	r->since = r->since ?: now;
	bank->nr_waiting += leads && !r->cannot_wait;
	list_add_tail(&r->node, &bank->list[r->standing]);
}

/* The rest of its group stays together. */
static inline void take_off_list(struct l2c_bank *bank, struct l2c_request *r)
{
	if (!r->leads)
		container_of(r->node.prev, struct l2c_request, node)->member = r->member;
	else if (r->member)
		r->member->leads = true;
	else if (r->standing == L2C_WAITING)
		bank->nr_waiting--;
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
 * Another CPU may have taken its time before the wait began. The length is then
 * unknown, but the request must not pass for having counted throughout.
 * With a time of 0 the wait ends at no cost.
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
 * @sel: of the claim that found no counter, or NULL if a group wants to be alone
 * @conflicts: the counters that hold its column
 * @wanted: the counters that the group's other claims would have used
 */
struct l2c_obstacle {
	const struct l2c_selector *sel;
	u32 conflicts;
	u32 wanted;
};

bool l2c_seat(struct l2c_bank *bank, struct l2c_request *group, u64 now,
	      struct l2c_obstacle *obstacle);
void l2c_unseat(struct l2c_bank *bank, struct l2c_request *chain);

#endif /* L2CACHE_BANK_INTERNAL_H */
