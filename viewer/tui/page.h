/*
 * A page shows one view. Each is a file in pages/ with a `struct page_ops`, listed in pages.c.
 * The analyzer keeps the pages that the user has been to, for the way back.
 */
#pragma once

#include <regex.h>

#include "viewer/tui/canvas.h"
#include "viewer/views/model.h"

struct app;
struct page;

/* What is selected. It follows from page to page; a page sets what it knows and leaves the rest. */
struct focus {
	function_id function;
	uint32_t line;	  /* in `file`, or 0 */
	const char *file; /* the model's, or NULL */
	uint64_t address; /* in the function's load object, or 0 */
	/* For a row that is no function: a filter for its events, and a few words for that. */
	const char *filter, *filter_title;
	const char *object; /* for the row of a load object: its name, which filters then go by */
};

struct key_help {
	const char *keys, *action;
	const char *hint; /* a word for the line of hints, or NULL to leave it to the help */
};

struct page_ops {
	const char *name;  /* as in the `tabs` command */
	const char *title; /* short, for its tab */
	const char *summary;
	int key;	     /* goes there from any page, or 0 */
	bool has_no_tab;     /* unless `tabs` names it: it is in the menu of views only */
	bool never_compares; /* it shows sums of experiments, and has no table that tells so */
	const struct key_help *keys; /* ends in a row of NULL; may be NULL */
	size_t size;	     /* of its state, which starts with a struct page and as zeroes */
	const void *details; /* for functions that several pages share */

	/* NULL if every experiment has the data. */
	bool (*is_offered)(const struct page_ops *ops, const struct model *model);
	bool needs_times; /* which the samples of an epoch lack */
	/*
	 * Make what is drawn: at first, and after a change to the model. Nothing of the old model
	 * may be used, but `app->focus` is what this page last had selected, in the new one's ids.
	 * After an error, only `fill` and `deinit` are called.
	 */
	struct error *(*fill)(struct page *page);
	void (*deinit)(struct page *page);
	void (*draw)(struct page *page, const struct canvas *canvas);
	/* False leaves it to the analyzer's own keys. */
	bool (*handle)(struct page *page, const struct input *input);

	/* The rest may be NULL. */
	void (*tell_focus)(const struct page *page, struct focus *focus);
	/* Select a match: the nearest from here on if @step is 0, else the next or previous. */
	bool (*search)(struct page *page, const regex_t *pattern, int step);
	/* All of it, for saving. Without one, the page is saved as it is drawn. */
	const struct table *(*table)(const struct page *page);
};

struct page {
	const struct page_ops *ops;
	struct app *app;
	char position[48];	    /* such as "2/5", set when drawing */
	const struct page_ops *tab; /* whose tab is lit if it has none itself, or NULL */

	/* The analyzer's. */
	unsigned version;    /* of the app, when it was filled */
	unsigned generation; /* of the host, that `focus` belongs to */
	char *problem;	     /* why it could not be filled */
	struct focus focus;
	char *function_name, *file; /* of `focus`, to find it again in another model */
};

/* In the order of their tabs, then NULL. */
extern const struct page_ops *const all_pages[];

/* NULL if there is none of that name. */
const struct page_ops *page_named(const char *name);
bool page_is_offered(const struct page_ops *ops, const struct model *model);
