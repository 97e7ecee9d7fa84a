#include "config.h"

#include "viewer/analysis/calls.h"

struct function_value *calls_by_function(struct profile *profile, size_t metric)
{
	const uint64_t *inclusive = profile_inclusive(profile, metric);
	AUTO_DEINIT(walk_deinit) struct walk walk = walk_start(profile);
	struct function_value *values =
		xcalloc(symbols_function_count(profile->session->symbols), sizeof(*values));

	while (walk_next(&walk)) {
		struct function_value *value = &values[profile->nodes.items[walk.node].function];
		const node_id soon = walk_soon(&walk);

		__builtin_prefetch(&profile->exclusive[metric][soon]);
		__builtin_prefetch(&inclusive[soon]);
		value->exclusive += profile->exclusive[metric][walk.node];
		if (!walk.recursion)
			value->inclusive += inclusive[walk.node];
	}
	values[TOTAL_FUNCTION].exclusive = inclusive[ROOT_NODE];
	return values;
}

static size_t arc_into(const struct profile *profile, node_id node, arc_list *arcs,
		       struct map *indexes)
{
	const struct node *nodes = profile->nodes.items;
	const struct arc arc = { .caller = nodes[nodes[node].parent].function,
				 .callee = nodes[node].function };
	struct map_entry *entry = map_insert(indexes, (uint64_t)arc.caller << 32 | arc.callee);

	if (!entry->value) {
		vector_push(arcs, arc);
		entry->value = arcs->count;
	}
	return entry->value - 1;
}

arc_list calls_by_arc(struct profile *profile, size_t metric)
{
	const uint64_t *inclusive = profile_inclusive(profile, metric);
	AUTO_DEINIT(walk_deinit) struct walk walk = walk_start(profile);
	AUTO_DEINIT(map_deinit) struct map indexes = { 0 };
	VECTOR(size_t) path = { 0 }; /* by depth: the arc that leads there */
	arc_list arcs = { 0 };

	vector_reserve(&arcs, 1);
	for (walk_next(&walk); walk_next(&walk);) {
		const uint64_t value = inclusive[walk.node];
		const size_t arc = arc_into(profile, walk.node, &arcs, &indexes);

		__builtin_prefetch(&inclusive[walk_soon(&walk)]);
		vector_reserve(&path, walk.path.count);
		path.items[walk.path.count - 1] = arc;
		arcs.items[arc].through += value;
		arcs.items[arc].for_callee += value;
		arcs.items[arc].for_caller += value;
		/* For these events the function's outer frame is not its innermost after all. */
		if (walk.recursion) {
			arcs.items[path.items[walk.recursion]].for_callee -= value;
			arcs.items[path.items[walk.recursion + 1]].for_caller -= value;
		}
	}
	vector_deinit(&path);
	return arcs;
}
