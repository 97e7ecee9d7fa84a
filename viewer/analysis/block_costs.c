#include "config.h"

#include "viewer/analysis/block_costs.h"

enum {
	MAX_LOOP_BLOCKS = 64
};

struct costing {
	struct block_graph *graph;
	uint64_t *edges_left, *blocks_left; /* the executions that no loop has taken */
	uint64_t *heaviest; /* by block: the weight of the path that gave its limits */
	VECTOR(const struct machine_op *) path;
	VECTOR(struct model_cost) costs;
};

static void add_path(struct costing *work, const uint32_t *blocks, size_t count, uint64_t times,
		     bool is_loop)
{
	struct block_graph *graph = work->graph;
	size_t next = 0;

	work->path.count = 0;
	for (size_t i = 0; i < count; i++) {
		const struct basic_block *block = &graph->blocks.items[blocks[i]];

		for (size_t at = 0; at < block->instruction_count; at++)
			vector_push(&work->path,
				    &graph->instructions.items[block->first_instruction + at]
					     .operation);
	}
	vector_reserve(&work->costs, work->path.count);
	model_time_path(work->path.items, work->path.count, is_loop, work->costs.items);
	for (size_t i = 0; i < count; i++) {
		struct basic_block *block = &graph->blocks.items[blocks[i]];
		const double share = block->count ? (double)times / (double)block->count : 1;

		for (size_t at = 0; at < block->instruction_count; at++) {
			struct model_cost *ideal =
				&graph->instructions.items[block->first_instruction + at].ideal;
			const struct model_cost cost = work->costs.items[next++];

			ideal->cycles += share * cost.cycles;
			block->cycles += share * cost.cycles;
			if (times >= work->heaviest[blocks[i]])
				ideal->limit = cost.limit;
		}
		block->is_in_loop |= is_loop;
		work->heaviest[blocks[i]] = MAX(work->heaviest[blocks[i]], times);
		work->blocks_left[blocks[i]] -= times;
	}
}

static uint64_t room_on(const struct costing *work, uint32_t edge)
{
	return MIN(work->edges_left[edge], work->blocks_left[work->graph->edges.items[edge].from]);
}

/* False at a dead end. */
static bool hottest_exit(const struct costing *work, uint32_t from, uint32_t *ret)
{
	const struct basic_block *block = &work->graph->blocks.items[from];
	uint64_t most = 0;

	for (uint32_t edge = block->first_edge; edge < block->first_edge + block->edge_count;
	     edge++) {
		if (room_on(work, edge) > most) {
			most = room_on(work, edge);
			*ret = edge;
		}
	}
	return most;
}

static void add_loop(struct costing *work, const uint32_t *blocks, const uint32_t *edges,
		     size_t count)
{
	uint64_t times = UINT64_MAX;

	for (size_t i = 0; i < count; i++)
		times = MIN(times, room_on(work, edges[i]));
	for (size_t i = 0; i < count; i++)
		work->edges_left[edges[i]] -= times;
	add_path(work, blocks, count, times, true);
}

/* Follow the hottest edges from @edge on. If they close a loop, that uses up one of them. */
static bool take_loop(struct costing *work, uint32_t edge)
{
	uint32_t blocks[MAX_LOOP_BLOCKS], edges[MAX_LOOP_BLOCKS];

	for (size_t count = 0; count < MAX_LOOP_BLOCKS;) {
		const uint32_t next = work->graph->edges.items[edge].to;

		blocks[count] = work->graph->edges.items[edge].from;
		edges[count++] = edge;
		for (size_t first = 0; first < count; first++) {
			if (blocks[first] == next) {
				add_loop(work, blocks + first, edges + first, count - first);
				return true;
			}
		}
		if (!hottest_exit(work, next, &edge))
			break;
	}
	return false;
}

static int compare_edges(const void *left, const void *right)
{
	const struct block_edge *a = *(const struct block_edge *const *)left;
	const struct block_edge *b = *(const struct block_edge *const *)right;

	return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(a, b);
}

void block_costs_fill(struct block_graph *graph)
{
	AUTO_FREE uint64_t *edges_left = xcalloc(graph->edges.count + 1, sizeof(*edges_left));
	AUTO_FREE uint64_t *blocks_left = xcalloc(graph->blocks.count, sizeof(*blocks_left));
	AUTO_FREE uint64_t *heaviest = xcalloc(graph->blocks.count, sizeof(*heaviest));
	struct costing work = { graph, edges_left, blocks_left, .heaviest = heaviest };
	VECTOR(const struct block_edge *) backward = { 0 };

	for (size_t i = 0; i < graph->blocks.count; i++)
		blocks_left[i] = graph->blocks.items[i].count;
	vector_for_each (edge, &graph->edges) {
		edges_left[edge - graph->edges.items] = edge->count;
		if (edge->count && edge->to <= edge->from)
			vector_push(&backward, edge);
	}
	vector_sort(&backward, compare_edges);
	vector_for_each (edge, &backward) {
		const uint32_t index = *edge - graph->edges.items;

		while (room_on(&work, index) && take_loop(&work, index))
			;
	}
	for (uint32_t i = 0; i < graph->blocks.count; i++)
		if (blocks_left[i] || !graph->blocks.items[i].count)
			add_path(&work, &i, 1, blocks_left[i], false);
	vector_deinit(&backward);
	vector_deinit(&work.path);
	vector_deinit(&work.costs);
}
