// SPDX-License-Identifier: GPL-2.0-only
/* Filling in a sample, which may have been taken on another CPU than the one that writes it. */
#include <linux/pid.h>
#include <linux/sched.h>

#include "perfcore.h"

static u32 task_id(struct perf_event *event, enum pid_type type)
{
	u32 id = __task_pid_nr_ns(current, type, l2c_owner_of(event)->ns);

	return id || pid_alive(current) ? id : -1;
}

/* Name the running task as the event's opener knows it. */
void l2c_emit_describe_current(struct perf_event *event, struct l2c_record *record)
{
	record->pid = task_id(event, PIDTYPE_TGID);
	record->tid = task_id(event, PIDTYPE_PID);
}

void l2c_emit_lost(struct perf_event *event, u64 samples)
{
	l2c_add_lost(l2c_owner_of(event), samples);
}

/* KVM, the only user of these notifiers, has a vCPU loaded on this CPU. */
static bool vcpu_loaded(void)
{
#ifdef CONFIG_PREEMPT_NOTIFIERS
	return !hlist_empty(&current->preempt_notifiers);
#else
	return false;
#endif
}

bool l2c_may_emit(struct perf_event *event, const struct l2c_record *record)
{
	if (event->hw.state & PERF_HES_STOPPED)
		return false;
	/* The perf core would put the guest's address in another CPU's sample. */
	if ((record->cpu != smp_processor_id() || record->pid == -1) && vcpu_loaded())
		return false;
	return true;
}

void l2c_fill_sample(struct perf_sample_data *data, const struct l2c_record *record)
{
	perf_sample_data_init(data, 0, record->weight);
	data->tid_entry.pid = record->pid;
	data->tid_entry.tid = record->tid;
	data->time = record->time;
	data->cpu_entry.cpu = record->cpu;
	data->cpu_entry.reserved = 0;
	data->data_src.val = record->data_src;
	l2c_sample_has(data, PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU |
		       PERF_SAMPLE_DATA_SRC);
}
