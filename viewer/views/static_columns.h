/* The metrics that a function has whatever was recorded: its size and address. */
#pragma once

#include "viewer/views/model.h"

/* Add those that the user asked for to a table whose rows are functions. */
void static_columns_add(const struct model *model, struct table *table);
/* The largest first, or by load object and address. 0 if names give the order. */
int static_columns_compare(const struct model *model, function_id left, function_id right);
