/* What pages that are one list share. Such a page gives its own `fill`, and perhaps `handle`. */
#pragma once

#include "viewer/tui/app.h"
#include "viewer/tui/list.h"
#include "viewer/views/view.h"

/* The start of the page's state. */
struct list_page {
	struct page page;
	struct list list;
};

static inline struct list *list_of(struct page *page)
{
	return &((struct list_page *)page)->list;
}

/* Fill the list from @view, and select the focused function where a row has it. */
MUST_CHECK struct error *list_page_show(struct page *page, const struct view_ops *view,
					const struct view_request *request,
					const struct list_style *style);

/* For a page whose `details` are its view. */
struct error *list_page_fill(struct page *page);
void list_page_deinit(struct page *page);
void list_page_draw(struct page *page, const struct canvas *canvas);
/* Enter on a function goes to its callers and callees. */
bool list_page_handle(struct page *page, const struct input *input);
void list_page_tell_focus(const struct page *page, struct focus *focus);
bool list_page_search(struct page *page, const regex_t *pattern, int step);
const struct table *list_page_table(const struct page *page);
