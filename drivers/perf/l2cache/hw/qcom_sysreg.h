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
#define QCOM_L2_GROUPS		8
#define QCOM_L2_CORES		2
#define QCOM_L2_MAX_COUNTERS	16

/**
 * struct qcom_l2 - one cluster, and what its registers are known to hold
 * @unit: for the core
 * @set: write a register; 64-bit values are the family's to split
 * @get: read a register
 * @cpu: the CPU behind each bit of the origin filter
 * @programmed: counters that have been set up since the reset
 * @resr: the groups' codes, as the counters need them
 * @resr_written: the same, as the register has them
 * @counter: the group and filter of each of @programmed
 */
struct qcom_l2 {
	struct l2c_unit unit;
	void (*set)(u64 reg, u64 value);
	u64 (*get)(u64 reg);
	int cpu[QCOM_L2_CORES];
	u32 programmed;
	u64 resr;
	u64 resr_written;
	struct {
		u8 group;
		u8 origins;
	} counter[QCOM_L2_MAX_COUNTERS];
};

#define to_qcom_l2(u)	container_of(u, struct qcom_l2, unit)

extern const struct l2c_format qcom_l2_formats[];

int qcom_l2_register(struct device *dev, struct qcom_l2 *l2);
int qcom_l2_decode(u64 config, u64 config2, struct l2c_selector *sel);
void qcom_l2_identify(struct l2c_unit *unit);
void qcom_l2_quiesce(struct l2c_unit *unit);
void qcom_l2_reset(struct l2c_unit *unit);
void qcom_l2_program(struct l2c_unit *unit, int counter, const struct l2c_selector *sel);
void qcom_l2_start(struct l2c_unit *unit, u32 counters);
void qcom_l2_stop(struct l2c_unit *unit, u32 counters);
u64 qcom_l2_read(struct l2c_unit *unit, int counter);
void qcom_l2_write(struct l2c_unit *unit, int counter, u64 value);
u32 qcom_l2_overflows(struct l2c_unit *unit);
void qcom_l2_acknowledge(struct l2c_unit *unit, u32 counters);

#define QCOM_L2_OPERATIONS				\
	.formats	= qcom_l2_formats,		\
	.nr_groups	= QCOM_L2_GROUPS,		\
	.decode		= qcom_l2_decode,		\
	.identify	= qcom_l2_identify,		\
	.quiesce	= qcom_l2_quiesce,		\
	.reset		= qcom_l2_reset,		\
	.program	= qcom_l2_program,		\
	.start		= qcom_l2_start,		\
	.stop		= qcom_l2_stop,			\
	.read		= qcom_l2_read,			\
	.write		= qcom_l2_write,		\
	.overflows	= qcom_l2_overflows,		\
	.acknowledge	= qcom_l2_acknowledge

#endif /* L2CACHE_QCOM_SYSREG_H */
