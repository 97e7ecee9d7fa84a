/* The whole call tree: from <Total> down or from the leaves up, with recursion folded or not. */
#include "config.h"

#include "viewer/views/calltree.h"

#include "viewer/reader/progress.h"
#include "viewer/views/branches.h"

/* Only the branches beside the path are kept, as a bottom-up tree has very many. */
static branch_id next_branch(struct branches *tree, branch_id id)
{
	branches_grow(tree, id);
	if (tree->list.items[id].is_grown)
		return tree->list.items[id].first_child;
	while (id != ROOT_BRANCH && !branches_has_sibling(tree, id))
		id = tree->list.items[id].parent;
	if (id == ROOT_BRANCH)
		return ROOT_BRANCH;

	const struct branch *parent = &tree->list.items[tree->list.items[id].parent];
	branches_prune(tree, parent->first_child + parent->child_count);
	return id + 1;
}

static void fill(struct model *model, const struct view_request *request, struct tree_form form,
		 struct table *table)
{
	AUTO_DEINIT(branches_deinit) struct branches tree = { 0 };
	branch_id id = ROOT_BRANCH;

	branches_init(&tree, model, form);
	branches_start_table(&tree, table);
	do {
		if (request->limit && table->rows.count == request->limit)
			table->omitted++;
		else
			branches_add_row(&tree, id, table);
	} while ((id = next_branch(&tree, id)) != ROOT_BRANCH && !progress_is_cancelled());
}

#define TREE_VIEW(name, ...) \
	static void fill_##name(struct model *model, const struct view_request *request, \
				struct table *table) \
	{ \
		fill(model, request, (struct tree_form){ __VA_ARGS__ }, table); \
	} \
	const struct view_ops name##_view = { .needs_profile = true, .fill = fill_##name }

TREE_VIEW(calltree, .is_bottom_up = false);
TREE_VIEW(folded_calltree, .folds_recursion = true);
TREE_VIEW(bottom_up, .is_bottom_up = true);
TREE_VIEW(folded_bottom_up, .is_bottom_up = true, .folds_recursion = true);
