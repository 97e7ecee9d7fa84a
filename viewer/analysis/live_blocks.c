#include "config.h"

#include "viewer/analysis/live_blocks.h"

#include <stdlib.h>

#include "collector/base/alloc.h"

#define FREED UINT32_MAX /* as a tag */
#define LARGE UINT32_MAX /* as a size, which is then kept apart */

enum {
	GROUP_SLOTS = 32,
	PAGE_GROUPS = 32,
	PAGE_SLOTS = GROUP_SLOTS * PAGE_GROUPS,
};

struct entry {
	uint64_t time;
	uint32_t tag, size;
};

/* Counting bits finds an entry with one cache miss, where a search would take several. */
struct group {
	uint32_t present; /* a bit for each slot that has an entry */
	uint32_t first;	  /* the index of the first of those */
};

struct live_page {
	uint64_t key;
	uint32_t count, live;
	struct group groups[PAGE_GROUPS];
	struct entry entries[]; /* by rising slot; only the newest page has room for more */
};

void live_blocks_deinit(struct live_blocks *blocks)
{
	map_for_each (page, &blocks->pages)
		free(page->pointer);
	map_deinit(&blocks->pages);
	map_deinit(&blocks->large_sizes);
	*blocks = (struct live_blocks){ 0 };
}

static struct live_page *new_page(struct live_blocks *blocks, uint64_t key, size_t room)
{
	struct live_page *page = xmalloc(sizeof(*page) + room * sizeof(struct entry));

	*page = (struct live_page){ .key = key };
	return map_insert(&blocks->pages, key)->pointer = page;
}

static inline void append(struct live_page *page, uint32_t slot, struct entry entry)
{
	struct group *group = &page->groups[slot / GROUP_SLOTS];

	if (!group->present)
		group->first = page->count;
	group->present |= 1U << slot % GROUP_SLOTS;
	page->entries[page->count++] = entry;
	page->live++;
}

/* Steps through the live entries of a page. */
struct tour {
	const struct live_page *page;
	uint32_t groups_seen, bits, index;
	uint32_t slot;
};

static inline const struct entry *tour_next(struct tour *tour)
{
	while (tour->index < tour->page->count) {
		const struct entry *entry = &tour->page->entries[tour->index++];

		while (!tour->bits)
			tour->bits = tour->page->groups[tour->groups_seen++].present;
		tour->slot = (tour->groups_seen - 1) * GROUP_SLOTS + __builtin_ctz(tour->bits);
		tour->bits &= tour->bits - 1;
		if (entry->tag != FREED)
			return entry;
	}
	return NULL;
}

static void shrink(struct live_blocks *blocks, struct live_page *old)
{
	if (old->live) {
		struct live_page *page = new_page(blocks, old->key, old->live);
		struct tour tour = { .page = old };

		for (const struct entry *entry; (entry = tour_next(&tour));)
			append(page, tour.slot, *entry);
	} else {
		map_remove(&blocks->pages, old->key);
	}
	free(old);
}

bool live_blocks_add(struct live_blocks *blocks, uint64_t number, struct live_block block)
{
	struct live_page *page = blocks->newest;

	if (number <= blocks->last_number || number == MAP_NO_KEY)
		return false;
	if (!page || page->key != number / PAGE_SLOTS) {
		if (page && page->live <= PAGE_SLOTS * 3 / 4)
			shrink(blocks, page);
		page = blocks->newest = new_page(blocks, number / PAGE_SLOTS, PAGE_SLOTS);
	}
	if (block.size >= LARGE)
		map_insert(&blocks->large_sizes, number)->value = block.size;
	append(page, number % PAGE_SLOTS,
	       (struct entry){ block.time, block.tag, MIN(block.size, LARGE) });
	blocks->last_number = number;
	return true;
}

static inline struct live_page *page_of(const struct live_blocks *blocks, uint64_t number)
{
	if (blocks->newest && blocks->newest->key == number / PAGE_SLOTS)
		return blocks->newest;
	return map_get(&blocks->pages, number / PAGE_SLOTS);
}

/* The builtin is a call, unless the compiler may assume a newer processor. */
static inline uint32_t count_bits(uint32_t bits)
{
	bits -= bits >> 1 & 0x55555555;
	bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
	return ((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

/* It may have been freed. */
static inline struct entry *entry_of(struct live_page *page, uint64_t number)
{
	const uint32_t bit = 1U << number % GROUP_SLOTS;

	if (!page)
		return NULL;
	const struct group *group = &page->groups[number % PAGE_SLOTS / GROUP_SLOTS];
	return group->present & bit
		       ? &page->entries[group->first + count_bits(group->present & (bit - 1))]
		       : NULL;
}

static inline struct live_block unpack(const struct live_blocks *blocks, const struct entry *entry,
				       uint64_t number)
{
	const uint64_t size =
		entry->size < LARGE ? entry->size : map_find(&blocks->large_sizes, number)->value;

	return (struct live_block){ entry->time, size, entry->tag };
}

bool live_blocks_has(const struct live_blocks *blocks, uint64_t number)
{
	const struct entry *entry = entry_of(page_of(blocks, number), number);

	return entry && entry->tag != FREED;
}

bool live_blocks_take(struct live_blocks *blocks, uint64_t number, struct live_block *ret)
{
	struct live_page *page = page_of(blocks, number);
	struct entry *entry = entry_of(page, number);

	if (!entry || entry->tag == FREED)
		return false;
	*ret = unpack(blocks, entry, number);
	if (entry->size == LARGE)
		map_remove(&blocks->large_sizes, number);
	entry->tag = FREED;
	if (--page->live <= page->count / 4 && page != blocks->newest)
		shrink(blocks, page);
	return true;
}

void live_blocks_prefetch(const struct live_blocks *blocks, const uint64_t *numbers, size_t count)
{
	struct live_page *pages[LIVE_PREFETCH_COUNT];
	uint64_t old[LIVE_PREFETCH_COUNT];
	size_t found = 0;

	for (size_t i = 0; i < MIN(count, LIVE_PREFETCH_COUNT); i++) {
		old[found] = numbers[i];
		found += numbers[i] + PAGE_SLOTS < blocks->last_number;
	}
	for (size_t i = 0; i < found; i++) {
		pages[i] = page_of(blocks, old[i]);
		if (!pages[i])
			continue;
		__builtin_prefetch(pages[i]);
		__builtin_prefetch(&pages[i]->groups[old[i] % PAGE_SLOTS / GROUP_SLOTS]);
	}
	for (size_t i = 0; i < found; i++)
		__builtin_prefetch(entry_of(pages[i], old[i]));
}

void live_blocks_visit(const struct live_blocks *blocks,
		       void (*visit)(void *context, const struct live_block *block), void *context)
{
	map_for_each (item, &blocks->pages) {
		struct tour tour = { .page = item->pointer };

		for (const struct entry *entry; (entry = tour_next(&tour));) {
			const struct live_block block =
				unpack(blocks, entry, item->key * PAGE_SLOTS + tour.slot);

			visit(context, &block);
		}
	}
}
