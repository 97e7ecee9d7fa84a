/*
 * The live blocks of a heap, by number, at 16 bytes each. Numbers rise, and most blocks die young,
 * so they lie in pages of consecutive numbers that shrink as they empty. All zeroes is empty.
 */
#pragma once

#include <stdbool.h>

#include "collector/base/map.h"

enum {
	HEAP_PREFETCH_COUNT = 128
};

struct heap_block {
	uint64_t time, size;
	uint32_t tag; /* the caller's; not UINT32_MAX */
};

struct heap_blocks {
	struct map pages;
	struct map large_sizes; /* by number */
	struct heap_page *newest;
	uint64_t last_number;
};

void heap_blocks_deinit(struct heap_blocks *blocks);
/* False, and nothing is added, unless @number is above all before it. */
bool heap_blocks_add(struct heap_blocks *blocks, uint64_t number, struct heap_block block);
bool heap_blocks_has(const struct heap_blocks *blocks, uint64_t number);
/* False if there is no such block. */
bool heap_blocks_take(struct heap_blocks *blocks, uint64_t number, struct heap_block *ret);
/* Old blocks are seldom in the cache. Fetch those among the first HEAP_PREFETCH_COUNT . */
void heap_blocks_prefetch(const struct heap_blocks *blocks, const uint64_t *numbers, size_t count);
/* In no order. */
void heap_blocks_visit(const struct heap_blocks *blocks,
		       void (*visit)(void *context, const struct heap_block *block), void *context);
