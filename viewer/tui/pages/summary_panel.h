/* A list with a panel about its selected row: beside it where there is room, else below. */
#pragma once

#include "viewer/tui/list_page.h"

/* The start of the page's state. */
struct panel_page {
	struct list_page base;
	bool is_switched; /* the panel is hidden on a wide screen, or shown on a narrow one */
};

/* Take the panel's room off @list. On a narrow screen it may be just one line. */
struct canvas panel_take(const struct page *page, struct canvas *list);
/* Space shows and hides it. */
bool panel_handle(struct page *page, const struct input *input);

/* These take their lines off the top of @panel. A NULL @text takes none. */
void panel_add_text(struct canvas *panel, const char *label, const char *text);
void panel_add_function(struct canvas *panel, struct model *model, function_id id);
