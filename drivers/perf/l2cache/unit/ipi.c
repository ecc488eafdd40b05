// SPDX-License-Identifier: GPL-2.0-only
/*
 * Asking another CPU to do its part of a unit's work. An IPI names only the unit. The
 * handler finds the work under the unit's lock, so an event can be closed at any time.
 */
#include <linux/delay.h>
#include <linux/device.h>

#include "internal.h"

/* The handler of @call must end with l2c_ipi_done(). The lock may be held. */
void l2c_ipi_send(struct l2c_unit *unit, int cpu, call_single_data_t *call)
{
	atomic_inc(&unit->calls);
	if (smp_call_function_single_async(cpu, call))
		atomic_dec(&unit->calls);
}

void l2c_ipi_done(struct l2c_unit *unit)
{
	smp_mb__before_atomic();	/* The unit may be freed after this. */
	atomic_dec(&unit->calls);
}

/* Wait for the IPIs that have been sent. No event may be left, so no new one can be sent. */
void l2c_ipi_flush(void *data)
{
	struct l2c_unit *unit = data;

	while (atomic_read_acquire(&unit->calls))
		fsleep(USEC_PER_MSEC);
}

/* Make @cpu call the client's service() soon. The lock may be held. */
void l2c_unit_call(struct l2c_unit *unit, int cpu)
{
	l2c_ipi_send(unit, cpu, &per_cpu_ptr(unit->percpu, cpu)->call);
}

static void call_service(void *data)
{
	struct l2c_unit *unit = data;

	l2c_lock(unit);
	unit->client->service(unit, 0);
	l2c_unlock(unit);
	l2c_ipi_done(unit);
}

int l2c_percpu_create(struct l2c_unit *unit)
{
	int cpu;

	unit->percpu = devm_alloc_percpu(unit->dev, struct l2c_unit_cpu);
	if (!unit->percpu)
		return -ENOMEM;

	for_each_possible_cpu(cpu)
		INIT_CSD(&per_cpu_ptr(unit->percpu, cpu)->call, call_service, unit);
	return devm_add_action_or_reset(unit->dev, l2c_ipi_flush, unit);
}
