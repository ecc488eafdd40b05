// SPDX-License-Identifier: GPL-2.0-only
/* What the plain build does where the full build does more. */
#include <fcntl.h>
#include <signal.h>

#include "l2test.h"

TEST(plain, says_what_is_missing, PLAIN, BOTH)
{
	CHECK(!exists(PMUS "/l2core"));
	HAS(sh("dmesg"), "this is the plain build");
	HAS(sh("l2stat doctor"), "CONFIG_L2CACHE_PMU_SHIM=y");
}

TEST(plain, unloading_is_refused_where_it_is_unsafe, PLAIN, KERNEL)
{
	const char *reason = slurp("/sys/module/l2cache_pmu/parameters/pinned");
	int status;

	sh_status(&status, RMMOD);
	EQUAL(!status, !!(abilities & UNLOADS));
	if (status)
		HAS(reason, "only from Linux 6.16");
	else
		sh(INSMOD);
}

TEST(plain, a_request_for_signals_is_logged_once, PLAIN, KERNEL)
{
	int fd = OPEN(A, code(0), EVERY(1000));
	struct perf_event_mmap_page *ring = ring_map(fd, 8);
	uint64_t weight = 0;

	new_log();
	signal(SIGIO, SIG_IGN);
	EQUAL(fcntl(fd, F_SETFL, O_ASYNC), 0);
	pin(server(A));
	for (int i = 1; i <= 3; i++) {
		burst(code(0), 1000);
		AWAIT((weight += ring_weight(ring)) == i * 1000);
	}
	EQUAL(count_text(new_log(), "sends no signals"), 1);
}

TEST(plain, a_migrated_sampler_counts_its_losses, PLAIN | RECORDS, BOTH)
{
	int home = server(B), other = sibling(B), fd = OPEN(B, code(0), EVERY(1000));
	struct perf_event_mmap_page *ring = ring_map(fd, 8);

	pin(other);
	set_online(home, false);
	burst(code(0), 3000);
	AWAIT(reading(fd).lost == 3);
	EQUAL(ring->data_head, 0);
	set_online(home, true);
	pin(home);
	burst(code(0), 1000);
	AWAIT(ring->data_head);
	EQUAL(ring_weight(ring), 1000);
	EQUAL(count(fd), 4000);
}

TEST(plain, a_migrated_group_refuses_what_would_stop_it, PLAIN, KERNEL)
{
	int home = server(B), other = sibling(B), leader, member;

	leader = OPEN(NULL, PERF_COUNT_SW_DUMMY, ON(home), .attr.disabled = 1);
	member = OPEN(B, code(0), IN(leader));
	enable(leader);
	pin(other);
	set_online(home, false);
	EQUAL(TRY(B, code(1), IN(leader)), -EINVAL);
	burst(code(0), 1000);
	EQUAL(count(member), 1000);
}
