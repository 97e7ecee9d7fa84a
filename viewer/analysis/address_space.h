/* The segments of one process and their pages, at each look. Amounts are in bytes. */
#pragma once

#include "viewer/analysis/faults.h"

struct seen_segment {
	const char *name; /* lives as long as the session */
	unsigned access;  /* enum segment_access */
	unsigned flags;	  /* enum segment_flag */
	uint64_t start, size, resident, referenced, modified, swapped;
	uint64_t scanned; /* beyond this much, it is not known which pages are there */
	/* Against the segments of the same name that it overlaps in the look before. */
	int64_t size_growth, resident_growth;
	bool is_gone; /* by the next look */
};

struct seen_run {
	uint64_t start, size, resident, modified, swapped;
};

/* Both lists are in the order of addresses. */
struct space_look {
	uint64_t time, point;
	VECTOR(struct seen_segment) segments;
	VECTOR(struct seen_run) runs;
};

typedef VECTOR(struct space_look) space_history;

/* The looks of the selected samples, in order. Release @ret also after an error. */
MUST_CHECK struct error *space_history_init(const struct session *session, size_t experiment,
					    space_history *ret);
void space_history_deinit(space_history *history);

/* What is in a stretch of addresses. Where a stored run is wider than it, this is its share. */
struct page_cell {
	uint64_t mapped, unknown, resident, swapped;
	uint64_t modified; /* as far as it is known which pages are */
};

/* Divide @count times @cell_size bytes from @start into cells, for a page map at any zoom. */
void space_look_cells(const struct space_look *look, uint64_t start, uint64_t cell_size,
		      struct page_cell *cells, size_t count);
