/* The function list. */
#include "config.h"

#include "viewer/views/compared.h"
#include "viewer/views/measures.h"
#include "viewer/views/view.h"

static void fill(struct model *model, const struct view_request *request, struct table *table)
{
	function_list functions = model_functions(model);

	table->title = table_text(table, "Functions sorted by metric: %s",
				  measures_sort_title(model, false, table));
	measures_add_columns(model, &model->measures, table);
	functions.count = view_limit(request, functions.count, table);
	vector_for_each (id, &functions) {
		struct cell *cells = table_add_row(
			table, (struct row){ .name = model->labels[*id], .function = *id });

		vector_for_each (measure, &model->measures)
			cells = measure_fill(model, measure, model_value(model, measure, *id),
					     model_value(model, measure, TOTAL_FUNCTION), cells);
	}
	vector_deinit(&functions);
}

const struct view_ops functions_view = { .needs_profile = true,
					 .fill = fill,
					 .compare = compare_functions };
