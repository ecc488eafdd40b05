/* SPDX-License-Identifier: GPL-2.0-only */
/* The machine as JSON. */
#ifndef L2STAT_DESCRIBE_H
#define L2STAT_DESCRIBE_H

#include "machine/machine.h"

/* The keys are the columns of "l2stat topology", in their order. */
json_t *describe_cluster(const struct machine *m, const struct cluster *c);
json_t *describe_machine(const struct machine *m);
/* Or "". Valid until the next read_line(). */
const char *machine_model(void);

#endif /* L2STAT_DESCRIBE_H */
