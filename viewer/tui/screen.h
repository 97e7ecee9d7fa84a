/* Draws the whole screen, for any size of terminal. */
#pragma once

#include "viewer/tui/browser.h"
#include "viewer/views/quality.h"

/* How many lines of the list fit. */
size_t screen_list_height(void);
/* @status, unless it is NULL, takes the place of the key hints. */
void screen_draw(struct browser *browser, const struct quality *quality, const char *status);
void screen_draw_help(void);
