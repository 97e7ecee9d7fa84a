/* Callers and callees: the butterfly. */
#include "config.h"

#include "viewer/tui/list_page.h"
#include "viewer/tui/pages.h"

static const char *caption(const struct list *list, size_t row)
{
	static const char *const captions[] = {
		[ROW_CALLER] = "Callers",
		[ROW_CENTRE] = "Function (its own share)",
		[ROW_CALLEE] = "Callees",
	};
	const struct row *rows = list->table.rows.items;

	return !row || rows[row].role != rows[row - 1].role ? captions[rows[row].role] : NULL;
}

static struct error *fill(struct page *page)
{
	static const struct list_style style = { .caption = caption };
	const function_id centre = page->app->focus.function;
	struct error *err = list_page_show(page, &callers_view,
					   &(struct view_request){ .centre = &centre }, &style);

	list_select_function(list_of(page), centre, ROW_CENTRE);
	return err;
}

const struct page_ops callers_page = {
	.name = "callers-callees",
	.title = "Callers",
	.summary = "who calls the selected function, and what it calls",
	.key = 'c',
	.keys = (const struct key_help[]){ { "Enter", "centre on this one", "re-centre" }, { 0 } },
	.size = sizeof(struct list_page),
	.fill = fill,
	.deinit = list_page_deinit,
	.draw = list_page_draw,
	.handle = list_page_handle,
	.tell_focus = list_page_tell_focus,
	.search = list_page_search,
	.table = list_page_table,
};
