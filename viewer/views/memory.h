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

/* What those views share. */
void memory_add_columns(struct table *table, const struct column *columns, size_t count);
struct cell memory_access_cell(struct table *table, unsigned access);
struct cell memory_address_cell(struct table *table, uint64_t address);
