#pragma once

#include "viewer/views/table.h"

/* Add a section of fields for the sample between two points. */
void sample_detail_add(const struct point *start, const struct point *end, struct table *table);
