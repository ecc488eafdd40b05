// SPDX-License-Identifier: GPL-2.0-only
/*
 * The overflow interrupt. It is unmasked only while the unit has users. A slow timer
 * on the active CPU looks at the flags too, since a unit may have no interrupt of its
 * own, or firmware may have named the wrong one.
 */
#include <linux/device.h>
#include <linux/interrupt.h>
#include <linux/irq.h>

#include "internal.h"

/* After so many interrupts in a row without a cause, the line is masked for a while. */
#define MAX_SPURIOUS	64
#define BACKOFF_MS		10
/* Poll once for each wrap of a counter, assuming at most 2^24 events in a millisecond. */
#define FASTEST_EVENTS	BIT(24)
#define MIN_POLL_MS	1
#define MAX_POLL_MS	(3600 * MSEC_PER_SEC)
/* The timer may see a flag just before a working interrupt comes, but not so often in a row. */
#define MAX_MISSED	3
#define POLL_MODE	HRTIMER_MODE_REL_PINNED_HARD

/*
 * The kernel would disable a stuck interrupt for good, and wraps would then be lost. Masking
 * it for a while after each storm turns it into a slow poll of the overflow flags.
 */
static irqreturn_t spurious(struct l2c_unit *unit)
{
	if (++unit->irq.spurious < MAX_SPURIOUS)
		return IRQ_NONE;

	unit->irq.spurious = 0;
	disable_irq_nosync(unit->ctrs.hw->irq);
	schedule_delayed_work(&unit->irq.backoff, msecs_to_jiffies(BACKOFF_MS));
	return IRQ_HANDLED;
}

static void end_backoff(struct work_struct *work)
{
	struct l2c_unit *unit = container_of(work, struct l2c_unit, irq.backoff.work);
	const struct l2c_hw *hw = unit->ctrs.hw;

	if (!unit->irq.was_stuck)
		dev_warn(unit->dev, "the interrupt of cluster %u is stuck; polling\n", hw->id);
	unit->irq.was_stuck = true;
	enable_irq(hw->irq);
}

static bool handle(struct l2c_unit *unit)
	__must_hold(&unit->lock)
{
	struct l2c_counters *ctrs = &unit->ctrs;
	u32 seen = 0, flags;

	if (!ctrs->accessible)
		return false;
	if (ctrs->state != L2C_LIVE) {
		/* Firmware or a power loss has left the registers in an unknown state. */
		l2c_counters_sync(ctrs);
		return ctrs->state == L2C_LIVE;
	}

	/* If a flag is set while we clear another one, the line makes no new edge. */
	do {
		flags = l2c_counters_overflows(ctrs) & ~seen;
		seen |= flags;
	} while (flags && unit->irq.edge);

	if (seen & l2c_counters_preloaded(ctrs))
		unit->client->service(unit, seen & l2c_counters_preloaded(ctrs));
	return seen;
}

static irqreturn_t l2c_irq(int irq, void *data)
{
	struct l2c_unit *unit = data;
	bool handled;

	l2c_lock(unit);
	handled = handle(unit);
	l2c_unlock(unit);
	if (!handled)
		return spurious(unit);
	unit->irq.spurious = 0;
	unit->irq.missed = 0;
	return IRQ_HANDLED;
}

static ktime_t poll_interval(struct l2c_unit *unit)
{
	/* Until the first reset the width may not be known. */
	unsigned int width = min_t(u8, unit->ctrs.hw->width ?: 32, 63);

	return ms_to_ktime(clamp_t(u64, div_u64(BIT_ULL(width), FASTEST_EVENTS), MIN_POLL_MS,
				   MAX_POLL_MS));
}

static enum hrtimer_restart poll(struct hrtimer *timer)
{
	struct l2c_unit *unit = container_of(timer, struct l2c_unit, irq.poll);
	const struct l2c_hw *hw = unit->ctrs.hw;
	bool found, on_its_way = false;

	/* After a time with interrupts off, the timer runs before a pending interrupt does. */
	if (hw->irq > 0)
		irq_get_irqchip_state(hw->irq, IRQCHIP_STATE_PENDING, &on_its_way);

	l2c_lock(unit);
	found = unit->ctrs.state == L2C_LIVE && handle(unit);
	l2c_unlock(unit);
	if (found && !on_its_way && hw->irq > 0 && ++unit->irq.missed == MAX_MISSED)
		dev_warn(unit->dev, "the interrupt of cluster %u does not come; counts stay exact, but samples are late\n",
			 hw->id);
	hrtimer_forward_now(timer, poll_interval(unit));
	return HRTIMER_RESTART;
}

static void start_poll(void *data)
{
	struct l2c_unit *unit = data;

	hrtimer_start(&unit->irq.poll, poll_interval(unit), POLL_MODE);
}

/* Mask the interrupt, or unmask it on the active CPU if that CPU can access the registers. */
void l2c_irq_enable(struct l2c_unit *unit, bool on)
{
	int irq = unit->ctrs.hw->irq;

	lockdep_assert_held(&unit->mutex);
	on &= unit->any_cpu || cpumask_test_cpu(unit->cpu, &unit->ctrs.hw->cpus);
	if (on == unit->irq.on)
		return;

	unit->irq.on = on;
	if (on)
		smp_call_function_single(unit->cpu, start_poll, unit, 1);
	else
		hrtimer_cancel(&unit->irq.poll);

	if (irq > 0 && on) {
		/* The probe has checked that the interrupt can be moved. */
		irq_set_affinity(irq, cpumask_of(unit->cpu));
		enable_irq(irq);
	} else if (irq > 0) {
		disable_irq(irq);
	}
}

/* With no users left the interrupt is masked, so no new back-off can begin. */
static void release(void *data)
{
	struct l2c_unit *unit = data;

	flush_delayed_work(&unit->irq.backoff);
	irq_clear_status_flags(unit->ctrs.hw->irq, IRQ_DISABLE_UNLAZY);
}

static int request(struct l2c_unit *unit, int irq, const char *name)
{
	int err;

	INIT_DELAYED_WORK(&unit->irq.backoff, end_backoff);
	unit->irq.edge = !(irq_get_trigger_type(irq) & IRQ_TYPE_LEVEL_MASK);
	irq_set_status_flags(irq, IRQ_NOAUTOEN);
	err = devm_request_irq(unit->dev, irq, l2c_irq, IRQF_NOBALANCING | IRQF_NO_THREAD, name,
			       unit);
	irq_clear_status_flags(irq, IRQ_NOAUTOEN);
	if (err)
		return err;

	/* On a CPU outside the cluster, the handler could not reach the flags. */
	err = unit->any_cpu ? 0 : irq_set_affinity(irq, cpu_online_mask);
	if (err)
		return dev_err_probe(unit->dev, err, "cannot move IRQ %d between CPUs\n", irq);

	/* With a lazy disable, stale flags could interrupt us while no event is open. */
	irq_set_status_flags(irq, IRQ_DISABLE_UNLAZY);
	return devm_add_action_or_reset(unit->dev, release, unit);
}

int l2c_irq_request(struct l2c_unit *unit, const char *name)
{
	struct l2c_hw *hw = unit->ctrs.hw;
	int err = hw->irq > 0 ? request(unit, hw->irq, name) : -EBUSY;

	hrtimer_setup(&unit->irq.poll, poll, CLOCK_MONOTONIC, POLL_MODE);
	if (err != -EBUSY)
		return err;
	hw->irq = 0;
	pr_info("%s: cluster %u has no interrupt of its own, so a timer reads it\n",
		dev_name(unit->dev), hw->id);
	return 0;
}
