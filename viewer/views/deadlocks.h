/* The reports of deadlock detection. */
#pragma once

#include "viewer/views/view.h"

/* A line for each thread of each deadlock; and the same with stacks, for the request's `entry`. */
extern const struct view_ops deadlock_list_view, deadlock_detail_view;

/* The second of them, with a filter for each row. @table owns their text. */
MUST_CHECK struct error *deadlocks_build(struct model *model, const struct view_request *request,
					 struct table *table, text_list *filters);
