/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * As much of the kernel as the driver's plain logic needs to build natively.
 * host-unit includes this first, and leaves the kernel's headers empty.
 */
#ifndef UNIT_KERNEL_H
#define UNIT_KERNEL_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef unsigned long long u64;
typedef int8_t s8;
typedef int16_t s16;

#define U32_MAX		UINT32_MAX
#define S32_MAX		INT32_MAX
#define U64_MAX		((u64)UINT64_MAX)
#define S64_MAX		INT64_MAX

#define BIT(n)		(1UL << (n))
#define BIT_ULL(n)	(1ULL << (n))
#define ARRAY_SIZE(a)	(sizeof(a) / sizeof(*(a)))
#define unlikely(x)	(x)
/* The result for 0 is undefined, as in the kernel, and UBSan reports it. */
#define __ffs(word)	((unsigned long)__builtin_ctzl(word))

#define container_of(pointer, type, member) \
	((type *)((char *)(pointer) - offsetof(type, member)))
#define min_t(type, a, b) ({ type __a = (a), __b = (b); __b < __a ? __b : __a; })

#define MODULE_DESCRIPTION(text)
#define MODULE_LICENSE(text)
#define __acquires(lock)
#define __releases(lock)

static inline void cond_resched(void)
{
}

/* The driver's structures embed these, but the logic under test never looks inside. */
#define OPAQUE(name) struct name { char unused; }
OPAQUE(attribute_group);
OPAQUE(cpumask);
OPAQUE(delayed_work);
OPAQUE(hlist_node);
OPAQUE(list_head);
OPAQUE(mutex);
#define call_single_data_t	char
#define local64_t		char
#define raw_spinlock_t		char

enum { perf_invalid_context = -1 };

struct pmu {
	int task_ctx_nr;
};

struct perf_event {
	void *pmu_private;
	local64_t count;
};

/*
 * The inline functions of core.h name these. None is defined, so a test that
 * comes to depend on a lock or a CPU fails to link.
 */
#define DECLARE_PER_CPU(type, name)	extern type name
#define this_cpu_ptr(pointer)		(pointer)
#define __this_cpu_read(name)		(name)
#define __this_cpu_write(name, value)	((name) = (value))

bool list_empty(const struct list_head *list);
void local64_add(long gain, local64_t *sum);
void local_irq_disable(void);
void local_irq_enable(void);
void raw_spin_lock(raw_spinlock_t *lock);
void raw_spin_unlock(raw_spinlock_t *lock);

#endif /* UNIT_KERNEL_H */
