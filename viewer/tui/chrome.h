/* The whole screen: the tabs above the current page, and the data's quality and hints below it. */
#pragma once

#include "viewer/tui/app.h"

struct screen_parts {
	struct canvas page, last_line;
};

/* Draws it without showing it, so that a dialog can go on top. */
struct screen_parts chrome_draw(struct app *app);
/* The tab that a click is on, or NULL. */
const struct page_ops *chrome_tab_at(const struct app *app, const struct input *input);
/* The same line for a dialog. Returns the column after it. */
int chrome_draw_hints(const struct canvas *line, int x, const struct key_help *keys);
