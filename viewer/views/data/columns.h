/* What the reports on data space share: their metrics, their order and their filters. */
#pragma once

#include "viewer/analysis/data/sums.h"
#include "viewer/views/data/data.h"

struct data_columns {
	const struct model *model;
	measure_list measures; /* the user's that have addresses; all such if there is none */
	size_t sort;	       /* a metric */
	uint64_t *totals;      /* by metric */
};

struct data_columns data_columns_of(const struct model *model);
void data_columns_deinit(struct data_columns *columns);
/* False, and nothing is added to the totals, if no column has any of @values. */
bool data_columns_count(struct data_columns *columns, const uint64_t *values);

/* Also sets the title, in which @subjects are what the rows are. */
void data_columns_add(const struct data_columns *columns, const char *subjects,
		      struct table *table);
/* Adds a row, and returns its cells after the metrics. With no @values those are blank. */
struct cell *data_columns_row(const struct data_columns *columns, struct table *table,
			      struct row row, const uint64_t *values);
/* Largest first. Equal ones, or all if the user sorts by name, go by @compare of the subjects. */
void data_columns_sort(const struct data_columns *columns, struct data_sums *sums,
		       int (*compare)(const void *, const void *));

/* Add the filter for the data named @name, or for no @name NULL, to @filters if there are any. */
void data_filter_add(text_list *filters, struct table *table, const char *name);
