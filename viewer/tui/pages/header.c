/* What was run and how it was recorded. */
#include "config.h"

#include "viewer/tui/list_page.h"
#include "viewer/tui/pages.h"

const struct page_ops header_page = {
	.name = "header",
	.title = "Header",
	.summary = "what was run, how it was recorded, and any warnings",
	.size = sizeof(struct list_page),
	.details = &header_view,
	.fill = list_page_fill,
	.deinit = list_page_deinit,
	.draw = list_page_draw,
	.handle = list_page_handle,
	.search = list_page_search,
	.table = list_page_table,
};
