/* SPDX-License-Identifier: GPL-2.0-only */
/* The guest's side of the test port. */
#ifndef L2VM_GUEST_PORT_H
#define L2VM_GUEST_PORT_H

#include <stdint.h>

#include "../model/port.h"

static inline uint64_t port_at(enum port_command command, uint64_t arg, uintptr_t address)
{
	register uint64_t x0 asm("x0") = address;

	asm volatile("msr s3_3_c15_c8_1, %1" : "+r"(x0) : "r"(command | arg << 8) : "memory");
	return x0;
}

static inline uint64_t port(enum port_command command, uint64_t arg)
{
	return port_at(command, arg, 0);
}

/* One burst of @n events; @code may carry PORT_INJECT_* flags. */
static inline __attribute__((always_inline)) void port_inject(uint32_t code, uint64_t n)
{
	asm volatile("msr s3_3_c15_c8_0, %0"
		     : : "r"(code | n << PORT_INJECT_COUNT_SHIFT) : "memory");
}

#endif
