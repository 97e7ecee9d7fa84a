/* The load objects, each leading to its functions. */
#include "config.h"

#include "collector/base/text.h"
#include "viewer/tui/figures.h"
#include "viewer/tui/pages.h"
#include "viewer/tui/pages/functions.h"
#include "viewer/tui/pages/summary_panel.h"

enum {
	MOST_LISTED = 10
};

/* The first of an object's functions, in the user's order. */
struct leaders {
	function_id functions[MOST_LISTED];
	size_t count;
};

struct objects {
	struct panel_page base;
	struct leaders *leaders; /* by row */
};

static uint64_t key_of(const struct model *model, function_id function)
{
	const char *object = functions_object_of(model, function);

	return hash_bytes(object, strlen(object));
}

static void find_leaders(struct objects *objects, struct model *model, struct list *list)
{
	AUTO_DEINIT(map_deinit) struct map by_object = { 0 };
	const struct row *rows = list->table.rows.items;
	function_list functions = model_functions(model);

	free(objects->leaders);
	objects->leaders = xcalloc(list->table.rows.count, sizeof(*objects->leaders));
	/* An object's warnings follow its row. */
	for (size_t row = list->table.rows.count; row--;)
		map_insert(&by_object, key_of(model, rows[row].function))->value = row;
	vector_for_each (id, &functions) {
		const struct map_entry *entry = map_find(&by_object, key_of(model, *id));
		struct leaders *leaders = &objects->leaders[entry ? entry->value : 0];

		if (entry && leaders->count < MOST_LISTED)
			leaders->functions[leaders->count++] = *id;
	}
	for (size_t row = 1; row < list->table.rows.count; row++)
		if (rows[row].function == rows[row - 1].function)
			objects->leaders[row] = objects->leaders[row - 1];
	vector_deinit(&functions);

	const struct map_entry *focused =
		map_find(&by_object, key_of(model, list->page->app->focus.function));
	list_select(list, focused && focused->value ? focused->value : list->cursor);
}

static struct error *fill(struct page *page)
{
	list_of(page)->cursor = list_of(page)->cursor || list_of(page)->table.rows.count <= 1;
	struct error *err = list_page_fill(page);

	page->tab = &functions_page;
	if (!err)
		find_leaders((struct objects *)page, app_model(page->app), list_of(page));
	return err;
}

static void deinit(struct page *page)
{
	free(((struct objects *)page)->leaders);
	list_page_deinit(page);
}

static const struct leaders *selected_leaders(const struct page *page)
{
	const struct objects *objects = (const struct objects *)page;

	return &objects->leaders[objects->base.base.list.cursor];
}

static void draw_leaders(struct canvas *panel, struct model *model, const struct leaders *leaders)
{
	const struct measure *sort = model_sort_measure(model);

	canvas_printf(panel, 0, 1, theme_style(STYLE_HEADING), "Its first functions: %s %s",
		      sort->flavor == FLAVOR_EXCLUSIVE ? "exclusive" : "inclusive",
		      model->session->metrics.items[sort->metric].title);
	for (int i = 0; i < (int)leaders->count; i++) {
		const uint64_t value = model_value(model, sort, leaders->functions[i]);
		const double share = share_of(value, model->profile->totals[sort->metric]);
		const int x = canvas_printf(panel, 1 + i, 1, theme_heat(share), "%10s %6s  ",
					    figure_of(model, sort->metric, value).text,
					    figure_of_share(share).text);

		canvas_name(panel, 1 + i, x, theme_style(STYLE_PLAIN),
			    model->labels[leaders->functions[i]]);
	}
}

static void draw(struct page *page, const struct canvas *canvas)
{
	struct model *model = app_model(page->app);
	const struct row *row = list_selected(list_of(page));
	const char *path = symbols_function(model->session->symbols, row->function)->object_path;
	struct canvas rest = *canvas, panel = panel_take(page, &rest);

	list_page_draw(page, &rest);
	if (panel.height == 1) {
		canvas_rule(&panel, 0, path);
		return;
	}
	panel_add_text(&panel, "", row->name);
	panel_add_text(&panel, "Path", path);
	if (row->function != TOTAL_FUNCTION)
		draw_leaders(&panel, model, selected_leaders(page));
}

static bool handle(struct page *page, const struct input *input)
{
	if (panel_handle(page, input) || list_handle(list_of(page), input))
		return true;

	const function_id function = list_selected(list_of(page))->function;
	if (is_activation(input) && function != TOTAL_FUNCTION)
		functions_open_object(page->app,
				      functions_object_of(app_model(page->app), function));
	else if (is_activation(input) || input->key == 'x')
		app_open(page->app, &functions_page);
	else
		return false;
	return true;
}

static void tell_focus(const struct page *page, struct focus *focus)
{
	const struct row *row = list_selected(&((const struct list_page *)page)->list);

	focus->function = selected_leaders(page)->functions[0];
	if (row->function != TOTAL_FUNCTION)
		focus->object = functions_object_of(app_model(page->app), row->function);
}

const struct page_ops objects_page = {
	.name = "objects",
	.title = "Objects",
	.summary = "what each program and library cost",
	.has_no_tab = true,
	.keys = (const struct key_help[]){ { "Enter", "its functions", "its functions" },
					   { "Space", "show or hide its summary", "summary" },
					   { "x", "all functions", "all functions" },
					   { 0 } },
	.size = sizeof(struct objects),
	.details = &objects_view,
	.fill = fill,
	.deinit = deinit,
	.draw = draw,
	.handle = handle,
	.tell_focus = tell_focus,
	.search = list_page_search,
	.table = list_page_table,
};
