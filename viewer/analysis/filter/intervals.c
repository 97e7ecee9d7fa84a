#include "config.h"

#include "viewer/analysis/filter/intervals.h"

static int compare_intervals(const void *left, const void *right)
{
	const struct interval *a = left, *b = right;

	return COMPARE(a->first, b->first);
}

void intervals_settle(interval_set *set)
{
	size_t kept = 0;

	vector_sort(set, compare_intervals);
	vector_for_each (next, set) {
		struct interval *last = kept ? &set->items[kept - 1] : NULL;

		if (last && (next->first <= last->last || next->first - 1 == last->last))
			last->last = MAX(last->last, next->last);
		else
			set->items[kept++] = *next;
	}
	set->count = kept;
}

bool intervals_contain(const interval_set *set, int64_t value)
{
	for (size_t low = 0, high = set->count; low < high;) {
		const size_t middle = (low + high) / 2;

		if (value < set->items[middle].first)
			high = middle;
		else if (value > set->items[middle].last)
			low = middle + 1;
		else
			return true;
	}
	return false;
}

void intervals_destroy_all(interval_set *sets, size_t count)
{
	for (size_t i = 0; sets && i < count; i++)
		vector_deinit(&sets[i]);
	free(sets);
}
