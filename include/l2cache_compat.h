/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences between kernels. Kbuild includes this first, in every file. */
#ifndef L2CACHE_COMPAT_H
#define L2CACHE_COMPAT_H

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

/* Kbuild defines each L2C_HAVE_* that it finds in the kernel's headers. */

/*
 * What a PMU has on each CPU. Where that is allocated for each CPU apart (6.15, and
 * stable kernels), the PMU itself holds one reference to it, as it did before 6.2.
 */
#if defined(L2C_HAVE_CPU_CONTEXT_POINTER)
/* Some kernels have __percpu on the wrong pointer. */
#define l2c_cpu_context(pmu, cpu) \
	(*per_cpu_ptr((struct perf_cpu_pmu_context * __percpu __force *)(pmu)->cpu_pmu_context, \
		      cpu))
#define l2c_cpu_context_users(pmu, cpu)	(atomic_read(&l2c_cpu_context(pmu, cpu)->epc.refcount) - 1)
#elif defined(L2C_HAVE_PMU_CONTEXT)
#define l2c_cpu_context(pmu, cpu)	per_cpu_ptr((pmu)->cpu_pmu_context, cpu)
#define l2c_cpu_context_users(pmu, cpu)	(READ_ONCE(l2c_cpu_context(pmu, cpu)->epc.ctx) ? \
					 atomic_read(&l2c_cpu_context(pmu, cpu)->epc.refcount) : 0)
#else
#define l2c_cpu_context(pmu, cpu)	per_cpu_ptr((pmu)->pmu_cpu_context, cpu)
#define l2c_cpu_context_users(pmu, cpu) \
	((int)refcount_read(&l2c_cpu_context(pmu, cpu)->ctx.refcount) - 1)
#endif

/* One perf context for each task, shared by all PMUs (6.2). */
#ifdef L2C_HAVE_PMU_CONTEXT
#define L2C_TASK_EVENTS			true
#define l2c_rotate_necessary(event)	((event)->pmu_ctx->rotate_necessary)
#define l2c_context_pmu(event)		((event)->pmu_ctx->pmu)
#define l2c_in_cpu_context(event, pmu, cpu) ((event)->pmu_ctx == &l2c_cpu_context(pmu, cpu)->epc)
/* The events of @event's PMU in its task's context, itself included; 0 if it is in none. */
#define l2c_task_context_users(event)	((event)->pmu_ctx && !(event)->pmu_ctx->embedded ? \
					 atomic_read(&(event)->pmu_ctx->refcount) : 0)
#define l2c_context_has_pmu(ctx, wanted) ({					\
	struct perf_event_pmu_context *__epc;					\
	bool __found = false;							\
										\
	list_for_each_entry(__epc, &(ctx)->pmu_ctx_list, pmu_ctx_entry)		\
		__found |= __epc->pmu == (wanted);				\
	__found;								\
})
#else
#define L2C_TASK_EVENTS			false
#define l2c_rotate_necessary(event)	((event)->ctx->rotate_necessary)
#define l2c_context_pmu(event)		((event)->ctx->pmu)
#define l2c_in_cpu_context(event, pmu, cpu) ((event)->ctx == &l2c_cpu_context(pmu, cpu)->ctx)
#define l2c_task_context_users(event)	0
#define l2c_context_has_pmu(ctx, wanted) ((ctx)->pmu == (wanted))
#endif

#ifdef CONFIG_PREEMPT_RT
#define l2c_mutex_owner(mutex)		((unsigned long)READ_ONCE((mutex)->rtmutex.owner))
#else
#define l2c_mutex_owner(mutex)		atomic_long_read(&(mutex)->owner)
#endif

/* This changes when the group's members do (6.6, and stable kernels). */
#ifdef L2C_HAVE_GROUP_GENERATION
#define l2c_group_version(leader)	((leader)->group_generation)
#else
#define l2c_group_version(leader)	((leader)->nr_siblings)
#endif

#ifdef L2C_HAVE_PMU_PARENT
#define l2c_pmu_set_parent(pmu, dev)	((pmu)->parent = (dev))
#else
#define l2c_pmu_set_parent(pmu, dev)	do { } while (0)
#endif

#ifdef L2C_HAVE_CONFIG3
#define l2c_attr_config3(attr)		((attr)->config3)
#else
#define l2c_attr_config3(attr)		0
#endif

#ifdef L2C_HAVE_CONFIG4
#define l2c_attr_config4(attr)		((attr)->config4)
#else
#define l2c_attr_config4(attr)		0
#endif

/* The clock of a context or a cgroup: as last updated, and how far it is from local_clock(). */
#ifdef L2C_HAVE_TIME_CONTEXT
#define l2c_time_of(ctx)		((ctx)->time.time)
#define l2c_time_offset(ctx)		READ_ONCE((ctx)->time.offset)
#else
#define l2c_time_of(ctx)		((ctx)->time)
#define l2c_time_offset(ctx)		((ctx)->time - (ctx)->timestamp)
#endif

/* Where a module cannot ask for the paranoid level, assume the strictest. */
#if defined(L2C_HAVE_ALLOW_KERNEL_ATTR)
#define l2c_allow_kernel(attr)		perf_allow_kernel(attr)
#elif defined(L2C_HAVE_ALLOW_KERNEL)
#define l2c_allow_kernel(attr)		perf_allow_kernel()
#else
#define l2c_allow_kernel(attr)		(perfmon_capable() ? 0 : -EACCES)
#endif

#ifndef L2C_HAVE_HRTIMER_SETUP
#define hrtimer_setup(timer, callback, clock, mode) ({	\
	struct hrtimer *__timer = (timer);		\
							\
	hrtimer_init(__timer, clock, mode);		\
	__timer->function = (callback);			\
})
#endif

/* The perf core keeps the task, time and CPU that a driver has put in a sample (6.1). */
#ifdef L2C_HAVE_SAMPLE_FLAGS
#define L2C_OWN_SAMPLES			true
#define l2c_sample_has(data, flags)	((data)->sample_flags |= (flags))
#else
#define L2C_OWN_SAMPLES			false
#define l2c_sample_has(data, flags)	do { } while (0)
#endif

#ifdef L2C_HAVE_LOST_SAMPLES
#define L2C_LOST_SAMPLES		true
#define l2c_add_lost(event, n)		atomic64_add(n, &(event)->lost_samples)
#else
#define L2C_LOST_SAMPLES		false
#define l2c_add_lost(event, n)		do { } while (0)
#endif

#ifdef L2C_HAVE_SIGTRAP
#define l2c_attr_sigtrap(attr)		((attr)->sigtrap)
#else
#define l2c_attr_sigtrap(attr)		0
#endif

#ifndef L2C_HAVE_CODE_PAGE_SIZE
#define PERF_SAMPLE_CODE_PAGE_SIZE	0
#endif

#ifndef L2C_HAVE_SNOOPX_PEER
#define PERF_MEM_SNOOPX_PEER		0x02
#endif

#ifndef L2C_HAVE_HK_TYPE
#define HK_TYPE_DOMAIN			HK_FLAG_DOMAIN
#define HK_TYPE_TICK			HK_FLAG_TICK
#endif

#ifndef L2C_HAVE_INIT_CSD
#define INIT_CSD(csd, function, data) \
	(*(csd) = (call_single_data_t){ .func = function, .info = data })
#endif

/* Only PREEMPT_RT would run it in a thread. */
#ifndef L2C_HAVE_IRQ_WORK_INIT_HARD
#define IRQ_WORK_INIT_HARD(function) \
	{ .flags = ATOMIC_INIT(IRQ_WORK_HARD_IRQ), .func = function }
#endif

#ifndef L2C_HAVE_UID_TO_INTEGER
#define acpi_dev_uid_to_integer(adev, uid) \
	((adev) && acpi_device_uid(adev) ? kstrtou64(acpi_device_uid(adev), 0, uid) : -ENODEV)
#endif

/* Where it is not exported, a hint sets the affinity too. None may be left at free_irq(). */
#ifndef L2C_HAVE_IRQ_SET_AFFINITY
#include <linux/interrupt.h>
#define irq_set_affinity(irq, mask) \
	(irq_set_affinity_hint(irq, mask) ?: irq_set_affinity_hint(irq, NULL))
#endif

#endif /* L2CACHE_COMPAT_H */
