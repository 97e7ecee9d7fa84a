/* The state of the pages of source and disassembly. listing_fill.c makes it from the selection. */
#pragma once

#include "viewer/tui/app.h"
#include "viewer/tui/code_pane.h"

struct listing_page {
	struct page page;
	struct code_pane source, code; /* one may be empty */
	bool is_in_code;	       /* which has the keys */
	char *excuse;		       /* why a pane that was asked for is empty */

	bool was_filled, follows_address;
	char *file; /* what the source pane's target points to */
	function_id function;
};

/* A page's `details`. */
struct listing_wishes {
	bool wants_source, wants_code;
};

static inline struct code_pane *listing_active_pane(struct listing_page *listing)
{
	return listing->is_in_code ? &listing->code : &listing->source;
}

struct error *listing_page_fill(struct page *page);
/* Select the costliest row of the active pane. */
void listing_select_hottest(struct listing_page *listing);
/* Move the other pane's cursor to what belongs to the active one's. */
void listing_link_cursors(struct listing_page *listing);
