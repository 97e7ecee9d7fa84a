/* A table on the screen, with a cursor. Most pages are one or two of these. */
#pragma once

#include "viewer/tui/page.h"
#include "viewer/views/layout.h"

struct list;

/* Ways for a page to depart from the usual look. Any may be NULL. */
struct list_style {
	/* Text for a rule above the row. */
	const char *(*caption)(const struct list *list, size_t row);
	/* Draw the row's name, as the whole of @canvas. list_paint() gives the colours. */
	void (*draw_name)(const struct list *list, size_t row, const struct canvas *canvas);
	/* Or all of the row but the cursor, which has the first column. */
	void (*draw_row)(const struct list *list, size_t row, const struct canvas *line);
	/* Instead of scrolling: set `lines` to at most @height, the cursor's among them. */
	void (*choose_lines)(struct list *list, size_t height);
	const char *name_heading;
	bool has_no_bars;
	bool puts_bars_first; /* before further columns, where there is no room for both */
};

/* A line of the list: a row, or the caption above one. */
struct list_line {
	size_t row;
	const char *caption;
};

/* All zeroes is an empty list. */
struct list {
	struct table table; /* to be filled in place, and then passed to list_update() */
	const struct list_style *style;
	const struct page *page;
	size_t cursor;	  /* a row */
	bool is_inactive; /* another list of the page has the keys */

	struct layout layout;
	VECTOR(struct list_line) lines;
	size_t top;			 /* the first line that is shown */
	size_t first_group;		 /* of columns; earlier ones are scrolled away */
	size_t sort_group;		 /* when last drawn, so that a new order is scrolled to */
	int shift;			 /* how far names are scrolled sideways */
	size_t first_column, end_column; /* those being drawn */
	bool has_more_columns, has_more_text;
	struct canvas rows; /* where they were last drawn */
};

void list_deinit(struct list *list);
/* The table has changed. The cursor stays at its number. */
void list_update(struct list *list, const struct page *page, const struct list_style *style);

/* NULL in an empty list. */
const struct row *list_selected(const struct list *list);
void list_select(struct list *list, size_t row);
/* False, with nothing changed, if no row has them. */
bool list_select_function(struct list *list, function_id function, enum row_role role);

void list_draw(struct list *list, const struct canvas *canvas);
/* @paint as it is to be in @row, which may be the selected one. */
struct paint list_paint(const struct list *list, size_t row, struct paint paint);
/* Sets the page's position to the cursor's. */
void list_tell_position(const struct list *list, struct page *page);
/* Motions, the wheel and clicks. A double click selects, and is left to the page like Enter. */
bool list_handle(struct list *list, const struct input *input);
bool list_search(struct list *list, const regex_t *pattern, int step);

static inline bool is_activation(const struct input *input)
{
	return input->key == INPUT_ENTER || input->key == INPUT_DOUBLE_CLICK;
}
