/* What the reports that compare experiments share: their columns and cells. */
#pragma once

#include "viewer/analysis/comparison.h"
#include "viewer/views/view.h"

#define SUMMED_NOTE "This report sums the experiments; it does not compare them."

/* Whether the user asked to compare, and there is more than one side. */
bool compare_is_active(const struct model *model);
/* Drops the model's sums, as this may find functions that they have no place for. */
MUST_CHECK struct error *compare_load(struct model *model, bool by_location,
				      struct comparison **ret);
/* By function, and then NULL: labels that are the same for every build. The caller frees them. */
char **compared_labels(const struct comparison *comparison);

/* For each of the model's measures, the columns of each side. */
void compared_add_columns(const struct model *model, const struct comparison *comparison,
			  struct table *table);
/* Fill those columns for an entry, and return the cell after them. */
struct cell *compared_fill(const struct model *model, const struct comparison *comparison,
			   site_id entry, struct cell *cells);
/* Make a table of `compare on` show each side's value, delta and ratio, in place of percentages. */
void compared_show_changes(struct table *table);
/* The highest value that any side has. */
uint64_t compared_largest(const struct comparison *comparison, struct quantity quantity);
/* What a reader of @table must know about comparing, in whole lines; or "". */
const char *compared_note(const struct model *model, const struct table *table);
/* Whether the user asked to compare, but @table has the sums of all sides. */
bool compared_is_summed(const struct model *model, const struct table *table);

view_comparer compare_functions, compare_lines;
