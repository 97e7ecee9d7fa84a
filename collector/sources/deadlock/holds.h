/* Which locks each thread of a traced process holds and wants, as the runtime has told. */
#pragma once

#include "collector/sources/deadlock/finding.h"
#include "collector/sources/trace/decoder.h"

extern const struct trace_decoder deadlock_decoder;

struct holder {
	uint32_t sequence;	      /* of its last record */
	struct lock_use wanted;	      /* while it waits without a time limit */
	uint64_t lent;		      /* the mutex of a wait for a condition, or 0 */
	VECTOR(struct lock_use) held; /* in the order in which it took them */
	VECTOR(uint64_t) repeats;     /* each further time that it took one of those */
};

/* @thread is its id in the experiment. NULL if it has told nothing. */
const struct holder *holds_of(const struct process *process, uint32_t thread);
/* NULL unless @holder, which may be NULL, holds that lock. */
struct lock_use *holds_find(const struct holder *holder, uint64_t object);
/* Whether one thread has been seen to unlock what another locked. */
bool holds_is_handed_on(const struct process *process, uint64_t object);
