/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All that touches the perf core's private state. A module outside the kernel's
 * tree has no other way to do these things. Each part says which change in the
 * perf core would delete it.
 */
#ifndef L2CACHE_SHIM_H
#define L2CACHE_SHIM_H

#include <linux/perf_event.h>
#include <linux/ptrace.h>
#include <linux/sched.h>

/**
 * struct l2c_record - what a sample says, whichever CPU writes it
 * @weight: the events that it stands for
 * @time: by the event's clock
 * @data_src: for PERF_SAMPLE_DATA_SRC
 * @cpu: where it was taken
 * @pid: of the task that was running, or -1
 * @tid: of the same
 * @regs: where that task was
 */
struct l2c_record {
	u64 weight;
	u64 time;
	u64 data_src;
	u32 cpu;
	u32 pid;
	u32 tid;
	struct pt_regs regs;
};

/* emit.c */
void l2c_emit_prepare(struct perf_event *event);
void l2c_emit_describe_current(struct perf_event *event, struct l2c_record *record);
bool l2c_emit_shares_foreign_buffer(struct perf_event *event);
bool l2c_emit(struct perf_event *event, struct l2c_record *record);
void l2c_emit_lost(struct perf_event *event, u64 samples);

static inline u64 l2c_event_clock(struct perf_event *event)
{
	return event->clock();
}

/* migrate.c */
extern struct pmu *l2c_migrating_pmu;
bool l2c_is_being_opened(struct perf_event *event);
bool l2c_may_yet_be_installed(struct perf_event *event);
bool l2c_is_installed(struct perf_event *event);
unsigned int l2c_migrate(struct pmu *pmu, int from, int to);
bool l2c_marker_init(struct perf_event *event);
int l2c_marker_add(void);
void l2c_marker_del(struct perf_event *marker);
void l2c_migration_step(void);
bool l2c_migration_takes(struct perf_event *event);

/* pin.c */
int l2c_pin_register(struct device *dev, struct pmu *pmu, const char *name);
void l2c_pin_event_opened(struct perf_event *event);
void l2c_pin_event_closing(struct perf_event *event);
void l2c_pin_exit(void);

/* times.c */
bool l2c_may_update_times(struct perf_event *event);
s64 l2c_discount(struct perf_event *event, u64 *mark, s64 missed, bool deleting);
void l2c_deactivate(struct perf_event *event);
void l2c_discount_leader(struct perf_event *event, s64 missed);
void l2c_children_times(struct perf_event *parent, u64 *enabled, u64 *running);
void l2c_reschedule(struct perf_event *event);

/* The moment up to which the perf core has counted the event's times; see l2c_discount(). */
static inline u64 l2c_time_mark(struct perf_event *event)
{
	return event->tstamp;
}

static inline void l2c_own_times(struct perf_event *event, u64 *enabled, u64 *running)
{
	*enabled = event->total_time_enabled;
	*running = event->total_time_running;
}

/*
 * A reader that finds an event just deleted takes its count as it is, without
 * asking the driver. None can do so while this task holds the mutex that readers
 * take. This could go if perf_event_read() took the context's lock in that case.
 */
static inline bool l2c_readers_are_locked_out(struct perf_event *event)
{
	const unsigned long flags = 7;

	return !event->parent &&
	       (l2c_mutex_owner(&event->ctx->mutex) & ~flags) == (unsigned long)current;
}

#endif /* L2CACHE_SHIM_H */
