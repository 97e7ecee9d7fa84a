#include "config.h"

#include "viewer/symbols/ranges.h"

void code_ranges_add(code_ranges *ranges, uint64_t start, uint64_t size, const char *name)
{
	vector_push(ranges, (struct code_range){ .start = start,
						 .end = start + MIN(size, UINT64_MAX - start),
						 .name = name });
}

/* The alias to show comes last: the least obscure, then the shortest. */
static int compare_ranges(const void *left, const void *right)
{
	const struct code_range *a = left, *b = right;

	if (a->start != b->start || !a->name || !b->name)
		return COMPARE(a->start, b->start);
	if (a->obscurity != b->obscurity)
		return COMPARE(b->obscurity, a->obscurity);
	const size_t a_length = strcspn(a->name, "@"), b_length = strcspn(b->name, "@");
	return a_length != b_length ? COMPARE(b_length, a_length) : strcmp(b->name, a->name);
}

void code_ranges_sort(code_ranges *ranges)
{
	uint64_t reach = 0;

	vector_sort(ranges, compare_ranges);
	vector_for_each (range, ranges)
		range->reach = reach = MAX(reach, range->end);
}

const struct code_range *code_ranges_before(const code_ranges *ranges, uint64_t address)
{
	const size_t next = BISECT(i, 0, ranges->count, ranges->items[i].start <= address);

	return next ? &ranges->items[next - 1] : NULL;
}

const struct code_range *code_ranges_find(const code_ranges *ranges, uint64_t address)
{
	const struct code_range *range = code_ranges_before(ranges, address);

	if (!range || range->reach <= address)
		return NULL;
	while (range->end <= address)
		range--;
	return range;
}
