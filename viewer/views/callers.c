/* Callers and callees: a panel for each function, or for one. */
#include "config.h"

#include "viewer/views/measures.h"
#include "viewer/views/view.h"

struct panel {
	function_id centre;
	ranking callers, callees; /* their items are arcs */
};

static uint64_t attributed(const struct arc *arc, enum row_role role)
{
	return role == ROW_CALLER ? arc->for_callee : arc->for_caller;
}

static bool is_listed(struct model *model, size_t arc)
{
	vector_for_each (measure, &model->measures)
		if (model_arcs(model, measure->metric)->items[arc].through)
			return true;
	return false;
}

/* One pass over the arcs serves all the panels. */
static void gather(struct model *model, struct panel *panels, size_t count)
{
	const struct measure *sort = model_sort_measure(model);
	AUTO_DEINIT(map_deinit) struct map by_centre = { 0 };

	if (!sort)
		return;
	for (size_t i = 0; i < count; i++)
		map_insert(&by_centre, panels[i].centre)->pointer = &panels[i];
	const arc_list *arcs = model_arcs(model, sort->metric);
	for (uint32_t i = 0; i < arcs->count; i++) {
		const struct arc *arc = &arcs->items[i];
		struct panel *of_callee = map_get(&by_centre, arc->callee);
		struct panel *of_caller = map_get(&by_centre, arc->caller);

		if (!is_listed(model, i))
			continue;
		if (of_callee)
			vector_push(&of_callee->callers,
				    (struct ranked){ arc->for_callee, 0, arc->caller, i });
		if (of_caller)
			vector_push(&of_caller->callees,
				    (struct ranked){ arc->for_caller, 0, arc->callee, i });
	}
}

static void add_row(struct model *model, const measure_list *measures, function_id centre,
		    enum row_role role, const struct ranked *entry, struct table *table)
{
	const function_id function = entry ? entry->function : centre;
	struct cell *cells = table_add_row(table, (struct row){ .name = model->labels[function],
								.function = function,
								.role = role });

	vector_for_each (measure, measures) {
		const struct function_value *own = &model_values(model, measure->metric)[centre];
		uint64_t value = own->exclusive;

		if (entry)
			value = METRIC_VALUE(
				model->session, measure->metric, part,
				attributed(&model_arcs(model, part)->items[entry->item], role));
		cells = measure_fill(model, measure, value, own->inclusive, cells);
	}
}

static void add_panel(struct model *model, const measure_list *measures, struct panel *panel,
		      struct table *table)
{
	const size_t first = table->rows.count;

	model_rank(model, &panel->callers);
	model_rank(model, &panel->callees);
	vector_for_each (caller, &panel->callers)
		add_row(model, measures, panel->centre, ROW_CALLER, caller, table);
	add_row(model, measures, panel->centre, ROW_CENTRE, NULL, table);
	vector_for_each (callee, &panel->callees)
		add_row(model, measures, panel->centre, ROW_CALLEE, callee, table);
	table->rows.items[first].opens_section = true;
}

static void fill(struct model *model, const struct view_request *request, struct table *table)
{
	measure_list measures = measures_attributed(model);
	function_list centres = { 0 };

	if (request->centre)
		vector_push(&centres, *request->centre);
	else
		centres = model_functions(model);
	const size_t count = view_limit(request, centres.count, table);
	AUTO_FREE struct panel *panels = xcalloc(count, sizeof(*panels));

	table->title = table_text(table, "Callers and callees sorted by metric: %s",
				  measures_sort_title(model, true, table));
	measures_add_columns(model, &measures, table);
	for (size_t i = 0; i < count; i++)
		panels[i].centre = centres.items[i];
	gather(model, panels, count);
	for (size_t i = 0; i < count; i++) {
		add_panel(model, &measures, &panels[i], table);
		vector_deinit(&panels[i].callers);
		vector_deinit(&panels[i].callees);
	}
	vector_deinit(&centres);
	vector_deinit(&measures);
}

const struct view_ops callers_view = { .needs_profile = true, .fill = fill };
