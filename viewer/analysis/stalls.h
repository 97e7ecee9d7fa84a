/* A function's instructions with their cycles, their stalls and the blame. See doc/stalls.md. */
#pragma once

#include "viewer/analysis/blocks.h"
#include "viewer/analysis/causes.h"
#include "viewer/analysis/join.h"

/* A timed and a counted run, read. */
struct study {
	struct join join;
	struct counts counts;
};

/* Call study_deinit() also after an error. @rate is as for join_read(). */
MUST_CHECK struct error *study_init(struct study *study, const struct session *session,
				    const struct pairing *pairing, double rate);
void study_deinit(struct study *study);

/* Cycles are those of all executions together. */
struct timed_instruction {
	const struct joined_pc *seen;
	struct spent spent; /* after allowing for skid */
	double ideal;
	double stall;		/* above the ideal; 0 where noise could explain it */
	enum stall_cause cause; /* this and the rest are set if there is a stall */
	uint32_t culprit;	/* an instruction; itself if unexplained */
	bool is_simulated;	/* the blame rests on simulated misses */
};

struct split {
	double cycles[STALL_CAUSE_COUNT];
	double ideal[STALL_CAUSE_COUNT]; /* the part that the machine model takes too */
};

struct timed_function {
	const struct join *join;
	function_id id;
	struct block_graph graph;
	struct timed_instruction *instructions; /* as in the graph */
	struct block_edge *arrivals; /* the graph's edges, by the block that they enter */
	uint32_t *first_arrival;     /* by block, and then their number */
};

/* It is an error if its code cannot be read. Call timed_function_deinit() also then. */
MUST_CHECK struct error *timed_function_init(struct timed_function *function, struct study *study,
					     function_id id);
void timed_function_deinit(struct timed_function *function);
/* All of the function's cycles. It may be one whose code could not be read. */
struct split timed_function_split(const struct timed_function *function);

/* The sum of some instructions. */
struct timed_sum {
	struct spent spent;
	double ideal, issue, stall;
	uint64_t instructions; /* executed */
	uint64_t executions;   /* of the one that ran most */
};

void timed_sum_add(struct timed_sum *sum, const struct timed_function *function, uint32_t index);
struct timed_sum timed_sum_of_block(const struct timed_function *function, uint32_t block);
/* Not a number if it ran too seldom for its few samples, or the lack of any, to say much. */
double timed_sum_cpi(const struct timed_sum *sum, const struct join *join);

static inline uint32_t block_last(const struct basic_block *block)
{
	return block->first_instruction + block->instruction_count - 1;
}
