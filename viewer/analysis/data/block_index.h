/* Blocks that do not overlap, by any address in them, in constant time. All zeroes is empty. */
#pragma once

#include "collector/base/map.h"
#include "collector/base/vector.h"

struct indexed_block {
	uint64_t start, size;
	uint64_t stack;
};

struct block_index {
	struct map slots; /* by order of size and start: a position in `blocks` */
	VECTOR(struct indexed_block) blocks;
	VECTOR(size_t) vacant;
	uint64_t orders; /* a bit for each that has been used */
};

void block_index_deinit(struct block_index *index);
void block_index_add(struct block_index *index, struct indexed_block block);
void block_index_remove(struct block_index *index, uint64_t start, uint64_t size);
/* Valid until the next change; or NULL. */
const struct indexed_block *block_index_find(const struct block_index *index, uint64_t address);
