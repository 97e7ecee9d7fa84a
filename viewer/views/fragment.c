/* The callers and callees of one function or of a stack fragment. */
#include "config.h"

#include "viewer/analysis/fragment.h"

#include "viewer/views/measures.h"
#include "viewer/views/view.h"

struct panel {
	struct model *model;
	measure_list measures;
	struct fragment_values *values; /* by metric; only those of the measures are there */
	struct table *table;
};

static uint64_t attributed(const struct fragment_values *values, function_id function,
			   enum row_role role)
{
	if (role == ROW_CENTRE)
		return function == TOTAL_FUNCTION ? values->inclusive : values->exclusive;
	return role == ROW_CALLER ? values->by_function[function].as_caller
				  : values->by_function[function].as_callee;
}

static void add_row(const struct panel *panel, function_id function, enum row_role role,
		    bool has_values)
{
	struct cell *cells =
		table_add_row(panel->table, (struct row){ .name = panel->model->labels[function],
							  .function = function,
							  .role = role });

	if (!has_values)
		return;
	vector_for_each (measure, &panel->measures) {
		const struct fragment_values *values = &panel->values[measure->metric];
		const uint64_t value =
			METRIC_VALUE(panel->model->session, measure->metric, part,
				     attributed(&panel->values[part], function, role));

		cells = measure_fill(panel->model, measure, value, values->inclusive, cells);
	}
}

static bool is_listed(const struct panel *panel, function_id function, enum row_role role)
{
	vector_for_each (measure, &panel->measures) {
		const struct neighbour *neighbour =
			&panel->values[measure->metric].by_function[function];

		if (role == ROW_CALLER ? neighbour->is_caller : neighbour->is_callee)
			return true;
	}
	return false;
}

static void add_neighbours(const struct panel *panel, enum row_role role)
{
	const struct measure *sort = model_sort_measure(panel->model);
	ranking entries = { 0 };

	for (function_id id = 0; sort && panel->model->labels[id]; id++)
		if (is_listed(panel, id, role))
			vector_push(&entries, (struct ranked){ .value = attributed(
								       &panel->values[sort->metric],
								       id, role),
							       .function = id });
	model_rank(panel->model, &entries);
	vector_for_each (entry, &entries)
		add_row(panel, entry->function, role, true);
	vector_deinit(&entries);
}

static void fill(struct model *model, const struct view_request *request, struct table *table)
{
	const size_t metrics = model->session->metrics.count, length = request->centre_length;
	AUTO_FREE struct fragment_values *values = xcalloc(metrics, sizeof(*values));
	struct panel panel = { model, measures_attributed(model), values, table };

	table->style = TABLE_PANEL;
	table->title = table_text(table, "Callers and callees sorted by metric: %s",
				  measures_sort_title(model, true, table));
	measures_add_columns(model, &panel.measures, table);
	vector_for_each (measure, &model->measures)
		if (!values[measure->metric].by_function)
			values[measure->metric] = fragment_sum(model->profile, measure->metric,
							       request->centre, length);
	add_neighbours(&panel, ROW_CALLER);
	for (size_t i = 0; i < length; i++)
		add_row(&panel, request->centre[i], ROW_CENTRE, i + 1 == length);
	add_neighbours(&panel, ROW_CALLEE);
	for (size_t metric = 0; metric < metrics; metric++)
		fragment_values_deinit(&values[metric]);
	vector_deinit(&panel.measures);
}

const struct view_ops fragment_view = { .needs_profile = true, .fill = fill };
