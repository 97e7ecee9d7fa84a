/* A growing hash table for one thread. A handler that never returns cannot leave it unsound. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The key is `address`, which is never 0, and `parent`. */
struct cell {
	uint64_t address;
	uint64_t parent : 20;
	uint64_t value : 44;
};

struct cells {
	size_t mask, count;
	struct cell items[];
};

/* The cell with this key, or the free one where it belongs. */
static inline struct cell *cells_probe(struct cells *cells, uint64_t address, uint32_t parent)
{
	const uint64_t hash = (address + ((uint64_t)parent << 24)) * UINT64_C(0x9e3779b97f4a7c15);

	for (size_t i = hash >> 40;; i++) {
		struct cell *cell = &cells->items[i & cells->mask];

		if ((cell->address == address && cell->parent == parent) || !cell->address)
			return cell;
	}
}

/* Make *@cells, which may be NULL, an empty table. False if there is no memory. */
bool cells_clear(struct cells **cells);
/* The key is new. Without memory it is not stored. */
void cells_add(struct cells **cells, struct cell cell);
