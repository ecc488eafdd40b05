/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The contract between the driver and its back ends. A back end describes its
 * hardware and moves values in and out of registers. It never decides when.
 */
#ifndef L2CACHE_HW_H
#define L2CACHE_HW_H

#include <linux/bitops.h>
#include <linux/cpumask.h>
#include <linux/list.h>
#include <linux/mod_devicetable.h>
#include <linux/types.h>

#include "l2cache_config.h"

struct device;
struct platform_device;

#define L2C_MAX_COUNTERS	32
#define L2C_MAX_COLUMNS		8
/* The events that it can count use it first, to leave the other counters free. */
#define L2C_CYCLE_COUNTER	31

#define L2C_NO_COLUMN		-1
#define L2C_ANY_CPU		-1

/**
 * struct l2c_selector - what one counter counts
 * @key: the event, in a form that only the back end reads; equal keys may share a counter
 * @column_code: what @column must be set to
 * @counters: the counters that can count this, where they exist
 * @cpu: count only what this CPU causes, or L2C_ANY_CPU; not set by the back end
 * @column: a setting that counters share, or L2C_NO_COLUMN; it has one code at a time
 * @filterable: the origin filter can tell which CPU causes the event
 */
struct l2c_selector {
	u64 key;
	u64 column_code;
	u32 counters;
	s16 cpu;
	s8 column;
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
	u64 code;
	u16 source;
	bool own_task;
};

/**
 * struct l2c_format - a field of perf_event_attr
 * @name: in sysfs
 * @word: "config" or "config2"; config1 is the same for all families. The kernel's
 *	own drivers use config1 for their settings, so names=kernel swaps the two.
 * @mask: its bits; perf fills them with the value from the lowest upwards
 * @kernel_mask: further bits that the kernel's own driver shows; they must be zero
 */
struct l2c_format {
	const char *name;
	const char *word;
	u64 mask;
	u64 kernel_mask;
};

/**
 * struct l2c_hw - one cluster's PMU; a back end embeds this in its own data
 * @node: on the list that the probe fills
 * @family: the kind of hardware; the probe may set a variant of its own family, with
 *	another name, events, formats and functions
 * @id: the N of l2cache_N
 * @irq: the overflow interrupt, or the error from looking for it; the driver
 *	makes it 0 if it is shared. Unless it is positive, a timer reads the unit.
 * @cpus: the cluster's possible CPUs
 * @cache_level: of the cache that the unit observes, or 0 if not known
 * @core_filter: counters can be filtered to any one of @cpus
 * @counters: those that exist; 0 until known
 * @width: of the counters, in bits; 0 if the first reset will find it, and the cycle counter
 * @cycle_width: the same for L2C_CYCLE_COUNTER
 * @unusable: why no event may be opened, if a reset has found a reason; otherwise NULL
 * @revision: for the identifier; may be empty
 * @kernel_name: what the kernel's own driver would call it; empty if there is none
 * @kernel_identifier: the same for its identifier
 */
struct l2c_hw {
	struct list_head node;
	const struct l2c_family *family;
	unsigned int id;
	int irq;
	struct cpumask cpus;
	unsigned int cache_level;
	bool core_filter;
	u32 counters;
	u8 width;
	u8 cycle_width;
	const char *unusable;
	char revision[12];
	char kernel_name[32];
	char kernel_identifier[12];
};

/**
 * struct l2c_ops - a family's registers
 * @identify: optional; fill in the rest of the unit, without any write
 * @quiesce: stop every counter and mask or clear every interrupt
 * @reset: after @quiesce, forget what the registers held and make every counter
 *	zero and ready to start; unmask the interrupts if the unit has one
 * @program: set up a stopped counter, keeping its value unless the family says otherwise
 * @start: start counters, together
 * @stop: stop counters, together
 * @read: a counter's value
 * @write: optional; preload a counter
 * @overflows: the counters that have wrapped since they were acknowledged
 * @acknowledge: clear overflow flags
 * @survived: optional; after a possible power loss, is all as it was, with these
 *	counters running? It must check enough that junk cannot pass.
 *
 * They run under the unit's lock with interrupts off and, unless the family has
 * any_cpu set, on a CPU of the cluster.
 */
struct l2c_ops {
	void (*identify)(struct l2c_hw *hw);
	void (*quiesce)(struct l2c_hw *hw);
	void (*reset)(struct l2c_hw *hw);
	void (*program)(struct l2c_hw *hw, int counter, const struct l2c_selector *sel);
	void (*start)(struct l2c_hw *hw, u32 counters);
	void (*stop)(struct l2c_hw *hw, u32 counters);
	u64 (*read)(struct l2c_hw *hw, int counter);
	void (*write)(struct l2c_hw *hw, int counter, u64 value);
	u32 (*overflows)(struct l2c_hw *hw);
	void (*acknowledge)(struct l2c_hw *hw, u32 counters);
	bool (*survived)(struct l2c_hw *hw, u32 counters);
};

/**
 * struct l2c_family - one kind of hardware; hw/NAME.c defines l2c_NAME
 * @name: of the platform driver, and the start of the identifier
 * @acpi_ids: firmware's names for it
 * @of_ids: the same in a device tree
 * @platform_ids: the same for devices that the kernel makes from other tables
 * @remedy: what to do when the kernel's own driver holds the device
 * @events: ends with an empty entry
 * @formats: ends with an empty entry; bits outside them are refused
 * @nr_columns: how many columns there are
 * @any_cpu: the registers are reachable from every CPU, and outside the
 *	cluster's power domain
 * @foreign_lock: @ops take a lock that other drivers take too, so an NMI must not use them
 * @program_zeroes: program() makes the counter zero; there is no write() then
 * @kernel_opens_anywhere: the kernel's own driver takes CPUs outside the cluster too
 * @declines: optional; why a device with one of these names is not for us, or NULL.
 *	It is logged unless it is empty.
 * @blocked: optional; why no event may be opened on this machine, or NULL. The driver
 *	keeps the device all the same, so that no other driver writes to it.
 * @probe: add each unit of the device to the list
 * @decode: fill in a selector, or return an errno
 * @source: optional; the L2C_SOURCE_* that follows from config2, or 0
 * @has_event: optional; false hides a named event from sysfs
 * @ops: the only functions that may touch a counter or change a register
 */
struct l2c_family {
	const char *name;
	const struct acpi_device_id *acpi_ids;
	const struct of_device_id *of_ids;
	const struct platform_device_id *platform_ids;
	const char *remedy;
	const struct l2c_named_event *events;
	const struct l2c_format *formats;
	unsigned int nr_columns;
	bool any_cpu;
	bool foreign_lock;
	bool program_zeroes;
	bool kernel_opens_anywhere;

	const char *(*declines)(struct device *dev);
	const char *(*blocked)(void);
	int (*probe)(struct platform_device *pdev, struct list_head *units);
	int (*decode)(u64 config, u64 config2, struct l2c_selector *sel);
	u16 (*source)(u64 config2);
	bool (*has_event)(const struct l2c_hw *hw, u64 code);
	const struct l2c_ops *ops;
};

static inline const char *l2c_why_blocked(const struct l2c_hw *hw)
{
	return hw->family->blocked ? hw->family->blocked() : READ_ONCE(hw->unusable);
}

/* Kbuild makes this from its list, and L2C_FAMILIES from those that are configured in. */
#ifdef L2C_ALL_FAMILIES
extern const struct l2c_family L2C_ALL_FAMILIES;
#endif

/* The lowest bit first, in a copy of the mask. */
#define l2c_for_each_counter(i, mask) \
	for (u32 __left = (mask), i; __left && (i = __ffs(__left), true); __left &= __left - 1)

#endif /* L2CACHE_HW_H */
