// SPDX-License-Identifier: GPL-2.0-only
/*
 * 64-bit totals from narrower counters.
 *
 * A counter that somebody counts on is never stopped or rewritten, because the
 * events in between would be lost. It laps freely, and its overflow flag tells
 * a full lap from none. All of this runs under the cluster's lock.
 */
#include "core.h"

/*
 * These counters have wrapped once since their last value. A lap of a 64-bit
 * counter adds 2^64, so one that raises its flag at bit 32 does no harm.
 */
static void add_laps(struct l2c_cluster *cl, u32 counters)
{
	l2c_for_each_counter(i, counters) {
		struct l2c_counter *c = &cl->counter[i];
		u64 value = cl->family->read(cl->unit, i);

		c->total += value - c->last + c->max + 1;
		c->last = value;
	}
}

/**
 * l2c_count_read() - bring totals up to date
 * @cl: a reachable cluster
 * @counters: at least one; running, or stopped since their last update
 *
 * An overflow flag stays set, so that the interrupt still comes.
 */
void l2c_count_read(struct l2c_cluster *cl, u32 counters)
{
	u32 went_back = 0, wrapped;

	l2c_for_each_counter(i, counters) {
		struct l2c_counter *c = &cl->counter[i];
		u64 value = cl->family->read(cl->unit, i);

		went_back |= (u32)(value < c->last) << i;
		c->total += (value - c->last) & c->max;
		c->last = value;
	}

	/* A wrap that the value did not show is a full lap, or came just after it. */
	wrapped = cl->family->overflows(cl->unit) & counters & ~cl->credited;
	if (unlikely(wrapped)) {
		cl->credited |= wrapped;
		add_laps(cl, wrapped & ~went_back);
	}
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
	add_laps(cl, flags & cl->running & ~cl->credited);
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
	/* A wrap of the old value would pass for one of the new. */
	bool pause = cl->running & BIT(counter) && c->last > c->max / 2;

	if (pause) {
		cl->family->stop(cl->unit, BIT(counter));
		l2c_count_read(cl, BIT(counter));
	}
	if (cl->credited & BIT(counter)) {
		cl->family->acknowledge(cl->unit, BIT(counter));
		cl->credited &= ~BIT(counter);
	}
	c->last = -min_t(u64, left, S32_MAX) & c->max;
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
	l2c_for_each_counter(i, cl->unit->counters) {
		cl->counter[i].last = 0;
		cl->counter[i].max = cl->unit->wide & BIT(i) ? U64_MAX : U32_MAX;
	}
	cl->ready = true;
	cl->touched = true;
}

/* From here on the registers may hold anything. The totals stay. */
void l2c_count_forget(struct l2c_cluster *cl)
{
	cl->ready = false;
	cl->disowned = false;
	cl->running = 0;
	cl->credited = 0;
	cl->due = 0;
}
