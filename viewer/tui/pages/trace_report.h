/* The page that shows one report of tracing. Its `details` are a struct trace_report. */
#pragma once

#include "viewer/tui/pages/trace_family.h"
#include "viewer/tui/pages/trace_list.h"
#include "viewer/views/view.h"

struct report_page {
	struct trace_page trace;
	struct trace_list list;
	bool is_resorted;
	size_t limit;	   /* of entries; 0 until it is first filled */
	text_list filters; /* by row: for its events, or NULL. The table owns them */
	/* Set by the page that led here: a filter for this page alone, and the row to start on. */
	char *scope, *subject;
};

struct trace_report {
	const struct view_ops *view;
	struct trace_column columns[TRACE_MOST_COLUMNS + 1];

	/* The rest may be NULL. This takes the place of `view`, and sets the `filters` too. */
	struct error *(*build)(struct model *model, const struct view_request *request,
			       struct table *table, text_list *filters);
	const char *(*filter_of)(struct table *table, size_t row);
	/* Enter on a row with a filter goes there, with only the row's events if it `narrows`. */
	const struct page_ops *leads_to;
	bool narrows;
	/* The same in another order, which `s` switches to. */
	const struct trace_report *resorted;
};

extern const struct key_help report_keys[], report_keys_leading[], report_keys_folding[];
extern const struct key_help report_keys_sorting[];

struct error *report_page_fill(struct page *page);
void report_page_deinit(struct page *page);
void report_page_draw(struct page *page, const struct canvas *canvas);
bool report_page_handle(struct page *page, const struct input *input);
void report_page_tell_focus(const struct page *page, struct focus *focus);
bool report_page_search(struct page *page, const regex_t *pattern, int step);
const struct table *report_page_table(const struct page *page);

/* A filter for the events whose @field has @text. It lives as long as @table. */
const char *report_text_filter(struct table *table, const char *field, const char *text);

/* The rest of a struct page_ops, from the members of its struct trace_report. */
#define REPORT_PAGE(...) \
	.size = sizeof(struct report_page), \
	.details = &(const struct trace_report){ __VA_ARGS__ }, .is_offered = trace_is_offered, \
	.fill = report_page_fill, .deinit = report_page_deinit, .draw = report_page_draw, \
	.handle = report_page_handle, .tell_focus = report_page_tell_focus, \
	.search = report_page_search, .table = report_page_table
