/* Where the user is in the views, and the ways to move. It knows nothing of the terminal. */
#pragma once

#include "viewer/views/layout.h"
#include "viewer/views/view.h"

struct place {
	const struct view_ops *view;
	function_id centre;  /* of callers-callees */
	size_t cursor;	     /* a row */
	size_t top;	     /* the first line on the screen */
	struct row selected; /* in the history: the order may change before the way back */
};

/* A line of the list: a row, or the caption above one. */
struct line {
	size_t row;
	const char *caption; /* or NULL */
};

struct browser {
	struct model *model;
	struct place place;
	VECTOR(struct place) history;
	struct table table; /* never without rows */
	struct layout layout;
	VECTOR(struct line) list;
	size_t shift; /* how far names are scrolled sideways */
};

/* @model has its profile loaded, and @view has rows in it. */
void browser_init(struct browser *browser, struct model *model, const struct view_ops *view);
void browser_deinit(struct browser *browser);

const struct row *browser_selected(const struct browser *browser);
void browser_move(struct browser *browser, long rows);
/* Show @view for the selected function, and remember the way back. */
void browser_open(struct browser *browser, const struct view_ops *view);

void browser_back(struct browser *browser);
/* Show the rows in the model's new columns or order, with the same one selected. */
void browser_reorder(struct browser *browser);
/* Select the next name with @text in it, trying the row @from first. @step is 1 or -1. */
bool browser_search(struct browser *browser, const char *text, size_t from, int step);
/* Scroll so that the cursor is among @height lines. */
void browser_scroll(struct browser *browser, size_t height);
