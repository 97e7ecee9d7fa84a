/* The depth-first walk over a profile. */
#include "config.h"

#include "viewer/analysis/profile.h"
#include "viewer/reader/progress.h"

enum {
	PREFETCH_DISTANCE = 12 /* in nodes */
};

/* Following the links would wait for memory at every node. Siblings go by falling id, as linked. */
static void order_depth_first(struct profile *profile)
{
	const struct node *nodes = profile->nodes.items;
	const size_t count = profile->nodes.count;
	AUTO_FREE uint32_t *places = xcalloc(count, sizeof(*places));

	profile->order.count = 0;
	vector_extend(&profile->order, count);
	uint32_t *below = profile->order.items;
	for (size_t i = count; i-- > 1;) {
		places[i] = below[nodes[i].parent] + 1; /* after its parent, so far */
		below[nodes[i].parent] += below[i] + 1;
	}
	profile->order.items[0] = ROOT_NODE;
	for (size_t i = 1; i < count; i++) {
		places[i] += places[nodes[i].parent];
		profile->order.items[places[i]] = i;
	}
}

struct walk walk_start(struct profile *profile)
{
	const size_t functions = symbols_function_count(profile->session->symbols);

	if (profile->order.count != profile->nodes.count)
		order_depth_first(profile);
	return (struct walk){ profile, .innermost = xcalloc(functions, sizeof(uint32_t)) };
}

static void enter(struct walk *walk, node_id node)
{
	uint32_t *innermost = &walk->innermost[walk->profile->nodes.items[node].function];

	walk->node = node;
	walk->recursion = *innermost;
	*innermost = walk->path.count;
	vector_push(&walk->path, node);
	vector_push(&walk->recursions, walk->recursion);
}

node_id walk_soon(const struct walk *walk)
{
	return walk->profile->order
		.items[MIN(walk->visited + PREFETCH_DISTANCE, walk->profile->nodes.count - 1)];
}

bool walk_next(struct walk *walk)
{
	const struct node *nodes = walk->profile->nodes.items;

	if (walk->visited == walk->profile->nodes.count)
		return false;
	progress_round("Summing calls", walk->visited, walk->profile->nodes.count);
	__builtin_prefetch(&nodes[walk_soon(walk)]);
	const node_id next = walk->profile->order.items[walk->visited++];
	while (walk->path.count && vector_last(&walk->path) != nodes[next].parent) {
		const struct node *left = &nodes[walk->path.items[--walk->path.count]];

		walk->innermost[left->function] = walk->recursions.items[--walk->recursions.count];
	}
	enter(walk, next);
	return true;
}

void walk_deinit(struct walk *walk)
{
	vector_deinit(&walk->path);
	vector_deinit(&walk->recursions);
	progress_clear();
	free(walk->innermost);
}
