#include "config.h"

#include "viewer/views/branches.h"

#include "viewer/views/measures.h"

enum {
	HOT_FRACTION = 20 /* the hot path ends before it falls under one part in so many */
};

static bool is_listed(const struct branches *tree, node_id node)
{
	for (size_t i = 0; i < tree->measures.count; i++)
		if (tree->values[i][node])
			return true;
	return false;
}

static uint64_t *sums_of(const struct branches *tree, branch_id id)
{
	return &tree->sums.items[id * tree->measures.count];
}

static bool is_recursive(const struct branches *tree, node_id node)
{
	return tree->form.folds_recursion && tree->folding.is_recursive[node];
}

static void add_values(const struct branches *tree, node_id node, uint64_t *sums)
{
	for (size_t i = 0; i < tree->measures.count; i++)
		sums[i] += tree->values[i][node];
}

static void add_branch(struct branches *tree, struct branch branch)
{
	vector_extend(&tree->sums, (tree->list.count + 1) * tree->measures.count);
	uint64_t *sums = sums_of(tree, tree->list.count);

	if (tree->form.is_bottom_up) {
		for (uint32_t i = branch.first; i < branch.first + branch.count; i++) {
			const struct climber *climber = &tree->climbers.items[i];

			add_values(tree, climber->leaf, sums);
			branch.has_children |= !branch.depth || tree->nodes[climber->at].parent;
			branch.is_recursive |= branch.depth && is_recursive(tree, climber->at);
		}
	} else {
		add_values(tree, branch.first, sums);
		branch.is_recursive = is_recursive(tree, branch.first);
		for (node_id id = tree->nodes[branch.first].first_child; id && !branch.has_children;
		     id = tree->nodes[id].next_sibling)
			branch.has_children = is_listed(tree, id);
	}
	vector_push(&tree->list, branch);
}

static uint64_t *values_of(const struct branches *tree, size_t metric)
{
	struct profile *profile = tree->model->profile;

	if (tree->form.folds_recursion)
		return folding_values(&tree->folding, profile, metric, !tree->form.is_bottom_up);
	return tree->form.is_bottom_up ? profile->exclusive[metric]
				       : (uint64_t *)profile_inclusive(profile, metric);
}

void branches_init(struct branches *tree, struct model *model, struct tree_form form)
{
	struct profile *profile = model->profile;

	*tree = (struct branches){ model, form, .measures = measures_attributed(model) };
	if (form.folds_recursion)
		tree->folding = folding_of(profile);
	tree->nodes = form.folds_recursion ? tree->folding.nodes.items : profile->nodes.items;
	tree->node_count = form.folds_recursion ? tree->folding.nodes.count : profile->nodes.count;
	tree->values = xcalloc(tree->measures.count, sizeof(*tree->values));
	tree->places = xcalloc(symbols_function_count(model->session->symbols), sizeof(uint32_t));
	for (size_t i = 0; i < tree->measures.count; i++) {
		tree->values[i] = values_of(tree, tree->measures.items[i].metric);
		if (tree->measures.items[i].metric == model_sort_measure(model)->metric)
			tree->sort = i;
	}
	for (node_id id = ROOT_NODE + 1; form.is_bottom_up && id < tree->node_count; id++)
		if (is_listed(tree, id))
			vector_push(&tree->climbers, (struct climber){ id, id });
	vector_reserve(&tree->sums, 1);
	add_branch(tree, (struct branch){ .count = tree->climbers.count });
}

void branches_deinit(struct branches *tree)
{
	for (size_t i = 0; tree->form.folds_recursion && i < tree->measures.count; i++)
		free(tree->values[i]);
	free(TAKE(tree->values));
	free(TAKE(tree->places));
	folding_deinit(&tree->folding);
	vector_deinit(&tree->measures);
	vector_deinit(&tree->list);
	vector_deinit(&tree->sums);
	vector_deinit(&tree->climbers);
}

/* A child to be: its entry's item is the node, or the first of its climbers. */
static void list_callees(const struct branches *tree, const struct branch *parent,
			 ranking *children)
{
	for (node_id id = tree->nodes[parent->first].first_child; id;
	     id = tree->nodes[id].next_sibling)
		if (is_listed(tree, id))
			vector_push(children, (struct ranked){ tree->values[tree->sort][id], 0,
							       tree->nodes[id].function, id });
}

/* Move the climbers up a frame and group them by function. `places` is left at each group's end. */
static void list_callers(struct branches *tree, const struct branch *parent, ranking *children)
{
	struct climber *climbers = &tree->climbers.items[parent->first];
	AUTO_FREE struct climber *moved = xcalloc(parent->count, sizeof(*moved));
	uint32_t count = 0, next = parent->first;

	for (uint32_t i = 0; i < parent->count; i++) {
		const node_id at =
			parent->depth ? tree->nodes[climbers[i].at].parent : climbers[i].at;
		const function_id function = tree->nodes[at].function;

		if (at == ROOT_NODE)
			continue;
		moved[count++] = (struct climber){ climbers[i].leaf, at };
		if (!tree->places[function]) {
			vector_push(children, (struct ranked){ .function = function });
			tree->places[function] = children->count;
		}
		struct ranked *child = &children->items[tree->places[function] - 1];
		child->value += tree->values[tree->sort][climbers[i].leaf];
		child->item++;
	}
	vector_for_each (child, children) {
		const uint32_t size = child->item;

		child->item = tree->places[child->function] = next;
		next += size;
	}
	for (uint32_t i = 0; i < count; i++)
		tree->climbers.items[tree->places[tree->nodes[moved[i].at].function]++] = moved[i];
}

void branches_grow(struct branches *tree, branch_id id)
{
	const struct branch parent = tree->list.items[id];
	ranking children = { 0 };

	if (parent.is_grown || !parent.has_children)
		return;
	if (tree->form.is_bottom_up)
		list_callers(tree, &parent, &children);
	else
		list_callees(tree, &parent, &children);
	model_rank(tree->model, &children);
	tree->list.items[id].is_grown = true;
	tree->list.items[id].first_child = tree->list.count;
	tree->list.items[id].child_count = children.count;
	vector_for_each (child, &children) {
		uint32_t *end = &tree->places[child->function];

		add_branch(tree, (struct branch){ .function = child->function,
						  .parent = id,
						  .depth = parent.depth + 1,
						  .first = child->item,
						  .count = *end ? *end - child->item : 0 });
		*end = 0;
	}
	vector_deinit(&children);
}

void branches_prune(struct branches *tree, size_t count)
{
	tree->list.count = count;
	tree->sums.count = count * tree->measures.count;
}

uint64_t branches_value(const struct branches *tree, branch_id id)
{
	return tree->measures.count ? sums_of(tree, id)[tree->sort] : 0;
}

bool branches_has_sibling(const struct branches *tree, branch_id id)
{
	const struct branch *parent = &tree->list.items[tree->list.items[id].parent];

	return id != ROOT_BRANCH && id + 1 < parent->first_child + parent->child_count;
}

void branches_start_table(const struct branches *tree, struct table *table)
{
	table->style = TABLE_TREE;
	table->title = table_text(table, "Functions Call Tree%s%s. Metric: %s",
				  tree->form.is_bottom_up ? ", bottom-up" : "",
				  tree->form.folds_recursion ? ", recursion folded" : "",
				  measures_sort_title(tree->model, true, table));
	measures_add_columns(tree->model, &tree->measures, table);
}

static uint64_t sum_of(const struct branches *tree, branch_id id, size_t metric)
{
	size_t i = 0;

	while (tree->measures.items[i].metric != metric)
		i++;
	return sums_of(tree, id)[i];
}

void branches_add_row(const struct branches *tree, branch_id id, struct table *table)
{
	const struct branch *branch = &tree->list.items[id];
	struct cell *cells =
		table_add_row(table, (struct row){ .name = tree->model->labels[branch->function],
						   .function = branch->function,
						   .depth = branch->depth,
						   .has_sibling = branches_has_sibling(tree, id) });

	for (size_t i = 0; i < tree->measures.count; i++)
		cells = measure_fill(tree->model, &tree->measures.items[i],
				     METRIC_VALUE(tree->model->session,
						  tree->measures.items[i].metric, part,
						  sum_of(tree, id, part)),
				     sums_of(tree, ROOT_BRANCH)[i], cells);
}

branch_id branches_hot_end(struct branches *tree, branch_id start)
{
	const uint64_t least = branches_value(tree, start) / HOT_FRACTION;

	for (branch_id id = start;;) {
		uint64_t own = branches_value(tree, id), most = 0;
		branch_id heaviest = id;

		branches_grow(tree, id);
		const struct branch *branch = &tree->list.items[id];
		for (branch_id i = branch->first_child;
		     i < branch->first_child + branch->child_count; i++) {
			own -= branches_value(tree, i);
			if (branches_value(tree, i) > most)
				most = branches_value(tree, heaviest = i);
		}
		if (!most || most < own || (most < least && id != start))
			return id;
		id = heaviest;
	}
}

static branch_id child_of(struct branches *tree, branch_id id, function_id function)
{
	branches_grow(tree, id);
	const struct branch *branch = &tree->list.items[id];

	for (branch_id i = branch->first_child; i < branch->first_child + branch->child_count; i++)
		if (tree->list.items[i].function == function)
			return i;
	return ROOT_BRANCH;
}

branch_id branches_heaviest(struct branches *tree, function_id function)
{
	function_list path = { 0 };
	node_id best = ROOT_NODE;
	branch_id found = ROOT_BRANCH;

	if (tree->form.is_bottom_up)
		return child_of(tree, ROOT_BRANCH, function);
	for (node_id id = ROOT_NODE + 1; id < tree->node_count; id++)
		if (tree->nodes[id].function == function && is_listed(tree, id) &&
		    (!best || tree->values[tree->sort][id] > tree->values[tree->sort][best]))
			best = id;
	for (; best; best = tree->nodes[best].parent)
		vector_push(&path, tree->nodes[best].function);
	while (path.count)
		found = child_of(tree, found, path.items[--path.count]);
	vector_deinit(&path);
	return found;
}

/* By node: whether a wanted function lies further on, the way that the tree grows. */
static bool *find_leads(const struct branches *tree, const bool *is_wanted)
{
	const struct node *nodes = tree->nodes;
	bool *leads = xcalloc(tree->node_count, sizeof(*leads));

	for (node_id id = ROOT_NODE + 1; tree->form.is_bottom_up && id < tree->node_count; id++)
		leads[id] = nodes[id].parent && (leads[nodes[id].parent] ||
						 is_wanted[nodes[nodes[id].parent].function]);
	for (size_t id = tree->node_count; !tree->form.is_bottom_up && id-- > 1;)
		if ((leads[id] || is_wanted[nodes[id].function]) && is_listed(tree, id))
			leads[nodes[id].parent] = true;
	return leads;
}

/* Whether the search goes into it. Only a branch that leads to a match is grown for that. */
static bool enter(struct branches *tree, const bool *leads, branch_id id)
{
	const struct branch *branch = &tree->list.items[id];
	bool is_worth = id == ROOT_BRANCH || (!tree->form.is_bottom_up && leads[branch->first]);

	for (uint32_t i = 0; !branch->is_grown && !is_worth && i < branch->count; i++)
		is_worth = leads[tree->climbers.items[branch->first + i].at];
	if (is_worth)
		branches_grow(tree, id);
	return tree->list.items[id].is_grown;
}

static branch_id step_on(struct branches *tree, const bool *leads, branch_id id)
{
	if (enter(tree, leads, id))
		return tree->list.items[id].first_child;
	while (id != ROOT_BRANCH && !branches_has_sibling(tree, id))
		id = tree->list.items[id].parent;
	return id + (id != ROOT_BRANCH);
}

static branch_id step_back(struct branches *tree, const bool *leads, branch_id id)
{
	const branch_id parent = tree->list.items[id].parent;

	if (id != ROOT_BRANCH && id-- == tree->list.items[parent].first_child)
		return parent;
	while (enter(tree, leads, id))
		id = tree->list.items[id].first_child + tree->list.items[id].child_count - 1;
	return id;
}

bool branches_find(struct branches *tree, const bool *is_wanted, int step, branch_id *at)
{
	AUTO_FREE bool *leads = find_leads(tree, is_wanted);
	branch_id id = *at;

	if (!step && is_wanted[tree->list.items[id].function])
		return true;
	do
		id = (step < 0 ? step_back : step_on)(tree, leads, id);
	while (id != *at && !is_wanted[tree->list.items[id].function]);
	*at = id;
	return is_wanted[tree->list.items[id].function];
}
