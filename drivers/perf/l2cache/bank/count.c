// SPDX-License-Identifier: GPL-2.0-only
/*
 * 64-bit totals from narrower counters, and the state of the registers.
 *
 * A counter that somebody counts on is never stopped or rewritten, because the
 * events in between would be lost. It laps freely, and its overflow flag tells
 * a full lap from none.
 */
#include <linux/limits.h>
#include <linux/minmax.h>

#include "internal.h"

const u64 l2c_no_total;

void l2c_bank_init(struct l2c_bank *bank, struct l2c_unit *unit)
{
	bank->unit = unit;
	bank->ops = unit->family->ops;
	bank->zeroes = unit->family->program_zeroes;
	bank->state = L2C_UNSEEN;
	for (int i = 0; i < L2C_OUT; i++)
		INIT_LIST_HEAD(&bank->list[i]);
	l2c_layout_init(&bank->layout);
}

/* This only reads, because firmware may trap a write. The registers must be in reach. */
void l2c_bank_identify(struct l2c_bank *bank)
{
	if (bank->state != L2C_UNSEEN)
		return;
	if (bank->ops->identify)
		bank->ops->identify(bank->unit);
	bank->state = L2C_UNTOUCHED;
}

/*
 * A wrap that the value did not show is a full lap, or came just after the value
 * was read. A lap of a 64-bit counter adds 2^64, so a flag at bit 32 does no harm.
 */
void l2c_credit_laps(struct l2c_bank *bank, u32 wrapped)
{
	bank->credited |= wrapped;
	l2c_for_each_counter(i, wrapped) {
		struct l2c_counter *c = &bank->counter[i];
		u64 value;

		if (c->last < c->before)
			continue;
		value = bank->ops->read(bank->unit, i);
		c->total += value - c->last + c->max + 1;
		c->last = value;
	}
}

/* Bring the totals of those of @counters that run up to date, if they are in reach. */
void l2c_bank_read(struct l2c_bank *bank, u32 counters)
{
	counters &= bank->running;
	if (!counters || !bank->in_reach)
		return;
	read_values(bank, counters);
	check_laps(bank, counters);
}

/**
 * l2c_bank_overflows() - acknowledge overflows and add them to the totals
 * @bank: live and in reach
 *
 * Return: the flags that were set.
 */
u32 l2c_bank_overflows(struct l2c_bank *bank)
{
	u32 flags = bank->ops->overflows(bank->unit);

	if (!flags)
		return 0;
	bank->ops->acknowledge(bank->unit, flags);
	/* A credited counter's last value is from after its wrap already. */
	l2c_for_each_counter(i, flags & bank->running & ~bank->credited) {
		struct l2c_counter *c = &bank->counter[i];

		/* The total goes as far as the wrap, which takes no read. */
		if (c->max != U64_MAX) {
			c->total += c->max - c->last + 1;
			c->last = 0;
		}
	}
	bank->credited &= ~flags;
	return flags;
}

/*
 * Make a counter overflow at its claim's alarm, or at the next event if that has
 * passed. Its total must be up to date.
 */
void l2c_preload(struct l2c_bank *bank, unsigned int counter)
{
	struct l2c_claim *claim = bank->alarmed[counter];
	struct l2c_counter *c = &bank->counter[counter];
	/* A wrap of the old value would pass for one of the new. */
	bool pause = bank->running & BIT(counter) && c->last > c->max / 2;
	s64 left;

	if (pause) {
		bank->ops->stop(bank->unit, BIT(counter));
		l2c_bank_read(bank, BIT(counter));
	}
	if (bank->credited & BIT(counter)) {
		bank->ops->acknowledge(bank->unit, BIT(counter));
		bank->credited &= ~BIT(counter);
	}
	left = claim->alarm - l2c_claim_count(claim);
	c->last = -clamp_t(s64, left, 1, min_t(u64, c->max / 2 + 1, S32_MAX)) & c->max;
	bank->ops->write(bank->unit, counter, c->last);
	if (pause)
		bank->ops->start(bank->unit, BIT(counter));
}

/**
 * l2c_bank_set_alarm() - ask for an interrupt
 * @bank: if @request is seated, its counter has just been read
 * @request: alone, with any standing
 * @claim: one of its own
 * @alarm: the count of @claim at which to interrupt; the interrupt may also come earlier
 */
void l2c_bank_set_alarm(struct l2c_bank *bank, struct l2c_request *request,
			struct l2c_claim *claim, u64 alarm)
{
	claim->alarm = alarm;
	/* A counter that survived would keep its old alarm. */
	bank->dozing = 0;
	if (request->counters & bank->running & BIT(claim->counter) && bank->in_reach)
		l2c_preload(bank, claim->counter);
}

static void reset(struct l2c_bank *bank)
{
	struct l2c_unit *unit = bank->unit;

	bank->ops->quiesce(unit);
	bank->ops->reset(unit);
	l2c_for_each_counter(i, unit->counters) {
		unsigned int width = i == L2C_CYCLE_COUNTER ? unit->cycle_width : unit->width;

		bank->counter[i].last = 0;
		bank->counter[i].max = U64_MAX >> (64 - width);
	}
	bank->credited = 0;
}

/* If the unit has kept its power, what it has counted meanwhile is good. */
static void wake(struct l2c_bank *bank)
{
	if (bank->dozing && bank->ops->survived(bank->unit, bank->dozing))
		bank->running = bank->dozing;
	else
		reset(bank);
	bank->dozing = 0;
	bank->state = L2C_LIVE;
}

/* Make the hardware agree with the bank, after a power loss or a change from out of reach. */
void l2c_bank_sync(struct l2c_bank *bank)
{
	u32 stop, start;

	if (!bank->in_reach || bank->state == L2C_SHUT)
		return;
	l2c_bank_identify(bank);
	if (bank->state != L2C_LIVE)
		wake(bank);
	stop = bank->running & ~bank->layout.used;
	if (stop) {
		bank->ops->stop(bank->unit, stop);
		l2c_bank_read(bank, stop);
	}
	start = bank->layout.used & ~bank->running;
	if (start) {
		prepare_counters(bank, start);
		bank->ops->start(bank->unit, start);
	}
	bank->running = bank->layout.used;
}

/* From here on the registers may hold anything. The totals stay. */
void l2c_bank_forget(struct l2c_bank *bank)
{
	l2c_bank_read(bank, bank->running & bank->layout.used);
	if (bank->state == L2C_LIVE)
		bank->state = L2C_LOST;
	bank->running = 0;
	bank->dozing = 0;
}

/* The same, but the registers will be asked whether they have survived. */
void l2c_bank_doze(struct l2c_bank *bank)
{
	u32 running = bank->running;

	l2c_bank_forget(bank);
	if (bank->ops->survived)
		bank->dozing = running;
}

/* Leave the hardware quiet, if the bank has ever written to it. */
void l2c_bank_quiesce(struct l2c_bank *bank, bool for_good)
{
	l2c_bank_forget(bank);
	if (bank->in_reach && l2c_bank_was_reset(bank))
		bank->ops->quiesce(bank->unit);
	if (for_good)
		bank->state = L2C_SHUT;
}
