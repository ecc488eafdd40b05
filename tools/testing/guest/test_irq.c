// SPDX-License-Identifier: GPL-2.0-only
/* An interrupt that misbehaves, or that somebody meddles with. */
#include "l2test.h"

TEST(irq, a_user_cannot_move_it, ANY, BOTH)
{
	int fd = OPEN(B, code(0));

	CHECK(spill(str("%d", A->cpus[0]), "/proc/irq/%d/smp_affinity_list", irq_number(B)) < 0);
	EQUAL(irq_cpu(B), server(B));
	cause(B->cpus[1], code(0), 3 * WRAP);
	EQUAL(count(fd), 3 * WRAP);
}

TEST(irq, spurious, ANY, BOTH)
{
	int counting = OPEN(A, code(0)), sampling = OPEN(A, code(1), EVERY(1000));
	struct perf_event_mmap_page *ring = ring_map(sampling, 1);
	long before = irq_count(A);

	cause(sibling(A), code(0), WRAP - 1);
	burst(code(1), 999);
	for (int i = 0; i < 10 || irq_count(A) < before + 10; i++) {
		port(PORT_STICK_LINE, A->id);
		usleep(100);
		port(PORT_FREE_LINE, A->id);
		sleep_ms(1);
	}
	EQUAL(count(counting), WRAP - 1);
	EQUAL(count(sampling), 999);
	EQUAL(ring->data_head, 0);
	burst(code(0), 2 * WRAP);
	EQUAL(count(counting), 3 * WRAP - 1);
}

/*
 * For a level-triggered line. Left to the kernel, it would storm and then be
 * disabled for good, and wraps would go missing.
 */
TEST(stuck_irq, counts_stay_exact, ANY, BOTH)
{
	int fd = OPEN(B, code(0)), first = server(B);
	long before = irq_count(B);
	uint64_t start = now_ns();

	new_log();
	pin(sibling(B));
	port(PORT_STICK_LINE, B->id);
	sleep_ms(1000);
	burst(code(0), 3 * WRAP);
	EQUAL(count(fd), 3 * WRAP);
	WITHIN(irq_count(B) - before, 1, 20 * (now_ns() - start) / MS);
	EQUAL(count_text(new_log(), "is stuck"), 1);

	set_online(first, false);
	burst(code(0), 2 * WRAP);
	port(PORT_FREE_LINE, B->id);
	burst(code(0), 2 * WRAP);
	EQUAL(count(fd), 7 * WRAP);

	/* While the line is masked for a rest. */
	port(PORT_STICK_LINE, B->id);
	sleep_ms(100);
	close(fd);
	sh(RMMOD " && " INSMOD);
}
