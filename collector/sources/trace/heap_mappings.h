/* What is left of the mappings that a process was seen to make. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct heap_mapping {
	uint64_t start, end;
	uint64_t number;
	uint64_t ticks; /* when it was made */
};

/* All zeroes is an empty set. */
struct heap_mappings {
	void *tree;
};

void heap_mappings_deinit(struct heap_mappings *mappings);

/* It is not empty, and overlaps no other. */
void heap_mappings_add(struct heap_mappings *mappings, struct heap_mapping mapping);
/*
 * Take out the lowest piece that lies in @range and was made no later than it, and move the start
 * of @range past it. False if there is none.
 */
bool heap_mappings_take(struct heap_mappings *mappings, struct heap_mapping *range,
			struct heap_mapping *ret);
