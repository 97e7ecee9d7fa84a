#include "config.h"

#include "viewer/analysis/fragment.h"

#define NO_NODE UINT32_MAX

/* The outermost node of the fragment if that ends at @node, or else NO_NODE. */
static node_id start_of(const struct node *nodes, node_id node, const function_id *frames,
			size_t count)
{
	for (; nodes[node].function == frames[--count]; node = nodes[node].parent) {
		if (!count)
			return node;
		if (node == ROOT_NODE)
			break;
	}
	return NO_NODE;
}

/* Parents have lower ids, so one pass in their order does, and that is kind to the cache. */
struct fragment_values fragment_sum(struct profile *profile, size_t metric,
				    const function_id *frames, size_t count)
{
	const struct node *nodes = profile->nodes.items;
	const uint64_t *inclusive = profile_inclusive(profile, metric);
	struct neighbour *neighbours =
		xcalloc(symbols_function_count(profile->session->symbols), sizeof(*neighbours));
	struct fragment_values values = { .by_function = neighbours };
	AUTO_FREE bool *is_end = xcalloc(profile->nodes.count, sizeof(*is_end));
	/* By node: the frame of its stack that the fragment called last, or the root. */
	AUTO_FREE node_id *callees = xcalloc(profile->nodes.count, sizeof(*callees));

	for (node_id id = ROOT_NODE; id < profile->nodes.count; id++) {
		const node_id parent = nodes[id].parent, start = start_of(nodes, id, frames, count);
		const node_id callee = is_end[parent] ? id : callees[parent];

		callees[id] = callee;
		if (is_end[parent]) {
			neighbours[nodes[id].function].as_callee += inclusive[id];
			neighbours[nodes[id].function].is_callee |= inclusive[id] != 0;
		}
		if (start == NO_NODE)
			continue;
		is_end[id] = true;
		values.exclusive += profile->exclusive[metric][id];
		if (start != ROOT_NODE) {
			neighbours[nodes[nodes[start].parent].function].as_caller += inclusive[id];
			neighbours[nodes[nodes[start].parent].function].is_caller |=
				inclusive[id] != 0;
		}
		if (callee == ROOT_NODE) {
			values.inclusive += inclusive[id];
			continue;
		}
		/* For these events the place further out is not the innermost after all. */
		const node_id outer = start_of(nodes, nodes[callee].parent, frames, count);
		neighbours[nodes[nodes[outer].parent].function].as_caller -= inclusive[id];
		neighbours[nodes[callee].function].as_callee -= inclusive[id];
	}
	return values;
}

void fragment_values_deinit(struct fragment_values *values)
{
	free(TAKE(values->by_function));
}
