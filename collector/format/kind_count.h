/*
 * Exact counts. Events have no time or thread. The innermost frame of a stack and the call that
 * leads to it are measured; the frames further out are apportioned. An instruction may have many
 * events, under different stacks: add them up.
 */
#pragma once

#include "collector/format/kinds.h"

/* The setting that marks such an experiment: `on`, `static` or `imported`. */
#define COUNT_SETTING "count"
#define COUNT_STATIC_MODE "static"

extern const struct kind_spec count_kind;

enum count_field {
	COUNT_FIELD_INSTRUCTIONS, /* executions of the instruction at the innermost frame */
	COUNT_FIELD_CALLS,	  /* calls that arrived at it */
	COUNT_FIELD_COUNT,
};

/*
 * A transfer of control from the stack's only frame, which is the instruction itself. A branch
 * fell through as often as it was executed and not taken.
 */
extern const struct kind_spec arc_kind;

enum arc_field {
	ARC_FIELD_TYPE,
	ARC_FIELD_TAKEN,
	ARC_FIELD_OBJECT, /* of the target: its id in the experiment */
	ARC_FIELD_OFFSET,
	ARC_FIELD_COUNT,
};

enum arc_type {
	ARC_CALL = 0, /* also a jump into another function */
	ARC_JUMP = 1,
	ARC_BRANCH = 2, /* conditional */
};

/* Any other event is a kind of its own, this and its metric's name, with one summed field. */
#define COUNT_KIND_PREFIX "count_"

struct simulated_event {
	const char *event; /* as callgrind has it */
	const char *metric, *title;
	bool is_shown;
};

/* One without a name ends them. */
extern const struct simulated_event simulated_events[];
