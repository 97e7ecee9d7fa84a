/*
 * Turns a call graph into stacks. A cost flows from the roots along the arcs to the places that
 * spent it. Whole numbers are shared out so that the sum at each place, and along each arc outside
 * a cycle, is the measured one.
 */
#pragma once

#include "collector/count/callgrind.h"
#include "collector/writer/stack_table.h"

struct flow_sink {
	struct stack_table *stacks;
	const struct stored_frame *frames; /* by place */
	void (*emit)(void *context, stack_id stack, uint64_t value);
	void *context;
};

void flow_costs(const struct callgrind *profile, const struct callgrind_column *event,
		const struct flow_sink *sink);
/* Each stack ends in a call and its target. Those beneath a function go as @guide does. */
void flow_calls(const struct callgrind *profile, const struct callgrind_column *guide,
		const struct flow_sink *sink);
