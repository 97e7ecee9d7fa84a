/*
 * An ideal x86-64 core, out of order, on which every load hits and every branch is predicted.
 * doc/counts.md states it in full.
 */
#pragma once

#include "viewer/analysis/operation.h"

enum {
	MODEL_MEGAHERTZ = 3000,
	MODEL_ISSUE_WIDTH = 6, /* instructions in a cycle */
	MODEL_WINDOW = 256,    /* instructions under way at once */
	MODEL_LOAD_LATENCY = 4,
};

/* Why an instruction costs what it does. */
enum model_limit {
	LIMIT_ISSUE,	  /* it only takes its slot */
	LIMIT_UNIT,	  /* it needs the unit that is busiest, such as the divider */
	LIMIT_DEPENDENCY, /* it is on the longest chain of results */
};

struct model_cost {
	double cycles;
	enum model_limit limit;
};

/*
 * Fill @costs with each instruction's share of one pass along @path. If it @is_loop, the first
 * follows the last, and takes its results.
 */
void model_time_path(const struct machine_op *const *path, size_t count, bool is_loop,
		     struct model_cost *costs);
/* The cycles from its last input to its result, with its load. */
unsigned model_latency(const struct machine_op *operation);

static inline double model_nanoseconds(double cycles)
{
	return cycles * 1000 / MODEL_MEGAHERTZ;
}
