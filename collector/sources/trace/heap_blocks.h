/*
 * The last block at each address of a process's heap, live or freed. It is not a `struct map`
 * because a look-up must touch one cache line, which can be fetched ahead from the address alone.
 */
#pragma once

#include "collector/writer/stack_table.h"

enum block_state {
	BLOCK_UNKNOWN,
	BLOCK_LIVE,
	BLOCK_RESIZING, /* inside a realloc, which may yet fail */
	BLOCK_FREED,
};

struct heap_block {
	uint64_t address; /* 0 in an empty slot */
	uint64_t size;
	uint64_t number : 45;  /* 0 if its allocation is not in the experiment */
	uint64_t owner : 1;    /* enum heap_owner */
	uint64_t state : 2;    /* enum block_state */
	uint64_t resizer : 16; /* the low bits of a thread's id */
	stack_id allocated_by, freed_by;
};

enum {
	HEAP_GRAIN = 8, /* no allocator aligns less */
};

struct heap_blocks {
	void *memory;
	struct heap_block *slots; /* in it, aligned */
	size_t count, capacity;
	unsigned shift; /* of a hash, to an index */
};

void heap_blocks_init(struct heap_blocks *blocks);
void heap_blocks_deinit(struct heap_blocks *blocks);

/* It has none at @address. A large table forgets its freed blocks rather than grow. */
struct heap_block *heap_blocks_add(struct heap_blocks *blocks, uint64_t address);
/* The live block around @address that starts less than @reach bytes below it, or NULL. */
const struct heap_block *heap_blocks_around(const struct heap_blocks *blocks, uint64_t address,
					    uint64_t reach);

static inline bool heap_blocks_fit_cache(const struct heap_blocks *blocks)
{
	return blocks->capacity * sizeof(*blocks->slots) <= 512 << 10;
}

static inline size_t heap_blocks_home(const struct heap_blocks *blocks, uint64_t address)
{
	const uint64_t mixed = address * UINT64_C(0x9e3779b97f4a7c15);

	return (mixed ^ mixed >> 32) * UINT64_C(0xd6e8feb86659fd93) >> blocks->shift;
}

static inline void heap_blocks_prefetch(const struct heap_blocks *blocks, uint64_t address)
{
	const struct heap_block *home = &blocks->slots[heap_blocks_home(blocks, address)];

	__builtin_prefetch(home, 1);
	__builtin_prefetch(home + 1, 1);
	__asm__ volatile(""); /* or GCC finds the function without effect, and drops it */
}

/* The slot of @address, or the empty one where it would go. */
static inline struct heap_block *heap_blocks_probe(const struct heap_blocks *blocks,
						   uint64_t address)
{
	size_t index = heap_blocks_home(blocks, address);

	while (blocks->slots[index].address != address && blocks->slots[index].address)
		index = (index + 1) & (blocks->capacity - 1);
	return &blocks->slots[index];
}

/* A new block is BLOCK_UNKNOWN. It is valid until the next call. @address is not 0. */
static inline struct heap_block *heap_blocks_at(struct heap_blocks *blocks, uint64_t address)
{
	struct heap_block *block = heap_blocks_probe(blocks, address);

	return block->address ? block : heap_blocks_add(blocks, address);
}
