/* The reports about filters, selections and index objects. */
#pragma once

#include "viewer/analysis/filter/criteria.h"
#include "viewer/views/view.h"

extern const struct view_ops index_list_view, thread_list_view, lwp_list_view, cpu_list_view;

/* These fill an empty table. */
MUST_CHECK struct error *describe_fill(const struct session *session, struct table *table);
/* The same as index_fill(), and by row a filter for its events; the table owns the texts. */
MUST_CHECK struct error *index_fill_with_filters(const struct model *model,
						 const struct index_type *type,
						 const struct view_request *request,
						 struct table *table, text_list *filters);
MUST_CHECK struct error *index_fill(const struct model *model, const struct index_type *type,
				    const struct view_request *request, struct table *table);
