#include "config.h"

#include "collector/sources/trace/heap_blocks.h"

void heap_blocks_deinit(struct heap_blocks *blocks)
{
	map_for_each (entry, &blocks->regions)
		free(entry->pointer);
	map_deinit(&blocks->regions);
	memset(blocks, 0, sizeof(*blocks));
}

static struct heap_region *resize_region(struct heap_region *region, size_t capacity)
{
	region = xreallocarray(region, 1, sizeof(*region) + capacity * sizeof(*region->blocks));
	region->capacity = (uint8_t)capacity;
	return region;
}

struct heap_block *heap_blocks_insert(struct heap_blocks *blocks, uint64_t address)
{
	const uint64_t key = heap_region_key(address);
	const size_t place = heap_region_place(address);
	struct map_entry *entry = map_insert(&blocks->regions, key);
	struct heap_region *region = entry->pointer;

	if (!region) {
		region = resize_region(NULL, 2);
		*region = (struct heap_region){ .key = key, .capacity = 2 };
	}
	if (!region->places[place]) {
		if (region->count == region->capacity)
			region =
				resize_region(region, region->capacity < 32 ? region->capacity * 4
									    : region->capacity * 2);
		region->blocks[region->count] = (struct heap_block){ 0 };
		region->places[place] = ++region->count;
	}
	blocks->recent[key % HEAP_RECENT_REGIONS] = entry->pointer = region;
	return &region->blocks[region->places[place] - 1];
}

/* The last live block of @region, up to and with the one at @place. */
static const struct heap_block *last_live(const struct heap_region *region, size_t *place)
{
	do {
		const unsigned index = region->places[*place];

		if (index && region->blocks[index - 1].state == BLOCK_LIVE)
			return &region->blocks[index - 1];
	} while ((*place)--);
	return NULL;
}

const struct heap_block *heap_blocks_around(const struct heap_blocks *blocks, uint64_t address,
					    uint64_t reach, uint64_t *ret_start)
{
	for (uint64_t top = address; address - top < reach; top -= top % HEAP_REGION_SIZE + 1) {
		const struct heap_region *region =
			map_get(&blocks->regions, top / HEAP_REGION_SIZE);
		size_t place = heap_region_place(top);
		const struct heap_block *block = region ? last_live(region, &place) : NULL;

		if (!block)
			continue;
		*ret_start = top - top % HEAP_REGION_SIZE + place * HEAP_GRAIN;
		return address - *ret_start < block->size ? block : NULL;
	}
	return NULL;
}
