#include "config.h"

#include "viewer/tui/list_page.h"

#include "viewer/tui/pages.h"

struct error *list_page_show(struct page *page, const struct view_ops *view,
			     const struct view_request *request, const struct list_style *style)
{
	struct list *list = list_of(page);
	struct error *err = view_build(view, app_model(page->app), request, &list->table);

	if (err)
		return err;
	list_update(list, page, style);
	if (page->app->focus.function != TOTAL_FUNCTION)
		list_select_function(list, page->app->focus.function, ROW_PLAIN);
	return NULL;
}

struct error *list_page_fill(struct page *page)
{
	return list_page_show(page, page->ops->details, &(struct view_request){ 0 }, NULL);
}

void list_page_deinit(struct page *page)
{
	list_deinit(list_of(page));
}

void list_page_draw(struct page *page, const struct canvas *canvas)
{
	list_draw(list_of(page), canvas);
	list_tell_position(list_of(page), page);
}

bool list_page_handle(struct page *page, const struct input *input)
{
	if (list_handle(list_of(page), input))
		return true;

	const struct row *row = list_selected(list_of(page));
	if (!is_activation(input) || !row || row->function == TOTAL_FUNCTION)
		return false;
	app_open(page->app, &callers_page);
	return true;
}

void list_page_tell_focus(const struct page *page, struct focus *focus)
{
	const struct row *row = list_selected(&((const struct list_page *)page)->list);

	if (row)
		focus->function = row->function;
}

bool list_page_search(struct page *page, const regex_t *pattern, int step)
{
	return list_search(list_of(page), pattern, step);
}

const struct table *list_page_table(const struct page *page)
{
	return &((const struct list_page *)page)->list.table;
}
