/* The agent's end of the shared ring. Whatever a target writes there, records come out sound. */
#pragma once

#include <stdbool.h>

#include "collector/base/error.h"
#include "collector/base/vector.h"
#include "collector/format/ring.h"

struct inbox {
	struct ring *ring;
	uint64_t key, created;
	struct ring_control control; /* the truth; the ring has a copy */
	uint64_t tails[RING_LANES];
	int32_t writers[RING_LANES];
	VECTOR(struct ring_record *) records; /* copies, by time */
	uint64_t lost;			      /* for the caller to take */
	bool was_damaged;
};

/* @user is who the target runs as. Call inbox_deinit also after an error. */
MUST_CHECK struct error *inbox_init(struct inbox *inbox, uid_t user);
/* Tells every runtime that the experiment has closed. */
void inbox_deinit(struct inbox *inbox);

/* Copy `control` to the ring. */
void inbox_publish(struct inbox *inbox);
/* Move what has arrived to `records`. Those before the index @keep stay where they are. */
void inbox_gather(struct inbox *inbox, size_t keep);
void inbox_drop_first(struct inbox *inbox, size_t count);
/* Free the lanes of writers that died in the middle of a record. */
void inbox_free_lanes(struct inbox *inbox);
