// SPDX-License-Identifier: GPL-2.0-only
/* Who may open what, at each level of perf_event_paranoid. */
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "l2test.h"

#define CLREX		0x422
#define TOTAL_READS	0x405

static void become_user(int paranoid, bool perfmon)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct caps[2] = {};

	EQUAL(spill(str("%d", paranoid), "/proc/sys/kernel/perf_event_paranoid"), 0);
	prctl(PR_SET_KEEPCAPS, 1);
	CHECK(!setgid(1000) && !setuid(1000));
	caps[1].permitted = perfmon ? CAP_TO_MASK(CAP_PERFMON) : 0;
	caps[1].effective = caps[1].permitted;
	EQUAL(syscall(SYS_capset, &header, caps), 0);
	prctl(PR_SET_DUMPABLE, 1);
}

#define ALLOWED_IF(allowed, ...) ({				\
	int __fd = TRY(__VA_ARGS__);				\
								\
	EQUAL(__fd < 0 ? __fd : 0, (allowed) ? 0 : -EACCES);	\
	close(__fd);						\
})

static void check_level(int paranoid, bool perfmon)
{
	/* Debian's level 3 wants CAP_SYS_ADMIN. */
	bool everything = perfmon && paranoid < 3;

	become_user(paranoid, perfmon);
	ALLOWED_IF(everything, A, code(0));
	if (!(abilities & L2CORE))
		return;
	ALLOWED_IF(everything, &l2core, code(0));
	if (!(abilities & FALKOR))
		return;
	ALLOWED_IF(everything, A, CLREX);
	ALLOWED_IF(everything, &l2core, TOTAL_READS);
	ALLOWED_IF(everything || paranoid <= 1, &l2core, CLREX);
	ALLOWED_IF(everything || paranoid <= 1, &l2core, CLREX, EVERY(1000),
		   .attr.exclude_kernel = 1);
	ALLOWED_IF(everything || paranoid <= 0, &l2core, CLREX, ON(0));
	ALLOWED_IF(everything, &l2core, CLREX, .pid = 1);
}

TEST(access, every_level, ANY, BOTH)
{
	for (int paranoid = -1; paranoid <= 3; paranoid++)
		for (int perfmon = 0; perfmon < 2; perfmon++)
			join(SPAWN({ check_level(paranoid, perfmon); }));
}

/* Root causes the event too, on the same cores, while the user samples. */
TEST(access, user_sees_only_its_own, L2CORE | FALKOR, KERNEL)
{
	SPAWN({
		for (int i = 0;; i++)
			cause(A->cpus[i / 1000 % 2], CLREX, 100);
	});
	join(SPAWN({
		struct perf_event_mmap_page *ring;
		int fd, counter, n = 0;

		become_user(1, false);
		fd = OPEN(&l2core, CLREX, EVERY(1000), .attr.exclude_kernel = 1);
		counter = OPEN(&l2core, CLREX, .attr.inherit = 1);
		ring = ring_map(fd, 16);
		pin(A->cpus[1]);
		for (int i = 0; i < 2000000; i++)
			asm volatile("clrex");
		join(SPAWN({ burst(CLREX, 5); }));
		EQUAL(count(counter), 2000005);
		for_each_sample(s, ring) {
			EQUAL(s.pid, getpid());
			CHECK(!(s.ip >> 63));
			n++;
		}
		CHECK(n > 0);
	}));
}

/* An inherited event is opened again at each fork, with the child's credentials. */
TEST(access, fork_after_dropping_root, L2CORE, KERNEL)
{
	int fd = OPEN(&l2core, code(0), .attr.inherit = 1);

	join(SPAWN({
		become_user(2, false);
		join(SPAWN({ burst(code(0), 7); }));
	}));
	EQUAL(count(fd), 7);
}
