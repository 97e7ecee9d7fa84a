/* What was used between two sample points. */
#pragma once

#include "viewer/reader/experiment.h"

/* How much @item grew, or its level at @end. False if it was not recorded. */
static inline bool usage_between(const struct point *start, const struct point *end, size_t item,
				 uint64_t *ret)
{
	const bool is_level = usage_specs[item].is_level;
	const uint64_t before = is_level ? 0 : start->usage[item];

	*ret = MAX(end->usage[item], before) - before;
	return (end->known_usage & (is_level ? ~0U : start->known_usage)) >> item & 1;
}

static inline uint64_t time_between(const struct point *start, const struct point *end)
{
	return MAX(end->time, start->time) - start->time;
}

/* The index of the point that ends the sample at @time, or the nearest. There must be two. */
static inline size_t sample_end_at(const struct experiment *experiment, uint64_t time)
{
	return BISECT(i, 1, experiment->points.count - 1, experiment->points.items[i].time <= time);
}
