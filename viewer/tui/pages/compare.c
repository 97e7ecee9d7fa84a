/* The functions of several experiments side by side, whether or not `compare` is on. */
#include "config.h"

#include "viewer/tui/list_page.h"
#include "viewer/tui/pages.h"
#include "viewer/views/compared.h"

static const char *const modes[] = {
	[COMPARE_OFF] = "off",
	[COMPARE_ON] = "on",
	[COMPARE_DELTA] = "delta",
	[COMPARE_RATIO] = "ratio",
};

/* By the first change on the screen that is more than noise. */
static struct paint paint_of(const struct list *list, size_t row)
{
	const struct table *table = &list->table;
	const struct cell *cells = table_cells(table, row);
	int64_t change = 0;

	for (size_t i = list->first_column; i < list->end_column; i++) {
		if (cells[i].type == CELL_CHANGE || cells[i].type == CELL_TIME_CHANGE)
			change = cells[i].change;
		if (change && *table->columns.items[i].unit == '*' && cells[i].type == CELL_TEXT)
			return theme_ink(change > 0 ? HUE_RED : HUE_BLUE);
	}
	return theme_style(STYLE_PLAIN);
}

static void draw_name(const struct list *list, size_t row, const struct canvas *canvas)
{
	const char *name = list->table.rows.items[row].name;
	const regex_t *pattern = list->page->app->pattern;
	const bool matches = pattern && regexec(pattern, name, 0, NULL, 0) == 0;
	const struct paint paint = matches ? theme_style(STYLE_MATCH) : paint_of(list, row);

	canvas_name(canvas, 0, 0, list_paint(list, row, paint), canvas_skip(name, list->shift));
}

static struct error *fill(struct page *page)
{
	static const struct list_style style = { .draw_name = draw_name, .has_no_bars = true };
	struct model *model = app_model(page->app);
	const enum compare_mode chosen = model->compare;

	model->compare = COMPARE_ON;
	struct error *err =
		list_page_show(page, &functions_view, &(struct view_request){ 0 }, &style);
	model->compare = chosen;
	if (err)
		return err;
	compared_show_changes(&list_of(page)->table);
	list_update(list_of(page), page, &style);
	return NULL;
}

static void draw(struct page *page, const struct canvas *canvas)
{
	struct canvas rest = *canvas;
	const struct canvas foot = canvas_take_bottom(&rest, canvas->height > 4);

	canvas_printf(
		&foot, 0, 1, theme_style(STYLE_FAINT),
		"* is more than noise (p < 0.001). In Functions, Lines and Source: compare %s",
		modes[app_model(page->app)->compare]);
	list_page_draw(page, &rest);
}

static bool handle(struct page *page, const struct input *input)
{
	if (input->key == 'x')
		app_set(page->app, "compare",
			modes[(app_model(page->app)->compare + 1) % ARRAY_SIZE(modes)]);
	else if (list_handle(list_of(page), input))
		return true;
	else if (is_activation(input))
		app_open(page->app, &flame_diff_page);
	else
		return false;
	return true;
}

static bool is_offered(const struct page_ops *ops UNUSED, const struct model *model)
{
	return comparison_has_sides(model->session);
}

const struct page_ops compare_page = {
	.name = "compare",
	.title = "Compare",
	.summary = "each function's change from the first experiment",
	.key = 'C',
	.keys =
		(const struct key_help[]){
			{ "x", "how other views compare: on, delta, ratio or off", "mode" },
			{ "Enter", "the differential flame graph", "flame" },
			{ "E", "add or drop experiments", "experiments" },
			{ 0 } },
	.size = sizeof(struct list_page),
	.is_offered = is_offered,
	.fill = fill,
	.deinit = list_page_deinit,
	.draw = draw,
	.handle = handle,
	.tell_focus = list_page_tell_focus,
	.search = list_page_search,
	.table = list_page_table,
};
