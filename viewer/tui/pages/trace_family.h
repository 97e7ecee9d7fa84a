/* The pages of one kind of tracing share a tab, and a line at the top that names them all. */
#pragma once

#include "viewer/tui/app.h"

struct trace_family;

/* The start of such a page's state. */
struct trace_page {
	struct page page;
	const struct trace_family *family;
	struct canvas line; /* where the names were last drawn */
	size_t first;	    /* of the names, the first that was */
};

#define TRACE_KEY_HELP \
	{ \
		"x, X", "the next or previous view of the top line", NULL \
	}

bool trace_is_offered(const struct page_ops *ops, const struct model *model);
/* To be called by `fill`. */
void trace_join_family(struct trace_page *trace);
/* What the names of the family's metrics start with. */
const char *trace_metric_prefix(const struct trace_page *trace);
/* Go to another page of the family. NULL as for app_open(). */
struct trace_page *trace_open(struct trace_page *trace, const struct page_ops *ops);

/* Have the page filled before it is next drawn. */
void trace_fill_again(struct page *page);

/* Returns what is left of @canvas. */
struct canvas trace_draw_family(struct trace_page *trace, const struct canvas *canvas);
bool trace_handle_family(struct trace_page *trace, const struct input *input);

/* A few digits and a unit, such as "1.50 MiB" or "312 us". */
struct short_text {
	char text[32];
};

struct short_text trace_bytes(uint64_t bytes);
struct short_text trace_time(uint64_t nanoseconds);
