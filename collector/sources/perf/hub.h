/* Between a collection's probes and whoever has the news of its processes. */
#pragma once

#include "collector/sources/perf/decode.h"
#include "collector/sources/perf/probe.h"

/* The perf engine's reading of its rings, which then is the probes' too. */
struct perf_host {
	void (*read_rings)(void *context);
	void *context;
	const struct perf_decoder *decoder;
};

/* Drain @feed and every probe, in the order of time. */
void perf_hub_merge(struct collection *collection, const struct perf_feed *feed);
/* See perf_seeding_spawned. */
void perf_hub_spawned(struct collection *collection, pid_t parent, pid_t child, uint64_t time);
