// SPDX-License-Identifier: GPL-2.0-only
/* The overflow interrupt. It is unmasked only while the cluster has users. */
#include <linux/device.h>
#include <linux/interrupt.h>
#include <linux/irq.h>

#include "core.h"
#include "sample.h"

/* After so many interrupts in a row without a cause, the line is masked for a while. */
#define MAX_SPURIOUS	64
#define REST_MS		10

/*
 * The kernel would let a stuck line storm and then disable it for good, and laps
 * would go missing. With rests, it polls the flags instead.
 */
static noinline irqreturn_t spurious(struct l2c_cluster *cl)
{
	if (++cl->spurious < MAX_SPURIOUS)
		return IRQ_NONE;

	cl->spurious = 0;
	disable_irq_nosync(cl->unit->irq);
	queue_delayed_work(l2c_workqueue, &cl->rest, msecs_to_jiffies(REST_MS));
	return IRQ_HANDLED;
}

static void end_rest(struct work_struct *work)
{
	struct l2c_cluster *cl = container_of(work, struct l2c_cluster, rest.work);

	if (!cl->was_stuck)
		dev_warn(cl->dev, "the interrupt of cluster %u is stuck; polling\n", cl->unit->id);
	cl->was_stuck = true;
	enable_irq(cl->unit->irq);
}

static __always_inline bool handle(struct l2c_cluster *cl)
	__must_hold(&cl->lock)
{
	u32 seen = 0, flags;

	if (unlikely(!l2c_reachable(cl)))
		return false;
	if (unlikely(!cl->ready)) {
		/* Junk from firmware or from a power loss. */
		l2c_sched_resume(cl);
		return true;
	}

	/* A flag that is set while we clear another makes no new edge. */
	do {
		flags = l2c_count_overflows(cl) & ~seen;
		seen |= flags;
	} while (flags && cl->edge);

	flags = seen & cl->alloc.unshared & cl->running;
	if (flags) {
		l2c_sample_due(cl, flags);
		l2c_sample_service(cl);
	}
	return seen;
}

static irqreturn_t l2c_irq(int irq, void *data)
{
	struct l2c_cluster *cl = data;
	bool handled;

	l2c_lock(cl);
	handled = handle(cl);
	l2c_unlock(cl);
	if (unlikely(!handled))
		return spurious(cl);
	cl->spurious = 0;
	return IRQ_HANDLED;
}

/* Unmask the interrupt on the serving CPU, unless the cluster is parked; or mask it. */
void l2c_irq_set(struct l2c_cluster *cl, bool on)
{
	lockdep_assert_held(&cl->mutex);
	on &= cl->family->any_cpu || cpumask_test_cpu(cl->cpu, &cl->unit->cpus);
	if (on == cl->irq_on)
		return;

	cl->irq_on = on;
	if (on) {
		/* The probe has seen that it can be moved. */
		irq_set_affinity(cl->unit->irq, cpumask_of(cl->cpu));
		enable_irq(cl->unit->irq);
	} else {
		disable_irq(cl->unit->irq);
	}
}

/* With no users left it is masked, so no new rest can begin. */
static void release(void *cluster)
{
	struct l2c_cluster *cl = cluster;

	flush_delayed_work(&cl->rest);
	irq_clear_status_flags(cl->unit->irq, IRQ_DISABLE_UNLAZY);
}

int l2c_irq_request(struct l2c_cluster *cl, const char *name)
{
	int irq = cl->unit->irq, err;

	INIT_DELAYED_WORK(&cl->rest, end_rest);
	cl->edge = !(irq_get_trigger_type(irq) & IRQ_TYPE_LEVEL_MASK);
	err = devm_request_irq(cl->dev, irq, l2c_irq,
			       IRQF_NOBALANCING | IRQF_NO_THREAD | IRQF_NO_AUTOEN, name, cl);
	if (err)
		return err;

	/* On a CPU outside the cluster, the handler could not reach the flags. */
	err = cl->family->any_cpu ? 0 : irq_set_affinity(irq, cpu_online_mask);
	if (err)
		return dev_err_probe(cl->dev, err, "cannot move IRQ %d between CPUs\n", irq);

	/* A lazy disable would let junk interrupt us while no event is open. */
	irq_set_status_flags(irq, IRQ_DISABLE_UNLAZY);
	return devm_add_action_or_reset(cl->dev, release, cl);
}
