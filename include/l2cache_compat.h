/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences between kernels. Kbuild includes this first, in every file. */
#ifndef L2CACHE_COMPAT_H
#define L2CACHE_COMPAT_H

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

/* Kbuild defines each L2C_HAVE_* that it finds in the kernel's headers. */

/* One perf context for each task, shared by all PMUs (6.2). */
#ifdef L2C_HAVE_PMU_CONTEXT
#define L2C_TASK_EVENTS			true
#define l2c_context_pmu(event)		((event)->pmu_ctx->pmu)
#define l2c_same_context(a, b)		(READ_ONCE((a)->pmu_ctx) == (b)->pmu_ctx)
#else
#define L2C_TASK_EVENTS			false
#define l2c_context_pmu(event)		((event)->ctx->pmu)
#define l2c_same_context(a, b)		((a)->ctx == (b)->ctx)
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

#endif /* L2CACHE_COMPAT_H */
