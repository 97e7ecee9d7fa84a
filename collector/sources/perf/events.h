/*
 * One kind of perf event on every thread of a collection. An inherited event can only be bound to
 * one CPU, so each thread that exists at the start takes a descriptor for each CPU. Later threads
 * and processes inherit.
 */
#pragma once

#include "collector/sources/collection.h"
#include "collector/sources/perf/rings.h"

struct perf_events {
	struct perf_event_attr attr;
	bool is_news; /* it writes to the news rings, where there are any */
	VECTOR(int) fds;
	struct map seeded; /* the tids that have events of their own */
};

/* Open the events on the threads of the collection that lack them; counts those in @ret_added. */
MUST_CHECK struct error *perf_events_seed(struct perf_events *events,
					  const struct collection *collection,
					  const struct perf_rings *rings, size_t *ret_added);
void perf_events_close(struct perf_events *events);
void perf_events_enable(const struct perf_events *events, bool enable);
/* How many records the kernel dropped in all. 0 before Linux 6.0. */
uint64_t perf_events_lost(const struct perf_events *events);
