/* Turns perf records into reports to the collection. */
#pragma once

#include "collector/sources/collection.h"
#include "collector/sources/perf/rings.h"

struct perf_decoder {
	struct collection *collection;
	uint64_t period;   /* CPU time between samples */
	uint64_t lost;	   /* records, as the rings have told so far */
	bool needs_rescan; /* some of them may have been news */
	/*
	 * A thread that starts while its process is being seeded may get two sets of events. Only
	 * the first event heard from, for each thread, CPU and kind, is listened to.
	 */
	bool may_repeat;
	struct map voices;
	bool said_throttled, said_32_bit;
};

void perf_decode(void *context, const struct perf_event_header *record, const struct record_id *id,
		 uint32_t cpu);
