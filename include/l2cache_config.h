/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The terms that every hardware family has, for the driver and for tools.
 * config and config2 belong to the hardware: see each PMU's format/ in sysfs.
 */
#ifndef L2CACHE_CONFIG_H
#define L2CACHE_CONFIG_H

/* perf_event_attr.config1 */
#define L2C_CONFIG1_SPREAD		0x00000001ULL
#define L2C_CONFIG1_SAMPLE		0x00000002ULL	/* only with names=kernel */
#define L2C_CONFIG1_SOURCE		0xffff0000ULL

/* The source term has a hexadecimal digit for each fact; 0 is "not known". */
#define L2C_SOURCE_OP			0x000f
#define  L2C_SOURCE_LOAD		0x0001
#define  L2C_SOURCE_STORE		0x0002
#define  L2C_SOURCE_PREFETCH		0x0003
#define  L2C_SOURCE_EXEC		0x0004
#define L2C_SOURCE_LEVEL		0x00f0
#define  L2C_SOURCE_L1			0x0010
#define  L2C_SOURCE_L2			0x0020
#define  L2C_SOURCE_L3			0x0030
#define  L2C_SOURCE_L4			0x0040
#define  L2C_SOURCE_RAM			0x0050
#define L2C_SOURCE_RESULT		0x0f00
#define  L2C_SOURCE_HIT			0x0100
#define  L2C_SOURCE_MISS		0x0200
#define L2C_SOURCE_SNOOP		0xf000
#define  L2C_SOURCE_PEER		0x1000

#endif /* L2CACHE_CONFIG_H */
