/*
 * A block of order N has from 2^N bytes to just under twice that. So at most one starts in each
 * stretch of 2^N bytes, and one that holds an address starts in its stretch or in the two before.
 */
#include "config.h"

#include "viewer/analysis/data/block_index.h"

static unsigned order_of(uint64_t size)
{
	return 63 - (unsigned)__builtin_clzll(size);
}

static uint64_t key_of(unsigned order, uint64_t stretch)
{
	return stretch << 7 | order;
}

void block_index_deinit(struct block_index *index)
{
	map_deinit(&index->slots);
	vector_deinit(&index->blocks);
	vector_deinit(&index->vacant);
	*index = (struct block_index){ 0 };
}

void block_index_add(struct block_index *index, struct indexed_block block)
{
	if (!block.size)
		return;
	const unsigned order = order_of(block.size);
	struct map_entry *slot = map_insert(&index->slots, key_of(order, block.start >> order));

	index->orders |= UINT64_C(1) << order;
	if (!slot->value && index->vacant.count)
		slot->value = index->vacant.items[--index->vacant.count];
	if (!slot->value) {
		vector_push(&index->blocks, block);
		slot->value = index->blocks.count;
	}
	index->blocks.items[slot->value - 1] = block;
}

void block_index_remove(struct block_index *index, uint64_t start, uint64_t size)
{
	const unsigned order = order_of(size | 1);
	const uint64_t key = key_of(order, start >> order);
	const struct map_entry *slot = map_find(&index->slots, key);

	if (!slot || !size)
		return;
	vector_push(&index->vacant, slot->value);
	map_remove(&index->slots, key);
}

const struct indexed_block *block_index_find(const struct block_index *index, uint64_t address)
{
	for (uint64_t left = index->orders; left; left &= left - 1) {
		const unsigned order = (unsigned)__builtin_ctzll(left);

		for (uint64_t back = 0; back < 3; back++) {
			const struct map_entry *slot =
				map_find(&index->slots, key_of(order, (address >> order) - back));
			const struct indexed_block *block =
				slot ? &index->blocks.items[slot->value - 1] : NULL;

			if (block && address - block->start < block->size)
				return block;
		}
	}
	return NULL;
}
