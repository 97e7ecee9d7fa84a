/* Compilers split and copy functions: `f.cold`, `f.part.0`, `f.isra.0`. To a reader each is `f`. */
#pragma once

#include "collector/base/map.h"
#include "viewer/symbols/ranges.h"

struct clones {
	struct map
		originals; /* symbols, by the hash of their unit and their name as a clone has it */
};

void clones_deinit(struct clones *clones);

/* The symbol that stands for @symbol, one of the sorted @symbols: itself, unless it is a clone. */
const struct code_range *clones_original(struct clones *clones, const code_ranges *symbols,
					 const struct code_range *symbol);
/* Whether the function calls @symbol to do the rest of its work. */
bool clone_is_part(const char *symbol);
/* The name in @symbol that its author wrote, which is @ret_length bytes long. */
const char *clone_source_name(const char *symbol, size_t *ret_length);
