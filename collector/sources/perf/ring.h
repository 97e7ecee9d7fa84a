/* The reading end of a perf_event ring buffer. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct perf_ring {
	int fd; /* the event that owns it; -1 if there is no ring */
	uint32_t cpu;
	struct perf_event_mmap_page *page;
	size_t size; /* of the data, a power of two */
	uint64_t head, tail;
	size_t margin;	      /* with less room than this, a record that matters may not fit */
	uint64_t overflow_at; /* from this position on, records may be missing; 0 if none are */
	bool carries_news;
	uint8_t *wrapped; /* a record that straddles the end, made whole */
};

/* Takes over @fd, also when it fails with errno set. */
bool perf_ring_init(struct perf_ring *ring, int fd, uint32_t cpu, size_t size);
void perf_ring_deinit(struct perf_ring *ring);

/* Take note of what the kernel has written so far. */
void perf_ring_refresh(struct perf_ring *ring);
/* The oldest of those records, or NULL. Valid until perf_ring_advance. */
const struct perf_event_header *perf_ring_peek(struct perf_ring *ring);
/*
 * Give the space of @record back to the kernel. Returns true if the ring was full after it, and
 * records may be missing. The kernel tells of that only before its next record, if one comes.
 */
bool perf_ring_advance(struct perf_ring *ring, const struct perf_event_header *record);
