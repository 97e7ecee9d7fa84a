/* The reports on data space. See doc/data.md. */
#pragma once

#include "viewer/analysis/data/events.h"
#include "viewer/analysis/data/memory_types.h"
#include "viewer/views/view.h"

/*
 * These fill an empty table. @filters, unless NULL, gets for each row an expression that picks its
 * events, or NULL; the table owns the texts.
 */
MUST_CHECK struct error *data_objects_fill(const struct model *model,
					   const struct view_request *request, struct table *table,
					   text_list *filters);
MUST_CHECK struct error *data_layout_fill(const struct model *model,
					  const struct view_request *request, struct table *table,
					  text_list *filters);
MUST_CHECK struct error *memory_objects_fill(const struct model *model,
					     const struct memory_type *type,
					     const struct view_request *request,
					     struct table *table, text_list *filters);
/* An object, a type or a member. @choice, which may be NULL, picks among namesakes, from 1. */
MUST_CHECK struct error *data_single_fill(const struct model *model, const char *name,
					  const char *choice, const struct view_request *request,
					  struct table *table);

extern const struct view_ops memory_type_list_view, data_metric_list_view;
