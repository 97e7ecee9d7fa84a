#include "config.h"

#include "viewer/analysis/recursion.h"

#include "viewer/reader/progress.h"

static node_id add_child(struct folding *folding, node_id parent, function_id function)
{
	const node_id id = folding->nodes.count;

	vector_push(&folding->nodes,
		    (struct node){ .parent = parent,
				   .next_sibling = folding->nodes.items[parent].first_child,
				   .function = function });
	return folding->nodes.items[parent].first_child = id;
}

static node_id frame_on_path(const struct folding *folding, node_id node, function_id function)
{
	while (node != ROOT_NODE && folding->nodes.items[node].function != function)
		node = folding->nodes.items[node].parent;
	return node;
}

/* By node: the nearest caller that is the same function, or the root. */
static node_id *find_outer_frames(struct profile *profile)
{
	node_id *targets = xcalloc(profile->nodes.count, sizeof(*targets));
	AUTO_DEINIT(walk_deinit) struct walk walk = walk_start(profile);

	while (walk_next(&walk))
		if (walk.recursion)
			targets[walk.node] = walk.path.items[walk.recursion];
	return targets;
}

struct folding folding_of(struct profile *profile)
{
	const struct node *nodes = profile->nodes.items;
	const size_t count = profile->nodes.count;
	AUTO_FREE node_id *outer = find_outer_frames(profile);
	AUTO_FREE bool *is_shared = xcalloc(count, sizeof(*is_shared));
	AUTO_DEINIT(map_deinit) struct map calls = { 0 };
	struct folding folding = { .by_node = xcalloc(count, sizeof(node_id)),
				   .is_recursive = xcalloc(count, sizeof(bool)) };

	/* Only beneath a frame that is returned to can two calls become one. */
	for (node_id id = ROOT_NODE + 1; id < count; id++)
		is_shared[outer[id]] |= outer[id] != ROOT_NODE;
	vector_reserve(&folding.nodes, count);
	vector_push(&folding.nodes, nodes[ROOT_NODE]);
	folding.nodes.items->first_child = ROOT_NODE;
	for (node_id id = ROOT_NODE + 1;
	     id < count && progress_round("Folding recursion", id, count); id++) {
		const node_id parent = folding.by_node[nodes[id].parent];
		const function_id function = nodes[id].function;

		is_shared[id] |= is_shared[nodes[id].parent];
		if (!is_shared[nodes[id].parent]) {
			folding.by_node[id] = add_child(&folding, parent, function);
			continue;
		}
		struct map_entry *call = map_insert(&calls, (uint64_t)parent << 32 | function);
		if (!call->value && outer[id]) {
			call->value = frame_on_path(&folding, parent, function);
			folding.is_recursive[call->value] = call->value != ROOT_NODE;
		}
		folding.by_node[id] = call->value =
			call->value ?: add_child(&folding, parent, function);
	}
	progress_clear();
	return folding;
}

void folding_deinit(struct folding *folding)
{
	vector_deinit(&folding->nodes);
	free(TAKE(folding->by_node));
	free(TAKE(folding->is_recursive));
}

uint64_t *folding_values(const struct folding *folding, const struct profile *profile,
			 size_t metric, bool is_inclusive)
{
	uint64_t *values = xcalloc(folding->nodes.count, sizeof(*values));

	for (node_id id = ROOT_NODE; id < profile->nodes.count; id++)
		values[folding->by_node[id]] += profile->exclusive[metric][id];
	for (size_t i = folding->nodes.count; is_inclusive && i-- > 1;)
		values[folding->nodes.items[i].parent] += values[i];
	return values;
}
