/* Which pages of a segment are there, from /proc/PID/pagemap, in a bounded number of runs. */
#pragma once

#include "collector/sources/memory/segments.h"

/* All in bytes. Until runs have to be merged, each count is 0 or `size`. */
struct page_run {
	uint64_t start, size, resident, modified, swapped;
};

struct segment_pages {
	struct map_segment segment; /* without its name */
	char *path;
	uint64_t resident, referenced, dirty, swapped, shared; /* as smaps tells */
	uint64_t scanned;				       /* from its start */
	VECTOR(struct page_run) runs;
	uint64_t grain; /* runs that start in the same stretch of this size are one; 0 at first */
};

struct page_scanner {
	int pagemap;
	bool wants_modified; /* by the soft-dirty bits */
	uint64_t deadline;   /* on the thread's CPU clock */
	bool lacks_ioctl;
};

/* Fills `runs` and `scanned`. */
void page_runs_scan(struct page_scanner *scanner, struct segment_pages *pages);
/* Whether this kernel keeps soft-dirty bits. */
bool page_runs_can_tell_modified(void);
