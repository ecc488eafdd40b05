// SPDX-License-Identifier: GPL-2.0-only
/* What an event means, in perf's terms. */
#include <linux/bitfield.h>

#include "sample.h"

static const u8 ops[] = {
	PERF_MEM_OP_NA, PERF_MEM_OP_LOAD, PERF_MEM_OP_STORE, PERF_MEM_OP_PFETCH, PERF_MEM_OP_EXEC,
};

static const u8 levels[] = {
	PERF_MEM_LVLNUM_NA, PERF_MEM_LVLNUM_L1, PERF_MEM_LVLNUM_L2, PERF_MEM_LVLNUM_L3,
	PERF_MEM_LVLNUM_L4, PERF_MEM_LVLNUM_RAM,
};

static const u8 results[] = { 0, PERF_MEM_LVL_HIT, PERF_MEM_LVL_MISS };

/**
 * l2c_data_source() - translate the source term
 * @source: L2C_SOURCE_*
 * @data_src: for PERF_SAMPLE_DATA_SRC
 *
 * Return: 0, or -EINVAL if a digit means nothing.
 */
int l2c_data_source(unsigned int source, u64 *data_src)
{
	unsigned int result = FIELD_GET(L2C_SOURCE_RESULT, source);
	unsigned int level = FIELD_GET(L2C_SOURCE_LEVEL, source);
	unsigned int op = FIELD_GET(L2C_SOURCE_OP, source);
	unsigned int snoop = source & L2C_SOURCE_SNOOP;
	union perf_mem_data_src src = {};

	if (op >= ARRAY_SIZE(ops) || level >= ARRAY_SIZE(levels) ||
	    result >= ARRAY_SIZE(results) || snoop > L2C_SOURCE_PEER)
		return -EINVAL;

	src.mem_op = ops[op];
	src.mem_lvl_num = levels[level];
	src.mem_lvl = level || result ? results[result] : PERF_MEM_LVL_NA;
	src.mem_snoop = snoop ? 0 : PERF_MEM_SNOOP_NA;
	src.mem_snoopx = snoop ? PERF_MEM_SNOOPX_PEER : 0;
	src.mem_lock = PERF_MEM_LOCK_NA;
	src.mem_dtlb = PERF_MEM_TLB_NA;
	*data_src = src.val;
	return 0;
}
