/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef L2CACHE_UNIT_INTERNAL_H
#define L2CACHE_UNIT_INTERNAL_H

#include "unit.h"

/* hotplug.c */
int l2c_hotplug_init(void);
void l2c_hotplug_exit(void);
int l2c_hotplug_add(struct l2c_unit *unit);

/* ipi.c */
int l2c_percpu_create(struct l2c_unit *unit);
void l2c_ipi_send(struct l2c_unit *unit, int cpu, call_single_data_t *call);
void l2c_ipi_done(struct l2c_unit *unit);
void l2c_ipi_flush(void *unit);

/* irq.c */
int l2c_irq_request(struct l2c_unit *unit, const char *name);
void l2c_irq_enable(struct l2c_unit *unit, bool on);

/* power.c */
void l2c_power_get(struct l2c_unit *unit);
void l2c_power_put(void);
void l2c_power_exit(void);
void l2c_power_resume(struct l2c_unit *unit);
void l2c_power_suspend(struct l2c_unit *unit);

#endif /* L2CACHE_UNIT_INTERNAL_H */
