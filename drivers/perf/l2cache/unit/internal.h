/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef L2CACHE_UNIT_INTERNAL_H
#define L2CACHE_UNIT_INTERNAL_H

#include "unit.h"

/* hotplug.c */
int l2c_hotplug_init(void);
void l2c_hotplug_exit(void);
int l2c_hotplug_add(struct l2c_host *host);

/* ipi.c */
int l2c_outposts_create(struct l2c_host *host);
void l2c_ipi_send(struct l2c_host *host, int cpu, call_single_data_t *call);
void l2c_ipi_done(struct l2c_host *host);
void l2c_ipi_flush(void *host);

/* irq.c */
int l2c_line_request(struct l2c_host *host, const char *name);
void l2c_line_set(struct l2c_host *host, bool on);

/* power.c */
void l2c_power_get(struct l2c_host *host);
void l2c_power_put(void);
void l2c_power_exit(void);
void l2c_power_wake(struct l2c_host *host);
void l2c_power_sleep(struct l2c_host *host);

#endif /* L2CACHE_UNIT_INTERNAL_H */
