/*
 * A profile's tree with recursion folded: a call of a function that is already on the path goes
 * back to that frame, so a,b,a,c becomes a,c. Each event is still at one node, of its own leaf.
 */
#pragma once

#include "viewer/analysis/profile.h"

struct folding {
	VECTOR(struct node) nodes;
	node_id *by_node;   /* where each of the profile's went */
	bool *is_recursive; /* by folded node: calls were folded into it */
};

/* If progress is cancelled the result is safe to use, but wrong. */
struct folding folding_of(struct profile *profile);
void folding_deinit(struct folding *folding);
/* A metric's values by folded node. The caller frees them. */
uint64_t *folding_values(const struct folding *folding, const struct profile *profile,
			 size_t metric, bool is_inclusive);
