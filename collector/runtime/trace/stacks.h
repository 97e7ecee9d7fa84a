/* Walks the calling thread's stack, and gives it a number that the lane's reader knows. */
#pragma once

#include "collector/runtime/trace/cells.h"
#include "collector/runtime/trace/readable.h"
#include "collector/runtime/trace/trace.h"

#define NO_STACK UINT32_MAX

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

/* A word that the previous walk went by. */
struct proof {
	const uint64_t *slot;
	uint64_t value;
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
};

struct lane;

/* NO_STACK if the lane has no room for its definition. */
uint32_t stacks_identify(struct lane *lane, const struct trace_caller *caller);
