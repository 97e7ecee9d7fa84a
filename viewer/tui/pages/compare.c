/* The functions of several experiments side by side, whether or not `compare` is on. */
#include "config.h"

#include "viewer/analysis/comparison.h"
#include "viewer/tui/list_page.h"
#include "viewer/tui/pages.h"

static const struct {
	const char *name, *title;
	enum compare_mode next;
} modes[] = {
	[COMPARE_ON] = { "on", "Values", COMPARE_DELTA },
	[COMPARE_DELTA] = { "delta", "Changes from the first", COMPARE_RATIO },
	[COMPARE_RATIO] = { "ratio", "Ratios to the first", COMPARE_ON },
};

static enum compare_mode mode_of(const struct page *page)
{
	return app_model(page->app)->compare ?: COMPARE_DELTA;
}

static void draw_name(const struct list *list, size_t row, const struct canvas *canvas)
{
	const struct cell *cells = table_cells(&list->table, row);
	const char *name = list->table.rows.items[row].name;
	const regex_t *pattern = list->page->app->pattern;
	enum style style = STYLE_PLAIN;

	for (size_t i = 0; i < list->table.columns.count; i++)
		if (*list->table.columns.items[i].unit == '*' && cells[i].type == CELL_TEXT)
			style = STYLE_STRONG;
	if (pattern && regexec(pattern, name, 0, NULL, 0) == 0)
		style = STYLE_MATCH;
	canvas_name(canvas, 0, 0, list_paint(list, row, theme_style(style)),
		    canvas_skip(name, list->shift));
}

static struct error *fill(struct page *page)
{
	static const struct list_style style = { .draw_name = draw_name, .has_no_bars = true };
	struct model *model = app_model(page->app);
	const enum compare_mode chosen = model->compare;

	model->compare = mode_of(page);
	struct error *err =
		list_page_show(page, &functions_view, &(struct view_request){ 0 }, &style);
	model->compare = chosen;
	return err;
}

static void draw(struct page *page, const struct canvas *canvas)
{
	struct canvas rest = *canvas;
	const struct canvas foot = canvas_take_bottom(&rest, canvas->height > 4);
	const int x =
		canvas_put(&foot, 0, 1, theme_style(STYLE_HEADING), modes[mode_of(page)].title);

	canvas_put(&foot, 0, x + 2, theme_style(STYLE_FAINT),
		   "* a change that noise cannot explain (p < 0.001)");
	list_page_draw(page, &rest);
}

static bool handle(struct page *page, const struct input *input)
{
	if (input->key == 'x')
		app_set(page->app, "compare", modes[modes[mode_of(page)].next].name);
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
	.keys = (const struct key_help[]){ { "x", "set compare to ratio, on or delta", "mode" },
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
