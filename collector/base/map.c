#include "config.h"

#include "collector/base/map.h"

#include <stdlib.h>
#include <string.h>

#include "collector/base/alloc.h"

enum {
	FIRST_CAPACITY = 16
};

static uint64_t mix(uint64_t key)
{
	const unsigned __int128 product =
		(unsigned __int128)(key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15);

	return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

static size_t home_of(const struct map *map, uint64_t key)
{
	return mix(key) & (map->capacity - 1);
}

/* The entry that holds @key, or the free one where it belongs. */
static struct map_entry *probe(const struct map *map, uint64_t key)
{
	size_t index = home_of(map, key);

	while (map->entries[index].key != key && map->entries[index].key != MAP_NO_KEY)
		index = (index + 1) & (map->capacity - 1);
	return &map->entries[index];
}

static void grow(struct map *map)
{
	struct map bigger = { .capacity = map->capacity ? map->capacity * 2 : FIRST_CAPACITY };

	bigger.entries = xreallocarray(NULL, bigger.capacity, sizeof(*bigger.entries));
	map_clear(&bigger);
	map_for_each (entry, map)
		*probe(&bigger, entry->key) = *entry;
	bigger.count = map->count;
	free(map->entries);
	*map = bigger;
}

void map_deinit(struct map *map)
{
	free(map->entries);
	*map = (struct map){ 0 };
}

void map_clear(struct map *map)
{
	if (map->entries)
		memset(map->entries, 0xff, map->capacity * sizeof(*map->entries));
	map->count = 0;
}

struct map_entry *map_find(const struct map *map, uint64_t key)
{
	if (!map->count)
		return NULL;
	struct map_entry *entry = probe(map, key);
	return entry->key == MAP_NO_KEY ? NULL : entry;
}

struct map_entry *map_insert(struct map *map, uint64_t key)
{
	if (map->count * 4 >= map->capacity * 3)
		grow(map);
	struct map_entry *entry = probe(map, key);
	if (entry->key == MAP_NO_KEY) {
		*entry = (struct map_entry){ .key = key };
		map->count++;
	}
	return entry;
}

void map_remove(struct map *map, uint64_t key)
{
	const struct map_entry *entry = map_find(map, key);

	if (!entry)
		return;
	/* Pull later members of the run into the hole, so that no tombstone is needed. */
	const size_t mask = map->capacity - 1;
	size_t hole = (size_t)(entry - map->entries);
	for (size_t i = (hole + 1) & mask; map->entries[i].key != MAP_NO_KEY; i = (i + 1) & mask) {
		if (((i - home_of(map, map->entries[i].key)) & mask) >= ((i - hole) & mask)) {
			map->entries[hole] = map->entries[i];
			hole = i;
		}
	}
	map->entries[hole].key = MAP_NO_KEY;
	map->count--;
}

void *map_get(const struct map *map, uint64_t key)
{
	const struct map_entry *entry = map_find(map, key);

	return entry ? entry->pointer : NULL;
}

struct map_entry *map_next(const struct map *map, const struct map_entry *entry)
{
	for (size_t i = entry ? (size_t)(entry - map->entries) + 1 : 0; i < map->capacity; i++)
		if (map->entries[i].key != MAP_NO_KEY)
			return &map->entries[i];
	return NULL;
}

uint64_t hash_bytes(const void *data, size_t size)
{
	uint64_t hash = size;

	for (size_t done = 0; done < size; done += sizeof(hash)) {
		uint64_t word = 0;

		memcpy(&word, (const uint8_t *)data + done, MIN(size - done, sizeof(word)));
		hash = mix(hash + 1) ^ word;
	}
	return mix(hash) >> 1;
}

uint64_t hash_next(uint64_t key)
{
	return (key + 1) & (UINT64_MAX >> 1);
}
