// SPDX-License-Identifier: GPL-2.0-only
/*
 * Asking another CPU to do its part of a unit's work. An IPI names only the unit. The
 * handler finds the work under the unit's lock, so an event can be closed at any time.
 */
#include <linux/delay.h>
#include <linux/device.h>

#include "internal.h"

/* The handler of @call must end with l2c_ipi_done(). The lock may be held. */
void l2c_ipi_send(struct l2c_host *host, int cpu, call_single_data_t *call)
{
	atomic_inc(&host->calls);
	if (smp_call_function_single_async(cpu, call))
		atomic_dec(&host->calls);
}

void l2c_ipi_done(struct l2c_host *host)
{
	smp_mb__before_atomic();	/* The unit may be freed after this. */
	atomic_dec(&host->calls);
}

/* Wait for the IPIs that have been sent. No event may be left, so no new one can be sent. */
void l2c_ipi_flush(void *data)
{
	struct l2c_host *host = data;

	while (atomic_read_acquire(&host->calls))
		fsleep(USEC_PER_MSEC);
}

/* Make @cpu call the client's service() soon. The lock may be held. */
void l2c_host_call(struct l2c_host *host, int cpu)
{
	l2c_ipi_send(host, cpu, &per_cpu_ptr(host->outposts, cpu)->call);
}

static void call_service(void *data)
{
	struct l2c_host *host = data;

	l2c_lock(host);
	host->client->service(host, 0);
	l2c_unlock(host);
	l2c_ipi_done(host);
}

int l2c_outposts_create(struct l2c_host *host)
{
	int cpu;

	host->outposts = devm_alloc_percpu(host->dev, struct l2c_outpost);
	if (!host->outposts)
		return -ENOMEM;

	for_each_possible_cpu(cpu)
		INIT_CSD(&per_cpu_ptr(host->outposts, cpu)->call, call_service, host);
	return devm_add_action_or_reset(host->dev, l2c_ipi_flush, host);
}
