/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * As much of the kernel as the driver's plain logic needs to build natively.
 * host/bank.bats includes this first, and leaves the kernel's headers empty.
 */
#ifndef UNIT_KERNEL_H
#define UNIT_KERNEL_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef unsigned long long u64;
typedef int8_t s8;
typedef int16_t s16;
typedef long long s64;

#define U32_MAX		UINT32_MAX
#define S32_MAX		INT32_MAX
#define U64_MAX		((u64)UINT64_MAX)
#define S64_MAX		INT64_MAX

#define BIT(n)		(1UL << (n))
#define BIT_ULL(n)	(1ULL << (n))
#define ARRAY_SIZE(a)	(sizeof(a) / sizeof(*(a)))
#define unlikely(x)	(!!(x))
/* The result for 0 is undefined, as in the kernel, and UBSan reports it. */
#define __ffs(word)	((unsigned long)__builtin_ctzl(word))

#define container_of(pointer, type, member) \
	((type *)((char *)(pointer) - offsetof(type, member)))
#define min_t(type, a, b) ({ type __a = (a), __b = (b); __b < __a ? __b : __a; })

#define min(a, b)	min_t(typeof(a), a, b)
#define max(a, b)	({ typeof(a) __c = (a), __d = (b); __d > __c ? __d : __c; })
#define clamp_t(type, value, low, high) min_t(type, max((type)(value), (type)(low)), high)
#define likely(x)	(x)
#define noinline	__attribute__((__noinline__))
/* These tests have one thread, so nothing races. */
#define data_race(x)	(x)
#define READ_ONCE(x)	(x)
#define WARN_ON_ONCE(x)	((x) ? (abort(), true) : false)

#define MODULE_DESCRIPTION(text)
#define MODULE_LICENSE(text)

static inline void cond_resched(void)
{
}

/* A unit has one, but the bank never looks inside. */
struct cpumask {
	char unused;
};

#include "list.h"

#endif /* UNIT_KERNEL_H */
