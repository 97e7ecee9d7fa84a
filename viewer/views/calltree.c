/* The call tree from <Total> down. Recursion is not folded. */
#include "config.h"

#include "viewer/views/measures.h"
#include "viewer/views/view.h"

struct pending {
	node_id node;
	uint32_t depth;
	bool has_sibling;
};

typedef VECTOR(struct pending) pending_list;

static bool is_listed(struct model *model, node_id node)
{
	vector_for_each (measure, &model->measures)
		if (profile_inclusive(model->profile, measure->metric)[node])
			return true;
	return false;
}

static size_t count_listed(struct model *model)
{
	size_t count = 1;

	for (node_id id = ROOT_NODE + 1; id < model->profile->nodes.count; id++)
		count += is_listed(model, id);
	return count;
}

static void push_children(struct model *model, const struct pending *parent, ranking *children,
			  pending_list *pending)
{
	const struct node *nodes = model->profile->nodes.items;
	const struct measure *sort = model_sort_measure(model);

	if (!sort)
		return;
	const uint64_t *values = profile_inclusive(model->profile, sort->metric);
	children->count = 0;
	for (node_id id = nodes[parent->node].first_child; id; id = nodes[id].next_sibling)
		if (is_listed(model, id))
			vector_push(children,
				    (struct ranked){ values[id], 0, nodes[id].function, id });
	model_rank(model, children);
	for (size_t i = children->count; i-- > 0;)
		vector_push(pending, (struct pending){ children->items[i].item, parent->depth + 1,
						       i + 1 < children->count });
}

static void add_row(struct model *model, const measure_list *measures, const struct pending *entry,
		    struct table *table)
{
	const function_id function = model->profile->nodes.items[entry->node].function;
	struct cell *cells =
		table_add_row(table, (struct row){ .name = model->labels[function],
						   .function = function,
						   .depth = entry->depth,
						   .has_sibling = entry->has_sibling });

	vector_for_each (measure, measures) {
		const uint64_t *values = profile_inclusive(model->profile, measure->metric);

		cells = measure_fill(model, measure, values[entry->node], values[ROOT_NODE], cells);
	}
}

static void fill(struct model *model, const struct view_request *request, struct table *table)
{
	const size_t count = view_limit(request, count_listed(model), table);
	measure_list measures = measures_attributed(model);
	pending_list pending = { 0 };
	ranking children = { 0 };

	table->style = TABLE_TREE;
	table->title = table_text(table, "Functions Call Tree. Metric: %s",
				  measures_sort_title(model, true, table));
	measures_add_columns(model, &measures, table);
	vector_push(&pending, (struct pending){ .node = ROOT_NODE });
	while (pending.count && table->rows.count < count) {
		const struct pending entry = pending.items[--pending.count];

		add_row(model, &measures, &entry, table);
		push_children(model, &entry, &children, &pending);
	}
	vector_deinit(&children);
	vector_deinit(&pending);
	vector_deinit(&measures);
}

const struct view_ops calltree_view = { .needs_profile = true, .fill = fill };
