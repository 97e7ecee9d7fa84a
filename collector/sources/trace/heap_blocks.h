/*
 * The last block at each address of a process's heap, live or freed. Neighbours in the heap are
 * neighbours here, so looking them up misses the cache no more than using them does.
 */
#pragma once

#include "collector/base/map.h"
#include "collector/writer/stack_table.h"

enum block_state {
	BLOCK_UNKNOWN,
	BLOCK_LIVE,
	BLOCK_RESIZING, /* inside a realloc, which may yet fail */
	BLOCK_FREED,
};

struct heap_block {
	uint64_t size;
	uint64_t number; /* 0 if its allocation is not in the experiment */
	stack_id allocated_by, freed_by;
	uint32_t resizer; /* a thread's id */
	uint8_t state;	  /* enum block_state */
	uint8_t owner;	  /* enum heap_owner */
};

enum {
	HEAP_REGION_SIZE = 1024,
	HEAP_GRAIN = 8,
	HEAP_RECENT_REGIONS = 256,
};

struct heap_region {
	uint64_t key;
	uint8_t count, capacity;
	uint8_t places[HEAP_REGION_SIZE / HEAP_GRAIN]; /* one more than the index in `blocks` */
	struct heap_block blocks[];
};

/* All zeroes is an empty table. */
struct heap_blocks {
	struct map regions;
	struct heap_region *recent[HEAP_RECENT_REGIONS];
};

void heap_blocks_deinit(struct heap_blocks *blocks);

/* Blocks are valid until the next is added. */
struct heap_block *heap_blocks_insert(struct heap_blocks *blocks, uint64_t address);
/* The live block around @address that starts less than @reach bytes below it, or NULL. */
const struct heap_block *heap_blocks_around(const struct heap_blocks *blocks, uint64_t address,
					    uint64_t reach, uint64_t *ret_start);

/* Addresses off the grain have regions of their own. */
static inline uint64_t heap_region_key(uint64_t address)
{
	return address / HEAP_REGION_SIZE | address % HEAP_GRAIN << 56;
}

static inline size_t heap_region_place(uint64_t address)
{
	return address % HEAP_REGION_SIZE / HEAP_GRAIN;
}

/* The block at @address, which is added as BLOCK_UNKNOWN if there has been none. */
static inline struct heap_block *heap_blocks_at(struct heap_blocks *blocks, uint64_t address)
{
	const uint64_t key = heap_region_key(address);
	struct heap_region *region = blocks->recent[key % HEAP_RECENT_REGIONS];
	const unsigned place =
		region && region->key == key ? region->places[heap_region_place(address)] : 0;

	return place ? &region->blocks[place - 1] : heap_blocks_insert(blocks, address);
}
