/* The source files and lines that a program gave for its generated code. */
#pragma once

#include "viewer/reader/experiment.h"
#include "viewer/symbols/source.h"

/* By address. Its texts are the experiment's. */
line_table generated_lines(const struct load_object *object);
/* These take such a table, and work as their namesakes in debug_info.h. */
struct source_line generated_line_at(const line_table *table, uint64_t address);
line_table generated_lines_within(const line_table *table, const char *file, uint64_t start,
				  uint64_t end);
