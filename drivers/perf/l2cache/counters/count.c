// SPDX-License-Identifier: GPL-2.0-only
/*
 * Making 64-bit totals from narrower counters, and tracking the state of the registers.
 *
 * A counter that is in use is never stopped or rewritten, because the events in between would
 * be lost. It runs freely and wraps. Its overflow flag tells a counter that has wrapped all
 * the way round from one that has not moved.
 */
#include <linux/limits.h>
#include <linux/minmax.h>

#include "internal.h"

const u64 l2c_no_total;

void l2c_counters_init(struct l2c_counters *ctrs, struct l2c_hw *hw)
{
	ctrs->hw = hw;
	ctrs->ops = hw->family->ops;
	ctrs->zeroes = hw->family->program_zeroes;
	ctrs->state = L2C_UNSEEN;
	for (int i = 0; i < L2C_OUT; i++)
		INIT_LIST_HEAD(&ctrs->list[i]);
	l2c_layout_init(&ctrs->layout);
}

/* This only reads, because firmware may trap a write. The registers must be accessible. */
void l2c_counters_identify(struct l2c_counters *ctrs)
{
	if (ctrs->state != L2C_UNSEEN)
		return;
	if (ctrs->ops->identify)
		ctrs->ops->identify(ctrs->hw);
	ctrs->state = L2C_UNTOUCHED;
}

/*
 * The counters in @wrapped have their overflow flags set. If a counter's value has not fallen,
 * it has either gone all the way round or wrapped just after it was read, so read it again.
 * For a 64-bit counter this adds 2^64, so a flag that is raised at bit 32 does no harm.
 */
void l2c_add_wraps(struct l2c_counters *ctrs, u32 wrapped)
{
	ctrs->wraps_added |= wrapped;
	l2c_for_each_counter(i, wrapped) {
		struct l2c_counter *c = &ctrs->counter[i];
		u64 value;

		if (c->last < c->before)
			continue;
		value = ctrs->ops->read(ctrs->hw, i);
		c->total += value - c->last + c->max + 1;
		c->last = value;
	}
}

/* Update the totals of the running counters among @counters, if the registers are accessible. */
void l2c_counters_read(struct l2c_counters *ctrs, u32 counters)
{
	counters &= ctrs->running;
	if (!counters || !ctrs->accessible)
		return;
	read_values(ctrs, counters);
	check_wraps(ctrs, counters);
}

/**
 * l2c_counters_overflows() - acknowledge overflows and add them to the totals
 * @ctrs: the registers must be live and accessible
 *
 * Return: the flags that were set.
 */
u32 l2c_counters_overflows(struct l2c_counters *ctrs)
{
	u32 flags = ctrs->ops->overflows(ctrs->hw);

	if (!flags)
		return 0;
	ctrs->ops->acknowledge(ctrs->hw, flags);
	/* Skip the counters whose wrap a read has added to the total already. */
	l2c_for_each_counter(i, flags & ctrs->running & ~ctrs->wraps_added) {
		struct l2c_counter *c = &ctrs->counter[i];

		/* Count up to the wrap. The next read of the counter adds the rest. */
		if (c->max != U64_MAX) {
			c->total += c->max - c->last + 1;
			c->last = 0;
		}
	}
	ctrs->wraps_added &= ~flags;
	return flags;
}

/*
 * Make a counter overflow at its claim's target, or at the next event if that has
 * passed. Its total must be up to date.
 */
void l2c_preload(struct l2c_counters *ctrs, unsigned int counter)
{
	struct l2c_claim *claim = ctrs->preloaded[counter];
	struct l2c_counter *c = &ctrs->counter[counter];
	/*
	 * If the old value wrapped during the write, that would look like a wrap of the new
	 * value.
	 */
	bool pause = ctrs->running & BIT(counter) && c->last > c->max / 2;
	s64 left;

	if (pause) {
		ctrs->ops->stop(ctrs->hw, BIT(counter));
		l2c_counters_read(ctrs, BIT(counter));
	}
	if (ctrs->wraps_added & BIT(counter)) {
		ctrs->ops->acknowledge(ctrs->hw, BIT(counter));
		ctrs->wraps_added &= ~BIT(counter);
	}
	left = claim->target - l2c_claim_count(claim);
	c->last = -clamp_t(s64, left, 1, min_t(u64, c->max / 2 + 1, S32_MAX)) & c->max;
	ctrs->ops->write(ctrs->hw, counter, c->last);
	if (pause)
		ctrs->ops->start(ctrs->hw, BIT(counter));
}

/**
 * l2c_counters_set_target() - ask for an interrupt at a count
 * @ctrs: if @request is running, its counter must just have been read
 * @request: one that does not share its counters; it may be in any state
 * @claim: one of the request's claims
 * @target: the count of @claim at which to interrupt; the interrupt may also come earlier
 */
void l2c_counters_set_target(struct l2c_counters *ctrs, struct l2c_request *request,
			     struct l2c_claim *claim, u64 target)
{
	claim->target = target;
	/* Force a reset, since a counter that survived a suspend would keep its old target. */
	ctrs->suspended = 0;
	if (request->counters & ctrs->running & BIT(claim->counter) && ctrs->accessible)
		l2c_preload(ctrs, claim->counter);
}

static void reset(struct l2c_counters *ctrs)
{
	struct l2c_hw *hw = ctrs->hw;

	ctrs->ops->quiesce(hw);
	ctrs->ops->reset(hw);
	l2c_for_each_counter(i, hw->counters) {
		unsigned int width = i == L2C_CYCLE_COUNTER ? hw->cycle_width : hw->width;

		ctrs->counter[i].last = 0;
		ctrs->counter[i].max = U64_MAX >> (64 - width);
	}
	ctrs->wraps_added = 0;
}

/* If the unit has kept its power, keep what it has counted meanwhile. Otherwise reset it. */
static void resume(struct l2c_counters *ctrs)
{
	if (ctrs->suspended && ctrs->ops->survived(ctrs->hw, ctrs->suspended))
		ctrs->running = ctrs->suspended;
	else
		reset(ctrs);
	ctrs->suspended = 0;
	ctrs->state = L2C_LIVE;
}

/*
 * Make the hardware agree with @ctrs again, after a power loss or after a change by a CPU that
 * could not access the registers.
 */
void l2c_counters_sync(struct l2c_counters *ctrs)
{
	u32 stop, start;

	if (!ctrs->accessible || ctrs->state == L2C_SHUT)
		return;
	l2c_counters_identify(ctrs);
	if (ctrs->state != L2C_LIVE)
		resume(ctrs);
	stop = ctrs->running & ~ctrs->layout.used;
	if (stop) {
		ctrs->ops->stop(ctrs->hw, stop);
		l2c_counters_read(ctrs, stop);
	}
	start = ctrs->layout.used & ~ctrs->running;
	if (start) {
		prepare_counters(ctrs, start);
		ctrs->ops->start(ctrs->hw, start);
	}
	ctrs->running = ctrs->layout.used;
}

/* Save the totals, and assume from now on that the registers may hold anything. */
void l2c_counters_forget(struct l2c_counters *ctrs)
{
	l2c_counters_read(ctrs, ctrs->running & ctrs->layout.used);
	if (ctrs->state == L2C_LIVE)
		ctrs->state = L2C_LOST;
	ctrs->running = 0;
	ctrs->suspended = 0;
}

/* Save the totals before a possible power loss. The back end later checks the registers. */
void l2c_counters_suspend(struct l2c_counters *ctrs)
{
	u32 running = ctrs->running;

	l2c_counters_forget(ctrs);
	if (ctrs->ops->survived)
		ctrs->suspended = running;
}

/* Stop the counters and mask the interrupts, if the driver has ever written to the unit. */
void l2c_counters_quiesce(struct l2c_counters *ctrs, bool for_good)
{
	l2c_counters_forget(ctrs);
	if (ctrs->accessible && l2c_counters_were_reset(ctrs))
		ctrs->ops->quiesce(ctrs->hw);
	if (for_good)
		ctrs->state = L2C_SHUT;
}
