/*
 * One kind of perf event on every thread of a collection. An inherited event can only be bound to
 * one CPU, so each thread that exists at the start takes a descriptor for each CPU. Later threads
 * and processes inherit.
 */
#pragma once

#include "collector/sources/perf/fd_store.h"
#include "collector/sources/perf/rings.h"

struct perf_events {
	struct perf_event_attr attr;
	bool is_news;  /* it writes to the news rings, where there are any */
	bool is_timed; /* for perf_events_read */
	struct fd_store fds;
};

/* Open the events on one thread. */
MUST_CHECK struct error *perf_events_add(struct perf_events *events, pid_t tid,
					 const struct perf_rings *rings);
void perf_events_close(struct perf_events *events);
/* Also holds for those added later. */
void perf_events_enable(struct perf_events *events, bool enable);

/* Summed over all threads, also those that have ended. */
struct perf_reading {
	uint64_t count;
	uint64_t enabled; /* how long they ran with the event on */
	uint64_t running; /* how much of that it was counting */
};

struct perf_reading perf_events_read(const struct perf_events *events,
				     const struct perf_rings *rings);
/* How many records the kernel dropped in all. 0 before Linux 6.0. */
uint64_t perf_events_lost(const struct perf_events *events);
