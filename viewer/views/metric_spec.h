/* Metric lists as users write them, such as `ei.%totalcpu:i.lock`. doc/viewing.md has the syntax.
 */
#pragma once

#include "collector/base/buffer.h"
#include "viewer/views/model.h"

/* Set the columns, and sort by the first. An error changes nothing. */
MUST_CHECK struct error *metric_spec_set_columns(struct model *model, const char *spec);
/* Sort by one keyword, which becomes a column if it is not among them. */
MUST_CHECK struct error *metric_spec_set_sort(struct model *model, const char *keyword);
/* The syntax alone, whichever metrics there are. */
MUST_CHECK struct error *metric_spec_check(const char *spec);
/*
 * Part @spec into the keywords for metrics of Studio's that the session lacks, and the others.
 * Returns whether those have a metric among them.
 */
bool metric_spec_split(const struct session *session, const char *spec, struct buffer *lacking,
		       struct buffer *others);
/* Lists that have been checked. Keywords for metrics that the session lacks are passed over. */
void metric_spec_set_defaults(struct model *model, const char *columns, const char *sorts);

/* These append text that the functions above read back. */
void metric_spec_format(const struct model *model, const struct measure *measure,
			struct buffer *out);
void metric_spec_of_columns(const struct model *model, struct buffer *out);
void metric_spec_of_sort(const struct model *model, struct buffer *out);
