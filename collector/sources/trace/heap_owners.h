/* Tells by its stack whether a block is one that the runtime libraries keep for themselves. */
#pragma once

#include "collector/format/kind_heap.h"
#include "collector/sources/link/exports.h"
#include "collector/sources/process.h"

/* All zeroes knows nothing yet. */
struct heap_owners {
	VECTOR(uint8_t) by_stack; /* one more than the owner, or 0 */
	VECTOR(uint8_t) by_frame;
	struct exports exports;
};

void heap_owners_deinit(struct heap_owners *owners);
enum heap_owner heap_owners_learn(struct heap_owners *owners, struct process *process,
				  stack_id stack);

/* @stack ends in the allocating function. */
static inline enum heap_owner heap_owner_of(struct heap_owners *owners, struct process *process,
					    stack_id stack)
{
	if (stack < owners->by_stack.count && owners->by_stack.items[stack])
		return owners->by_stack.items[stack] - 1;
	return heap_owners_learn(owners, process, stack);
}
