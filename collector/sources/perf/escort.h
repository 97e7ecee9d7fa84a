/*
 * Keeps perf records in step with a clock engine other than perf. That engine says which processes
 * and threads there are, and may say it later than the rings do: records of a process or program
 * that it has yet to report wait here. Mappings come from news events of the escort's own.
 */
#pragma once

#include "collector/sources/perf/seeding.h"

struct escort;

/* Takes a sample whose turn has come. @process is NULL if it never became known. */
typedef void escort_receiver(void *owner, struct process *process,
			     const struct perf_event_header *record, uint32_t cpu);

MUST_CHECK struct error *escort_create(struct collection *collection, escort_receiver *receive,
				       struct escort **ret);
void escort_destroy(struct escort *escort);
/* Get news from every thread. @drain reads all rings. */
MUST_CHECK struct error *escort_seed(struct escort *escort, void (*drain)(void *context),
				     void *context);
/* Its news, to be merged with the samples. */
struct perf_feed escort_feed(struct escort *escort);
void escort_offer(struct escort *escort, void *owner, const struct perf_event_header *record,
		  const struct record_id *id, uint32_t cpu);
/* Hand over what need wait no longer, and all of @leaving (may be NULL). True if some is left. */
bool escort_release(struct escort *escort, const void *leaving);
