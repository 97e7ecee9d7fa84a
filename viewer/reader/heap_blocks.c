#include "config.h"

#include "viewer/reader/heap_blocks.h"

#include <stdlib.h>

#include "collector/base/alloc.h"

#define FREED UINT32_MAX

enum {
	SLOT_BITS = 10,
	PAGE_SLOTS = 1 << SLOT_BITS,
	LARGE = (1 << (32 - SLOT_BITS)) - 1, /* a size that is kept apart */
};

struct entry {
	uint64_t time;
	uint32_t tag;
	uint32_t slot : SLOT_BITS, size : 32 - SLOT_BITS;
};

struct heap_page {
	uint64_t key;
	uint32_t count, live;
	struct entry entries[]; /* by rising slot; only the newest page has room for more */
};

void heap_blocks_deinit(struct heap_blocks *blocks)
{
	map_for_each (page, &blocks->pages)
		free(page->pointer);
	map_deinit(&blocks->pages);
	map_deinit(&blocks->large_sizes);
	*blocks = (struct heap_blocks){ 0 };
}

static struct heap_page *new_page(struct heap_blocks *blocks, uint64_t key, size_t room)
{
	struct heap_page *page = xmalloc(sizeof(*page) + room * sizeof(struct entry));

	*page = (struct heap_page){ .key = key };
	return map_insert(&blocks->pages, key)->pointer = page;
}

static void shrink(struct heap_blocks *blocks, struct heap_page *old)
{
	struct heap_page *page = old->live ? new_page(blocks, old->key, old->live) : NULL;

	for (size_t i = 0; page && i < old->count; i++)
		if (old->entries[i].tag != FREED)
			page->entries[page->count++] = old->entries[i];
	if (page)
		page->live = page->count;
	else
		map_remove(&blocks->pages, old->key);
	free(old);
}

bool heap_blocks_add(struct heap_blocks *blocks, uint64_t number, struct heap_block block)
{
	struct heap_page *page = blocks->newest;

	if (number <= blocks->last_number || number == MAP_NO_KEY)
		return false;
	if (!page || page->key != number >> SLOT_BITS) {
		if (page && page->live <= PAGE_SLOTS * 3 / 4)
			shrink(blocks, page);
		page = blocks->newest = new_page(blocks, number >> SLOT_BITS, PAGE_SLOTS);
	}
	if (block.size >= LARGE)
		map_insert(&blocks->large_sizes, number)->value = block.size;
	page->entries[page->count++] = (struct entry){ block.time, block.tag, number % PAGE_SLOTS,
						       MIN(block.size, LARGE) };
	page->live++;
	blocks->last_number = number;
	return true;
}

static struct heap_page *page_of(const struct heap_blocks *blocks, uint64_t number)
{
	if (blocks->newest && blocks->newest->key == number >> SLOT_BITS)
		return blocks->newest;
	return map_get(&blocks->pages, number >> SLOT_BITS);
}

static struct entry *entry_of(struct heap_page *page, uint64_t number)
{
	const uint32_t slot = number % PAGE_SLOTS;

	if (!page)
		return NULL;
	/* No entry lies beyond its slot, and in a page that has lost none it lies just there. */
	struct entry *entry = &page->entries[MIN(slot, page->count - 1)];
	if (entry->slot != slot) {
		size_t count = (size_t)(entry - page->entries) + 1;

		for (entry = page->entries; count > 1; count -= count / 2)
			entry += entry[count / 2].slot <= slot ? count / 2 : 0;
	}
	return entry->slot == slot && entry->tag != FREED ? entry : NULL;
}

static struct heap_block unpack(const struct heap_blocks *blocks, const struct heap_page *page,
				const struct entry *entry)
{
	const uint64_t number = page->key << SLOT_BITS | entry->slot;

	return (struct heap_block){ entry->time,
				    entry->size < LARGE
					    ? entry->size
					    : map_find(&blocks->large_sizes, number)->value,
				    entry->tag };
}

bool heap_blocks_has(const struct heap_blocks *blocks, uint64_t number)
{
	return entry_of(page_of(blocks, number), number);
}

bool heap_blocks_take(struct heap_blocks *blocks, uint64_t number, struct heap_block *ret)
{
	struct heap_page *page = page_of(blocks, number);
	struct entry *entry = entry_of(page, number);

	if (!entry)
		return false;
	*ret = unpack(blocks, page, entry);
	if (entry->size == LARGE)
		map_remove(&blocks->large_sizes, number);
	entry->tag = FREED;
	if (--page->live <= page->count / 4 && page != blocks->newest)
		shrink(blocks, page);
	return true;
}

void heap_blocks_visit(const struct heap_blocks *blocks,
		       void (*visit)(void *context, const struct heap_block *block), void *context)
{
	map_for_each (item, &blocks->pages) {
		const struct heap_page *page = item->pointer;

		for (size_t i = 0; i < page->count; i++) {
			if (page->entries[i].tag == FREED)
				continue;
			const struct heap_block block = unpack(blocks, page, &page->entries[i]);
			visit(context, &block);
		}
	}
}
