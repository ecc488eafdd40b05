// SPDX-License-Identifier: GPL-2.0-only
/* Falkor's names and instructions, with our driver and with the kernel's own. */
#include <sys/syscall.h>

#include "l2test.h"

static const struct {
	const char *name;
	int code, each_round;
} events[] = {
	{ "dcache-ops", 0x400, 2 },	{ "icache-ops", 0x401, 1 },
	{ "tlbi", 0x402, 0 },		{ "barriers", 0x403, 3 },
	{ "total-reads", 0x405, 5 },	{ "total-writes", 0x406, 3 },
	{ "total-requests", 0x407, 8 },	{ "ldrex", 0x420, 2 },
	{ "strex", 0x421, 1 },		{ "clrex", 0x422, 4 },
	{ "cycles", 0xfe, -1 },
};

/* In one piece, so that no other user instruction runs while the event is on. */
static void run_instructions(int fd, long rounds)
{
	static uint64_t word[2] __attribute__((aligned(64)));

	asm volatile("mov x0, %[fd]; mov x1, %[enable]; mov x8, %[ioctl]; svc 0\n"
		     "1: ldxr x2, [%[word]]; stxr w3, x2, [%[word]]; ldaxr x2, [%[word]]\n"
		     "clrex; clrex; clrex; clrex\n"
		     "ldr x2, [%[word]]; ldp x2, x3, [%[word]]; ldrsb x2, [%[word]]\n"
		     "str x2, [%[word]]; stp x2, x3, [%[word]]; prfm pldl1keep, [%[word]]\n"
		     "dmb ish; dsb ish; dmb ishst; isb\n"
		     "dc cvac, %[word]; dc civac, %[word]; ic ivau, %[word]\n"
		     "subs %[rounds], %[rounds], 1; b.ne 1b\n"
		     "mov x0, %[fd]; mov x1, %[disable]; mov x2, 0; svc 0"
		     : [rounds] "+r"(rounds)
		     : [fd] "r"((long)fd), [word] "r"(word), [ioctl] "i"(SYS_ioctl),
		       [enable] "i"(PERF_EVENT_IOC_ENABLE), [disable] "i"(PERF_EVENT_IOC_DISABLE)
		     : "x0", "x1", "x2", "x3", "x8", "cc", "memory");
}

static void check_names(void)
{
	SAME(slurp(PMUS "/l2cache_0/format/event"), "config:0-11");
	SAME(slurp(PMUS "/l2cache_0/format/l2_code"), "config:4-11");
	SAME(slurp(PMUS "/l2cache_0/format/l2_group"), "config:0-3");
	EQUAL(count_text(sh("ls " PMUS "/l2cache_0/events"), "\n") + 1, ARRAY_SIZE(events));
	for (int i = 0; i < ARRAY_SIZE(events); i++)
		SAME(slurp(PMUS "/l2cache_0/events/%s", events[i].name),
		     str("event=0x%02x", events[i].code));
}

static void check_instructions(void)
{
	pin(1);
	port(PORT_USER_ONLY, 1);
	for (int i = 0; i < ARRAY_SIZE(events) - 1; i++) {
		int fd = OPEN(A, events[i].code, ON(0), .attr.disabled = 1);

		run_instructions(fd, 1000);
		check_range(__FILE__, __LINE__, events[i].name, count(fd),
			    1000 * events[i].each_round, 1000 * events[i].each_round);
		close(fd);
	}
}

TEST(falkor, names, FALKOR, KERNEL)
{
	check_names();
}

TEST(falkor, instructions, FALKOR, NEITHER)
{
	check_instructions();
}

/* Only the kernel can run TLBI, and it must for each page that it unmaps. */
TEST(falkor, tlbi, FALKOR, NEITHER)
{
	char *out = sh("perf stat -x, -a -e l2cache/tlbi/ -- sh -c 'ls / >/dev/null'");

	CHECK(stat_count(out, "tlbi") > 0);
}

TEST(falkor, every_spelling, FALKOR, KERNEL)
{
	char *out = sh("perf stat -x, -a -e l2cache_0/clrex/ -e l2cache_0/event=0x422/ "
		       "-e l2cache_0/l2_code=0x42,l2_group=2,name=split/ -e clrex "
		       "-- l2work clrex %d 12345", A->cpus[1]);

	EQUAL(stat_count(out, "l2cache_0/clrex/"), 12345);
	EQUAL(stat_count(out, "event=0x422"), 12345);
	EQUAL(stat_count(out, ",split,"), 12345);
	/* A bare name opens on every PMU that lists it. */
	EQUAL(stat_count(out, ",,clrex,"), 12345);
}

/* The kernel's driver has run on silicon, so this tests the model. */
TEST(intree_falkor, names, ANY, KERNEL)
{
	CHECK(!exists(PMUS "/l2cache_1"));
	check_names();
}

TEST(intree_falkor, instructions, ANY, KERNEL)
{
	check_instructions();
}

TEST(intree_falkor, counts_exactly, ANY, KERNEL)
{
	char *out = sh("perf stat -x, -a -e l2cache_0/event=0x107/ -- "
		       "l2work cause 0x107 0 20000000001 1 30 3 400");

	EQUAL(stat_count(out, "event=0x107"), 20000000431);
}
