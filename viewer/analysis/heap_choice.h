/* The heap events that the filter picks, for a replay that must see the others too. */
#pragma once

#include "viewer/analysis/session.h"
#include "viewer/reader/heap_events.h"

struct heap_choice {
	bool takes_all;
	struct map blocks; /* by number / 64: a bit for each block or mapping */
	struct map errors; /* by the hash of the event */
};

/* Deinit @ret after a failure too. */
MUST_CHECK struct error *heap_choose(const struct session *session, size_t index,
				     struct heap_choice *ret);
void heap_choice_deinit(struct heap_choice *choice);
/* The batch needs its times and threads. */
bool heap_choice_has_error(const struct heap_choice *choice, const struct event_batch *batch,
			   size_t row);

static inline bool heap_choice_has_block(const struct heap_choice *choice, uint64_t number)
{
	if (choice->takes_all)
		return true;
	const struct map_entry *word = map_find(&choice->blocks, number / 64);
	return word && word->value >> number % 64 & 1;
}

static inline bool heap_type_is_error(uint64_t type)
{
	return type == HEAP_DOUBLE_FREE || type == HEAP_BAD_FREE || type == HEAP_FAILED;
}
