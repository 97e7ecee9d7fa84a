/* Reads folded stacks, `outer;...;leaf VALUE`, for the importer and the viewer alike. */
#pragma once

#include <stdint.h>

#include "collector/base/error.h"
#include "collector/base/vector.h"

struct folded_stack {
	uint32_t parent; /* always a lower index */
	uint32_t name;
	uint64_t value; /* summed over the lines that have exactly this stack */
};

/* All zeroes is empty. */
struct folded {
	VECTOR(char *) names;
	VECTOR(struct folded_stack) stacks; /* a tree; the first is its root, which has no name */
};

/* Values are multiplied by @scale, a power of ten. "-" is standard input. Deinit after errors too.
 */
MUST_CHECK struct error *folded_read(const char *path, uint64_t scale, size_t max_depth,
				     struct folded *folded);
void folded_deinit(struct folded *folded);
