/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences between kernels. Kbuild includes this first, in every file. */
#ifndef L2CACHE_COMPAT_H
#define L2CACHE_COMPAT_H

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

/* Kbuild defines each L2C_HAVE_* that it finds in the kernel's headers. */

/* From Linux 6.2, a task can have events of several hardware PMUs. */
#ifdef L2C_HAVE_PMU_CONTEXT
#define L2C_TASK_EVENTS			true
#else
#define L2C_TASK_EVENTS			false
#endif

/* From Linux 6.16, perf_pmu_unregister() detaches the events that are left. */
#ifdef L2C_HAVE_REVOKED
#define L2C_UNREGISTER_DETACHES		true
#else
#define L2C_UNREGISTER_DETACHES		false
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
