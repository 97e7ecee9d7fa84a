#include "config.h"

#include "collector/runtime/trace/cells.h"

#include <stdatomic.h>

#include "collector/runtime/kernel.h"
#include "collector/runtime/trace/area.h"

enum {
	FIRST_CAPACITY = 512
};

static size_t size_for(size_t capacity)
{
	return sizeof(struct cells) + capacity * sizeof(struct cell);
}

static struct cells *create(size_t capacity)
{
	struct cells *cells = area_private_memory(size_for(capacity));

	if (cells)
		cells->mask = capacity - 1;
	return cells;
}

static void replace(struct cells **cells, struct cells *with)
{
	struct cells *old = *cells;

	atomic_signal_fence(memory_order_seq_cst);
	*cells = with;
	if (old)
		KERNEL(munmap, old, size_for(old->mask + 1));
}

bool cells_clear(struct cells **cells)
{
	if (*cells && !(*cells)->count)
		return true;

	struct cells *empty = create(FIRST_CAPACITY);
	if (empty)
		replace(cells, empty);
	return empty;
}

static void store(struct cells *cells, struct cell cell)
{
	struct cell *place = cells_probe(cells, cell.address, cell.parent);

	cells->count++;
	*place = (struct cell){ 0, cell.parent, cell.value };
	atomic_signal_fence(memory_order_seq_cst);
	place->address = cell.address;
}

static bool grow(struct cells **cells)
{
	const struct cells *old = *cells;
	struct cells *bigger = create(2 * (old->mask + 1));

	if (!bigger)
		return false;
	for (size_t i = 0; i <= old->mask; i++)
		if (old->items[i].address)
			store(bigger, old->items[i]);
	replace(cells, bigger);
	return true;
}

void cells_add(struct cells **cells, struct cell cell)
{
	if ((*cells)->count < (*cells)->mask / 2 || grow(cells))
		store(*cells, cell);
}
