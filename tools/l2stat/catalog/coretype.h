/* SPDX-License-Identifier: GPL-2.0-only */
/* What is known of each model of core. Documentation/architecture.rst describes the data. */
#ifndef L2STAT_CORETYPE_H
#define L2STAT_CORETYPE_H

#include "catalog/catalog.h"

#define MAX_CHOICES	6
#define CPU_CYCLES	0x11
#define STALL_BACKEND		0x24
#define STALL_BACKEND_MEM	0x4005

/* How a machine's caches must be arranged for a choice of events to describe the shared one. */
enum cache_layout { SHARED_L2, PRIVATE_L2, CLUSTER_L3, DSU_L3 };

/* Events of a core that can stand for llc_access and llc_miss. */
struct llc_choice {
	enum cache_layout needs;
	uint64_t access;
	uint64_t miss;		/* or NO_CODE */
	uint64_t check;		/* the hardware's own access count for @miss, or NO_CODE */
};

struct core_type {
	const char *name;	/* NULL if we do not know the core */
	const char *caveat;	/* about llc_miss, or NULL */
	const char *events;	/* the ranges of standard codes above 63 that it has, or NULL */
	uint64_t stall;		/* its event for cycles spent waiting for memory */
	bool lacks_spe;		/* for certain */
	bool private_l2;	/* always, whatever firmware says */
	bool shares_socket;	/* its shared cache serves more than its cluster */
	struct llc_choice choices[MAX_CHOICES];	/* the best first */
	int nr_choices;
};

json_t *core_types_load(void);
/* @part is the maker and the part number from the MIDR, as in 0x41d0b, or 0 if not known. */
struct core_type core_type_of(json_t *types, uint32_t part);
bool core_type_lacks(const struct core_type *type, uint64_t code);

#endif /* L2STAT_CORETYPE_H */
