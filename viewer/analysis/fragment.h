/* The callers and callees of a stack fragment: a run of functions, each called by the last. */
#pragma once

#include "viewer/analysis/profile.h"

/* An event counts for the innermost place where its stack holds the fragment. */
struct fragment_values {
	uint64_t inclusive; /* the sum of the callers, and of the callees and `exclusive` */
	uint64_t exclusive; /* where the fragment ends the stack */
	struct neighbour {
		uint64_t as_caller, as_callee;
		bool is_caller, is_callee; /* in some event, even if it is given none */
	} * by_function;
};

/* @frames go from the outermost in. There is at least one. */
struct fragment_values fragment_sum(struct profile *profile, size_t metric,
				    const function_id *frames, size_t count);
void fragment_values_deinit(struct fragment_values *values);
