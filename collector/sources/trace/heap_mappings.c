#include "config.h"

#include "collector/sources/trace/heap_mappings.h"

#include <search.h>
#include <stdlib.h>

#include "collector/base/alloc.h"

void heap_mappings_deinit(struct heap_mappings *mappings)
{
	tdestroy(mappings->tree, free);
	mappings->tree = NULL;
}

/* Ranges that overlap are equal. */
static int compare_ranges(const void *a, const void *b)
{
	const struct heap_mapping *left = a, *right = b;

	return (left->start >= right->end) - (left->end <= right->start);
}

void heap_mappings_add(struct heap_mappings *mappings, struct heap_mapping mapping)
{
	struct heap_mapping *copy = NEW(struct heap_mapping);

	*copy = mapping;
	if (!tsearch(copy, &mappings->tree, compare_ranges))
		abort(); /* out of memory */
}

static struct heap_mapping *lowest_in(const struct heap_mappings *mappings,
				      struct heap_mapping range)
{
	struct heap_mapping *lowest = NULL, *const * node;

	while (range.start < range.end && (node = tfind(&range, &mappings->tree, compare_ranges))) {
		lowest = *node;
		range.end = lowest->start;
	}
	return lowest;
}

bool heap_mappings_take(struct heap_mappings *mappings, struct heap_mapping *range,
			struct heap_mapping *ret)
{
	struct heap_mapping *found;

	/* Another thread may have mapped these pages again before their release was told of. */
	while ((found = lowest_in(mappings, *range)) && found->ticks > range->ticks)
		range->start = found->end;
	if (!found)
		return false;

	struct heap_mapping below = *found, above = *found;
	*ret = *found;
	tdelete(found, &mappings->tree, compare_ranges);
	free(found);
	below.end = ret->start = MAX(ret->start, range->start);
	above.start = ret->end = MIN(ret->end, range->end);
	if (below.start < below.end)
		heap_mappings_add(mappings, below);
	if (above.start < above.end)
		heap_mappings_add(mappings, above);
	range->start = ret->end;
	return true;
}
