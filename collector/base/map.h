/* A hash table from 64-bit keys to 64-bit values or pointers. All zeroes is an empty map. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The one key that cannot be stored: it is never found, and must not be inserted. */
#define MAP_NO_KEY UINT64_MAX

struct map_entry {
	uint64_t key;
	union {
		uint64_t value;
		void *pointer;
	};
};

struct map {
	struct map_entry *entries;
	size_t count, capacity;
};

void map_deinit(struct map *map);
void map_clear(struct map *map);

/* An entry is valid until the map next changes. */
struct map_entry *map_find(const struct map *map, uint64_t key);
/* Find @key, or add it with the value 0. */
struct map_entry *map_insert(struct map *map, uint64_t key);
void map_remove(struct map *map, uint64_t key);
/* The pointer stored under @key, or NULL. */
void *map_get(const struct map *map, uint64_t key);

/* The entry after @entry, the first one after NULL, and NULL after the last. */
struct map_entry *map_next(const struct map *map, const struct map_entry *entry);

/* Nothing may be added or removed meanwhile. */
#define map_for_each(entry, map) \
	for (struct map_entry * (entry) = map_next(map, NULL); (entry); \
	     (entry) = map_next(map, entry))

/*
 * A key for data wider than 64 bits; never MAP_NO_KEY. Two inputs may share one, so compare the
 * data, and on a mismatch go on to hash_next(key).
 */
uint64_t hash_bytes(const void *data, size_t size);
uint64_t hash_next(uint64_t key);
