#include "config.h"

#include "viewer/analysis/flame.h"

#include "viewer/reader/progress.h"

enum {
	PREFETCH_DISTANCE = 16 /* in frames */
};

/* The nodes that get frames, side by side under each parent: following links waits for memory. */
struct broods {
	uint32_t *starts; /* by node, and one more */
	struct child {
		uint64_t value;
		function_id function;
		node_id node;
	} * children;
};

static struct broods broods_of(const struct node *nodes, size_t count, const uint64_t *values,
			       uint64_t too_narrow)
{
	uint32_t *starts = xcalloc(count + 1, sizeof(*starts));

	for (node_id id = ROOT_NODE + 1; id < count; id++)
		starts[nodes[id].parent] += values[id] > too_narrow;
	for (size_t i = 1; i <= count; i++)
		starts[i] += starts[i - 1];

	struct child *children = xreallocarray(NULL, starts[count], sizeof(*children));
	for (node_id id = ROOT_NODE + 1; id < count; id++)
		if (values[id] > too_narrow)
			children[--starts[nodes[id].parent]] =
				(struct child){ values[id], nodes[id].function, id };
	return (struct broods){ starts, children };
}

static int by_label(const void *left, const void *right, void *context)
{
	const struct flame_frame *a = left, *b = right;
	char *const *labels = context;

	return strcmp(labels[a->function], labels[b->function]) ?: COMPARE(a->node, b->node);
}

/* Put the frames that were added last on their caller. */
static void place_callees(struct flame *flame, uint32_t caller, size_t first, char *const *labels)
{
	struct flame_frame *frames = flame->frames.items;
	uint64_t start = frames[caller].start;

	frames[caller].first_callee = first;
	frames[caller].callee_count = flame->frames.count - first;
	if (frames[caller].callee_count > 1)
		qsort_r(frames + first, frames[caller].callee_count, sizeof(*frames), by_label,
			(void *)labels);
	for (size_t i = first; i < flame->frames.count; i++) {
		frames[i].start = start;
		frames[i].parent = caller;
		frames[i].depth = frames[caller].depth + 1;
		start += frames[i].value;
	}
}

struct flame flame_of(const struct node *nodes, size_t count, const uint64_t *values,
		      char *const *labels, uint64_t too_narrow)
{
	const struct broods broods = broods_of(nodes, count, values, too_narrow);
	const size_t total = (size_t)broods.starts[count] + 1;
	struct flame flame = { 0 };

	vector_reserve(&flame.frames, total);
	vector_push(&flame.frames, (struct flame_frame){ .value = values[ROOT_NODE] });
	for (uint32_t i = 0;
	     i < flame.frames.count && progress_round("Laying out frames", i, total); i++) {
		const struct flame_frame caller = flame.frames.items[i];
		const size_t first = flame.frames.count;
		const node_id soon = flame.frames.items[MIN(i + PREFETCH_DISTANCE, first - 1)].node;

		__builtin_prefetch(&broods.children[broods.starts[soon]]);
		if (caller.depth == flame.levels.count)
			vector_push(&flame.levels, i);
		for (uint32_t at = broods.starts[caller.node]; at < broods.starts[caller.node + 1];
		     at++)
			vector_push(&flame.frames,
				    (struct flame_frame){ .value = broods.children[at].value,
							  .function = broods.children[at].function,
							  .node = broods.children[at].node });
		place_callees(&flame, i, first, labels);
	}
	vector_push(&flame.levels, flame.frames.count);
	free(broods.starts);
	free(broods.children);
	progress_clear();
	return flame;
}

void flame_deinit(struct flame *flame)
{
	vector_deinit(&flame->frames);
	vector_deinit(&flame->levels);
}

const struct flame_frame *flame_at(const struct flame *flame, uint32_t depth, uint64_t position)
{
	if ((size_t)depth + 1 >= flame->levels.count)
		return NULL;
	for (uint32_t low = flame->levels.items[depth], high = flame->levels.items[depth + 1];
	     low < high;) {
		const uint32_t middle = low + (high - low) / 2;
		const struct flame_frame *frame = &flame->frames.items[middle];

		if (position < frame->start)
			high = middle;
		else if (position - frame->start >= frame->value)
			low = middle + 1;
		else
			return frame;
	}
	return NULL;
}

uint64_t flame_own_value(const struct flame *flame, const struct flame_frame *frame)
{
	if (!frame->callee_count)
		return frame->value;
	const struct flame_frame *last =
		&flame->frames.items[frame->first_callee + frame->callee_count - 1];
	return frame->start + frame->value - (last->start + last->value);
}

uint64_t flame_marked_value(const struct flame *flame, const bool *marks)
{
	AUTO_FREE bool *is_counted = xcalloc(flame->frames.count, sizeof(*is_counted));
	uint64_t sum = 0;

	for (size_t i = 0; i < flame->frames.count; i++) {
		const struct flame_frame *frame = &flame->frames.items[i];

		if (!is_counted[frame->parent] && marks[frame->function])
			sum += frame->value;
		is_counted[i] = is_counted[frame->parent] || marks[frame->function];
	}
	return sum;
}

struct merger {
	const function_id *matches;
	node_list merged;
	struct map ids;		 /* by parent and function */
	VECTOR(node_id) placed;	 /* by node of the profile at hand */
	const struct node *next; /* in that profile */
};

/* The nodes of one profile come in order, and so after their parents. */
static site_id merge_node(void *context, const struct node *node)
{
	struct merger *merger = context;

	if (node != merger->next)
		merger->placed.count = ROOT_NODE + 1;
	merger->next = node + 1;

	const node_id parent = merger->placed.items[node->parent];
	const function_id function = merger->matches[node->function];
	struct map_entry *id = map_insert(&merger->ids, (uint64_t)parent << 32 | function);
	if (!id->value) {
		id->value = merger->merged.count;
		vector_push(&merger->merged,
			    (struct node){ .parent = parent,
					   .next_sibling = merger->merged.items[parent].first_child,
					   .function = function });
		merger->merged.items[parent].first_child = id->value;
	}
	vector_push(&merger->placed, id->value);
	return id->value;
}

node_list flame_merge_sides(struct comparison *comparison)
{
	struct merger merger = { .matches = comparison->matches };

	vector_push(&merger.merged, (struct node){ .function = TOTAL_FUNCTION });
	vector_push(&merger.placed, ROOT_NODE);
	comparison_sum(comparison, merge_node, &merger);
	map_deinit(&merger.ids);
	vector_deinit(&merger.placed);
	return merger.merged;
}
