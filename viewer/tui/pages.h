/* Every page. */
#pragma once

#include "viewer/tui/page.h"

/* The profile by function */
extern const struct page_ops functions_page, callers_page;

/* Flame graphs and comparison */

/* Source and code */

/* Time, threads and samples */

/* Tracing */

/* The recording itself */
extern const struct page_ops header_page;
