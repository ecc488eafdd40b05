// SPDX-License-Identifier: GPL-2.0-only
/*
 * Migrating a PMU's events to another CPU, each in the state that its user gave it.
 *
 * perf_pmu_migrate_context() enables disabled events, and reschedules all the events for each
 * one that arrives. It holds both contexts' mutexes, so only during that call can we save and
 * restore each event's state without racing an ioctl. To get callbacks at the right moments,
 * we open a marker event on the old CPU. As the newest event, it is the first to be deleted
 * there, and the last to arrive on the new CPU.
 *
 * Many kernels since Linux 6.2 take only the oldest pinned group and one flexible group in
 * each call. If a user has a pinned event, the marker then stays behind. The states are
 * therefore also saved just before the call. In that case the counts during the call are lost,
 * and so is an ioctl that comes just before it.
 *
 * This file could go if that function kept PERF_EVENT_STATE_OFF, rescheduled once, and told
 * del() that the event is only migrating.
 */
#include <linux/mutex.h>

#include "../perfcore/perfcore.h"

/* These are spare bits of attach_state. An event has one of them while it migrates. */
#define WAS_ON		BIT(27)
#define WAS_OFF		BIT(28)
#define HELD_BACK	BIT(29)
#define RESTORED	BIT(30)
#define OUR_BITS	(WAS_ON | WAS_OFF | HELD_BACK | RESTORED)

/* There is one migration at a time. Its two CPUs read these with interrupts off. */
static DEFINE_MUTEX(migration_mutex);
struct pmu *l2c_migrating_pmu;
static struct {
	int from;
	int to;
	bool marker_is_away;
	struct perf_event *marker;
	struct perf_event_context *destination;
} migration;

/*
 * The opener holds the context's mutex until the event is installed. Call this function before
 * l2c_is_installed().
 */
bool l2c_may_yet_be_installed(struct perf_event *event)
{
	bool may = l2c_is_being_opened(event) || mutex_is_locked(&READ_ONCE(event->ctx)->mutex);

	smp_rmb();	/* This pairs with the opener's unlock. */
	return may;
}

/* This never runs. Its address tells the marker from other events. */
static void marker_handler(struct perf_event *event, struct perf_sample_data *data,
			   struct pt_regs *regs)
{
}

/* Call this from event_init(). For the marker, call l2c_marker_add() and _del() later. */
bool l2c_marker_init(struct perf_event *event)
{
	if (event->overflow_handler != marker_handler)
		return false;
	/* The perf core lets a software event on even beside an exclusive one. */
	event->event_caps |= PERF_EV_CAP_SOFTWARE;
	/* Migrating events are counted in no context, so the marker keeps the module loaded. */
	l2c_note_open(event);
	event->destroy = l2c_note_close;
	return true;
}

/* This includes the software members of our groups. The context's lock is held. */
static bool is_to_migrate(struct perf_event *event)
{
	return l2c_context_pmu(event) == migration.marker->pmu && event != migration.marker;
}

/* The context's lock is held. */
static void note_states(struct perf_event_context *ctx)
{
	struct perf_event *event;

	list_for_each_entry(event, &ctx->event_list, event_entry) {
		if (!is_to_migrate(event))
			continue;
		event->attach_state &= ~OUR_BITS;
		if (event->state == PERF_EVENT_STATE_OFF)
			event->attach_state |= WAS_OFF;
		else if (event->state > PERF_EVENT_STATE_OFF)
			event->attach_state |= WAS_ON;
	}
}

/* The events that are still in @ctx have not been migrated. */
static void forget_states(struct perf_event_context *ctx)
{
	struct perf_event *event;

	raw_spin_lock_irq(&ctx->lock);
	list_for_each_entry(event, &ctx->event_list, event_entry)
		if (is_to_migrate(event))
			event->attach_state &= ~OUR_BITS;
	raw_spin_unlock_irq(&ctx->lock);
}

/* The marker is also deleted whenever a pinned event is added. The last time is the migration. */
void l2c_marker_del(struct perf_event *marker)
{
	/* This pairs with the release in l2c_migrate(). */
	if (!smp_load_acquire(&l2c_migrating_pmu) || smp_processor_id() != migration.from)
		return;
	migration.marker_is_away = true;
	note_states(marker->ctx);
}

int l2c_marker_add(void)
{
	if (READ_ONCE(l2c_migrating_pmu) && smp_processor_id() == migration.from)
		migration.marker_is_away = false;
	return 0;
}

/* Call this from pmu_enable(): was the event deleted only to be migrated? */
bool l2c_migration_takes(struct perf_event *event)
{
	return READ_ONCE(l2c_migrating_pmu) == event->pmu && smp_processor_id() == migration.from &&
	       migration.marker_is_away;
}

/* The groups that waited for the marker start now, in the one rescheduling that follows. */
static void release_groups(struct perf_event_context *ctx)
{
	struct perf_event *event;

	list_for_each_entry(event, &ctx->event_list, event_entry)
		if (event->group_leader->attach_state & HELD_BACK)
			event->tstamp = migration.marker->tstamp;
	list_for_each_entry(event, &ctx->event_list, event_entry) {
		if (event->attach_state & HELD_BACK)
			event->state = PERF_EVENT_STATE_INACTIVE;
		event->attach_state &= ~OUR_BITS;
	}
	migration.marker_is_away = false;
}

/*
 * The perf core gives a leader that arrives the capabilities of a group of one. With a
 * software leader, the next hardware member to join would then reset the whole group.
 */
static void restore_group_caps(struct perf_event *leader)
{
	struct perf_event *member;

	for_each_sibling_event(member, leader)
		leader->group_caps &= member->event_caps;
}

/*
 * Restore the states of the events that have just arrived. Call this from pmu_disable() of
 * l2c_migrating_pmu. On the new CPU, that callback comes after each leader has arrived and
 * before it is scheduled. Its members have arrived before it, and the newest events are at the
 * head of the list. Enabled leaders are held back until the marker arrives, so that the perf
 * core schedules them all at once.
 */
void l2c_migration_step(void)
{
	struct perf_event_context *ctx;
	struct perf_event *event;

	/* This pairs with the release in l2c_migrate(). */
	if (!smp_load_acquire(&l2c_migrating_pmu) || smp_processor_id() != migration.to)
		return;

	ctx = migration.destination;
	list_for_each_entry_rcu(event, &ctx->event_list, event_entry, irqs_disabled()) {
		unsigned int saved = event->attach_state & OUR_BITS;
		bool leads = event->group_leader == event;
		bool held = saved == WAS_ON && leads && READ_ONCE(migration.marker_is_away);

		if (saved & (HELD_BACK | RESTORED))
			break;
		if (!saved)
			continue;
		if (leads)
			restore_group_caps(event);
		if (held || saved == WAS_OFF)
			event->state = PERF_EVENT_STATE_OFF;
		event->attach_state ^= saved | (held ? HELD_BACK : RESTORED);
	}
	if (READ_ONCE(migration.marker_is_away) && READ_ONCE(migration.marker->ctx) == ctx &&
	    migration.marker->attach_state & PERF_ATTACH_CONTEXT)
		release_groups(ctx);
}

static struct perf_event *create_marker(struct pmu *pmu, int cpu, bool disabled)
{
	struct perf_event_attr attr = {
		.type = pmu->type, .size = sizeof(attr), .pinned = 1, .disabled = disabled,
	};

	return perf_event_create_kernel_counter(&attr, cpu, NULL, marker_handler, NULL);
}

/**
 * l2c_migrate() - call perf_pmu_migrate_context() once, keeping each event's state
 * @pmu: whose events are to migrate
 * @from: their CPU, which must stay online meanwhile
 * @to: the new CPU, which must stay online too
 */
void l2c_migrate(struct pmu *pmu, int from, int to)
{
	struct perf_event_context *source = NULL;
	struct perf_event *target, *marker;

	mutex_lock(&migration_mutex);
	/* Nothing exported leads to a CPU's context, but an event there does. */
	target = create_marker(pmu, to, true);
	marker = IS_ERR(target) ? target : create_marker(pmu, from, false);
	if (IS_ERR(marker)) {
		pr_warn("%s: moving to CPU %d turns disabled events on: %pe\n", pmu->name, to,
			marker);
	} else {
		migration.from = from;
		migration.to = to;
		migration.destination = target->ctx;
		migration.marker = marker;
		migration.marker_is_away = false;
		source = marker->ctx;
		raw_spin_lock_irq(&source->lock);
		note_states(source);
		raw_spin_unlock_irq(&source->lock);
		/*
		 * The callbacks must see the migration's other fields as soon as they see the
		 * PMU.
		 */
		smp_store_release(&l2c_migrating_pmu, pmu);
	}

	perf_pmu_migrate_context(pmu, from, to);

	WRITE_ONCE(l2c_migrating_pmu, NULL);
	if (source)
		forget_states(source);
	if (!IS_ERR(marker))
		perf_event_release_kernel(marker);
	if (!IS_ERR(target))
		perf_event_release_kernel(target);
	mutex_unlock(&migration_mutex);
}
