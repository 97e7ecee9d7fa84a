/* A box over the page, with lines to read or to choose from. */
#pragma once

#include "viewer/tui/app.h"

struct menu_item {
	char *label, *detail;
};

/* All zeroes but for the title is an empty menu. */
struct menu {
	const char *title;
	const struct key_help *keys; /* for the line of hints */
	bool is_text;		     /* it scrolls, and has no cursor */
	VECTOR(struct menu_item) items;
	size_t cursor, top;
	int shift;
};

void menu_deinit(struct menu *menu);
/* Remove the items, and keep the cursor for those that are added next. */
void menu_clear(struct menu *menu);
/* @detail may be NULL. Both are copied. */
void menu_add(struct menu *menu, const char *label, const char *detail);
/* Returns the first key that is no motion: INPUT_ENTER for a choice, INPUT_ESCAPE for none. */
int menu_run(struct app *app, struct menu *menu);
/* Show lines of text until the user has read them. */
void menu_show_text(struct app *app, const char *title, const char *text);
