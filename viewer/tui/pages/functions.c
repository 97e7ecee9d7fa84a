/* The function list. */
#include "config.h"

#include "viewer/tui/pages/functions.h"

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/tui/pages.h"
#include "viewer/tui/pages/summary_panel.h"

struct functions {
	struct panel_page base;
	char *object; /* the one whose functions are listed, or NULL for all */
	char *caption;
};

const char *functions_object_of(const struct model *model, function_id id)
{
	const struct function *function = symbols_function(model->session->symbols, id);

	return function->object_path ? path_base(function->object_path) : function->name;
}

void functions_open_object(struct app *app, const char *object)
{
	struct functions *functions = (struct functions *)app_open(app, &functions_page);

	functions->object = xstrdup(object);
	functions->caption = xasprintf("Only the functions of %s", object);
}

static const char *caption(const struct list *list, size_t row)
{
	return row ? NULL : ((const struct functions *)list->page)->caption;
}

static void keep_object(const struct model *model, const char *object, struct table *table)
{
	const size_t columns = table->columns.count;
	size_t kept = 0;

	for (size_t row = 0; row < table->rows.count; row++) {
		if (!text_equal(functions_object_of(model, table->rows.items[row].function),
				object))
			continue;
		memmove(&table->cells.items[kept * columns], table_cells(table, row),
			columns * sizeof(struct cell));
		table->rows.items[kept++] = table->rows.items[row];
	}
	table->rows.count = kept;
	table->cells.count = kept * columns;
	table->title = table_text(table, "%s, in %s", table->title ?: "Functions", object);
}

static struct error *fill(struct page *page)
{
	static const struct list_style style = { .caption = caption };
	const char *object = ((struct functions *)page)->object;
	struct list *list = list_of(page);

	/* The hottest follows <Total>, which stays selected only if the user has put it so. */
	list->cursor = list->cursor || list->table.rows.count <= 1;
	struct error *err =
		list_page_show(page, &functions_view, &(struct view_request){ 0 }, &style);
	if (err || !object)
		return err;
	keep_object(app_model(page->app), object, &list->table);
	list->cursor = 0;
	list_update(list, page, &style);
	list_select_function(list, page->app->focus.function, ROW_PLAIN);
	return NULL;
}

static void deinit(struct page *page)
{
	free(((struct functions *)page)->object);
	free(((struct functions *)page)->caption);
	list_page_deinit(page);
}

static void draw(struct page *page, const struct canvas *canvas)
{
	const struct row *row = list_selected(list_of(page));
	struct canvas rest = *canvas, panel = panel_take(page, &rest);

	list_page_draw(page, &rest);
	if (row)
		panel_add_function(&panel, app_model(page->app), row->function);
}

static bool handle(struct page *page, const struct input *input)
{
	if (input->key == 'x')
		return app_open(page->app, &objects_page);
	return panel_handle(page, input) || list_page_handle(page, input);
}

const struct page_ops functions_page = {
	.name = "functions",
	.title = "Functions",
	.summary = "what each function cost, itself and with its callees",
	.keys = (const struct key_help[]){ { "Enter", "its callers and callees", "callers" },
					   { "Space", "show or hide its summary", "summary" },
					   { "x", "the load objects", "objects" },
					   { 0 } },
	.size = sizeof(struct functions),
	.fill = fill,
	.deinit = deinit,
	.draw = draw,
	.handle = handle,
	.tell_focus = list_page_tell_focus,
	.search = list_page_search,
	.table = list_page_table,
};
