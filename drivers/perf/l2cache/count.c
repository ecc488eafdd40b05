// SPDX-License-Identifier: GPL-2.0-only
/*
 * 64-bit totals from narrower counters.
 *
 * A counter that somebody counts on is never stopped or rewritten, because the
 * events in between would be lost. It laps freely, and its overflow flag tells
 * a full lap from none. All of this runs under the cluster's lock.
 */
#include "core.h"

static u64 counter_max(const struct l2c_cluster *cl, int counter)
{
	return cl->unit->wide & BIT(counter) ? U64_MAX : U32_MAX;
}

/* A lap of a 64-bit counter adds 2^64, so a flag at bit 32 does no harm. */
static __always_inline void advance(struct l2c_cluster *cl, int counter, u64 value, bool wrapped)
{
	struct l2c_counter *c = &cl->counter[counter];
	u64 max = counter_max(cl, counter);

	c->total += wrapped ? value - c->last + max + 1 : (value - c->last) & max;
	c->last = value;
}

/**
 * l2c_count_update() - bring totals up to date
 * @cl: a reachable cluster
 * @counters: running, or stopped since their last update
 *
 * An overflow flag stays set, so that the interrupt still comes.
 */
void l2c_count_update(struct l2c_cluster *cl, u32 counters)
{
	const struct l2c_family *family = cl->family;
	struct l2c_unit *unit = cl->unit;
	u32 wrapped;

	if (!counters)
		return;

	/* Values first: a wrap after the flags are read is then not in them. */
	l2c_for_each_counter(i, counters)
		cl->counter[i].seen = family->read(unit, i);
	wrapped = family->overflows(unit) & counters & ~cl->credited;
	cl->credited |= wrapped;

	l2c_for_each_counter(i, counters & ~wrapped)
		advance(cl, i, cl->counter[i].seen, false);
	/* These values may be from before the wrap. */
	l2c_for_each_counter(i, wrapped)
		advance(cl, i, family->read(unit, i), true);
}

/**
 * l2c_count_overflows() - acknowledge overflows and add them to the totals
 * @cl: a reachable cluster that is ready
 *
 * Return: the flags that were set.
 */
u32 l2c_count_overflows(struct l2c_cluster *cl)
{
	u32 flags = cl->family->overflows(cl->unit);

	if (!flags)
		return 0;
	cl->family->acknowledge(cl->unit, flags);
	l2c_for_each_counter(i, flags & cl->running & ~cl->credited)
		advance(cl, i, cl->family->read(cl->unit, i), true);
	/* A credited counter's last value is from after its wrap already. */
	cl->credited &= ~flags;
	return flags;
}

/**
 * l2c_count_preload() - make a sampling counter overflow soon
 * @cl: a reachable cluster
 * @counter: with its total just brought up to date
 * @left: after how many events; at least 1
 */
void l2c_count_preload(struct l2c_cluster *cl, int counter, u64 left)
{
	struct l2c_counter *c = &cl->counter[counter];
	u64 max = counter_max(cl, counter);
	/* A wrap of the old value would pass for one of the new. */
	bool pause = cl->running & BIT(counter) && c->last > max / 2;

	if (pause) {
		cl->family->stop(cl->unit, BIT(counter));
		l2c_count_update(cl, BIT(counter));
	}
	if (cl->credited & BIT(counter)) {
		cl->family->acknowledge(cl->unit, BIT(counter));
		cl->credited &= ~BIT(counter);
	}
	c->last = -min_t(u64, left, S32_MAX) & max;
	cl->family->write(cl->unit, counter, c->last);
	if (pause)
		cl->family->start(cl->unit, BIT(counter));
}

/* Reset a reachable unit, unless we know what its registers hold. */
void l2c_count_prepare(struct l2c_cluster *cl)
{
	if (cl->ready)
		return;

	cl->family->quiesce(cl->unit);
	cl->family->reset(cl->unit);
	l2c_for_each_counter(i, cl->unit->counters)
		cl->counter[i].last = 0;
	cl->ready = true;
	cl->touched = true;
}

/* From here on the registers may hold anything. The totals stay. */
void l2c_count_forget(struct l2c_cluster *cl)
{
	cl->ready = false;
	cl->running = 0;
	cl->credited = 0;
	cl->due = 0;
}
