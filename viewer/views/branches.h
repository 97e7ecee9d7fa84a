/* A call tree of any form, in the user's order. A branch gets its children when they are needed. */
#pragma once

#include "viewer/analysis/recursion.h"
#include "viewer/views/model.h"

struct tree_form {
	bool is_bottom_up; /* under <Total> are the leaves, and under each function its callers */
	bool folds_recursion;
};

typedef uint32_t branch_id;

enum {
	ROOT_BRANCH = 0
};

struct branch {
	function_id function;
	branch_id parent, first_child; /* children have consecutive ids */
	uint32_t child_count, depth;
	uint32_t first,
		count; /* top-down, `first` is its node; bottom-up, these are its climbers */
	bool has_children, is_grown, is_recursive;
};

/* A node that has a value of its own, and how far up its stack the grown branches reach. */
struct climber {
	node_id leaf, at;
};

/* All zeroes is none. Once the model has changed, it can only be deinitialised. */
struct branches {
	struct model *model;
	struct tree_form form;
	measure_list measures;
	size_t sort; /* in `measures` */
	VECTOR(struct branch) list;
	VECTOR(uint64_t) sums; /* by branch, then by measure */

	struct folding folding;
	const struct node *nodes;
	size_t node_count;
	uint64_t **values; /* by measure, then by node; its own if recursion is folded */
	VECTOR(struct climber) climbers;
	uint32_t *places; /* by function, while a branch grows */
};

/* The profile must be loaded. */
void branches_init(struct branches *tree, struct model *model, struct tree_form form);
void branches_deinit(struct branches *tree);
/* Make its children, unless that is done. Pointers to branches do not last through this. */
void branches_grow(struct branches *tree, branch_id id);
/* Drop all but the first @count. Those whose children are dropped cannot be used again. */
void branches_prune(struct branches *tree, size_t count);

/* In the sort metric. */
uint64_t branches_value(const struct branches *tree, branch_id id);
bool branches_has_sibling(const struct branches *tree, branch_id id);
void branches_start_table(const struct branches *tree, struct table *table);
void branches_add_row(const struct branches *tree, branch_id id, struct table *table);

/* Where the heaviest calls from @start lead, before the value spreads out or stays put. */
branch_id branches_hot_end(struct branches *tree, branch_id start);
/* The heaviest branch of @function, or the root. Bottom-up, only the first level counts. */
branch_id branches_heaviest(struct branches *tree, function_id function);
/*
 * Find a branch whose function is wanted, in the order of the rows of the whole tree: from *@at on
 * if @step is 0, else after or before it.
 */
bool branches_find(struct branches *tree, const bool *is_wanted, int step, branch_id *at);
