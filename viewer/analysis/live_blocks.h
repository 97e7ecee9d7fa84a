/*
 * The live blocks of a heap, by number, at 16 bytes each. Numbers rise, and most blocks die young,
 * so they lie in pages of consecutive numbers that shrink as they empty. All zeroes is empty.
 */
#pragma once

#include <stdbool.h>

#include "collector/base/map.h"

enum {
	LIVE_PREFETCH_COUNT = 128
};

struct live_block {
	uint64_t time, size;
	uint32_t tag; /* the caller's; not UINT32_MAX */
};

struct live_blocks {
	struct map pages;
	struct map large_sizes; /* by number */
	struct live_page *newest;
	uint64_t last_number;
};

void live_blocks_deinit(struct live_blocks *blocks);
/* False, and nothing is added, unless @number is above all before it. */
bool live_blocks_add(struct live_blocks *blocks, uint64_t number, struct live_block block);
bool live_blocks_has(const struct live_blocks *blocks, uint64_t number);
/* False if there is no such block. */
bool live_blocks_take(struct live_blocks *blocks, uint64_t number, struct live_block *ret);
/* Old blocks are seldom in the cache. Fetch those among the first LIVE_PREFETCH_COUNT . */
void live_blocks_prefetch(const struct live_blocks *blocks, const uint64_t *numbers, size_t count);
/* In no order. */
void live_blocks_visit(const struct live_blocks *blocks,
		       void (*visit)(void *context, const struct live_block *block), void *context);
