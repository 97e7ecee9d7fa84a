/* The reports of race detection. */
#pragma once

#include "viewer/views/view.h"

/* How the captions of a trace's two stacks begin. */
#define RACE_FIRST_ACCESS "Access 1: "
#define RACE_SECOND_ACCESS "Access 2: "

/* A line for each race; and the same with stacks, for the request's `entry`. */
extern const struct view_ops race_list_view, race_detail_view;

/* The second of them, with a filter for each row. @table owns their text. */
MUST_CHECK struct error *races_build(struct model *model, const struct view_request *request,
				     struct table *table, text_list *filters);
