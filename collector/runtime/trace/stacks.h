/* Walks the calling thread's stack, and gives it a number that the lane's reader knows. */
#pragma once

#include "collector/runtime/trace/paths.h"
#include "collector/runtime/trace/readable.h"
#include "collector/runtime/trace/trace.h"

enum {
	MAX_FRAMES = 4096
};

/* A frame of the previous walk. */
struct known_frame {
	uint64_t pc, sp, fp;
	uint32_t stack;
	uint16_t proof_count; /* that many proofs cover its callers */
	bool needs_fp;	      /* which decides who they are */
};

/* A frame of this walk, and where its caller's registers were found, or 0. */
struct new_frame {
	uint64_t pc, sp, fp;
	uint64_t pc_slot, sp_slot, fp_slot;
	bool uses_fp;
};

struct stacks {
	struct cells *steps;   /* by pc */
	struct cells *numbers; /* by pc and the callers' stack */
	uint32_t next_number;
	uint32_t known_count;
	struct readable readable;
	struct known_frame known[MAX_FRAMES]; /* outermost first, like the proofs */
	struct proof proofs[3 * MAX_FRAMES];
	struct new_frame found[MAX_FRAMES]; /* innermost first */
	struct paths paths;
};

struct lane;

/* NO_STACK if the lane has no room for its definition. */
uint32_t stacks_walk(struct lane *lane, const struct trace_caller *caller);

/* NO_STACK unless it has been walked before. */
static inline uint32_t stacks_recognise(const struct stacks *stacks,
					const struct trace_caller *caller)
{
	return stacks->paths.depth == trace_control->stack_depth
		       ? paths_find(&stacks->paths, caller)
		       : NO_STACK;
}
