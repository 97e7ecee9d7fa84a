/* The load objects: their metrics and warnings, and their states. */
#include "config.h"

#include "collector/base/file.h"
#include "viewer/views/measures.h"
#include "viewer/views/site_list.h"

/* Each warning says what is missing "for NAME", and then why. */
static bool is_about(const char *warning, const char *path)
{
	AUTO_FREE char *subject = xasprintf(" for %s", path_base(path));
	const char *found = strstr(warning, subject);

	return found && strspn(found + strlen(subject), ":,");
}

static void add_warnings(const struct model *model, function_id function, struct table *table)
{
	const struct symbols *symbols = model->session->symbols;
	const char *path = symbols_function(symbols, function)->object_path;

	if (!path)
		return;
	vector_for_each (warning, symbols_warnings(symbols))
		if (is_about(*warning, path))
			table_add_row(
				table,
				(struct row){ .name = table_text(table, "  Warning: %s", *warning),
					      .function = function });
}

static void fill_metrics(struct model *model, const struct view_request *request,
			 struct table *table)
{
	AUTO(sites_destroy) struct sites *sites = sites_create(model->profile, SITE_OBJECT);
	site_list list = site_list_ranked(model, sites);

	table->title = table_text(table, "Load objects sorted by metric: %s",
				  measures_sort_title(model, false, table));
	measures_add_columns(model, &model->measures, table);
	list.count = view_limit(request, list.count, table);
	vector_for_each (id, &list) {
		site_add_row(model, sites, *id, table);
		add_warnings(model, sites->list.items[*id].function, table);
	}
	vector_deinit(&list);
}

static void fill_states(struct model *model, const struct view_request *request,
			struct table *table)
{
	static const char *const states[] = {
		[OBJECT_SHOW] = "show",
		[OBJECT_HIDE] = "hide",
		[OBJECT_API] = "API-only",
	};
	text_list paths = object_paths(model->session);

	(void)request;
	table->style = TABLE_LIST;
	vector_push(&table->columns,
		    (struct column){ .key = "state", .heading = "Sel", .unit = "" });
	vector_push(&table->columns,
		    (struct column){ .key = "object", .heading = "Load Object", .unit = "" });
	vector_push(&table->columns,
		    (struct column){ .key = "path", .heading = "Path", .unit = "" });
	vector_for_each (path, &paths) {
		struct cell *cells = table_add_row(table, (struct row){ 0 });

		cells[0] =
			cell_of_text(states[object_rules_state(&model->session->objects, *path)]);
		cells[1] = cell_of_text(table_text(table, "%s", path_base(*path)));
		cells[2] = cell_of_text(table_text(table, "%s", *path));
	}
	vector_deinit(&paths);
}

const struct view_ops objects_view = { .needs_profile = true, .fill = fill_metrics };
const struct view_ops object_list_view = { .fill = fill_states };
