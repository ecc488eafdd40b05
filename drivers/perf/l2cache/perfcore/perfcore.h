/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the driver needs from the perf core besides the callbacks of struct pmu. This folder
 * uses only exported functions and a few fields of an event. The full build replaces
 * plain.c and the stubs below with shim/, which also uses the perf core's private state.
 */
#ifndef L2CACHE_PERFCORE_H
#define L2CACHE_PERFCORE_H

#include <linux/perf_event.h>
#include <linux/ptrace.h>

#define L2C_SHIM		IS_ENABLED(CONFIG_L2CACHE_PMU_SHIM)
#define L2C_ASK_FOR_SHIM	"the full build is made with CONFIG_L2CACHE_PMU_SHIM=y"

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

/* An inherited event writes to its parent's buffer, and has its parent's settings. */
static inline struct perf_event *l2c_owner_of(struct perf_event *event)
{
	return event->parent ?: event;
}

/* An event gets its context only after event_init(). */
static inline bool l2c_is_being_opened(struct perf_event *event)
{
	return !READ_ONCE(event->ctx);
}

/* An event leaves its context when it is closed, or when its CPU goes offline with it. */
static inline bool l2c_is_installed(struct perf_event *event)
{
	return !l2c_is_being_opened(event) && READ_ONCE(event->attach_state) & PERF_ATTACH_CONTEXT;
}

static inline bool l2c_counts_a_cgroup(struct perf_event *event)
{
#ifdef CONFIG_CGROUP_PERF
	return event->cgrp;
#else
	return false;
#endif
}

static inline bool l2c_has_program(struct perf_event *event)
{
#ifdef CONFIG_BPF_SYSCALL
	return READ_ONCE(event->prog);
#else
	return false;
#endif
}

static inline u64 l2c_event_clock(struct perf_event *event)
{
	return event->clock();
}

/* record.c */
void l2c_emit_describe_current(struct perf_event *event, struct l2c_record *record);
void l2c_emit_lost(struct perf_event *event, u64 samples);
bool l2c_may_emit(struct perf_event *event, const struct l2c_record *record);
void l2c_fill_sample(struct perf_sample_data *data, const struct l2c_record *record);

/* plain.c, or shim/ in the full build */
bool l2c_emit_shares_foreign_buffer(struct perf_event *event, int first_cpu);
bool l2c_emit(struct perf_event *event, struct l2c_record *record);
int l2c_pmu_register(struct device *dev, struct pmu *pmu, const char *name);

#ifdef CONFIG_L2CACHE_PMU_SHIM
#include "../shim/shim.h"
#else
static inline bool l2c_may_yet_be_installed(struct perf_event *event)
{
	return l2c_is_being_opened(event);
}

/* These are the hooks of the full build. The plain build needs none of them. */
static inline void l2c_emit_prepare(struct perf_event *event) { }
static inline struct pmu *l2c_migrating(void) { return NULL; }
static inline void l2c_migration_step(void) { }
static inline bool l2c_migration_takes(struct perf_event *event) { return false; }
static inline bool l2c_marker_init(struct perf_event *event) { return false; }
static inline int l2c_marker_add(void) { return 0; }
static inline void l2c_marker_del(struct perf_event *marker) { }
static inline void l2c_note_open(struct perf_event *event) { }
static inline void l2c_note_close(struct perf_event *event) { }
static inline void l2c_prepare_unload(void) { }
static inline u64 l2c_time_mark(struct perf_event *event) { return 0; }
static inline unsigned int l2c_group_version(struct perf_event *leader) { return 0; }
static inline bool l2c_readers_are_locked_out(struct perf_event *event) { return false; }
#endif

#endif /* L2CACHE_PERFCORE_H */
