/* Heap events under `during`: a block that is kept keeps its whole story, and a new number. */
#pragma once

#include "collector/sources/process.h"

struct block_word {
	uint64_t is_kept; /* a bit for each of 64 blocks */
	uint64_t kept_before;
};

struct kept_blocks {
	uint64_t base; /* the blocks up to this number were written as they came */
	uint64_t count, live_bytes;
	VECTOR(struct block_word) words;
	bool keeps_error; /* the last one, which further stacks may follow */
};

void kept_blocks_init(struct kept_blocks *blocks, const struct heap_tally *so_far);
void kept_blocks_deinit(struct kept_blocks *blocks);

/* Whether to write the event, after the changes made to its @fields and @stack. */
bool kept_blocks_admit(struct kept_blocks *blocks, bool is_beneath, uint64_t *fields,
		       stack_id *stack);
