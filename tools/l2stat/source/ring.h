/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading the records of a perf ring buffer. */
#ifndef L2STAT_RING_H
#define L2STAT_RING_H

#include "source/group.h"

struct ring {
	struct perf_event_mmap_page *page;	/* NULL if it is not mapped */
	const char *data;
	size_t size;
	uint64_t head, tail;
	void *copy;				/* of a record that wraps around the end */
};

/* PERF_RECORD_FORK and PERF_RECORD_EXIT. */
struct task_record {
	struct perf_event_header header;
	int32_t pid, parent_pid, tid, parent_tid;
};

#define COMM_SIZE	16

/* PERF_RECORD_COMM. PERF_RECORD_MMAP begins with the same ids. */
struct comm_record {
	struct perf_event_header header;
	int32_t pid, tid;
	char comm[];
};

/* @size is a power of two. Returns 0 or an errno. */
int ring_map(struct ring *r, int fd, size_t size);
void ring_unmap(struct ring *r);
/* Gives the kernel the room of the skipped records, and makes new records visible. */
void ring_refresh(struct ring *r);
/* Whether the kernel may have found no room for a record since the last refresh. */
bool ring_is_full(const struct ring *r);
const struct perf_event_header *ring_copy(struct ring *r, size_t at);

/* The next record, or NULL. It stays valid until it is skipped. */
static inline const struct perf_event_header *ring_peek(struct ring *r)
{
	size_t at = r->tail & (r->size - 1);
	const struct perf_event_header *record = (void *)(r->data + at);

	if (r->tail == r->head)
		return NULL;
	return at + record->size <= r->size ? record : ring_copy(r, at);
}

static inline void ring_skip(struct ring *r, const struct perf_event_header *record)
{
	r->tail += record->size;
}

#define for_each_record(record, r) \
	for (const struct perf_event_header *(record); ((record) = ring_peek(r)); \
	     ring_skip(r, record))

/* With sample_id_all, and PERF_SAMPLE_TIME as the last field, a record ends with its time. */
static inline uint64_t record_time(const struct perf_event_header *record)
{
	return ((const uint64_t *)((const char *)record + record->size))[-1];
}

#endif /* L2STAT_RING_H */
