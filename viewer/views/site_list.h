/* What the reports of lines, PCs and load objects share: their order, names and rows. */
#pragma once

#include "viewer/analysis/sites.h"
#include "viewer/views/view.h"

typedef VECTOR(site_id) site_list;

/* <Total>, then the sites that have a value in some column, in the user's order. */
site_list site_list_ranked(struct model *model, struct sites *sites);
/* Such as `f, line 12 in "f.c"` or `f + 0x0000001C`. It lives as long as @table. */
const char *site_name(const struct model *model, const struct sites *sites, site_id id,
		      struct table *table);
/* The name of a line in the function called @name, or of its code without lines. */
const char *site_line_name(const char *name, struct source_line source, struct table *table);
/* For a row: its place, with the offset from the function's address. It lives as long as @table. */
const struct row_frame *site_frame(struct source_line source, uint64_t offset, struct table *table);
/* A row with the model's measures, for a table that has their columns. */
void site_add_row(struct model *model, struct sites *sites, site_id id, struct table *table);
