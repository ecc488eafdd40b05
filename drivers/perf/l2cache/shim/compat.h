/* SPDX-License-Identifier: GPL-2.0-only */
/* How the perf core's private state differs between kernels. */
#ifndef L2CACHE_SHIM_COMPAT_H
#define L2CACHE_SHIM_COMPAT_H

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

/* The clock of a context or a cgroup: as last updated, and how far it is from local_clock(). */
#ifdef L2C_HAVE_TIME_CONTEXT
#define l2c_time_of(ctx)		((ctx)->time.time)
#define l2c_time_offset(ctx)		READ_ONCE((ctx)->time.offset)
#else
#define l2c_time_of(ctx)		((ctx)->time)
#define l2c_time_offset(ctx)		((ctx)->time - (ctx)->timestamp)
#endif

#endif /* L2CACHE_SHIM_COMPAT_H */
