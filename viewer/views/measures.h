/* The columns, cells and titles that measures become in a table. */
#pragma once

#include "viewer/views/model.h"

char flavor_letter(enum flavor flavor);
const char *flavor_title(enum flavor flavor);

/* One attributed measure for each metric that is shown. */
measure_list measures_attributed(const struct model *model);

void measures_add_columns(const struct model *model, const measure_list *measures,
			  struct table *table);
struct cell metric_cell(const struct metric *metric, uint64_t value);
/* Of the whole profile, which must be loaded. */
uint64_t metric_total(const struct model *model, size_t metric);
/* Fill the cells of one measure, and return the cell after them. */
struct cell *measure_fill(const struct model *model, const struct measure *measure, uint64_t value,
			  uint64_t whole, struct cell *cells);
/* What the rows are sorted by, such as "Exclusive Total CPU Time". */
const char *measures_sort_title(const struct model *model, bool is_attributed, struct table *table);
