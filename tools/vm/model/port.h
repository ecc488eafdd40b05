/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The test port: two made-up system registers, open to user programs in the
 * guest. The driver knows nothing of it.
 */
#ifndef L2VM_PORT_H
#define L2VM_PORT_H

/* S3_3_C15_C8_<op2> */
#define PORT_INJECT		0	/* write: cause events */
#define PORT_COMMAND		1	/* write: command | argument << 8 */
/* A command takes its address, if any, from X0, and leaves its result there. */

#define PORT_INJECT_CODE	0xffff
#define PORT_INJECT_NO_CORE	0x10000	/* the events belong to no core */
#define PORT_INJECT_TARGET	0x20000	/* in the cluster set by PORT_TARGET */
#define PORT_INJECT_COUNT_SHIFT	20

#define PORT_ALL_CLUSTERS	0xffff
#define PORT_OFF		0xffff
#define PORT_CYCLES		0xfffe	/* as the code of PORT_ACCESS_EVENT */

enum port_command {
	/* Totals for the cluster id in the argument, or PORT_ALL_CLUSTERS. */
	PORT_ACCESSES,		/* to data registers */
	PORT_WRITES,
	PORT_INTERRUPTS,	/* rising edges of the line */
	PORT_POWER_LOSSES,
	PORT_RUNNING,		/* counters that are counting now */
	PORT_UNANSWERED,	/* overflows that are not acknowledged yet */
	PORT_WAKE_UPS,		/* of the cluster, from all cores powered down */

	/* Actions on the cluster id in the argument. */
	PORT_JUNK,		/* fill every register with junk */
	PORT_STICK_LINE,	/* hold the interrupt line high... */
	PORT_FREE_LINE,		/* ...until this */
	PORT_TARGET,		/* see PORT_INJECT_TARGET */

	/*
	 * Each access causes this code and count. PORT_OFF ends that, and returns how many did.
	 * PORT_ACCESSES before and after cannot tell, as a driver's timer can come between.
	 */
	PORT_ACCESS_EVENT,
	PORT_USER_ONLY,		/* 1: kernel instructions cause no events */
	PORT_INJECTED_ONLY,	/* 1: no instructions do */

	/* Count the instructions run in some ranges of kernel addresses. */
	PORT_PROFILE,		/* add a range of this length; 0 drops them all */
	PORT_INSTRUCTIONS,

	/* Send the buffer to the host; the argument is channel | length << 8. */
	PORT_SEND,

	PORT_UNMASKED,		/* a total, as above: counters whose interrupt is enabled */
	/* Set the option NAME=VALUE in the buffer, of this length; -1 if it is not live. */
	PORT_OPTION,
	PORT_RESET_OPTIONS,	/* to those that the machine was started with */
	PORT_PROFILE_LEAF,	/* a range that counts only while it would return to another */
	/* This core causes the code once a microsecond; PORT_OFF ends that everywhere. */
	PORT_STEADY,
	PORT_MESH_MISSES,	/* of the system cache, while any mesh was counting */
};

/* The file descriptors that the runner gives QEMU. */
enum port_channel {
	PORT_STDOUT = 3,
	PORT_STDERR,
	PORT_VERDICT,
	PORT_COVERAGE,
};

#endif
