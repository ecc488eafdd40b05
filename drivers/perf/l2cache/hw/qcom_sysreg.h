/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The L2 PMU that Qualcomm's Falkor and Kryo cores reach through a pair of
 * system registers. There is no public manual: every register and field here
 * is as seen in a shipping driver, and Documentation/hardware.rst lists what
 * we assume beyond that.
 */
#ifndef L2CACHE_QCOM_SYSREG_H
#define L2CACHE_QCOM_SYSREG_H

#include "l2cache_hw.h"

#define L2CPUSRSELR_EL1		sys_reg(3, 3, 15, 0, 6)
#define L2CPUSRDR_EL1		sys_reg(3, 3, 15, 0, 7)

#define L2PMCR			0x400
#define  L2PMCR_ENABLE		BIT(0)
#define  L2PMCR_ZERO_COUNTERS	GENMASK(2, 1)
#define  L2PMCR_COUNTERS	GENMASK(15, 11)
#define L2PMCNTENCLR		0x403
#define L2PMCNTENSET		0x404
#define L2PMINTENCLR		0x405
#define L2PMINTENSET		0x406
#define L2PMOVSCLR		0x407
#define L2PMOVSSET		0x408
#define L2PMCCNTCR		0x409
#define L2PMCCNTR		0x40a
#define L2PMRESR		0x410
#define  L2PMRESR_ENABLE	BIT_ULL(63)
#define L2PMXEVCNTCR(n)		(0x420 + 0x10 * (n))
#define L2PMXEVCNTR(n)		(0x421 + 0x10 * (n))
#define L2PMXEVFILTER(n)	(0x423 + 0x10 * (n))
#define  L2PMXEVFILTER_CORE(c)	BIT(c)
#define  L2PMXEVFILTER_ALL	GENMASK(2, 0)	/* both cores, and no core */
#define  L2PMXEVFILTER_SUBUNITS	GENMASK(19, 17)
#define L2PMXEVTYPER(n)		(0x424 + 0x10 * (n))

#define QCOM_L2_CYCLES		0x0fe
#define QCOM_L2_COLUMNS		8
#define QCOM_L2_CORES		2
#define QCOM_L2_MAX_COUNTERS	16

/**
 * struct qcom_l2 - one cluster, and what its registers are known to hold
 * @hw: for the rest of the driver
 * @cpu: the CPU behind each bit of the origin filter
 * @resr: the columns' codes, as the counters need them
 * @resr_written: the same, as the register has them
 * @counter: the column and filter of each counter
 */
struct qcom_l2 {
	struct l2c_hw hw;
	int cpu[QCOM_L2_CORES];
	u64 resr;
	u64 resr_written;
	struct {
		u8 column;
		u8 origins;
	} counter[QCOM_L2_MAX_COUNTERS];
};

#define to_qcom_l2(u)	container_of(u, struct qcom_l2, hw)

extern const struct l2c_format qcom_l2_formats[];
extern const struct l2c_ops qcom_l2_ops;

void qcom_l2_use_accessors(void);
void qcom_l2_add(struct qcom_l2 *l2, struct list_head *units);
int qcom_l2_decode(u64 config, u64 config2, struct l2c_selector *sel);

#endif /* L2CACHE_QCOM_SYSREG_H */
