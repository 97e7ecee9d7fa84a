/* The reports of page faults and of the address space. */
#pragma once

#include "viewer/analysis/address_space.h"
#include "viewer/views/view.h"

extern const struct view_ops fault_segments_view, fault_callers_view, address_space_view;

/*
 * A line of cells for each look. @wanted is an address in the segment or part of its name; of
 * several, and for NULL, the one with the most resident is taken.
 */
MUST_CHECK struct error *page_map_fill(const struct session *session, const char *wanted,
				       struct table *table);

/* All the segments of one look, as in `address_space_view`. @before may be NULL. */
void address_space_fill_look(size_t experiment, const struct space_look *look,
			     const struct space_look *before, struct table *table);
/* The segment in a @row of that table; NULL for the total and for one that has gone. */
const struct seen_segment *address_space_segment_in(const struct space_look *look,
						    const struct table *table, size_t row);
/* The character for @cell in a page map. */
char page_map_symbol(const struct page_cell *cell);

/* What those views share. */
void memory_add_columns(struct table *table, const struct column *columns, size_t count);
struct cell memory_access_cell(struct table *table, unsigned access);
struct cell memory_address_cell(struct table *table, uint64_t address);
