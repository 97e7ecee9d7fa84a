/* The heap by address: what lay where at some moment, and whose block an address is in. */
#pragma once

#include "viewer/analysis/heap.h"

/* The blocks that start in some range of addresses. */
struct heap_area {
	uint64_t start, end; /* from the first block's start to the last one's end */
	struct heap_amount live;
	uint64_t leaked; /* bytes of them */
	uint64_t largest;
	uint32_t largest_stack;
};

typedef VECTOR(struct heap_area) heap_area_list;

/* Just after so many heap events, or at that time, whichever comes first. */
struct heap_moment {
	uint64_t events, time;
};

/* An area for each page in which a block that the filter picks starts, by rising address. */
MUST_CHECK struct error *heap_areas_at(const struct session *session, size_t index,
				       struct heap_moment moment, heap_area_list *ret);
/* @next must lie above @area. */
void heap_area_join(struct heap_area *area, const struct heap_area *next);

enum heap_fate {
	FATE_NONE, /* there is no such block */
	FATE_LIVE,
	FATE_FREED,
	FATE_UNKNOWN, /* it was live at a gap in the events */
};

struct heap_act {
	uint64_t time, thread;
	uint32_t stack;
};

struct heap_holder {
	enum heap_fate fate;
	bool is_mapping, is_runtimes;
	uint64_t number, address, size;
	struct heap_act allocated, freed;
};

/* The block or mapping that holds @address or held it last, whatever the filter. */
MUST_CHECK struct error *heap_find_holder(struct experiment *experiment, uint64_t address,
					  struct heap_holder *ret);
