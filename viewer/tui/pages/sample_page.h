/* What the pages of samples and of usage share: one process's samples across, with a cursor. */
#pragma once

#include "viewer/tui/app.h"
#include "viewer/tui/charts.h"

/* Samples, each by the index of the point that ends it. None if `first` is 0. */
struct sample_range {
	size_t first, last;
};

/* The start of the page's state. */
struct sample_page {
	struct page page;
	size_t experiment;
	size_t cursor, mark; /* as in a range; the mark is the selection's other end, or 0 */
	char *filter, *filter_title;

	/* As last drawn. */
	bool is_proportional;
	struct canvas plot;
	size_t scrolled;
	VECTOR(struct sample_range) columns;
};

bool sample_page_is_offered(const struct page_ops *ops, const struct model *model);
void sample_page_fill(struct sample_page *self);
void sample_page_deinit(struct sample_page *self);
const struct experiment *sample_page_experiment(const struct sample_page *self);
struct sample_range sample_page_selection(const struct sample_page *self);

/*
 * Give samples to the columns of @area from @x on, and draw the title and the axis above and the
 * cursor below. What remains of @area is for the page.
 */
void sample_page_draw(struct sample_page *self, struct canvas *area, int x);
/* Left and right, the mouse, the mark, and the choice of process. */
bool sample_page_handle(struct sample_page *self, const struct input *input);
void sample_page_tell_focus(const struct page *page, struct focus *focus);
/* Among the labels and causes. */
bool sample_page_search(struct page *page, const regex_t *pattern, int step);

#define SAMPLE_PAGE_KEYS \
	{ "Space", "select from here to wherever the cursor goes, for f", "mark" }, \
		{ "< >", "move by a tenth of the samples", NULL }, \
	{ \
		"{ }", "the previous or next process", NULL \
	}
