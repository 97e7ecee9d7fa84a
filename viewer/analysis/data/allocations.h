/* Heap blocks as data objects: the line that asked for them, and the type that it gave them. */
#pragma once

#include "viewer/analysis/data/block_index.h"
#include "viewer/analysis/data/catalog.h"

struct data_position allocation_position(struct catalog *catalog, enum data_class class,
					 size_t experiment, const struct indexed_block *block,
					 uint64_t address);
