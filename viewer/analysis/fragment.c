#include "config.h"

#include "viewer/analysis/fragment.h"

static function_id function_at(const struct walk *walk, size_t depth)
{
	return walk->profile->nodes.items[walk->path.items[depth]].function;
}

static bool ends_with(const struct walk *walk, const function_id *frames, size_t count)
{
	if (walk->path.count < count)
		return false;
	for (size_t i = 1; i <= count; i++)
		if (function_at(walk, walk->path.count - i) != frames[count - i])
			return false;
	return true;
}

struct fragment_values fragment_sum(struct profile *profile, size_t metric,
				    const function_id *frames, size_t count)
{
	const uint64_t *inclusive = profile_inclusive(profile, metric);
	struct neighbour *neighbours =
		xcalloc(symbols_function_count(profile->session->symbols), sizeof(*neighbours));
	struct fragment_values values = { .by_function = neighbours };
	AUTO_DEINIT(walk_deinit) struct walk walk = walk_start(profile);
	VECTOR(size_t) ends = { 0 }; /* the depths on the path at which the fragment ends */

	while (walk_next(&walk)) {
		const size_t depth = walk.path.count - 1;
		const uint64_t value = inclusive[walk.node];

		while (ends.count && vector_last(&ends) >= depth)
			ends.count--;
		if (ends.count && vector_last(&ends) + 1 == depth) {
			neighbours[function_at(&walk, depth)].as_callee += value;
			neighbours[function_at(&walk, depth)].is_callee |= value != 0;
		}
		if (!ends_with(&walk, frames, count))
			continue;
		values.exclusive += profile->exclusive[metric][walk.node];
		if (depth >= count) {
			neighbours[function_at(&walk, depth - count)].as_caller += value;
			neighbours[function_at(&walk, depth - count)].is_caller |= value != 0;
		}
		/* For these events the place further out is not the innermost after all. */
		if (ends.count) {
			neighbours[function_at(&walk, vector_last(&ends) - count)].as_caller -=
				value;
			neighbours[function_at(&walk, vector_last(&ends) + 1)].as_callee -= value;
		} else {
			values.inclusive += value;
		}
		vector_push(&ends, depth);
	}
	vector_deinit(&ends);
	return values;
}

void fragment_values_deinit(struct fragment_values *values)
{
	free(TAKE(values->by_function));
}
