/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The contract between the core and the back ends. A back end describes its
 * hardware and moves values in and out of registers; the core decides when.
 */
#ifndef L2CACHE_HW_H
#define L2CACHE_HW_H

#include <linux/bits.h>
#include <linux/cpumask.h>
#include <linux/mod_devicetable.h>
#include <linux/types.h>

#include "l2cache_config.h"

struct device;
struct device_node;
struct platform_device;

#define L2C_MAX_COUNTERS	32
#define L2C_MAX_GROUPS		8
/* Used first by the events that it can count, to leave the others free. */
#define L2C_CYCLE_COUNTER	31

#define L2C_NO_GROUP		-1
#define L2C_ANY_CPU		-1

/**
 * struct l2c_selector - what one counter counts
 * @group_code: what @group must be set to; a group has one code at a time
 * @counters: the counters that can count this, where they exist
 * @code: the event
 * @cpu: count only what this CPU causes, or L2C_ANY_CPU; set by the core
 * @group: the group (column) that the event comes through, or L2C_NO_GROUP
 * @filterable: the origin filter can tell which CPU causes the event
 */
struct l2c_selector {
	u64 group_code;
	u32 counters;
	u16 code;
	s16 cpu;
	s8 group;
	bool filterable;
};

/**
 * struct l2c_named_event - a publicly known event
 * @name: in sysfs
 * @code: the value of config
 * @source: L2C_SOURCE_*, as far as the hardware's documentation goes
 * @own_task: filtered to one core, it reveals only what that core executes
 */
struct l2c_named_event {
	const char *name;
	u16 code;
	u16 source;
	bool own_task;
};

/**
 * struct l2c_format - a field of perf_event_attr
 * @name: in sysfs
 * @word: "config" or "config2"; config1 is the core's
 * @mask: its bits
 */
struct l2c_format {
	const char *name;
	const char *word;
	u64 mask;
};

/**
 * struct l2c_unit - one cluster's PMU; a back end embeds this in its own data
 * @family: the kind of hardware
 * @id: the N of l2cache_N
 * @irq: the overflow interrupt, or the error from looking for it
 * @cpus: the cluster's possible CPUs
 * @cache_level: of the cache that the unit observes, or 0 if not known
 * @core_filter: counters can be filtered to any one of @cpus
 * @counters: those that exist; 0 until known
 * @wide: those of @counters that have 64 bits rather than 32
 * @width_unknown: @wide and the cycle counter will be found by the first reset
 * @revision: for the identifier; may be empty
 */
struct l2c_unit {
	const struct l2c_family *family;
	unsigned int id;
	int irq;
	struct cpumask cpus;
	unsigned int cache_level;
	bool core_filter;
	u32 counters;
	u32 wide;
	bool width_unknown;
	char revision[8];
};

/**
 * struct l2c_family - one kind of hardware
 * @name: of the platform driver, and the start of the identifier
 * @acpi_ids: firmware's names for it
 * @of_ids: the same in a device tree
 * @remedy: what to do when the kernel's own driver holds the device
 * @events: ends with an empty entry
 * @formats: ends with an empty entry; bits outside them are refused
 * @nr_groups: how many groups there are
 * @any_cpu: the registers are reachable from every CPU, and outside the
 *	cluster's power domain
 * @probe: call l2c_register() for each unit; must not touch a register
 * @decode: fill in a selector, or return an errno; must not touch a register
 * @has_event: optional; false hides a named event from sysfs
 * @identify: optional; fill in the rest of the unit, without any write
 * @quiesce: stop every counter and mask or clear every interrupt
 * @reset: after @quiesce, forget what the registers held and make every
 *	counter zero, ready to start and able to interrupt
 * @program: set up a stopped counter, keeping its value
 * @start: start counters, together
 * @stop: stop counters, together
 * @read: a counter's value
 * @write: preload a counter; optional
 * @overflows: the counters that have wrapped since they were acknowledged
 * @acknowledge: clear overflow flags
 *
 * From @identify on, the operations run under the cluster's lock with
 * interrupts off and, unless @any_cpu is set, on a CPU of the cluster.
 */
struct l2c_family {
	const char *name;
	const struct acpi_device_id *acpi_ids;
	const struct of_device_id *of_ids;
	const char *remedy;
	const struct l2c_named_event *events;
	const struct l2c_format *formats;
	unsigned int nr_groups;
	bool any_cpu;

	int (*probe)(struct platform_device *pdev);
	int (*decode)(u64 config, u64 config2, struct l2c_selector *sel);
	bool (*has_event)(const struct l2c_unit *unit, u16 code);

	void (*identify)(struct l2c_unit *unit);
	void (*quiesce)(struct l2c_unit *unit);
	void (*reset)(struct l2c_unit *unit);
	void (*program)(struct l2c_unit *unit, int counter, const struct l2c_selector *sel);
	void (*start)(struct l2c_unit *unit, u32 counters);
	void (*stop)(struct l2c_unit *unit, u32 counters);
	u64 (*read)(struct l2c_unit *unit, int counter);
	void (*write)(struct l2c_unit *unit, int counter, u64 value);
	u32 (*overflows)(struct l2c_unit *unit);
	void (*acknowledge)(struct l2c_unit *unit, u32 counters);
};

/* Ends with NULL. */
extern const struct l2c_family *const l2c_families[];

int l2c_register(struct device *dev, struct l2c_unit *unit);

bool l2c_device_works(struct device *dev);
u64 l2c_of_mpidr(struct device_node *cpu);
u64 l2c_cpu_mpidr(unsigned int cpu);
unsigned int l2c_cpu_core(unsigned int cpu);
unsigned int l2c_cpu_cluster(unsigned int cpu);
void l2c_cluster_cpus(u64 cluster_id, struct cpumask *cpus);
unsigned int l2c_shared_cache_level(const struct cpumask *cpus);

/* The lowest bit first, in a copy of the mask. */
#define l2c_for_each_counter(i, mask) \
	for (u32 __left = (mask), i; __left && (i = __ffs(__left), true); __left &= __left - 1)

#endif /* L2CACHE_HW_H */
