#include "config.h"

#include "viewer/analysis/blocks.h"

#include <inttypes.h>

#include "viewer/analysis/block_costs.h"

static int compare_with_instruction(const void *key, const void *item)
{
	const uint64_t address = *(const uint64_t *)key;
	const struct machine_op *operation = &((const struct block_instruction *)item)->operation;

	return address < operation->address ? -1 : address - operation->address >= operation->size;
}

const struct block_instruction *block_graph_find(const struct block_graph *graph, uint64_t address)
{
	return graph->instructions.count
		       ? bsearch(&address, graph->instructions.items, graph->instructions.count,
				 sizeof(*graph->instructions.items), compare_with_instruction)
		       : NULL;
}

static struct error *decode(struct block_graph *graph, struct symbols *symbols,
			    struct module_counts *counts, uint64_t address)
{
	size_t count;
	const struct function_part *parts = counts_parts(counts, symbols, address, &count);
	operation_list operations = { 0 };
	struct error *err = NULL;

	for (size_t i = 0; !err && i < count; i++) {
		struct cursor code = symbols_code(symbols, counts->module, parts[i].start);
		const size_t size = MIN(cursor_left(&code), parts[i].end - parts[i].start);

		err = operations_decode(&operations, cursor_slice(&code, size), parts[i].start);
	}
	vector_reserve(&graph->instructions, operations.count);
	vector_for_each (operation, &operations)
		vector_push(&graph->instructions,
			    (struct block_instruction){
				    *operation, .count = counts_at(counts, operation->address) });
	vector_deinit(&operations);
	if (err || graph->instructions.count)
		return err;
	return error_new("cannot read x86-64 code at 0x%" PRIx64 " in %s", address,
			 *symbols_object(counts->module)->path
				 ? symbols_object(counts->module)->path
				 : GENERATED_PATH);
}

static bool jumps(const struct machine_op *operation)
{
	return operation->class == OPERATION_BRANCH || operation->class == OPERATION_JUMP ||
	       operation->class == OPERATION_STRING;
}

static void mark_target(const struct block_graph *graph, bool *leads, uint64_t address)
{
	const struct block_instruction *target = address ? block_graph_find(graph, address) : NULL;

	if (target)
		leads[target - graph->instructions.items] = true;
}

/* By instruction: whether a block starts there. */
static bool *find_leaders(const struct block_graph *graph, const struct module_counts *counts)
{
	bool *leads = xcalloc(graph->instructions.count + 1, sizeof(*leads));
	uint64_t end = 0;

	for (size_t i = 0; i < graph->instructions.count; i++) {
		const struct machine_op *operation = &graph->instructions.items[i].operation;
		size_t count = 0;

		leads[i] |= !i || operation->address != end || operation->class == OPERATION_STRING;
		leads[i + 1] |= operation->stops || jumps(operation);
		end = operation->address + operation->size;
		if (!jumps(operation))
			continue;
		const struct counted_arc *arcs = counts_arcs(counts, operation->address, &count);
		mark_target(graph, leads, operation->target);
		for (size_t arc = 0; arc < count; arc++)
			mark_target(graph, leads, arcs[arc].to);
	}
	return leads;
}

static void split(struct block_graph *graph, const struct module_counts *counts)
{
	AUTO_FREE bool *leads = find_leaders(graph, counts);

	for (uint32_t i = 0; i < graph->instructions.count; i++) {
		struct block_instruction *instruction = &graph->instructions.items[i];

		if (leads[i] || !graph->blocks.count)
			vector_push(&graph->blocks,
				    (struct basic_block){ instruction->operation.address,
							  .first_instruction = i,
							  .count = instruction->count });
		instruction->block = graph->blocks.count - 1;
		vector_last(&graph->blocks).instruction_count++;
		vector_last(&graph->blocks).end =
			instruction->operation.address + instruction->operation.size;
	}
}

static void add_edge(struct block_graph *graph, uint32_t from, uint64_t address, uint64_t count,
		     bool falls_through)
{
	const struct block_instruction *target = address ? block_graph_find(graph, address) : NULL;
	struct basic_block *block = &graph->blocks.items[from];

	if (!target)
		return;
	if (block->edge_count && !falls_through && vector_last(&graph->edges).to == target->block) {
		vector_last(&graph->edges).count += count;
		return;
	}
	vector_push(&graph->edges,
		    (struct block_edge){ from, target->block, count, falls_through });
	block->edge_count++;
}

static void add_edges(struct block_graph *graph, const struct module_counts *counts, uint32_t from)
{
	struct basic_block *block = &graph->blocks.items[from];
	const struct block_instruction *last =
		&graph->instructions.items[block->first_instruction + block->instruction_count - 1];
	uint64_t left = last->count;

	block->first_edge = graph->edges.count;
	if (jumps(&last->operation)) {
		size_t count;
		const struct counted_arc *arcs =
			counts_arcs(counts, last->operation.address, &count);

		/* An arc to the next instruction may go unrecorded, but such a jump is always
		 * taken. */
		add_edge(graph, from, last->operation.target,
			 last->operation.stops && !count ? left : 0, false);
		for (size_t i = 0; i < count; i++) {
			add_edge(graph, from, arcs[i].to, arcs[i].taken, false);
			left -= MIN(left, arcs[i].taken);
		}
	}
	/* A call may not return. */
	if (!last->operation.stops)
		add_edge(graph, from, block->end, MIN(left, counts_at(counts, block->end)), true);
}

struct error *block_graph_init(struct block_graph *graph, struct symbols *symbols,
			       struct module_counts *counts, uint64_t address)
{
	struct error *err = decode(graph, symbols, counts, address);

	if (err)
		return err;
	split(graph, counts);
	for (uint32_t i = 0; i < graph->blocks.count; i++)
		add_edges(graph, counts, i);
	block_costs_fill(graph);
	return NULL;
}

void block_graph_deinit(struct block_graph *graph)
{
	vector_deinit(&graph->instructions);
	vector_deinit(&graph->blocks);
	vector_deinit(&graph->edges);
}
