#include "config.h"

#include "collector/sources/during/kept_blocks.h"

#include "collector/format/kind_heap.h"

void kept_blocks_init(struct kept_blocks *blocks, const struct heap_tally *so_far)
{
	*blocks = (struct kept_blocks){ .base = so_far->last_block,
					.count = so_far->last_block,
					.live_bytes = so_far->live_bytes };
}

void kept_blocks_deinit(struct kept_blocks *blocks)
{
	vector_deinit(&blocks->words);
}

/* Blocks come in the order of their numbers. */
static void add_block(struct kept_blocks *blocks, uint64_t number, bool is_kept)
{
	const uint64_t index = number - blocks->base - 1;

	while (blocks->words.count <= index / 64)
		vector_push(&blocks->words, (struct block_word){ 0, blocks->count });
	blocks->words.items[index / 64].is_kept |= (uint64_t)is_kept << index % 64;
	blocks->count += is_kept;
}

/* 0 for a block that was left out. */
static uint64_t renumber(const struct kept_blocks *blocks, uint64_t number)
{
	if (number <= blocks->base)
		return number;

	const uint64_t index = number - blocks->base - 1, bit = UINT64_C(1) << index % 64;
	const struct block_word *word = &blocks->words.items[index / 64];
	return word->is_kept & bit
		       ? word->kept_before + __builtin_popcountll(word->is_kept & (bit - 1)) + 1
		       : 0;
}

bool kept_blocks_admit(struct kept_blocks *blocks, bool is_beneath, uint64_t *fields,
		       stack_id *stack)
{
	const uint64_t type = fields[HEAP_FIELD_TYPE], size = fields[HEAP_FIELD_SIZE];

	if (heap_type_allocates(type) || type == HEAP_MMAP)
		add_block(blocks, fields[HEAP_FIELD_BLOCK], is_beneath);

	const uint64_t number = renumber(blocks, fields[HEAP_FIELD_BLOCK]);
	fields[HEAP_FIELD_BLOCK] = number;
	switch (type) {
	case HEAP_MALLOC:
	case HEAP_REALLOC:
		blocks->live_bytes += number ? size : 0;
		return number != 0;
	case HEAP_FREE:
	case HEAP_MUNMAP:
		blocks->live_bytes -= number && type == HEAP_FREE ? size : 0;
		*stack = is_beneath ? *stack : EMPTY_STACK;
		return number != 0;
	case HEAP_GAP:
		fields[HEAP_FIELD_BLOCK] = blocks->count;
		fields[HEAP_FIELD_SIZE] = blocks->live_bytes;
		blocks->live_bytes = 0;
		return true;
	case HEAP_MMAP:
		return number != 0;
	case HEAP_WAS_ALLOCATED:
	case HEAP_WAS_FREED:
		return blocks->keeps_error;
	default:
		blocks->keeps_error = is_beneath || number;
		return blocks->keeps_error;
	}
}
