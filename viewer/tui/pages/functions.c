/* The function list. */
#include "config.h"

#include "viewer/tui/list_page.h"
#include "viewer/tui/pages.h"

static struct error *fill(struct page *page)
{
	list_of(page)->cursor = 1; /* the hottest, which follows <Total> */
	return list_page_show(page, &functions_view, &(struct view_request){ 0 }, NULL);
}

const struct page_ops functions_page = {
	.name = "functions",
	.title = "Functions",
	.summary = "what each function cost, itself and with its callees",
	.keys = (const struct key_help[]){ { "Enter", "its callers and callees", "callers" },
					   { 0 } },
	.size = sizeof(struct list_page),
	.fill = fill,
	.deinit = list_page_deinit,
	.draw = list_page_draw,
	.handle = list_page_handle,
	.tell_focus = list_page_tell_focus,
	.search = list_page_search,
	.table = list_page_table,
};
