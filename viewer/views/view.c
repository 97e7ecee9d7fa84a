#include "config.h"

#include "viewer/views/view.h"

#include "viewer/views/compared.h"
#include "viewer/views/static_columns.h"

struct error *view_build(const struct view_ops *view, struct model *model,
			 const struct view_request *request, struct table *table)
{
	if (view->compare && compare_is_active(model)) {
		table_deinit(table);
		return view->compare(model, request, table);
	}
	struct error *err = view->needs_profile ? model_load_profile(model) : NULL;

	if (!err && view->needs_locations)
		err = model_load_locations(model);
	table_deinit(table);
	if (!err && view->read)
		err = view->read(model, request, table);
	else if (!err)
		view->fill(model, request, table);
	if (!err && (view == &functions_view || view == &callers_view || view == &fragment_view))
		static_columns_add(model, table);
	return err;
}

size_t view_limit(const struct view_request *request, size_t count, struct table *table)
{
	const size_t shown = request->limit ? MIN(request->limit, count) : count;

	table->omitted = count - shown;
	return shown;
}

bool view_wants_experiment(const struct view_request *request, size_t index)
{
	return !request->experiment || request->experiment == index + 1;
}
