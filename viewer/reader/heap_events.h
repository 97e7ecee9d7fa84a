/* Heap events, for those who replay them. */
#pragma once

#include "collector/format/kind_heap.h"
#include "viewer/reader/events.h"

/* NULL unless the experiment has heap events. */
const struct kind *heap_kind_of(const struct experiment *experiment);
/* Every heap event in order, with 0 for HLEAKED and HLEAKS. @needs is beyond the fields. */
MUST_CHECK struct error *heap_events_read(struct experiment *experiment, unsigned needs,
					  event_receiver *receive, void *context);

/*
 * Whether the fate of all that is live becomes unknown at an event: at a gap, or where damage took
 * allocations, since it may have taken releases too. *@last_block starts at 0.
 */
static inline bool heap_event_breaks(const struct experiment *experiment, uint64_t type,
				     uint64_t block, uint64_t *last_block)
{
	if (!heap_type_allocates(type) && type != HEAP_MMAP)
		return type == HEAP_GAP;
	const bool skips = block != *last_block + 1;
	*last_block = block;
	return skips && experiment->is_damaged;
}
