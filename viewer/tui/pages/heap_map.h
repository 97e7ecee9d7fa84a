/* The way from the heap's chart to its map. */
#pragma once

#include "viewer/tui/pages/trace_family.h"

/* @time counts from the start of the experiment. */
void heap_map_open_at(struct trace_page *from, uint64_t time);
