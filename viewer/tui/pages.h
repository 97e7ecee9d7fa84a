/* Every page. */
#pragma once

#include "viewer/tui/page.h"

/* The profile by function */
extern const struct page_ops functions_page, callers_page;

/* Flame graphs and comparison */

/* Source and code */

/* Time, threads and samples */
extern const struct page_ops statistics_page;
extern const struct page_ops threads_page, cpus_page, processes_page, seconds_page,
	index_objects_page;

/* Tracing */

/* The recording itself */
extern const struct page_ops header_page;
