/* The reports of stalls across functions. */
#pragma once

#include "viewer/views/place.h"
#include "viewer/views/studies.h"

enum stall_layout {
	LAYOUT_TEXT,
	LAYOUT_FIELDS, /* places get columns, and stay out of the names */
	LAYOUT_NARROW, /* for a screen */
};

struct stall_request {
	place_list places; /* to confine it to; none for all */
	size_t limit;
	enum stall_layout layout;
	enum stall_cause cause; /* for stall_functions(); for topstalls, STALL_ISSUE takes all */
};

typedef struct error *stall_report(struct model *model, const struct stall_request *request,
				   struct table *table);

/* In the narrow layout, each row's `frame->name` describes its culprit. */
stall_report stall_top;
/* A row for each cause, in their order, after <Total>. */
stall_report stall_split;
stall_report stall_functions;
