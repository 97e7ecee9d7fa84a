/*
 * Gets events onto every thread of a running process. A thread inherits what its parent had when
 * it was made, which may be nothing, or the events of only some CPUs. So threads are listed and
 * seeded, round after round, until each one was seeded or is known to descend from one that was.
 */
#pragma once

#include "collector/sources/collection.h"
#include "collector/sources/perf/events.h"

struct perf_seeding {
	struct collection *collection;
	const struct perf_rings *rings;
	struct perf_events *news; /* NULL if every thread has it */
	struct perf_events *samplers;
	void (*drain)(void *context); /* read the rings */
	void *context;

	struct map cover;   /* by tid; see seeding.c */
	struct map doubted; /* the tids that very likely inherited everything */
	uint64_t give_up_at;
	size_t seeded;
	unsigned quiet_rounds;
	bool is_active;
};

/* Start over, for the events in `news` and `samplers`. */
void perf_seeding_begin(struct perf_seeding *seeding);
/* Clears `is_active` once no thread can be missing. */
MUST_CHECK struct error *perf_seeding_round(struct perf_seeding *seeding);
/* Begin, and do all the rounds. */
MUST_CHECK struct error *perf_seeding_run(struct perf_seeding *seeding);
void perf_seeding_end(struct perf_seeding *seeding);

/* News from the rings. */
void perf_seeding_spawned(struct perf_seeding *seeding, pid_t parent, pid_t child, uint64_t time);
