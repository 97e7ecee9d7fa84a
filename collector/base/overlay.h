/* Ranges of addresses with values, where a later range covers what it overlaps. */
#pragma once

#include <stdint.h>

#include "collector/base/vector.h"

struct overlay_range {
	uint64_t start, end, value;
};

/* In the order of addresses, without overlaps. */
typedef VECTOR(struct overlay_range) overlay;

/* A @value of 0 erases. */
void overlay_paint(overlay *ranges, uint64_t start, uint64_t end, uint64_t value);
/* 0 where nothing is painted. */
uint64_t overlay_value(const overlay *ranges, uint64_t address);
