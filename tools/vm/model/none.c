// SPDX-License-Identifier: GPL-2.0-only
/* Machines with no cluster PMU: touching one is an undefined instruction. */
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

/* A server whose cores share the cache of a mesh. Tests inject the same codes as on a DSU. */
#define MESH_ACCESS	0x2b
#define MESH_READ	0xa0
#define MESH_WRITE	0xa1
#define MESH_REFILL	0xa2

static void create_mesh(struct cluster *c)
{
	c->cache_level = list_option(vm->cache_level, c, 3);
}

static bool is_access(int selected, int code)
{
	return selected == MESH_ACCESS && (code == MESH_READ || code == MESH_WRITE);
}

static const struct insn_event mesh_events[] = {
	{ BIT(INSN_LOAD),	MESH_READ },
	{ BIT(INSN_STORE),	MESH_WRITE },
	{}
};

const struct family mesh_family = {
	.name		= "mesh",
	.cache_on_mesh	= true,
	.events		= mesh_events,
	.create		= create_mesh,
	.decode		= nothing,
	.junk		= nothing,
	.counts		= is_access,
	.accesses	= MESH_ACCESS,
	.refills	= MESH_REFILL,
};
