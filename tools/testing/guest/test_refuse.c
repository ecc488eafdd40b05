// SPDX-License-Identifier: GPL-2.0-only
/* Bad requests get their documented errno, and leave no line in the log. */
#include <fcntl.h>
#include <sys/syscall.h>

#include "l2test.h"

#define REFUSED(err, ...) ({			\
	new_log();				\
	EQUAL(TRY(__VA_ARGS__), -(err));	\
	SAME(new_log(), "");			\
})

TEST(refuse, reserved_bits, ANY, BOTH)
{
	/* Where the cycles have a code of 33 bits, any of 32 bits can be an event. */
	for (int bit = cycles_code >> 32 ? 32 : 16; bit < 64; bit++)
		REFUSED(EINVAL, A, code(0) | 1ULL << bit);
	for (int bit = 0; bit < 64; bit++)
		if (!(1ULL << bit & (L2C_CONFIG1_SPREAD | L2C_CONFIG1_SOURCE)))
			REFUSED(EINVAL, A, code(0), .attr.config1 = 1ULL << bit);
	REFUSED(EINVAL, A, code(0), .attr.config2 = 1ULL << 63);
	if (!exists(PMUS "/%s/format/tt_core", A->name) && !(cycles_code >> 32))
		REFUSED(EINVAL, A, code(0), .attr.config2 = 1);
	REFUSED(EINVAL, A, code(0), .attr.config1 = 0x0005 << 16);
	REFUSED(EINVAL, A, code(0), .attr.config1 = 0x2000 << 16);
}

TEST(refuse, codes, COLUMNS, BOTH)
{
	REFUSED(EINVAL, A, 0x1100);
	for (int group = 8; group < 16; group++)
		REFUSED(EINVAL, A, 0x100 | group);
	REFUSED(EINVAL, A, 0x807);
	REFUSED(EINVAL, A, 0xff7);
}

TEST(refuse, not_the_highest_codes, COLUMNS, BOTH)
{
	int seven = OPEN(A, 0x7f7), six = OPEN(A, 0xff6);

	cause(A->cpus[0], 0x7f7, 5);
	burst(0xff6, 6);
	EQUAL(count(seven), 5);
	EQUAL(count(six), 6);
}

TEST(refuse, other_cpus_and_tasks, ANY, BOTH)
{
	for (int cpu = 0; cpu < nr_cpus; cpu++)
		if (cpu != server(A))
			REFUSED(EINVAL, A, code(0), ON(cpu));
	REFUSED(EINVAL, A, code(0), .pid = getpid());
	REFUSED(EINVAL, A, code(0), .pid = getpid(), ON(-1));
}

TEST(refuse, column_conflict_in_group, COLUMNS, BOTH)
{
	int leader = OPEN(A, code(0));

	REFUSED(EINVAL, A, rival(0), IN(leader));
	OPEN(A, code(1), IN(leader));
	REFUSED(EINVAL, A, rival(1), IN(leader));
}

TEST(refuse, group_across_pmus, ANY, BOTH)
{
	struct pmu cpu_pmu = { .type = PERF_TYPE_HARDWARE };
	int leader = OPEN(A, code(0));

	REFUSED(EINVAL, B, code(0), IN(leader));
	leader = OPEN(&cpu_pmu, PERF_COUNT_HW_CPU_CYCLES, ON(server(A)));
	REFUSED(EINVAL, A, code(0), IN(leader));
}

TEST(refuse, filters_on_counts, ANY, BOTH)
{
	REFUSED(EOPNOTSUPP, A, code(0), .attr.exclude_user = 1);
	REFUSED(EOPNOTSUPP, A, code(0), .attr.exclude_kernel = 1);
	REFUSED(EOPNOTSUPP, A, code(0), .attr.exclude_idle = 1);
	REFUSED(EOPNOTSUPP, A, code(0), .attr.exclude_host = 1);
	OPEN(A, code(0), .attr.exclude_guest = 1, .attr.exclude_hv = 1);
}

TEST(refuse, what_samples_cannot_have, ANY, BOTH)
{
	static const uint64_t types[] = {
		PERF_SAMPLE_CALLCHAIN, PERF_SAMPLE_STACK_USER, PERF_SAMPLE_CGROUP,
		PERF_SAMPLE_CODE_PAGE_SIZE,
	};

	/* Linux 5.10 does not know the last. */
	for (int i = 0; i < ARRAY_SIZE(types) - !!(abilities & OLD_KERNEL); i++)
		REFUSED(EOPNOTSUPP, A, code(0), .attr.sample_period = 1000,
			.attr.sample_type = types[i]);
	REFUSED(EOPNOTSUPP, A, code(0), .attr.sample_period = 1000,
		.attr.sample_type = PERF_SAMPLE_REGS_USER, .attr.sample_regs_user = 1);
	REFUSED(EOPNOTSUPP, A, code(0), .attr.sample_period = 1000,
		.attr.sample_type = PERF_SAMPLE_BRANCH_STACK,
		.attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY);
	REFUSED(EOPNOTSUPP, A, code(0), EVERY(1000), .attr.precise_ip = 1);
	REFUSED(EOPNOTSUPP, A, abilities & CYCLES ? cycles_code : (uint64_t)code(0), EVERY(1000),
		.attr.exclude_kernel = 1);
}

TEST(refuse, on_l2core, L2CORE, BOTH)
{
	int leader = OPEN(&l2core, code(0), ON(server(A)));

	REFUSED(EINVAL, &l2core, cycles_code);
	REFUSED(EINVAL, &l2core, code(0), .attr.config1 = L2C_CONFIG1_SPREAD);
	REFUSED(EOPNOTSUPP, &l2core, code(0), .attr.exclude_kernel = 1);
	REFUSED(EINVAL, &l2core, rival(0), ON(server(A)), IN(leader));
	REFUSED(EINVAL, A, code(1), IN(leader));
}

/* The attribute has grown in later kernels than the one whose header we build with. */
TEST(refuse, later_config_words, ANY, KERNEL)
{
	for (size_t offset = 128; offset <= 136; offset += 8) {
		union {
			struct perf_event_attr attr;
			uint64_t word[18];
		} u = { .attr = { .type = A->type, .size = sizeof(u), .config = code(0) } };

		u.word[offset / 8] = 1;
		EQUAL(syscall(SYS_perf_event_open, &u, -1, server(A), -1, 0), -1);
		CHECK(errno == EINVAL || errno == E2BIG);
	}
}

#define EXPLAINED(why, ...) ({			\
	new_log();				\
	CHECK(TRY(__VA_ARGS__) < 0);		\
	HAS(new_log(), why);			\
})

TEST(refuse, with_a_reason_under_dynamic_debug, ANY, KERNEL)
{
	const char *control = "/sys/kernel/debug/dynamic_debug/control";
	int cgroup = open("/sys/fs/cgroup", O_RDONLY);

	EQUAL(spill("module l2cache_pmu +p", "%s", control), 0);
	EXPLAINED("only on the CPU in its cpumask", A, code(0), ON(sibling(A)));
	EXPLAINED("cannot follow a task", A, code(0), .pid = getpid());
	EXPLAINED("cgroup", A, code(0), .pid = cgroup, .flags = PERF_FLAG_PID_CGROUP);
	EXPLAINED("reserved config bits", A, 1ULL << 60);
	EQUAL(spill("module l2cache_pmu -p", "%s", control), 0);
}
