// SPDX-License-Identifier: GPL-2.0-only
/* A machine with no cluster PMU: touching one is an undefined instruction. */
#include "qemu/osdep.h"
#include "model.h"

static void nothing(struct cluster *c)
{
}

const struct family none_family = {
	.name	= "none",
	.events	= (const struct insn_event[]){ {} },
	.create	= nothing,
	.decode	= nothing,
	.junk	= nothing,
};
