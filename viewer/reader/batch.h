/* Turns a chunk of events or totals into a batch. It changes nothing shared, so threads may. */
#pragma once

#include "viewer/reader/data_file.h"
#include "viewer/reader/events.h"

struct decoded_batch {
	struct event_batch batch; /* but for its stacks */
	uint64_t *stack_ids;	  /* the file's; NULL if the chunk is malformed */
	struct columns columns;	  /* holds the values, and is used again for the next chunk */
};

/* @needs is a set of `enum event_need`. */
void batch_decode(struct decoded_batch *decoded, struct data_file *file,
		  const struct experiment *experiment, const struct chunk *chunk, unsigned needs);
