// SPDX-License-Identifier: GPL-2.0-only
/*
 * The overflow interrupt. It is unmasked only while the host has users. A slow timer
 * on the serving CPU looks at the flags too, since a unit may have no interrupt of its
 * own, or firmware may have named the wrong one.
 */
#include <linux/device.h>
#include <linux/interrupt.h>
#include <linux/irq.h>

#include "internal.h"

/* After so many interrupts in a row without a cause, the line is masked for a while. */
#define MAX_SPURIOUS	64
#define REST_MS		10
/* The timer looks once in a lap of this many events a millisecond, within these limits. */
#define FASTEST_EVENTS	BIT(24)
#define MIN_POLL_MS	1
#define MAX_POLL_MS	(3600 * MSEC_PER_SEC)
/* It may find a flag just before a working interrupt is raised, but not so often in a row. */
#define MAX_UNHEARD	3
#define POLL_MODE	HRTIMER_MODE_REL_PINNED_HARD

/*
 * The kernel would let a stuck line storm and then disable it for good, and laps
 * would go missing. With rests, it polls the flags instead.
 */
static irqreturn_t spurious(struct l2c_host *host)
{
	if (++host->line.spurious < MAX_SPURIOUS)
		return IRQ_NONE;

	host->line.spurious = 0;
	disable_irq_nosync(host->bank.unit->irq);
	schedule_delayed_work(&host->line.rest, msecs_to_jiffies(REST_MS));
	return IRQ_HANDLED;
}

static void end_rest(struct work_struct *work)
{
	struct l2c_host *host = container_of(work, struct l2c_host, line.rest.work);
	const struct l2c_unit *unit = host->bank.unit;

	if (!host->line.was_stuck)
		dev_warn(host->dev, "the interrupt of cluster %u is stuck; polling\n", unit->id);
	host->line.was_stuck = true;
	enable_irq(unit->irq);
}

static bool handle(struct l2c_host *host)
	__must_hold(&host->lock)
{
	struct l2c_bank *bank = &host->bank;
	u32 seen = 0, flags;

	if (!bank->in_reach)
		return false;
	if (bank->state != L2C_LIVE) {
		/* This is junk from firmware or from a power loss. */
		l2c_bank_sync(bank);
		return bank->state == L2C_LIVE;
	}

	/* A flag that is set while we clear another makes no new edge. */
	do {
		flags = l2c_bank_overflows(bank) & ~seen;
		seen |= flags;
	} while (flags && host->line.edge);

	if (seen & l2c_bank_alarmed(bank))
		host->client->service(host, seen & l2c_bank_alarmed(bank));
	return seen;
}

static irqreturn_t l2c_irq(int irq, void *data)
{
	struct l2c_host *host = data;
	bool handled;

	l2c_lock(host);
	handled = handle(host);
	l2c_unlock(host);
	if (!handled)
		return spurious(host);
	host->line.spurious = 0;
	host->line.unheard = 0;
	return IRQ_HANDLED;
}

static ktime_t poll_interval(struct l2c_host *host)
{
	/* Until the first reset the width may not be known. */
	unsigned int width = min_t(u8, host->bank.unit->width ?: 32, 63);

	return ms_to_ktime(clamp_t(u64, div_u64(BIT_ULL(width), FASTEST_EVENTS), MIN_POLL_MS,
				   MAX_POLL_MS));
}

static enum hrtimer_restart poll(struct hrtimer *timer)
{
	struct l2c_host *host = container_of(timer, struct l2c_host, line.poll);
	const struct l2c_unit *unit = host->bank.unit;
	bool found, on_its_way = false;

	/* After a time with interrupts off, both are due and the timer comes first. */
	if (unit->irq > 0)
		irq_get_irqchip_state(unit->irq, IRQCHIP_STATE_PENDING, &on_its_way);

	l2c_lock(host);
	found = host->bank.state == L2C_LIVE && handle(host);
	l2c_unlock(host);
	if (found && !on_its_way && unit->irq > 0 && ++host->line.unheard == MAX_UNHEARD)
		dev_warn(host->dev, "the interrupt of cluster %u does not come; counts stay exact, but samples are late\n",
			 unit->id);
	hrtimer_forward_now(timer, poll_interval(host));
	return HRTIMER_RESTART;
}

static void start_poll(void *data)
{
	struct l2c_host *host = data;

	hrtimer_start(&host->line.poll, poll_interval(host), POLL_MODE);
}

/* Unmask the interrupt on the serving CPU, unless the cluster is parked; or mask it. */
void l2c_line_set(struct l2c_host *host, bool on)
{
	int irq = host->bank.unit->irq;

	lockdep_assert_held(&host->mutex);
	on &= host->any_cpu || cpumask_test_cpu(host->cpu, &host->bank.unit->cpus);
	if (on == host->line.on)
		return;

	host->line.on = on;
	if (on)
		smp_call_function_single(host->cpu, start_poll, host, 1);
	else
		hrtimer_cancel(&host->line.poll);

	if (irq > 0 && on) {
		/* The probe has seen that it can be moved. */
		irq_set_affinity(irq, cpumask_of(host->cpu));
		enable_irq(irq);
	} else if (irq > 0) {
		disable_irq(irq);
	}
}

/* With no users left it is masked, so no new rest can begin. */
static void release(void *data)
{
	struct l2c_host *host = data;

	flush_delayed_work(&host->line.rest);
	irq_clear_status_flags(host->bank.unit->irq, IRQ_DISABLE_UNLAZY);
}

static int request(struct l2c_host *host, int irq, const char *name)
{
	int err;

	INIT_DELAYED_WORK(&host->line.rest, end_rest);
	host->line.edge = !(irq_get_trigger_type(irq) & IRQ_TYPE_LEVEL_MASK);
	irq_set_status_flags(irq, IRQ_NOAUTOEN);
	err = devm_request_irq(host->dev, irq, l2c_irq, IRQF_NOBALANCING | IRQF_NO_THREAD, name,
			       host);
	irq_clear_status_flags(irq, IRQ_NOAUTOEN);
	if (err)
		return err;

	/* On a CPU outside the cluster, the handler could not reach the flags. */
	err = host->any_cpu ? 0 : irq_set_affinity(irq, cpu_online_mask);
	if (err)
		return dev_err_probe(host->dev, err, "cannot move IRQ %d between CPUs\n", irq);

	/* A lazy disable would let junk interrupt us while no event is open. */
	irq_set_status_flags(irq, IRQ_DISABLE_UNLAZY);
	return devm_add_action_or_reset(host->dev, release, host);
}

int l2c_line_request(struct l2c_host *host, const char *name)
{
	struct l2c_unit *unit = host->bank.unit;
	int err = unit->irq > 0 ? request(host, unit->irq, name) : -EBUSY;

	hrtimer_setup(&host->line.poll, poll, CLOCK_MONOTONIC, POLL_MODE);
	if (err != -EBUSY)
		return err;
	unit->irq = 0;
	pr_info("%s: cluster %u has no interrupt of its own, so a timer reads it\n",
		dev_name(host->dev), unit->id);
	return 0;
}
