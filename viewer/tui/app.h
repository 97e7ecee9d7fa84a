/* The analyzer's state, and what pages may ask of it. */
#pragma once

#include "viewer/tui/filters.h"
#include "viewer/tui/host.h"
#include "viewer/tui/page.h"
#include "viewer/views/quality.h"

struct app {
	struct host *host;
	unsigned version; /* changes with whatever pages are made from */
	struct quality quality;
	struct focus focus;

	VECTOR(struct page *) history;
	size_t current; /* in `history`; later ones are the way forward */
	VECTOR(const struct page_ops *) offered, tabs;
	filter_steps filters;
	struct live *live;
	VECTOR(struct breakpoint) breakpoints;

	regex_t *pattern;      /* of the last search, or NULL */
	unsigned search_count; /* changes with the pattern */
	char *status;	       /* shown in place of the hints, until the next key */
	bool status_is_error, is_done;
};

void app_init(struct app *app, struct host *host);
void app_deinit(struct app *app);

static inline struct model *app_model(const struct app *app)
{
	return app->host->model;
}

static inline struct page *app_page(const struct app *app)
{
	return app->history.items[app->current];
}

/* The page whose tab stands for the current one. */
const struct page_ops *app_tab(const struct app *app);

PRINTF_LIKE(2, 3) void app_say(struct app *app, const char *format, ...);
/* Show and destroy @err. Returns whether there was one. */
bool app_fail(struct app *app, struct error *err);

/*
 * Go to a new page, with the present selection. It is filled before it is drawn, so the caller
 * may still set its state. NULL, with a message, if the experiment lacks its data.
 */
struct page *app_open(struct app *app, const struct page_ops *ops);
/* Go to the first tab, with no selection and no way back. */
void app_start_over(struct app *app);
/* @step is -1 for back and 1 for forward. */
bool app_travel(struct app *app, int step);
/* Bring `focus` up to date. */
const struct focus *app_focus(struct app *app);

/* Run a command of `dwell print`; @word may be NULL. False, with a message, if it fails. */
bool app_set(struct app *app, const char *command, const char *word);
/* Call the first before a change to the model by any other way, and the second after it. */
void app_before_change(struct app *app);
void app_changed(struct app *app);
/* Fill the current page, if it is out of date. */
void app_refresh(struct app *app);
