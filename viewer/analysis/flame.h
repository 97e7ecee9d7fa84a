/* A call tree laid out as a flame graph: each frame stands on its caller, in the order of names. */
#pragma once

#include "viewer/analysis/comparison.h"

struct flame_frame {
	uint64_t start, value; /* the value includes the callees', which start where it does */
	function_id function;
	node_id node;
	uint32_t depth, parent, first_callee, callee_count;
};

/* The root, then each level from left to right. So neighbours and callees are consecutive. */
struct flame {
	VECTOR(struct flame_frame) frames;
	VECTOR(uint32_t) levels; /* the first frame of each, and then the number of frames */
};

/*
 * Leaves out the nodes whose inclusive value in @values is not above @too_narrow. If progress is
 * cancelled, the result can only be deinitialised.
 */
struct flame flame_of(const struct node *nodes, size_t count, const uint64_t *values,
		      char *const *labels, uint64_t too_narrow);
void flame_deinit(struct flame *flame);

/* The frame of that level that lies over @position, or NULL. */
const struct flame_frame *flame_at(const struct flame *flame, uint32_t depth, uint64_t position);
/* The part of a frame's value that none of its callees has. */
uint64_t flame_own_value(const struct flame *flame, const struct flame_frame *frame);
/* The value of the stacks that have a marked function. @marks is by function. */
uint64_t flame_marked_value(const struct flame *flame, const bool *marks);

typedef VECTOR(struct node) node_list;

/* One tree with the call paths of all sides. Its nodes become the comparison's entries. */
node_list flame_merge_sides(struct comparison *comparison);
