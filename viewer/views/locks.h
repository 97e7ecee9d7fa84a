/* The reports of synchronization tracing. */
#pragma once

#include "viewer/views/view.h"

/* The objects in order, and then for each the stacks that held it and that waited. */
extern const struct view_ops locks_view, lock_stacks_view;

/* The first of them, with a filter for each row: NULL for a total. @table owns their text. */
MUST_CHECK struct error *locks_build(struct model *model, const struct view_request *request,
				     struct table *table, text_list *filters);
