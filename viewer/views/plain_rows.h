/* The text of lists, fields and stacks, whose rows are not columns followed by a name. */
#pragma once

#include "viewer/views/layout.h"

static inline bool table_has_plain_rows(const struct table *table)
{
	return table->style == TABLE_LIST || table->style == TABLE_FIELDS ||
	       table->style == TABLE_STACKS;
}

/* These replace the contents of @line. Only a list has a heading. */
void plain_heading(const struct layout *layout, struct buffer *line);
void plain_rule(const struct layout *layout, struct buffer *line);
void plain_row(const struct layout *layout, size_t row, struct buffer *line);
/* Append a value with its unit. */
void plain_value(const struct cell *cell, struct buffer *line);
