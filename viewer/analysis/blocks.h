/*
 * The basic blocks of a function, with its clones and cold parts: how often each ran, and what it
 * costs on the machine model. A call does not end a block.
 */
#pragma once

#include "viewer/analysis/counts.h"
#include "viewer/analysis/machine_model.h"

struct block_instruction {
	struct machine_op operation;
	uint64_t count;		 /* of executions */
	struct model_cost ideal; /* of one execution, on average */
	uint32_t block;
};

struct block_edge {
	uint32_t from, to; /* blocks */
	uint64_t count;
	bool falls_through;
};

struct basic_block {
	uint64_t start, end;
	uint32_t first_instruction, instruction_count;
	uint32_t first_edge, edge_count; /* those that leave it for the function's own blocks */
	uint64_t count;			 /* of its first instruction */
	double cycles;			 /* ideal, of one execution */
	bool is_in_loop;		 /* that went round */
};

/* Each is in the order of addresses. All zeroes is empty. */
struct block_graph {
	VECTOR(struct block_instruction) instructions;
	VECTOR(struct basic_block) blocks;
	VECTOR(struct block_edge) edges;
};

/*
 * For the function that holds @address. @counts comes from counts_of(), and may be empty. It is an
 * error if the code cannot be read.
 */
MUST_CHECK struct error *block_graph_init(struct block_graph *graph, struct symbols *symbols,
					  struct module_counts *counts, uint64_t address);
void block_graph_deinit(struct block_graph *graph);
/* The instruction that holds @address, or NULL. */
const struct block_instruction *block_graph_find(const struct block_graph *graph, uint64_t address);
