/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All that touches the perf core's private state. A module outside the kernel's
 * tree has no other way to do these things. Each part says which change in the
 * perf core would delete it. Only the full build has these files. They also implement
 * the functions that perfcore/plain.c has in the plain build.
 */
#ifndef L2CACHE_SHIM_H
#define L2CACHE_SHIM_H

#include <linux/perf_event.h>
#include <linux/sched.h>

#include "compat.h"

/* emit.c */
void l2c_emit_prepare(struct perf_event *event);

/* migrate.c */
extern struct pmu *l2c_migrating_pmu;
bool l2c_may_yet_be_installed(struct perf_event *event);
void l2c_migrate(struct pmu *pmu, int from, int to);
bool l2c_marker_init(struct perf_event *event);
int l2c_marker_add(void);
void l2c_marker_del(struct perf_event *marker);
void l2c_migration_step(void);
bool l2c_migration_takes(struct perf_event *event);

/* The PMU whose events are being migrated, or NULL. */
static inline struct pmu *l2c_migrating(void)
{
	return READ_ONCE(l2c_migrating_pmu);
}

/* unload.c */
void l2c_note_open(struct perf_event *event);
void l2c_note_close(struct perf_event *event);
void l2c_prepare_unload(void);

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
