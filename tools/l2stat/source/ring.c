// SPDX-License-Identifier: GPL-2.0-only
/* Reading the records of a perf ring buffer. */
#include <sys/mman.h>

#include "source/users.h"

/* @size is a power of two. Returns 0 or an errno. */
int ring_map(struct ring *r, int fd, size_t size)
{
	r->size = MAX(size, (size_t)getpagesize());
	r->page = mmap(NULL, getpagesize() + r->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (r->page != MAP_FAILED)
		return 0;
	r->page = NULL;
	return errno;
}

/* The next record, or NULL. It stays valid until it is skipped. */
const struct perf_event_header *ring_peek(struct ring *r)
{
	const char *data = (char *)r->page + r->page->data_offset;
	size_t at = r->page->data_tail & (r->size - 1), left = r->size - at;
	const struct perf_event_header *record = (void *)(data + at);

	if (r->page->data_tail == __atomic_load_n(&r->page->data_head, __ATOMIC_ACQUIRE))
		return NULL;
	if (record->size <= left)
		return record;
	if (record->size > sizeof(r->copy))
		die("the kernel wrote a record of %d bytes", record->size);
	memcpy(r->copy, record, left);
	memcpy((char *)r->copy + left, data, record->size - left);
	return (void *)r->copy;
}

void ring_skip(struct ring *r, const struct perf_event_header *record)
{
	__atomic_store_n(&r->page->data_tail, r->page->data_tail + record->size, __ATOMIC_RELEASE);
}

void ring_unmap(struct ring *r)
{
	if (r->page)
		munmap(r->page, getpagesize() + r->size);
	r->page = NULL;
}
