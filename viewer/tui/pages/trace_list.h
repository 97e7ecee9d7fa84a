/*
 * A tracing report as a list: a line for each entry, which unfolds to the rows beneath it. Values
 * are shown in a few digits, and those of the selected row in full.
 */
#pragma once

#include "viewer/tui/list.h"

enum {
	TRACE_MOST_COLUMNS = 8
};

struct trace_column {
	const char *keys; /* of the table's column; several, with blanks between, are added up */
	const char *heading;
};

/* How a row of the table stands to the others. */
struct trace_place {
	uint64_t key; /* tells it again in the next table */
	size_t parent;
	uint32_t depth;
	bool has_children;
};

/* All zeroes is an empty one. */
struct trace_list {
	struct list list;   /* of the rows that are not folded away */
	struct table table; /* to be filled in place, and then passed to trace_list_update() */

	const struct trace_column *columns;   /* the most telling first; ends in a row of NULL */
	uint64_t sources[TRACE_MOST_COLUMNS]; /* by column: a bit for each of the table's */
	int widths[TRACE_MOST_COLUMNS];	      /* 0 for one that has no values */
	uint64_t most;			      /* in the first column */
	bool prefers_columns;		      /* to the bar, where both do not fit */
	size_t shown_columns;
	int bar_x, name_x;

	VECTOR(struct trace_place) places; /* by row of the table */
	VECTOR(size_t) visible;		   /* by row of the list: that of the table */
	struct map unfolded;		   /* by key */
};

void trace_list_deinit(struct trace_list *list);
/* The table has changed. The cursor and the folds stay with their stacks. */
void trace_list_update(struct trace_list *list, const struct page *page,
		       const struct trace_column *columns);

/* A row of the table, or SIZE_MAX if it has none. */
size_t trace_list_cursor(const struct trace_list *list);
/* Unfolds what hides @row, and with @unfolds the row too. */
void trace_list_select(struct trace_list *list, size_t row, bool unfolds);
bool trace_list_is_unfolded(const struct trace_list *list, size_t row);

/* Motions and folding. */
bool trace_list_handle(struct trace_list *list, const struct input *input);
bool trace_list_search(struct trace_list *list, const regex_t *pattern, int step);

/* In trace_list_draw.c. */
extern const struct list_style trace_list_style;
void trace_list_measure(struct trace_list *list);
void trace_list_draw(struct trace_list *list, const struct canvas *canvas);
/* The selected row in full, in lines taken off the bottom of @canvas. */
void trace_list_draw_details(const struct trace_list *list, struct canvas *canvas);
/* The function, and then where in it, from @x to the end of the line. Returns their end. */
int trace_draw_frame(const struct canvas *line, int x, struct paint name, struct paint place,
		     const struct row_frame *frame);

/* Set the function and the line of @row, which may be NULL. */
void trace_tell_focus(const struct page *page, const struct row *row, struct focus *focus);
/* Go to the source of the selected line, or else to the callers of the function. */
void trace_open_code(struct app *app);
