// SPDX-License-Identifier: GPL-2.0-only
/*
 * Handing a sample to the perf core.
 *
 * Most samples go straight to the event's overflow handler. That skips signals,
 * PERF_EVENT_IOC_REFRESH and BPF programs, so events that use those go through
 * perf_tp_event(), the one exported function that leads to all three.
 * This file could go if perf_event_overflow() were exported, and kept the task,
 * time and CPU that its caller has put in the sample.
 */
#include <linux/trace_events.h>

#include "../perfcore/perfcore.h"

/* The record that this CPU is handing over. */
static DEFINE_PER_CPU(struct l2c_record *, being_written);

/* Our events have no other use for hw.config, so it holds the handler that we replaced. */
static perf_overflow_handler_t *real_handler(struct perf_event *event)
{
	BUILD_BUG_ON(sizeof(event->hw.config) < sizeof(perf_overflow_handler_t));
	return (perf_overflow_handler_t *)&l2c_owner_of(event)->hw.config;
}

/* Both ways of handing a sample over end here, and the sample is then filled from the record. */
static void write_record(struct perf_event *event, struct perf_sample_data *data,
			 struct pt_regs *regs)
{
	l2c_fill_sample(data, __this_cpu_read(being_written));
	(*real_handler(event))(event, data, regs);
}

/* Call this from event_init() of a sampling event. A child inherits the result. */
void l2c_emit_prepare(struct perf_event *event)
{
	if (event->parent)
		return;
	*real_handler(event) = event->overflow_handler;
	event->overflow_handler = write_record;
}

/* A buffer that has more events than this is taken to have one on another CPU. */
#define MAX_BUFFER_EVENTS	4096

/*
 * A ring buffer is safe only while all of its events write from one CPU. The perf
 * core checks that when they join, but not when some of them move.
 *
 * The buffer's events are on a list whose head is inside the buffer's private structure.
 * Objects do not overlap, so the head follows the start of that structure more closely than
 * any event does. Of any two nodes, the one that is farther from it is therefore an event.
 */
bool l2c_emit_shares_foreign_buffer(struct perf_event *event, int first_cpu)
{
	struct list_head *node = &event->rb_entry, *nearest = node, *farther;
	unsigned long buffer;

	/* The event may be between two buffers. A later change waits for our RCU section. */
	if (mutex_is_locked(&event->mmap_mutex))
		return true;
	smp_rmb();	/* This pairs with the unlock after the last change. */
	/* RCU guards this pointer. The perf core sets it after the event has joined the list. */
	buffer = (unsigned long)smp_load_acquire(&event->rb);
	if (!buffer)
		return false;

	/* If the event leaves the list meanwhile, the walk never comes back to it. */
	for (int i = 0; i <= MAX_BUFFER_EVENTS; i++) {
		node = READ_ONCE(node->next);
		if (node == &event->rb_entry)
			return false;
		if (node == nearest)
			break;
		farther = node;
		if ((unsigned long)farther - buffer < (unsigned long)nearest - buffer)
			swap(farther, nearest);
		if (READ_ONCE(list_entry(farther, struct perf_event, rb_entry)->cpu) != event->cpu)
			break;
	}
	return true;
}

#ifdef CONFIG_EVENT_TRACING
/* perf_tp_event() treats the event as a software one. Set it up to overflow exactly once. */
static bool overflow_as_tracepoint(struct perf_event *event, struct l2c_record *record)
{
	bool limited = atomic_read(&event->event_limit);
	int context = perf_swevent_get_recursion_context();
	struct hlist_head only = { &event->hlist_entry };
	struct { struct trace_entry entry; u32 padding; } raw = {};
	u64 count = 0;

	if (context < 0)
		return false;
	/* With a BPF program the period is the count that we pass, so cancel that count first. */
	if (l2c_has_program(event) && event->attr.sample_type & PERF_SAMPLE_PERIOD &&
	    !event->attr.freq)
		count = record->weight;
	local64_sub(count, &event->count);
	local64_set(&event->hw.period_left, 0);
	event->hw.last_period = record->weight;
	event->hlist_entry.next = NULL;
	perf_tp_event(0, count, &raw, sizeof(raw), &record->regs, &only, context, NULL);

	/* The perf core disables the event only after this interrupt. */
	if (limited && !atomic_read(&event->event_limit))
		event->hw.state |= PERF_HES_STOPPED;
	return true;
}
#else
static bool overflow_as_tracepoint(struct perf_event *event, struct l2c_record *record)
{
	return false;
}
#endif

/**
 * l2c_emit() - write one sample, and do all that an overflow does
 * @event: active on this CPU; its read() may be called
 * @record: what the sample says
 *
 * Return: false if it had to be dropped.
 */
bool l2c_emit(struct perf_event *event, struct l2c_record *record)
{
	struct perf_sample_data data;

	if (!l2c_may_emit(event, record))
		return false;

	__this_cpu_write(being_written, record);
	if (l2c_has_program(event) || l2c_owner_of(event)->fasync ||
	    atomic_read(&event->event_limit))
		return overflow_as_tracepoint(event, record);
	write_record(event, &data, &record->regs);
	return true;
}
