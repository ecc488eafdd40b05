// SPDX-License-Identifier: GPL-2.0-only
/* Reading the records of a perf ring buffer. */
#include <limits.h>
#include <sys/mman.h>

#include "source/ring.h"

/* The longest records are those with a path. */
#define LONGEST_RECORD	(PATH_MAX + 256U)

int ring_map(struct ring *r, int fd, size_t size)
{
	void *page;

	*r = (struct ring){ .size = MAX(size, (size_t)getpagesize()) };
	page = mmap(NULL, getpagesize() + r->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (page == MAP_FAILED)
		return errno;
	r->page = page;
	r->data = (char *)page + getpagesize();
	return 0;
}

void ring_unmap(struct ring *r)
{
	if (r->page)
		munmap(r->page, getpagesize() + r->size);
	free(r->copy);
	*r = (struct ring){};
}

void ring_refresh(struct ring *r)
{
	if (!r->page)
		return;
	__atomic_store_n(&r->page->data_tail, r->tail, __ATOMIC_RELEASE);
	r->head = __atomic_load_n(&r->page->data_head, __ATOMIC_ACQUIRE);
}

bool ring_is_full(const struct ring *r)
{
	return r->page && __atomic_load_n(&r->page->data_head, __ATOMIC_RELAXED) -
			  r->page->data_tail + LONGEST_RECORD > r->size;
}

const struct perf_event_header *ring_copy(struct ring *r, size_t at)
{
	size_t size = ((const struct perf_event_header *)(r->data + at))->size;

	r->copy = must(realloc(r->copy, size));
	memcpy(mempcpy(r->copy, r->data + at, r->size - at), r->data, at + size - r->size);
	return r->copy;
}
