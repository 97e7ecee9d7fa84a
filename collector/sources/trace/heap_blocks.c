#include "config.h"

#include "collector/sources/trace/heap_blocks.h"

#include <sys/mman.h>

enum {
	PAGE = 4 << 10,
	HUGE_PAGE = 2 << 20,
	FIRST_CAPACITY = 1 << 10,
	/* Up to here a table grows fourfold. Beyond, fresh pages cost more than moving it does. */
	TINY_CAPACITY = 1 << 18,
	/* Up to here it is kept sparse, and forgets nothing. */
	SMALL_CAPACITY = 1 << 20,
};

static struct heap_blocks with_capacity(size_t capacity)
{
	const size_t size = capacity * sizeof(struct heap_block);
	char *memory = xmalloc(size + PAGE);
	void *slots = memory + -(uintptr_t)memory % PAGE;

	if (size >= HUGE_PAGE)
		madvise(slots, size, MADV_HUGEPAGE);
	memset(slots, 0, size);
	return (struct heap_blocks){ .memory = memory,
				     .slots = slots,
				     .capacity = capacity,
				     .shift = (unsigned)__builtin_clzl(capacity) + 1 };
}

void heap_blocks_init(struct heap_blocks *blocks)
{
	*blocks = with_capacity(FIRST_CAPACITY);
}

void heap_blocks_deinit(struct heap_blocks *blocks)
{
	free(blocks->memory);
}

static bool is_in_use(const struct heap_block *block)
{
	return block->state == BLOCK_LIVE || block->state == BLOCK_RESIZING;
}

static bool is_mostly_freed(const struct heap_blocks *blocks)
{
	size_t in_use = 0;

	for (size_t i = 0; i < blocks->capacity; i++)
		in_use += is_in_use(&blocks->slots[i]);
	return in_use < blocks->count / 2;
}

static void make_room(struct heap_blocks *blocks)
{
	const bool is_tiny = blocks->capacity < TINY_CAPACITY;
	const bool is_small = blocks->capacity < SMALL_CAPACITY;
	const bool forgets = !is_small && is_mostly_freed(blocks);
	struct heap_blocks next = with_capacity(blocks->capacity << (is_tiny ? 2 : !forgets));

	for (const struct heap_block *block = blocks->slots;
	     block < blocks->slots + blocks->capacity; block++) {
		if (!block->address || (forgets && !is_in_use(block)))
			continue;
		*heap_blocks_probe(&next, block->address) = *block;
		next.count++;
	}
	heap_blocks_deinit(blocks);
	*blocks = next;
}

struct heap_block *heap_blocks_add(struct heap_blocks *blocks, uint64_t address)
{
	if (blocks->count >= blocks->capacity / 8 * (blocks->capacity < SMALL_CAPACITY ? 3 : 5))
		make_room(blocks);

	struct heap_block *block = heap_blocks_probe(blocks, address);
	block->address = address;
	blocks->count++;
	return block;
}

const struct heap_block *heap_blocks_around(const struct heap_blocks *blocks, uint64_t address,
					    uint64_t reach)
{
	for (uint64_t start = address - address % HEAP_GRAIN; start && address - start < reach;
	     start -= HEAP_GRAIN) {
		const struct heap_block *block = heap_blocks_probe(blocks, start);

		if (block->state == BLOCK_LIVE)
			return address - start < block->size ? block : NULL;
	}
	return NULL;
}
