// SPDX-License-Identifier: GPL-2.0-only
/* Reading samples of SAMPLE_TYPE from a ring buffer. */
#include <stddef.h>
#include <sys/mman.h>

#include "l2test.h"

struct perf_event_mmap_page *ring_map(int fd, int pages)
{
	void *ring = mmap(NULL, (pages + 1L) * getpagesize(), PROT_READ | PROT_WRITE,
			  MAP_SHARED, fd, 0);

	CHECK(ring != MAP_FAILED);
	return ring;
}

static void copy_out(struct perf_event_mmap_page *ring, void *to, size_t size)
{
	const char *data = (char *)ring + ring->data_offset;

	for (size_t i = 0; i < size; i++)
		((char *)to)[i] = data[(ring->data_tail + i) % ring->data_size];
}

bool ring_next(struct perf_event_mmap_page *ring, struct sample *sample)
{
	while (ring->data_tail != __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE)) {
		copy_out(ring, sample, sizeof(*sample));
		CHECK(sample->header.size);
		__atomic_store_n(&ring->data_tail, ring->data_tail + sample->header.size,
				 __ATOMIC_RELEASE);
		if (sample->header.type != PERF_RECORD_SAMPLE)
			continue;
		/* There try_open() has left the task out. */
		if (abilities & OLD_KERNEL) {
			memmove(&sample->time, &sample->pid,
				sizeof(*sample) - offsetof(struct sample, time));
			sample->pid = -1;
			sample->tid = -1;
			sample->header.size += sizeof(uint64_t);
		}
		EQUAL(sample->header.size, sizeof(*sample));
		return true;
	}
	return false;
}

/* Take the samples that are waiting, and add up their periods. */
uint64_t ring_weight(struct perf_event_mmap_page *ring)
{
	uint64_t weight = 0;

	for_each_sample(s, ring)
		weight += s.period;
	return weight;
}
