#include "config.h"

#include "collector/sources/perf/ring.h"

#include <string.h>
#include <sys/mman.h>

#include "collector/base/alloc.h"
#include "collector/base/cleanup.h"

static size_t mapped_size(const struct perf_ring *ring)
{
	return (size_t)getpagesize() + ring->size;
}

bool perf_ring_init(struct perf_ring *ring, int fd, uint32_t cpu, size_t size)
{
	*ring = (struct perf_ring){ .fd = fd, .cpu = cpu, .size = size };

	void *page = mmap(NULL, mapped_size(ring), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (page == MAP_FAILED) {
		close_and_reset(&ring->fd);
		return false;
	}
	ring->page = page;
	return true;
}

void perf_ring_deinit(struct perf_ring *ring)
{
	if (ring->page)
		munmap(ring->page, mapped_size(ring));
	close_and_reset(&ring->fd);
	free(ring->wrapped);
	*ring = (struct perf_ring){ .fd = -1 };
}

void perf_ring_refresh(struct perf_ring *ring)
{
	ring->head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

const struct perf_event_header *perf_ring_peek(struct perf_ring *ring)
{
	if (ring->tail == ring->head)
		return NULL;

	/* Records are aligned to 8 bytes, so a header is never split. */
	const uint8_t *data = (const uint8_t *)ring->page + getpagesize();
	const size_t start = ring->tail & (ring->size - 1), room = ring->size - start;
	const struct perf_event_header *record = (const void *)(data + start);
	if (record->size <= room)
		return record;

	if (!ring->wrapped)
		ring->wrapped = xmalloc(UINT16_MAX);
	memcpy(ring->wrapped, record, room);
	memcpy(ring->wrapped + room, data, record->size - room);
	return (const void *)ring->wrapped;
}

bool perf_ring_advance(struct perf_ring *ring, const struct perf_event_header *record)
{
	const uint64_t full_at = ring->tail + ring->size - ring->margin;

	ring->tail += record->size;
	__atomic_store_n(&ring->page->data_tail, ring->tail, __ATOMIC_RELEASE);
	if (!ring->overflow_at &&
	    __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE) >= full_at)
		ring->overflow_at = full_at;
	if (!ring->overflow_at || ring->tail < ring->overflow_at)
		return false;
	ring->overflow_at = 0;
	return true;
}
